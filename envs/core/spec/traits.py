"""Traits: what tells the rows of a field apart, such as a card's cost, as numbers."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.records import MAX_PLAYERS, Array, GameConfig

Traits = Mapping[str, Any]  # by name: a number for each row


def traits_by_member(
    name: str, members: Iterable[IntEnum], values: Any, amounts: Any = 1
) -> Traits:
    """A trait for each member, which holds the amount in the rows that have this member."""
    return {f"{name}_{m.name.lower()}": (np.asarray(values) == m) * amounts for m in members}


def traits_at(traits: Traits, rows: Any) -> Traits:
    """The traits of some rows, given as any NumPy index."""
    return {name: np.asarray(values)[rows] for name, values in traits.items()}


def crossed_traits(outer: Traits, inner: Traits) -> Traits:
    """For a field with a row for each pair, by outer row and then by inner row."""
    sizes = (len(next(iter(each.values()))) for each in (outer, inner))
    outer_rows, inner_rows = np.indices(tuple(sizes)).reshape(2, -1)
    return {**traits_at(outer, outer_rows), **traits_at(inner, inner_rows)}


def seat_traits(config: GameConfig, first: int = 0) -> Traits:
    """The traits of the seats in the observer's order, from the distance `first` on."""
    seats = int(config.num_players)
    distance = np.arange(first, seats)
    return {
        "is_me": distance == 0,
        "is_next": distance == 1,
        "is_previous": distance == seats - 1,
        "distance": distance / seats,
        "players": np.full(len(distance), seats / MAX_PLAYERS),
    }


def as_matrix(traits: Traits, rows: int, where: str) -> tuple[Array, tuple[str, ...]]:
    """float32 [rows, k], and the k names. A field without rows keeps the names."""
    matrix = np.zeros((rows, len(traits)), np.float32)
    for column, (name, values) in enumerate(traits.items() if rows else ()):
        require(len(values) == rows, f"{where}: the trait {name} needs {rows} values")
        matrix[:, column] = values
    return matrix, tuple(traits)
