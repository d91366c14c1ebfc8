"""Checking the arguments of the interfaces' calls."""

from typing import Any

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.common.validation import quoted
from vexzoo.envs.core.spec.game_spec import GameSpec


def checked_spec(game_spec: object, maker: str) -> GameSpec:
    if not isinstance(game_spec, GameSpec):
        raise InputError(f"expected an env's game_spec, not {quoted(game_spec)}: use {maker}")
    return game_spec


def checked_action(action: Any, game_spec: GameSpec) -> int:
    """An action within the action space, from any library's integer."""
    if type(action) is not np.int64 and not _is_whole(action):  # the commonest is the quickest
        raise IllegalActionError(f"an action is one integer, not {quoted(action)}")
    number = int(action)
    if not 0 <= number < game_spec.num_actions:
        raise IllegalActionError(
            f"action {number} is not in the action space, 0 to {game_spec.num_actions - 1}"
        )
    return number


def _is_whole(value: Any) -> bool:
    try:
        array = np.asarray(value if hasattr(value, "__index__") else None)
    except (RuntimeError, TypeError, ValueError):  # a tensor that NumPy cannot read
        return False
    return array.dtype.kind in "iu" and array.shape == ()
