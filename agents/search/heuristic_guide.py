"""The game's heuristic as the search's guide."""

import math
from typing import NamedTuple

from vexzoo.agents.heuristics.kernels import estimate
from vexzoo.agents.loops import heuristic_action
from vexzoo.agents.search import guides
from vexzoo.envs.core.compiler.jit import compiled, implement
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, Floats, GameConfig, GameState


class HeuristicGuide(NamedTuple):
    prior: float = 0.75  # of the heuristic's move; the other actions share the rest


@compiled
def _favourite_action(
    guide: HeuristicGuide, state: GameState, config: GameConfig, legal: LegalActions
) -> int:
    return heuristic_action(state, config, legal)


@compiled
def _write_priors(guide: HeuristicGuide, count: int, favourite: int, priors: Array) -> None:
    for index in range(count):
        priors[index] = guide.prior if index == favourite else (1 - guide.prior) / (count - 1)


@compiled
def _can_judge(guide: HeuristicGuide, state: GameState, legal: LegalActions, searcher: int) -> bool:
    return True


@compiled
def _estimate_shares(
    guide: HeuristicGuide, state: GameState, config: GameConfig, legal: LegalActions, shares: Floats
) -> None:
    """The softmax of the heuristic's strengths."""
    estimate(state, config, shares)
    highest, total = shares[0], 0.0
    for seat in range(config.num_players):
        highest = max(highest, shares[seat])
    for seat in range(config.num_players):
        shares[seat] = math.exp(shares[seat] - highest)
        total += shares[seat]
    for seat in range(config.num_players):
        shares[seat] /= total


implement(guides.favourite_action, HeuristicGuide, _favourite_action)
implement(guides.write_priors, HeuristicGuide, _write_priors)
implement(guides.can_judge, HeuristicGuide, _can_judge)
implement(guides.estimate_shares, HeuristicGuide, _estimate_shares)
