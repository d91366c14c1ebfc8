"""Checking the arguments of the interfaces' calls."""

from typing import Any

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.common.validation import quoted
from vexzoo.envs.core.spec.game_spec import GameSpec


def checked_spec(setup: object, maker: str) -> GameSpec:
    if not isinstance(setup, GameSpec):
        raise InputError(f"setup is the `setup` of an env, not {quoted(setup)}: use {maker}")
    return setup


def checked_flag(what: str, value: object) -> bool:
    try:
        return bool(value)
    except (RuntimeError, TypeError, ValueError):  # as arrays and tensors of several values raise
        raise InputError(f"{what} is True or False, not {quoted(value)}") from None


def checked_action(action: Any, game_spec: GameSpec) -> int:
    """An action within the action space, from any library's integer."""
    try:
        whole = np.asarray(action) if hasattr(action, "__index__") else None
    except (RuntimeError, TypeError, ValueError):  # as a tensor raises that NumPy cannot read
        whole = None
    if whole is None or whole.dtype.kind not in "iu" or whole.shape != ():
        raise IllegalActionError(f"an action is one integer, not {quoted(action)}")
    number: int = whole.item()
    if not 0 <= number < game_spec.num_actions:
        raise IllegalActionError(
            f"action {number} is not in the action space, 0 to {game_spec.num_actions - 1}"
        )
    return number
