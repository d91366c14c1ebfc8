"""What a game's heuristic gives: a choice of action, and a guess at who will win."""

from vexzoo.envs.core.compiler.jit import implement, slot
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.game import Game, Heuristic
from vexzoo.envs.core.spec.records import Floats, GameConfig, GameState


@slot
def choose(state: GameState, config: GameConfig, legal_actions: LegalActions) -> int:
    """One of two or more legal actions, from what the seat to act knows. It changes nothing."""
    raise NotImplementedError


@slot
def estimate(state: GameState, config: GameConfig, strengths: Floats) -> None:
    """Write a number for each seat, such that their softmax is about the chances of winning.

    The search calls it on redealt games, so it may read hidden cards.
    """


def heuristic_of(game: Game) -> Heuristic:
    """The game's heuristic, ready for compiled code to call. `InputError` if it has none."""
    heuristic = game.load_heuristic()
    implement(choose, game.state, heuristic.choose)
    implement(estimate, game.state, heuristic.estimate)
    return heuristic
