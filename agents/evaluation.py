"""What an agent thinks of a decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.spec.records import Array

_ROUNDING = 1e-2  # what a softmax in half precision may be off by


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What an agent thinks of the decision of the seat to act, with one row for each game."""

    probabilities: Array  # [games, actions]: the agent's policy; 0 where illegal
    values: Array | None = None  # [games]: the seat's estimated win share
    action_values: Array | None = None  # [games, actions]: the same after each action, or NaN


def one_hot(actions: Array, num_actions: int) -> Array:
    """The probabilities of an agent that plays these actions for certain."""
    probabilities: Array = (actions[:, None] == np.arange(num_actions)).astype(np.float64)
    return probabilities


def checked_evaluation(answer: Any, masks: Array) -> Evaluation:
    """A copy of what a user's `evaluate` gave: an evaluation, or the probabilities alone."""
    legal = masks > 0
    given = getattr(answer, "probabilities", answer)
    probabilities = _checked_shares("probabilities", given, legal.shape)
    require(not probabilities[~legal].any(), "probabilities must be 0 for illegal actions")
    totals = probabilities.sum(axis=1, keepdims=True)
    require((abs(totals - 1) <= _ROUNDING).all(), "probabilities must add up to 1 in each game")
    values = action_values = None
    if hasattr(answer, "probabilities"):  # a tensor and a dict have `values` of their own
        if (values := getattr(answer, "values", None)) is not None:
            values = _checked_shares("values", values, legal.shape[:1])
        if (action_values := getattr(answer, "action_values", None)) is not None:
            action_values = _checked_shares("action_values", action_values, legal.shape, legal)
    return Evaluation(probabilities / totals, values, action_values)


def _checked_shares(
    what: str, given: Any, shape: tuple[int, ...], known: Array | None = None
) -> Array:
    """Numbers from 0 to 1, or NaN. Those that are not `known` become NaN."""
    try:
        shares = np.asarray(given).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError, RuntimeError):  # the last from a tensor with a gradient
        raise InputError(f"{what} must be an array of numbers, not {quoted(given)}") from None
    require(shares.shape == shape, f"{what} must have the shape {shape}, not {shares.shape}")
    if known is not None:
        shares[~known] = np.nan
    require(not ((shares < 0) | (shares > 1)).any(), f"{what} must be from 0 to 1")
    return shares
