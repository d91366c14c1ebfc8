"""Pools of opponents, and how often each is drawn."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vexzoo.agents.loading import AgentLike, read_value
from vexzoo.envs.common.validation import plain, quoted, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.records import Array

Opponents = AgentLike | Sequence[AgentLike] | Mapping[Any, float]
DEFAULT_POOL = ("random", "heuristic")
_MAX_WEIGHT = 1e12
_WEIGHT = re.compile(r",\s*weight=([^,]*)")


def baselines_of(game: Game) -> list[str]:
    return list(DEFAULT_POOL) if game.has_heuristic else ["random"]


def weighted_pool(opponents: Opponents) -> list[tuple[Any, float | None]]:
    """Each agent with its weight: from a dict, or from `,weight=` in its description."""
    if isinstance(opponents, Mapping):
        pool = [(agent, plain(weight)) for agent, weight in opponents.items()]
    else:
        listed = opponents if isinstance(opponents, list | tuple) else [opponents]
        pool = [_split_weight(agent) for agent in listed]
    for agent, weight in pool:
        require(
            weight is None or (type(weight) in (int, float) and 0 <= weight <= _MAX_WEIGHT),
            f"the weight of {quoted(agent)} must be from 0 to 1e12, not {quoted(weight)}",
        )
    require(not pool or any(weight != 0 for _, weight in pool), "all opponents have a weight of 0")
    return pool


def _split_weight(agent: Any) -> tuple[Any, Any]:
    is_described = isinstance(agent, str) and not os.path.exists(agent)  # noqa: PTH110
    if is_described and (found := _WEIGHT.search(agent)):
        return _WEIGHT.sub("", agent, count=1), read_value(found[1].strip())
    return agent, None


def odds_of(weights: Sequence[float | None]) -> Array | None:
    """The chance of each, where a missing weight is 1. None if all are missing."""
    if all(weight is None for weight in weights):
        return None
    odds = np.array([1.0 if weight is None else weight for weight in weights], np.float64)
    odds /= odds.sum()
    return odds
