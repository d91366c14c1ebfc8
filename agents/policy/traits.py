"""Weights that fit every table of a game, as they belong to traits and never to a row's number.

Each row of an observation's field has *features*: a constant, and its traits, such as a card's cost
or a seat's distance. So has each column: its own name, or the traits of the card or seat that it
stands for. A network stores a weight for each pair of features. At a table, a float's weight is the
sum of those, each times its two features. An action's bias comes from its row's features likewise.
That is linear, so it is worked out once, when the weights are *bound* to the table.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from vexzoo.envs.common.validation import Model, require
from vexzoo.envs.core.spec.observation import FieldLayout
from vexzoo.envs.core.spec.records import Array

if TYPE_CHECKING:
    from vexzoo.agents.policy.network import NetworkSpec

CONSTANT = "1"

Features = dict[str, Array]  # by name: its value in each row, column or action


class Names(Model):
    """The features of a field's rows and columns, or of a kind's actions and their inputs."""

    rows: list[str]  # `CONSTANT` is the first
    columns: list[str]


class Vocabulary(Model):
    """The features that a network has weights for. Any others count for nothing."""

    fields: dict[str, Names]
    pooled: list[str]  # the fields that have rows
    kinds: dict[str, Names]

    @model_validator(mode="after")
    def _pools_its_own_fields(self) -> Self:
        require(self.fields.keys() >= {*self.pooled}, "pooled names a field that fields lacks")
        return self

    @classmethod
    def of(cls, specs: Sequence["NetworkSpec"]) -> "Vocabulary":
        """Those that are not zero at all of these tables."""
        tables = [TableFeatures(spec) for spec in specs]
        with_rows = {name for spec in specs for name in spec.layout if _has_rows(spec.layout[name])}
        fields = _names_in(table.fields for table in tables)
        pooled = [name for name in fields if name in with_rows]
        return cls(fields=fields, pooled=pooled, kinds=_names_in(table.kinds for table in tables))

    def covers(self, other: "Vocabulary") -> bool:
        return all(
            name in ours
            and {*names.rows} <= {*ours[name].rows}
            and {*names.columns} <= {*ours[name].columns}
            for ours, theirs in ((self.fields, other.fields), (self.kinds, other.kinds))
            for name, names in theirs.items()
        )


class Grid(NamedTuple):
    """The features of one field, or of one kind of move, at one table."""

    rows: Features
    columns: Features
    width: int

    def matrices(self, names: Names) -> tuple[Array, Array]:
        """[row, feature] and [column, feature], for these features."""
        count = len(self.rows[CONSTANT])
        return _matrix(self.rows, names.rows, count), _matrix(
            self.columns, names.columns, self.width
        )


def _matrix(features: Features, names: Sequence[str], size: int) -> Array:
    matrix = np.zeros((size, len(names)), np.float32)
    for index, name in enumerate(names):
        matrix[:, index] = features.get(name, 0.0)
    return matrix


def _names_in(tables: Iterable[Mapping[str, Grid]]) -> dict[str, Names]:
    found: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for name, grid in (pair for table in tables for pair in table.items()):
        for names, features in zip(found.setdefault(name, ({}, {})), grid[:2], strict=True):
            names.update((key, None) for key, values in features.items() if values.any())
    return {
        name: Names(rows=[*rows], columns=[*columns]) for name, (rows, columns) in found.items()
    }


def _has_rows(field: FieldLayout) -> bool:
    return len(field.shape) > 1 and (field.size > field.shape[-1] or bool(field.trait_names))


def _with_constant(count: int, traits: Features) -> Features:
    """Where nothing else tells the rows apart, their numbers have to."""
    numbers = {} if traits or count == 1 else {f"#{n}": np.arange(count) == n for n in range(count)}
    return {CONSTANT: np.ones(count), **traits, **numbers}


def _grid_of(field: FieldLayout) -> Grid:
    traits, width = dict(zip(field.trait_names, field.traits.T, strict=True)), field.shape[-1]
    if len(field.shape) == 1 and (traits or field.actions):
        return Grid(_with_constant(field.size, traits), {CONSTANT: np.ones(1)}, 1)
    columns = dict(zip(field.columns, np.eye(width), strict=True))
    columns = {name: values for name, values in columns.items() if name not in field.id_columns}
    if field.column_trait_names:
        of_columns = zip(field.column_trait_names, field.column_traits.T, strict=True)
        columns = _with_constant(width, dict(of_columns))
    return Grid(_with_constant(field.size // width, traits), columns, width)


class TableFeatures:
    def __init__(self, spec: "NetworkSpec") -> None:
        self.fields = {name: _grid_of(field) for name, field in spec.layout.items() if field.size}
        self.kinds: dict[str, Grid] = {}
        for kind in spec.kinds:
            own = [name for name in self.fields if kind.name in spec.layout[name].actions]
            traits: dict[str, Array] = {}
            inputs, start = {}, 0
            for name in own:
                field, grid = spec.layout[name], self.fields[name]
                traits |= {f"{name}.{trait}": grid.rows[trait] for trait in field.trait_names}
                for column, values in grid.columns.items():
                    inputs[f"{name}.{column}"] = spread = np.zeros(kind.width)
                    spread[start : start + grid.width] = values
                start += grid.width
            self.kinds[kind.name] = Grid(_with_constant(len(kind.actions), traits), inputs, start)


class Binding:
    """The linear maps from a vocabulary's weights to a table's, each as [the table's, the stored].

    They are sparse, so a product with one needs no BLAS, and is the same on every machine.
    """

    def __init__(self, spec: "NetworkSpec", vocabulary: Vocabulary) -> None:
        table, self._spec, self._vocabulary = TableFeatures(spec), spec, vocabulary
        self.fields = _known(table.fields, vocabulary.fields)
        self.kinds = _known(table.kinds, vocabulary.kinds)

    @functools.cached_property
    def maps(self) -> dict[str, Any]:
        """Those of the observation's floats, the pooled rows and columns, and the head's inputs."""
        spec, vocabulary = self._spec, self._vocabulary
        firsts = _firsts({k: len(v.rows) * len(v.columns) for k, v in vocabulary.fields.items()})
        floats = [
            (spec.layout[name].offset, firsts[name], np.kron(*pair))
            for name, pair in self.fields.items()
        ]
        maps = {"floats": _sparse(floats, (spec.observation_size, firsts[None]))}
        pooled = {name: vocabulary.fields[name] for name in vocabulary.pooled if spec.pooled}
        for axis, (of_pool, of_head) in enumerate((("rows", "actions"), ("columns", "inputs"))):
            sizes = {each.name: (each.rows, each.columns)[axis] for each in spec.pooled_fields}
            maps[of_pool] = _block_diagonal(self.fields, sizes, pooled, axis)
            sizes = {kind.name: (len(kind.actions), kind.width)[axis] for kind in spec.kinds}
            maps[of_head] = _block_diagonal(self.kinds, sizes, vocabulary.kinds, axis)
        return maps


def _known(grids: Mapping[str, Grid], names: Mapping[str, Names]) -> dict[str, tuple[Array, Array]]:
    return {name: grid.matrices(names[name]) for name, grid in grids.items() if name in names}


def _firsts(sizes: Mapping[str, int]) -> dict[str | None, int]:
    """Where each block starts, and under None where the last one ends."""
    return dict(zip([*sizes, None], np.cumsum([0, *sizes.values()]).tolist(), strict=True))


def _block_diagonal(
    matrices: Mapping[str, tuple[Array, Array]],
    sizes: Mapping[str, int],
    stored: Mapping[str, Names],
    axis: int,
) -> Any:
    here = _firsts(sizes)
    there = _firsts({name: len((each.rows, each.columns)[axis]) for name, each in stored.items()})
    blocks = [(here[name], there[name], matrices[name][axis]) for name in sizes if name in matrices]
    return _sparse(blocks, (here[None], there[None]))


def _sparse(blocks: Iterable[tuple[int, int, Array]], shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array  # slow to import, and older policies do without

    entries = [(np.zeros(0, np.float32), np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for first_row, first_column, block in blocks:
        rows, columns = np.nonzero(block)
        entries.append((block[rows, columns], first_row + rows, first_column + columns))
    values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return csr_array((values, (rows, columns)), shape)
