"""The latest events of each game, at a cost that does not grow with the game's length.

No loop that plays moves reports events. For those who ask, a second copy of each game follows
the action history with a log, from where the last question left it.
"""

import copy

import numpy as np

from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.compiler.memory import overwrite
from vexzoo.envs.core.engine.flow import apply, begin
from vexzoo.envs.core.engine.limits import require_memory
from vexzoo.envs.core.rules.events import (
    COLUMNS,
    Event,
    clear_log,
    events_reported,
    has_overflowed,
    new_log,
    value_seen,
)
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, as_bytes, new_records, size_of

PADDING = -1
_NO_GAME = -(2**62)
_FIRST_LOG_CAPACITY = 32


class EventWindows:
    """For each game and seat, a ring of the last `length` events as that seat is to get them."""

    def __init__(self, game_spec: GameSpec, size: int, length: int) -> None:
        seats, state = game_spec.num_players, game_spec.game.state
        # Rings of int16, and the answer in int32.
        a_game = size_of(state) + (2 * seats + 4) * length * COLUMNS
        require_memory(size * a_game, f"{length:,} recent events of {size:,} games")
        self.length = length
        self._configs = game_spec.configs
        self._per_seat = _values_per_seat(game_spec.game)
        self._followers = new_records(state, size)
        self._followed_ids = np.full(size, _NO_GAME, np.int64)
        self._rings = np.empty((size, seats, length * COLUMNS), np.int16)
        self._oldest = np.zeros(size, np.int64)  # where it starts in each of a game's rings
        self._log = new_log(_FIRST_LOG_CAPACITY)

    def copy(self) -> "EventWindows":
        twin = copy.copy(self)
        twin._followers = np.empty_like(self._followers)
        as_bytes(twin._followers)[:] = as_bytes(self._followers)
        for name in ("_followed_ids", "_rings", "_oldest", "_log"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def latest(
        self, pasts: tuple[Array, Array, Array, Array], rows: Array, seats: Array, count: int
    ) -> Array:
        """`pasts` are a state batch's states, initial states, action histories and game ids."""
        out = np.empty((len(rows), count * COLUMNS), np.int32)
        own = self._per_seat, self._followers, self._followed_ids, self._rings, self._oldest
        while not _catch_up(*pasts, self._configs, *own, self._log, rows, seats, out):
            self._log = new_log(2 * events_reported(self._log))
        return out.reshape(len(rows), count, COLUMNS)


def _values_per_seat(game: Game) -> Array:
    """By kind of event and column: how many values in a row name one seat; 0 if none does."""
    per_seat = np.zeros((1 + max(game.events, default=0), COLUMNS), np.int64)
    per_seat[:, Event._fields.index("seat")] = 1
    for kind, columns in game.seat_columns.items():
        for column, values in columns.items():
            per_seat[kind, Event._fields.index(column)] = values
    return per_seat


@entry
def _catch_up(
    states: Array,
    initial_states: Array,
    action_histories: Array,
    game_ids: Array,
    configs: Array,
    per_seat: Array,
    followers: Array,
    followed_ids: Array,
    rings: Array,
    oldest: Array,
    log: Array,
    rows: Array,
    seats: Array,
    out: Array,
) -> bool:
    """Write each game's latest events. False if one step reports more than the log holds."""
    for index in range(len(rows)):
        row = rows[index]
        follower = followers[row]
        while followed_ids[row] != game_ids[row] or follower.steps < states[row].steps:
            clear_log(log)
            if followed_ids[row] == game_ids[row]:
                apply(follower, configs[0], action_histories[row, follower.steps], log)
            else:
                followed_ids[row] = game_ids[row]
                _pad(rings[row])
                overwrite(follower, initial_states[row])
                begin(follower, configs[0], log)
            if has_overflowed(log):
                followed_ids[row] = _NO_GAME
                return False
            oldest[row] = _add_events(log, per_seat, rings[row], oldest[row])
        _copy_latest(rings[row, seats[index]], oldest[row], out[index])
    return True


@compiled
def _pad(rings: Array) -> None:
    for seat in range(len(rings)):
        ring = rings[seat]
        for index in range(len(ring)):
            ring[index] = PADDING


@compiled
def _add_events(log: Array, per_seat: Array, rings: Array, oldest: int) -> int:
    """Write the logged events over the oldest in each seat's ring. Return the new oldest."""
    seats = len(rings)
    for event in range(events_reported(log)):
        kind = min(max(value_seen(log, event, 0, 0), 0), len(per_seat) - 1)
        for column in range(COLUMNS):
            for viewer in range(seats):
                value = value_seen(log, event, column, viewer)
                rings[viewer, oldest + column] = _relative(
                    value, per_seat[kind, column], viewer, seats
                )
        oldest = 0 if oldest + COLUMNS == len(rings[0]) else oldest + COLUMNS
    return oldest


@compiled
def _relative(value: int, per_seat: int, viewer: int, seats: int) -> int:
    """A value with its seat counted from the viewer. A negative one names no seat."""
    if per_seat == 0 or value < 0:
        return value
    shifted = value - viewer * per_seat
    return shifted + seats * per_seat if shifted < 0 else shifted


@compiled
def _copy_latest(ring: Array, oldest: int, out: Array) -> None:
    wrapped = max(len(out) - oldest, 0)  # how many of the values lie at the ring's end
    earlier, later = ring[len(ring) - wrapped :], ring[max(oldest - len(out), 0) :]
    for index in range(wrapped):
        out[index] = earlier[index]
    rest = out[wrapped:]
    for index in range(len(rest)):
        rest[index] = later[index]
