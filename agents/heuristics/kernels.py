"""The two functions of a game's heuristic: a choice of action, and an estimate of who wins."""

import numpy as np

from vexzoo.envs.core.compiler.jit import compiled, implement, slot
from vexzoo.envs.core.compiler.memory import copy_of
from vexzoo.envs.core.engine.flow import random_legal_action
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.game import Game, Heuristic
from vexzoo.envs.core.spec.records import Floats, GameConfig, GameState


@slot
def choose(state: GameState, config: GameConfig, legal_actions: LegalActions) -> int:
    """One of two or more legal actions, from what the seat to act knows. It changes nothing."""
    raise NotImplementedError


@slot
def estimate(state: GameState, config: GameConfig, strengths: Floats) -> None:
    """Write a logit for each seat, whose softmax estimates the win shares.

    The search calls it on redealt games, so it may read hidden cards.
    """


@compiled
def _choose_at_random(state: GameState, config: GameConfig, legal_actions: LegalActions) -> int:
    source = copy_of(state)  # a choice must not use up the game's dice, nor follow them
    source.generator ^= np.uint64(state.steps + 1)
    return random_legal_action(source, legal_actions)


@compiled
def _estimate_by_potential(state: GameState, config: GameConfig, strengths: Floats) -> None:
    for seat in range(config.num_players):
        strengths[seat] = kernels.potential(state, config, seat) / config.potential_scale


# It reads the generator, so it suits only redealt games. Most playouts reach the game's end.
RANDOM_PLAYOUTS = Heuristic(
    version=1, choose=_choose_at_random, estimate=_estimate_by_potential, playout_rounds=100
)


def heuristic_of(game: Game, otherwise: Heuristic | None = None) -> Heuristic:
    """The game's heuristic, ready for compiled code to call. `InputError` if there is none."""
    heuristic = game.load_heuristic() if game.has_heuristic or not otherwise else otherwise
    implement(choose, game.state, heuristic.choose)
    implement(estimate, game.state, heuristic.estimate)
    return heuristic
