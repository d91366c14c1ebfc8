"""What a game says of itself, without being played: its observation's layout and its rules."""

from typing import Any

from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.observation import FieldLayout
from vexzoo.envs.registry import make_game_spec


def observation_layout(
    game: str | Game, *, privileged: bool = False, **options: Any
) -> dict[str, FieldLayout]:
    """Each field of the observation by name, in order. It compiles nothing.

    With `privileged`, the fields that only `state()` has follow.
    """
    return layout_of(make_game_spec(game, **options), privileged)


def layout_of(game_spec: GameSpec, privileged: bool = False) -> dict[str, FieldLayout]:
    return game_spec.layout.by_name(game_spec.action_ranges, privileged)
