"""Fill in the generated parts of the games' pages in docs/games/.

python -m benchmarks.studies.game_pages [GAME...]
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.studies.pages import DOCS, with_parts
from vexzoo import envs
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.observation import ColumnGroup
from vexzoo.envs.descriptions import ONLY_IF, layout_of
from vexzoo.envs.registry import make_game_spec

_BEFORE_AN_ENTRY = re.compile(r"(?<=\n)(?=\| \S)")  # a row without a first cell goes on with one


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return markdown_table(header, rows, is_markdown=True)


def _span(ids: range) -> str:
    return f"{ids[0]}–{ids[-1]}" if len(ids) > 1 else str(ids[0])


def _rules(game_spec: GameSpec) -> str:
    """The player's rules for all editions, without their title and one level down."""
    assert game_spec.game.rules_page is not None
    _, _, text = game_spec.game.rules_page.read_text(encoding="utf-8").partition("\n\n")
    return re.sub(r"^#", "##", ONLY_IF.sub("", text), flags=re.MULTILINE)


def _cards(game_spec: GameSpec) -> str:
    assert game_spec.game.set_text is not None
    return game_spec.game.set_text(game_spec.config, game_spec.cards)


def _shipped_cards(game_spec: GameSpec) -> str:
    names = game_spec.game.shipped_sets
    return "\n".join(_cards(make_game_spec(game_spec.game, card_set=name)) for name in names)


def _options(game_spec: GameSpec) -> str:
    fields = game_spec.game.options.model_fields.items()
    rows = [[f"`{name}`", f"`{field.default!r}`", field.description] for name, field in fields]
    return _table(["option", "default", "meaning"], rows)


def _actions(game_spec: GameSpec) -> str:
    rows = [
        [_span(ids), move.name.lower(), game_spec.blocks[move].meaning]
        for move, ids in game_spec.action_ranges.items()
        if ids
    ]
    return _table(["ids", "kind", "meaning"], rows)


def _fields(game_spec: GameSpec) -> str:
    rows = []
    for name, field in layout_of(game_spec, privileged=True).items():
        is_secret = name not in layout_of(game_spec)
        meaning = f"only in `state()`: {field.meaning}" if is_secret else field.meaning
        shape = " × ".join(map(str, field.shape))
        rows.append([field.offset, f"`{name}`", shape, meaning, ", ".join(field.actions)])
    return _table(["from", "field", "shape", "meaning", "a row for each action of"], rows)


def _columns(game_spec: GameSpec) -> str:
    """Fields with the same columns share their rows. Columns that only count need none."""
    sharing: dict[tuple[ColumnGroup, ...], list[str]] = {}
    for name, field in game_spec.layout.fields.items():
        if any(group.meaning for group in field.column_groups) or isinstance(field.shape, type):
            sharing.setdefault(tuple(field.column_groups), []).append(f"`{name.name.lower()}`")
    rows = [
        ["" if index else ", ".join(names), *row]
        for groups, names in sharing.items()
        for index, row in enumerate(_column_rows(groups))
    ]
    return _table(["field", "column", "name", "meaning"], rows)


def _column_rows(groups: Sequence[ColumnGroup]) -> Iterator[list[str]]:
    start = 0
    for names, meaning in groups:
        shown = [f"`{name}`" for name in names]
        counts = len(names) > 2 and names[-1][-1].isdigit()
        listed = f"{shown[0]} to {shown[-1]}" if counts else ", ".join(shown)
        yield [_span(range(start, start + len(names))), listed, meaning]
        start += len(names)


_PARTS: dict[str, Callable[[GameSpec], str]] = {
    "rules": _rules,
    "cards": _cards,
    "shipped_cards": _shipped_cards,
    "options": _options,
    "actions": _actions,
    "fields": _fields,
    "columns": _columns,
    "plain_fields": lambda game_spec: _fields(game_spec.with_options(observation="plain")),
    "plain_columns": lambda game_spec: _columns(game_spec.with_options(observation="plain")),
}


def _part(game_spec: GameSpec, marker: str) -> str:
    """The part NAME, or for "NAME added by FLAG" only the entries that this option changes."""
    name, _, flag = marker.partition(" added by ")
    if not flag:
        return _PARTS[name](game_spec)
    default = _BEFORE_AN_ENTRY.split(_PARTS[name](game_spec))
    entries = _BEFORE_AN_ENTRY.split(_PARTS[name](game_spec.with_options(**{flag: True})))
    return "".join([*entries[:2], *(entry for entry in entries if entry not in default)])


def page_of(game: str) -> Path:
    return DOCS / "games" / f"{game}.md"


def filled_in(game: str) -> str:
    """The game's page, with its generated parts as the code has them now."""
    return with_parts(page_of(game), partial(_part, make_game_spec(game)))


def main(games: Sequence[str]) -> None:
    for game in games or envs.GAMES:
        page_of(game).write_text(filled_in(game), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
