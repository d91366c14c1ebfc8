"""The log of events, from which each seat's history is cut.

An event is the row (kind, seat, a, b, c, secret). All seats see all of it but `secret`, which
reads `HIDDEN` to those outside the event's audience.
"""

from typing import NamedTuple

import numpy as np

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.rules.seats import includes
from vexzoo.envs.core.spec.records import Array, Ints

# The number of events, then the rows with their audiences. An empty log records nothing.
Log = Ints

HIDDEN = -1
COLUMNS = 6  # of an event
_SECRET, _AUDIENCE = 5, 6
_WIDTH = 7
_HEAD = 2  # the number of events, as two digits in base `_BASE`: int16 alone is too small
_BASE = 2**14


class Event(NamedTuple):
    """One row of a history."""

    kind: int
    seat: int
    a: int
    b: int
    c: int
    secret: int


@compiled
def report_secret(
    log: Log, kind: int, seat: int, secret: int, audience: int, a: int = 0, b: int = 0, c: int = 0
) -> None:
    """Report an event whose `secret` only the set of seats `audience` sees."""
    if len(log) > 0:
        _append(log, kind, seat, a, b, c, secret, audience)


@compiled
def report(log: Log, kind: int, seat: int, a: int = 0, b: int = 0, c: int = 0) -> None:
    if len(log) > 0:
        _append(log, kind, seat, a, b, c, 0, -1)


@compiled
def events_reported(log: Log | Array) -> int:
    """How many events were reported, whether or not they fitted."""
    return int(log[0]) * _BASE + int(log[1])


@compiled
def _append(
    log: Log, kind: int, seat: int, a: int, b: int, c: int, secret: int, audience: int
) -> None:
    count = events_reported(log)
    log[0], log[1] = (count + 1) // _BASE, (count + 1) % _BASE
    start = _HEAD + count * _WIDTH
    if start + _WIDTH <= len(log):
        log[start], log[start + 1], log[start + 2], log[start + 3] = kind, seat, a, b
        log[start + 4], log[start + 5], log[start + 6] = c, secret, audience


def new_log(capacity: int) -> Array:
    return np.zeros(_HEAD + capacity * _WIDTH, np.int16)


@compiled
def clear_log(log: Array) -> None:
    log[0] = log[1] = 0


@compiled
def has_overflowed(log: Array) -> bool:
    return _HEAD + events_reported(log) * _WIDTH > len(log)


@compiled
def value_seen(log: Array, event: int, column: int, seat: int) -> int:
    """One value of a logged event, as `seat` saw it."""
    start = _HEAD + event * _WIDTH
    if column == _SECRET and not includes(log[start + _AUDIENCE], seat):
        return HIDDEN
    return int(log[start + column])


def seen_by(log: Array, seat: int | None) -> Array:
    """The logged events as `seat` saw them; with all secrets for None."""
    rows = log[_HEAD : _HEAD + events_reported(log) * _WIDTH].reshape(-1, _WIDTH).astype(np.int32)
    if seat is not None:
        rows[rows[:, _AUDIENCE] >> seat & 1 == 0, _SECRET] = HIDDEN
    return rows[:, :COLUMNS].copy()
