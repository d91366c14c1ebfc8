"""What a game's heuristic gives: a choice of action, and a guess at who will win."""

from collections.abc import Callable

from vexzoo.envs.core.compiler.jit import implement, slot
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Floats, GameConfig, GameState

HEURISTIC_VERSIONS: dict[type, int] = {}  # by the game's state record
PLAYOUT_ROUNDS: dict[type, int] = {}


@slot
def choose(state: GameState, config: GameConfig, legal_actions: LegalActions) -> int:
    """One of two or more offers, from what the seat to act knows. It changes nothing."""
    raise NotImplementedError


@slot
def estimate(state: GameState, config: GameConfig, strengths: Floats) -> None:
    """Write a number for each seat, such that their softmax is about the chances of winning.

    The search calls it on redealt games, so it may read hidden cards.
    """


def register(
    state: type,
    version: int,
    chooser: Callable[..., int],
    estimator: Callable[..., None],
    rounds: int = 4,
) -> None:
    """Give a game its heuristic. The version rises whenever a choice changes.

    The search plays `rounds` before it asks for the estimate. The better that is, the fewer pay.
    """
    implement(choose, state, chooser)
    implement(estimate, state, estimator)
    HEURISTIC_VERSIONS[state], PLAYOUT_ROUNDS[state] = version, rounds
