"""Shared by the studies that write their figures into a page of the docs."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parents[2] / "docs"
TITLES = ["Verflixxt", "Hex Effects", "Havic", "Vudù"]  # in the order of `envs.GAMES`
_PART = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_parts(page: Path, part_named: Callable[[str], str]) -> str:
    """The page's text, with each part that is marked as generated written anew."""
    text = page.read_text(encoding="utf-8")
    return _PART.sub(lambda found: found[1] + part_named(found[2]) + found[3], text)


def percent(won: Mapping[str, Any] | None) -> str:
    """A stored win share, with the longer arm of its interval."""
    if won is None:
        return "–"
    arm = max(won["high"] - won["share"], won["share"] - won["low"])
    return f"{100 * won['share']:.1f} ±{100 * arm:.1f}"
