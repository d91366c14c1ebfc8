"""Fills in the generated tables of the games' pages: `python docs/tables.py [GAME...]`."""

import importlib
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from vexzoo import envs
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.registry import make_setup

_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

Rows = list[list[str]]


def _options(setup: Setup) -> Rows:
    fields = setup.game.options.model_fields.items()
    rows = [
        [f"`{name}`", f"`{field.default!r}`", field.description or ""] for name, field in fields
    ]
    return [["option", "default", "meaning"], *rows]


def _actions(setup: Setup) -> Rows:
    rows = [["ids", "kind", "meaning"]]
    for move, ids in setup.action_ranges.items():
        if ids:
            span = f"{ids[0]}–{ids[-1]}" if len(ids) > 1 else str(ids[0])
            rows.append([span, move.name.lower(), setup.blocks[move].meaning])
    return rows


def _observation(setup: Setup) -> Rows:
    rows = [["from", "piece", "shape", "meaning"]]
    for name, part in setup.layout.parts.items():
        meaning = f"only in `state()`: {part.meaning}" if part.secret else part.meaning
        shape = " × ".join(map(str, part.dimensions))
        rows.append(
            [str(setup.layout.slices[name].start), f"`{name.name.lower()}`", shape, meaning]
        )
    return rows


def _cards(setup: Setup) -> Rows:
    rows: Rows = importlib.import_module(setup.game.card_set.__module__).card_table(setup.cards)
    return rows


def _markdown(rows: Rows) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |\n" for line in lines)


def page_of(game: str) -> Path:
    return Path(__file__).parent / "games" / f"{game}.md"


def filled_in(game: str) -> str:
    """The game's page, with its tables as the code has them now."""
    setup = make_setup(game)
    tables = {
        "options": _options,
        "actions": _actions,
        "observation": _observation,
        "cards": _cards,
    }
    page = page_of(game).read_text(encoding="utf-8")
    return _TABLE.sub(lambda found: found[1] + _markdown(tables[found[2]](setup)) + found[3], page)


def main(games: Sequence[str]) -> None:
    for game in games or envs.GAMES:
        page_of(game).write_text(filled_in(game), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
