"""A policy as the search's guide: it gives the prior, the other seats' moves and the values."""

import math
from typing import NamedTuple

from vexzoo.agents.policy.loops import Packed, forward
from vexzoo.agents.policy.win_shares import WinShareCurve, outlook, win_share
from vexzoo.agents.search import guides
from vexzoo.envs.core.compiler.jit import compiled, implement
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, Floats, GameConfig, GameState


class PolicyGuide(NamedTuple):
    net: Packed
    curve: WinShareCurve


@compiled
def _favourite_action(
    guide: PolicyGuide, state: GameState, config: GameConfig, legal: LegalActions
) -> int:
    best, logits = 0, guide.net.logits
    if legal[0] > 1:
        forward(state, config, legal, guide.net)
        for index in range(1, legal[0]):
            if logits[index] > logits[best]:
                best = index
    return legal[1 + best]


@compiled
def _write_priors(guide: PolicyGuide, count: int, favourite: int, priors: Array) -> None:
    logits, total = guide.net.logits, 0.0
    for index in range(count):
        priors[index] = math.exp(float(logits[index]) - float(logits[favourite]))
        total += priors[index]
    for index in range(count):
        priors[index] /= total


@compiled
def _can_judge(guide: PolicyGuide, state: GameState, legal: LegalActions, searcher: int) -> bool:
    """A policy has learnt values only where its own seat has a choice."""
    return state.player == searcher and legal[0] > 1


@compiled
def _estimate_shares(
    guide: PolicyGuide, state: GameState, config: GameConfig, legal: LegalActions, shares: Floats
) -> None:
    value = forward(state, config, legal, guide.net)
    share = win_share(guide.curve, outlook(state, config, value, guide.curve.shaped))
    for seat in range(config.num_players):
        shares[seat] = share if seat == state.player else (1 - share) / (config.num_players - 1)


implement(guides.favourite_action, PolicyGuide, _favourite_action)
implement(guides.write_priors, PolicyGuide, _write_priors)
implement(guides.can_judge, PolicyGuide, _can_judge)
implement(guides.estimate_shares, PolicyGuide, _estimate_shares)
