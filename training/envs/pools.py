"""Pools of opponents, and how often each is drawn."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike, Description, read_value
from vexzoo.envs.common.validation import plain, quoted, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.records import Array

MAX_OPPONENTS = 1000
_MAX_WEIGHT = 1e12


@dataclass(frozen=True)
class Opponent:
    agent: Any
    weight: float | None = None  # which counts as 1


Opponents = AgentLike | Sequence[AgentLike | Opponent] | Mapping[Any, float]


def baselines_of(game: Game) -> list[str]:
    return ["random", "heuristic"] if game.has_heuristic else ["random"]


def may_remember(agent: Agent) -> bool:
    """Whether it runs a user's own agent, or has a memory."""
    return agent.needs_history or agent.has_memory


def weighted_pool(opponents: Opponents) -> list[Opponent]:
    """Each agent with its weight: from a dict, or from `,weight=` in its description."""
    listed = opponents if isinstance(opponents, Mapping | list | tuple) else [opponents]
    require(len(listed) <= MAX_OPPONENTS, f"a pool has at most {MAX_OPPONENTS:,} opponents")
    if isinstance(listed, Mapping):
        pool = [Opponent(agent, plain(weight)) for agent, weight in listed.items()]
    else:
        pool = [each if isinstance(each, Opponent) else _split_weight(each) for each in listed]
    for each in pool:
        weight = 1 if each.weight is None else each.weight
        require(
            type(weight) in (int, float) and 0 <= weight <= _MAX_WEIGHT,
            f"the weight of {quoted(each.agent)} must be from 0 to 1e12, not {quoted(weight)}",
        )
    require(not pool or any(each.weight != 0 for each in pool), "all opponents have a weight of 0")
    return pool


def with_weight(description: str, weight: float | None) -> str:
    """The text that `weighted_pool` takes apart again."""
    return description if weight is None else f"{description},{_weight_key(description)}={weight}"


def _split_weight(agent: Any) -> Opponent:
    # A path is taken whole, even if it has a comma and an equals sign in it.
    if not isinstance(agent, str) or "weight=" not in agent or os.path.exists(agent):  # noqa: PTH110
        return Opponent(agent)
    found = re.fullmatch(rf"(.*),\s*{_weight_key(agent)}=([^,]*)(.*)", agent)
    return Opponent(found[1] + found[3], read_value(found[2].strip())) if found else Opponent(agent)


def _weight_key(description: str) -> str:
    """A user's class keeps a `weight` that it takes itself."""
    return "pool_weight" if Description.parse(description).class_takes("weight") else "weight"


def probabilities_of(pool: Sequence[Opponent]) -> Array:
    weights = np.array([1.0 if each.weight is None else each.weight for each in pool], np.float64)
    probabilities: Array = weights / weights.sum()
    return probabilities


class Pool:
    """The opponents of an env, and how often a new game meets each. All its tables share one."""

    def __init__(self, opponents: Opponents) -> None:
        given = weighted_pool(opponents)
        self.members: list[Any] = [each.agent for each in given]
        self.sits_alone = np.zeros(len(given) + 1, np.bool_)  # or else it takes all other seats
        self.draw_by(probabilities_of(given), self_share=0.0 if given else 1.0)

    def draw_by(self, probabilities: Array, self_share: float) -> None:
        """Set how often new games meet each member, and how often the learner itself."""
        self.probabilities: Array = np.append(probabilities, self_share)

    def admit(self, member: Any, sits_alone: bool) -> None:
        """It is not drawn until `draw_by` says so."""
        self.members.append(member)
        self.sits_alone = np.insert(self.sits_alone, -1, sits_alone)
        self.probabilities = np.insert(self.probabilities, -1, 0.0)
