"""What the search asks of its guide, which is the game's heuristic or a policy."""

from typing import Any

from vexzoo.envs.core.compiler.jit import slot
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, Floats, GameConfig, GameState

Guide = tuple[Any, ...]  # a named tuple, whose class picks the implementation of each slot


@slot
def favourite_action(
    guide: Guide, state: GameState, config: GameConfig, legal: LegalActions
) -> int:
    """What the guide plays, from what the seat to act knows."""
    raise NotImplementedError


@slot
def write_priors(guide: Guide, count: int, favourite: int, priors: Array) -> None:
    """For the `count` > 1 legal actions of the last `favourite_action`, given its index."""


@slot
def can_judge(guide: Guide, state: GameState, legal: LegalActions, searcher: int) -> bool:
    """Whether the guide's estimate is sound here. Only there may a simulation branch or stop."""
    raise NotImplementedError


@slot
def estimate_shares(
    guide: Guide, state: GameState, config: GameConfig, legal: LegalActions, shares: Floats
) -> None:
    """Write each seat's estimated win share in a running game."""
