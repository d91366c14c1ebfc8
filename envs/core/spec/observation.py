"""Observations: one flat vector, declared once as named fields with named columns."""

import functools
import math
from collections import namedtuple
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as attribute
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from vexzoo.envs.core.compiler.jit import inlined
from vexzoo.envs.core.spec.records import Array, Floats, GameConfig
from vexzoo.envs.core.spec.traits import Traits, as_matrix


class ColumnGroup(NamedTuple):
    """Neighbouring columns that one sentence explains. Most groups are a single column."""

    names: tuple[str, ...]
    meaning: str


class Columns:
    """The columns of a row, as `columns` returns them.

    Each name is an attribute that holds its offset, and `width` is the length of the row. It is a
    named tuple, so compiled code reads the attributes of a global one as constants.
    """

    __slots__ = ()
    width: int
    column_groups: tuple[ColumnGroup, ...]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


# A number of columns, one for each member of an enum, or columns that are declared already.
Several = int | type[IntEnum] | Columns


def columns(base: Columns | None = None, /, **meanings: str | tuple[Several, str]) -> Columns:
    """Declare a row: the columns of `base`, and then one for each keyword.

    A keyword whose value is a pair stands for several columns, and its offset is the first one's:

        SEAT = columns(points="in tens", suit=(Suit, "one-hot: the suit that it led"))
        row[SEAT.points], row[SEAT.suit + suit] = points / 10, 1.0
    """
    groups = list(base.column_groups) if base else []
    offsets = {name: getattr(base, name) for name in getattr(base, "_fields", ())[:-1]}
    for name, declared in meanings.items():
        offsets[name] = len(_names_in(groups))
        if isinstance(declared, str):
            groups.append(ColumnGroup((name,), declared))
            continue
        several, meaning = declared
        for inner in _groups_of(several):
            names = tuple(f"{name}_{each}" for each in inner.names)
            groups.append(ColumnGroup(names, ": ".join(filter(None, [meaning, inner.meaning]))))
    named_tuple = namedtuple("Offsets", [*offsets, "width"])  # type: ignore[misc]
    row = type("Row", (named_tuple, Columns), {"column_groups": tuple(groups), "__slots__": ()})
    made: Columns = row(*offsets.values(), len(_names_in(groups)))
    return made


def numbered(noun: str, count: int) -> Columns:
    """The columns `noun_0`, `noun_1` and so on, which their field's meaning explains."""
    return columns(**{noun: (count, "")})


def _groups_of(several: Several) -> Sequence[ColumnGroup]:
    if isinstance(several, Columns):
        return several.column_groups
    if isinstance(several, type):
        return [ColumnGroup(tuple(member.name.lower() for member in several), "")]
    return [ColumnGroup(tuple(map(str, range(several))), "")]


def _names_in(groups: Sequence[ColumnGroup]) -> tuple[str, ...]:
    return tuple(name for group in groups for name in group.names)


@dataclass(frozen=True)
class ObservationField:
    """The declaration of one field. The last entry of its shape gives the columns."""

    shape: Several | tuple[Several, ...]
    meaning: str
    low: float = 0.0
    high: float = 1.0
    # Only in `state()`, where the secret fields follow the observation of the seat to act.
    secret: bool = False
    # Kinds of move with one action for each row of this field, in the same order. A network can
    # then score each of those actions from its own row, with shared weights.
    rows_for: tuple[IntEnum, ...] = ()
    # Columns that hold a card's number in its set, and so mean another card in another set.
    id_columns: tuple[str, ...] = ()

    @property
    def _axes(self) -> tuple[Several, ...]:
        is_one_row = isinstance(self.shape, Columns) or not isinstance(self.shape, tuple)
        return (self.shape,) if is_one_row else self.shape  # type: ignore[return-value]

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(map(_length_of, self._axes))

    @property
    def column_groups(self) -> Sequence[ColumnGroup]:
        return _groups_of(self._axes[-1])


def _length_of(axis: Several) -> int:
    if isinstance(axis, Columns):
        return axis.width
    return len(axis) if isinstance(axis, type) else int(axis)


@dataclass(frozen=True)
class FieldLayout:
    """Where one field lies in the observation, and what its numbers mean.

    Traits say what each row stands for, such as a card's cost. The rows run along all axes but the
    last, or along the only one. Column traits do the same for the last of several axes, where that
    also runs over cards, tiles or seats.
    """

    offset: int  # the index of the field's first float
    shape: tuple[int, ...]  # the length of each axis
    columns: tuple[str, ...]  # the names along the last axis
    actions: dict[str, range]  # by kind of move: row i describes the action `actions[kind][i]`
    meaning: str  # what the field holds, in words
    traits: Array = attribute(compare=False, repr=False)  # float32 [rows, k]
    trait_names: tuple[str, ...]  # the k names, which are the same at every table of a game
    column_traits: Array = attribute(compare=False, repr=False)  # float32 [columns, j]
    column_trait_names: tuple[str, ...]  # the j names
    id_columns: tuple[str, ...] = ()  # the columns that hold a card's number in its set

    def __setstate__(self, stored: dict[str, Any]) -> None:
        """A migration: the layouts that release 0.2.0 stored in its models have no traits."""
        vars(self).update(_trait_matrices(stored["shape"], {}, "") | stored)

    @property
    def size(self) -> int:
        """The number of floats in the field."""
        return math.prod(self.shape)

    def read(self, observations: Any) -> Any:
        """Cut the field out of an array or tensor `[..., floats]`, as `[..., *shape]`."""
        floats = observations[..., self.offset : self.offset + self.size]
        return floats.reshape(*floats.shape[:-1], *self.shape)


def _trait_matrices(
    shape: tuple[int, ...], given: Traits | tuple[Traits, Traits], where: str
) -> dict[str, Any]:
    of_rows, of_columns = given if isinstance(given, tuple) else (given, {})
    rows, width = (math.prod(shape[:-1]), shape[-1]) if len(shape) > 1 else (shape[0], 1)
    values = *as_matrix(of_rows, rows, where), *as_matrix(of_columns, width, where)
    names = "traits", "trait_names", "column_traits", "column_trait_names"
    return dict(zip(names, values, strict=True))


class Layout:
    """Where each field lies in the vector."""

    def __init__(self, fields: Mapping[Any, ObservationField]) -> None:
        self.fields = dict(sorted(fields.items(), key=lambda item: item[1].secret))
        self.slices: dict[IntEnum, slice] = {}
        self.observation_size = self.state_size = 0
        for name, field in self.fields.items():
            start = self.state_size
            self.state_size += math.prod(field.dimensions)
            self.slices[name] = slice(start, self.state_size)
            if not field.secret:
                self.observation_size = self.state_size

    @functools.cached_property
    def bounds(self) -> Array:
        """Two rows: each float's lowest and highest value."""
        low, high = bounds = np.empty((2, self.state_size), np.float32)
        for name, field in self.fields.items():
            low[self.slices[name]], high[self.slices[name]] = field.low, field.high
        return bounds

    def box(self, size: int) -> spaces.Box:
        low, high = self.bounds[:, :size].copy()
        return spaces.Box(low, high, dtype=np.float32)

    def describe(self, vector: Array) -> dict[str, Array]:
        """Named views of an observation or a state."""
        return {
            name.name.lower(): vector[self.slices[name]].reshape(field.dimensions)
            for name, field in self.fields.items()
            if self.slices[name].stop <= len(vector)
        }

    def by_name(
        self, action_ranges: Mapping[Any, range], traits: Mapping[Any, Any], privileged: bool
    ) -> dict[str, FieldLayout]:
        """The fields of the observation, and with `privileged` the secret ones after them."""
        return {
            name.name.lower(): FieldLayout(
                self.slices[name].start,
                field.dimensions,
                _names_in(field.column_groups),
                {m.name.lower(): action_ranges[m] for m in field.rows_for if action_ranges[m]},
                field.meaning,
                **_trait_matrices(field.dimensions, traits.get(name, {}), name.name.lower()),
                id_columns=field.id_columns,
            )
            for name, field in self.fields.items()
            if privileged or not field.secret
        }


@inlined
def field_of(out: Floats, config: GameConfig, name: int) -> Floats:
    """The floats from the start of a field on. They are zero until written."""
    return out[config.first_float[name] :]
