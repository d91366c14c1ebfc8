"""Declaring the NumPy records that hold a game and its configuration.

A record is declared as a class with annotations alone; `dtype_of` turns it into a dtype:

    class State(GameState):
        phase: int
        pile: Annotated[Ints, 60]
        hands: Annotated[Grid, (6, 16)]
        pawns: Annotated[Sequence[Pawn], 18]
        wounds: Annotated[int, np.int8]
        discards: Annotated[Ints, 16, np.int8]

An `int` has 32 bits and the integers of a row have 16, unless a NumPy type comes last. An enum can
stand for an `int`, or for a length: the row then has an entry for each member.
"""

import copyreg
import functools
import operator
import typing
from collections.abc import Callable, Sequence
from enum import EnumType, IntEnum
from typing import Annotated, Any

import numpy as np

from vexzoo.envs.common.arrays import Array as Array
from vexzoo.envs.common.arrays import Floats as Floats
from vexzoo.envs.common.arrays import Grid as Grid
from vexzoo.envs.common.arrays import Ints as Ints
from vexzoo.envs.core.compiler.jit import record_name

MAX_PLAYERS = 8
MAX_MOVE_KINDS = 32
MAX_FIELDS = 64  # of an observation
MAX_ACTIONS = 32_000  # action ids are stored as int16
NOBODY = -1
NOTHING = -1
FINISHED = 1  # the ending of a game that declares none

Player = IntEnum("Player", [f"PLAYER_{seat}" for seat in range(MAX_PLAYERS)], start=0)  # type: ignore[misc]


class Record:
    """The base of all record declarations. It is never instantiated."""


class Status(IntEnum):
    """The values of `GameState.ending` that all games share. A game's own endings start at 1."""

    RUNNING = 0
    TRUNCATED = -1
    FORFEIT = -2
    UNDEALT = -3  # only the generator is set: the initial state of a seeded game


class GameState(Record):
    """What every game's state starts with."""

    generator: np.uint64
    player: int  # the seat to act
    first_player: int
    steps: int
    ending: int
    winners: int  # one bit per seat


class GameConfig(Record):
    """What every game's configuration starts with."""

    num_players: int
    max_steps: int
    plain: bool  # which observation
    shaped: bool
    pays_score: bool  # the reward is the score and not the win
    potential_scale: float  # the lead that is worth a shaped reward of 1
    potential_span: float  # the most by which two seats' potentials can differ
    score_span: float  # the same for scores; it need only be set if it is the greater
    first_action: Annotated[Ints, MAX_MOVE_KINDS + 1]  # by kind of move
    first_float: Annotated[Ints, MAX_FIELDS]  # by field of the observation


_SCALARS: dict[Any, Any] = {int: np.int32, float: np.float64, bool: np.bool_, np.uint64: np.uint64}
_ELEMENTS: dict[Any, Any] = {Ints: np.int16, Grid: np.int16, Floats: np.float64}


def declared(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The type of a field's entries, and its axes: each a length or an enum."""
    if typing.get_origin(hint) is not Annotated:
        return hint, ()
    match typing.get_args(hint):
        case (scalar, width) if scalar in _SCALARS:
            return width, ()
        case (container, shape) if typing.get_origin(container) is Sequence:
            kind = typing.get_args(container)[0]
        case (container, shape) if container in _ELEMENTS:
            kind = _ELEMENTS[container]
        case (_, shape, kind):
            pass
        case _:
            raise TypeError(f"a record cannot hold {hint}")
    return kind, shape if isinstance(shape, tuple) else (shape,)


def _fields(declaration: type, nested: Callable[[type], np.dtype[Any]]) -> dict[str, Any]:
    def field_type(hint: Any) -> Any:
        kind, axes = declared(hint)
        if isinstance(kind, EnumType):
            kind = np.int16 if axes else np.int32
        elif isinstance(kind, type) and issubclass(kind, Record):
            kind = nested(kind)
        elif kind is bool and axes:
            kind = np.int8  # Numba has no rows of bools in a record
        elif kind in _SCALARS:
            kind = _SCALARS[kind]
        elif not (isinstance(kind, type) and issubclass(kind, np.number | np.bool_)):
            raise TypeError(f"{declaration.__name__}: a record cannot hold {hint}")
        return kind, tuple(max(axis) + 1 if isinstance(axis, EnumType) else axis for axis in axes)

    hints = typing.get_type_hints(declaration, include_extras=True)
    if hidden := hints.keys() & set(dir(np.void)):
        raise TypeError(
            f"{declaration.__name__}: NumPy has its own use for the names {sorted(hidden)}"
        )
    named = issubclass(declaration, GameState | GameConfig)
    marker = {record_name(declaration): np.int8} if named else {}
    return marker | {name: field_type(hint) for name, hint in hints.items()}


@functools.cache
def _aligned(declaration: type) -> np.dtype[Any]:
    return np.dtype(list(_fields(declaration, _aligned).items()), align=True)


class _ScalarType(type):
    """The class of `_scalar_type`'s classes, which pickle cannot find by their names."""

    _declaration: type


def _attribute(name: str) -> property:
    return property(
        operator.itemgetter(name), lambda record, value: record.__setitem__(name, value)
    )


@functools.cache
def _scalar_type(declaration: type) -> Any:
    """Like `np.record`, whose attributes take six to ten times as long."""
    fields = {name: _attribute(name) for name in _aligned(declaration).names or ()}
    made = _ScalarType(declaration.__name__, (np.void,), {"__slots__": (), **fields})
    made._declaration = declaration
    return made


copyreg.pickle(_ScalarType, lambda made: (_scalar_type, (made._declaration,)))


@functools.cache
def dtype_of(declaration: type) -> np.dtype[Any]:
    # NumPy forgets the alignment of our scalar types, so the offsets come from a plain twin.
    twin: Any = _aligned(declaration)
    fields = _fields(declaration, dtype_of)
    layout: Any = {
        "names": list(fields),
        "formats": list(fields.values()),
        "offsets": [twin.fields[name][1] for name in fields],
        "itemsize": twin.itemsize,
    }
    return np.dtype((_scalar_type(declaration), np.dtype(layout, align=True)))


def new_records(declaration: type, count: int = 1) -> Array:
    """Zeroed records. Python holds even one in an array, which compiled code takes far faster."""
    return np.zeros(count, dtype_of(declaration))


def size_of(declaration: type) -> int:
    """In bytes."""
    return dtype_of(declaration).itemsize


def as_bytes(records: Array) -> Array:
    """The records as rows of bytes, which NumPy copies whole and not field by field."""
    return records.view(np.uint8).reshape(len(records), records.itemsize)
