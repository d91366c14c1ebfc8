"""Untreated Hexes as the score, and the win."""

from vexzoo.envs.authoring import compiled
from vexzoo.envs.hex_effects.state import Config, State


@compiled
def score(state: State, config: Config, seat: int) -> float:
    return float(-state.seats[seat].shadow.num_untreated)


@compiled
def is_cured(state: State, seat: int) -> bool:
    """Whether the seat has won: every Hex in its Shadow is treated."""
    return state.seats[seat].shadow.num_untreated == 0
