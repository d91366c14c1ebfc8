"""The tiles that the seats have collected: one list, seat after seat.

With nochmal, a seat's tiles are in the order in which it got them. Otherwise that order has no
bearing on play, so they are in the order of their kinds, and equal positions are equal records.
"""

from typing import Any

from vexzoo.envs.authoring import NOTHING, blank, compiled, overwrite
from vexzoo.envs.verflixxt.state import Config, State


@compiled
def add_tile(state: State, config: Config, seat: int, kind: int) -> None:
    entry = state.num_collected
    while entry > 0:
        before = state.collected[entry - 1]
        if before.seat < seat or (before.seat == seat and (config.nochmal or before.kind <= kind)):
            break
        overwrite(state.collected[entry], before)
        entry -= 1
    state.collected[entry].seat, state.collected[entry].kind = seat, kind
    state.num_collected += 1


@compiled
def _last_entry(state: State, seat: int) -> int:
    for entry in range(state.num_collected - 1, -1, -1):
        if state.collected[entry].seat == seat:
            return entry
    return NOTHING


@compiled
def last_tile(state: State, seat: int) -> int:
    """With nochmal, the kind of the tile that the seat got last, or NOTHING."""
    entry = _last_entry(state, seat)
    return NOTHING if entry == NOTHING else state.collected[entry].kind


@compiled
def remove_last_tile(state: State, seat: int) -> None:
    for entry in range(_last_entry(state, seat) + 1, state.num_collected):
        overwrite(state.collected[entry - 1], state.collected[entry])
    state.num_collected -= 1
    blank(state.collected[state.num_collected])


def tiles_of(state: State, seat: int) -> list[int]:
    collected: Any = state.collected[: state.num_collected]
    return [kind for holder, kind in collected.tolist() if holder == seat]
