"""The layout of a game's observation, and the text of its rules."""

import re
import sys
from typing import Any

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.reading import read_text
from vexzoo.envs.common.validation import checked_flag
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.envs.core.spec.game import DEFAULT_SET, Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.observation import FieldLayout
from vexzoo.envs.core.spec.options import HOUSEKEEPING
from vexzoo.envs.registry import make_game_spec

# In a game's rules, a section with this line is shown only if the option has that value.
ONLY_IF = re.compile(r"^<!-- only if (\w+)=(\S+) -->\n", re.MULTILINE)
_BEFORE_A_HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)
_MOST_BYTES = 1_000_000


def observation_layout(
    game: str | Game, *, privileged: bool = False, **options: Any
) -> dict[str, FieldLayout]:
    """Return the observation's fields by name, in order, without compiling the game.

    Args:
        game: The game to describe.
        privileged: Also list the secret fields, which follow the others in `state()`.
        **options: The game's options, on which the fields' shapes depend.
    """
    return layout_of(make_game_spec(game, **options), checked_flag("privileged", privileged))


def layout_of(game_spec: GameSpec, privileged: bool = False) -> dict[str, FieldLayout]:
    traits = game_spec.game.traits(game_spec.config) if game_spec.game.traits else {}
    return game_spec.layout.by_name(game_spec.action_ranges, traits, privileged)


def rules_text(game: str | Game, **options: Any) -> str:
    """Return the rules under these options, with the cards of their set, as Markdown."""
    return rules_of(make_game_spec(game, **options))


def rules_of(game_spec: GameSpec) -> str:
    game = game_spec.game
    if game.rules_page is not None:
        page = read_text(game.rules_page, "page of rules", _MOST_BYTES)
    elif not (page := getattr(sys.modules.get(game.state.__module__), "__doc__", None) or ""):
        raise InputError(
            f"{game.name} has no rules: give {game.state.__module__} a docstring, or a rules_page"
        )
    values = game_spec.options.model_dump(mode="json")
    sections = []
    for section in _BEFORE_A_HEADING.split(page):
        conditions = ONLY_IF.findall(section)
        game.require_options(name for name, _ in conditions)
        if all(str(values[name]).lower() == value.lower() for name, value in conditions):
            sections.append(ONLY_IF.sub("", section))
    sections += [_options_section(values), _set_section(game_spec)]
    return "\n\n".join(filter(None, map(str.strip, sections))) + "\n"


def _options_section(values: dict[str, Any]) -> str:
    rows = [
        (name, ", ".join(map(str, value)) if isinstance(value, list) else value)
        for name, value in values.items()
        if name not in (*HOUSEKEEPING, "card_set") and value is not None
    ]
    return f"## This game\n\n{markdown_table(['option', 'value'], rows)}"


def _set_section(game_spec: GameSpec) -> str:
    if game_spec.game.set_text is None:
        return ""
    text = game_spec.game.set_text(game_spec.config, game_spec.cards)
    if game_spec.options.card_set is not None and game_spec.set_name != DEFAULT_SET:
        text = f"This is not the default set. Where the rules above differ, these count.\n\n{text}"
    return f"## Cards and numbers\n\n{text}"
