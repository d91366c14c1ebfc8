"""Fills in the generated tables of the games' pages: `python docs/tables.py [GAME...]`."""

import importlib
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from vexzoo import envs
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import make_game_spec

_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

Rows = list[list[str]]


def _options(game_spec: GameSpec) -> Rows:
    fields = game_spec.game.options.model_fields.items()
    rows = [
        [f"`{name}`", f"`{field.default!r}`", field.description or ""] for name, field in fields
    ]
    return [["option", "default", "meaning"], *rows]


def _actions(game_spec: GameSpec) -> Rows:
    rows = [["ids", "kind", "meaning"]]
    for move, ids in game_spec.action_ranges.items():
        if ids:
            span = f"{ids[0]}–{ids[-1]}" if len(ids) > 1 else str(ids[0])
            rows.append([span, move.name.lower(), game_spec.blocks[move].meaning])
    return rows


def _observation(game_spec: GameSpec) -> Rows:
    rows = [["from", "piece", "shape", "meaning"]]
    for name, part in game_spec.layout.parts.items():
        meaning = f"only in `state()`: {part.meaning}" if part.secret else part.meaning
        shape = " × ".join(map(str, part.dimensions))
        rows.append(
            [str(game_spec.layout.slices[name].start), f"`{name.name.lower()}`", shape, meaning]
        )
    return rows


def _cards(game_spec: GameSpec) -> Rows:
    rows: Rows = importlib.import_module(game_spec.game.card_set.__module__).card_table(
        game_spec.cards
    )
    return rows


def _markdown(rows: Rows) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |\n" for line in lines)


def page_of(game: str) -> Path:
    return Path(__file__).parent / "games" / f"{game}.md"


def filled_in(game: str) -> str:
    """The game's page, with its tables as the code has them now."""
    game_spec = make_game_spec(game)
    tables = {
        "options": _options,
        "actions": _actions,
        "observation": _observation,
        "cards": _cards,
    }
    page = page_of(game).read_text(encoding="utf-8")
    return _TABLE.sub(
        lambda found: found[1] + _markdown(tables[found[2]](game_spec)) + found[3], page
    )


def main(games: Sequence[str]) -> None:
    for game in games or envs.GAMES:
        page_of(game).write_text(filled_in(game), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
