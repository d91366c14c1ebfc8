"""Seats around the table, and sets of them."""

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.spec.records import GameConfig, GameState


@compiled
def seat_after(config: GameConfig, seat: int, places: int = 1) -> int:
    """The seat that is `places` further on, for at most one round of the table."""
    further = seat + places
    return further - config.num_players if further >= config.num_players else further


@compiled
def places_from(config: GameConfig, viewer: int, seat: int) -> int:
    """`seat` as `viewer` counts: 0 for itself, 1 for the next seat, and so on."""
    return seat - viewer if seat >= viewer else seat - viewer + config.num_players


@compiled
def only(seat: int) -> int:
    """The set of one seat. Sets are joined with `|`."""
    return 1 << int(seat)


@compiled
def everyone(config: GameConfig) -> int:
    return only(config.num_players) - 1


@compiled
def includes(seats: int, seat: int) -> bool:
    return seats & only(seat) != 0


@compiled
def finish(state: GameState, ending: int, winners: int) -> None:
    """End the game. The set of `winners` shares the win; all seats together are a draw."""
    state.ending = ending
    state.winners = winners


def agent_name(seat: int) -> str:
    return f"player_{seat}"
