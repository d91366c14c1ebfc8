"""Shared by the studies that write their figures into a page of the docs."""

import re
from collections.abc import Callable
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
TITLES = ["Verflixxt", "Hex Effects", "Havic", "Vudù"]  # in the order of `envs.GAMES`
_PART = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_parts(page: Path, part_named: Callable[[str], str]) -> str:
    """The page's text, with each part that is marked as generated written anew."""
    text = page.read_text(encoding="utf-8")
    return _PART.sub(lambda found: found[1] + part_named(found[2]) + found[3], text)
