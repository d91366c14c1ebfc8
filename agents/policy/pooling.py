"""Pooling the rows of an observation's fields, as Deep Sets do.

All rows of a field go through one small layer, and its outputs are added up. So what the network
learns of one tile or card holds for the others. Each row has biases of its own, which tell where
it stands, and a row of zeros counts for nothing.
"""

from typing import NamedTuple

import numpy as np

from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.memory import clear
from vexzoo.envs.core.compiler.vectors import (
    WIDTH_STEP,
    add_positive,
    add_scaled,
    aligned_zeros,
    gate,
)
from vexzoo.envs.core.spec.records import NOTHING, Array


class RowIndex(NamedTuple):
    """The rows of all pooled fields are numbered through, and so are their columns."""

    row_of_float: Array  # `NOTHING` outside the pooled fields
    column_of_float: Array
    field_of_row: Array
    field_of_column: Array


def row_index(spec: NetworkSpec) -> RowIndex:
    row_of_float, column_of_float = np.full((2, spec.observation_size), NOTHING, np.int32)
    field_of_row: list[int] = []
    field_of_column: list[int] = []
    for number, field in enumerate(spec.pooled_fields):
        rows, columns = np.indices((field.rows, field.columns)).reshape(2, -1)
        floats = slice(field.offset, field.offset + len(rows))
        row_of_float[floats] = len(field_of_row) + rows
        column_of_float[floats] = len(field_of_column) + columns
        field_of_row += [number] * field.rows
        field_of_column += [number] * field.columns
    fields = (np.array(each, np.int32) for each in (field_of_row, field_of_column))
    return RowIndex(row_of_float, column_of_float, *fields)


class Pool(NamedTuple):
    """The layer for compiled code, with the working memory of one thread. Matrices are flat."""

    width: int  # a multiple of `WIDTH_STEP`
    row_of_float: Array
    column_of_float: Array
    field_of_row: Array
    matrix: Array  # [column, unit]
    biases: Array  # [row, unit]
    rows: Array  # those that are not empty
    sums: Array  # [place in `rows`, unit]; zero between observations


def pool_of(index: RowIndex, width: int, matrix: Array, biases: Array) -> Pool:
    rows = len(index.field_of_row)
    memory = np.empty(rows, np.int32), aligned_zeros(rows * width)
    return Pool(width, *index[:3], matrix, biases, *memory)


@compiled
def _sum_rows(pool: Pool, places: Array, values: Array) -> int:
    """Fill in `rows` and `sums` from an observation's floats that are not zero. Count the rows."""
    width, count, last_row = pool.width, 0, NOTHING
    for listed in range(len(places)):
        row = pool.row_of_float[places[listed]]
        if row == NOTHING:
            continue
        count += row != last_row  # a branch here would be mispredicted for most rows
        pool.rows[count - 1] = last_row = row
        sums, weights = (count - 1) * width, pool.column_of_float[places[listed]] * width
        for unit in range(0, width, WIDTH_STEP):
            add_scaled(pool.sums, sums + unit, pool.matrix, weights + unit, values[listed])
    for place in range(count):
        sums, biases = place * width, pool.rows[place] * width
        for unit in range(0, width, WIDTH_STEP):
            add_scaled(pool.sums, sums + unit, pool.biases, biases + unit, 1.0)
    return count


@compiled
def add_pooled(pool: Pool, places: Array, values: Array, out: Array) -> None:
    """Add an observation's pooled rows to `out`, which is [field, unit]."""
    width, count = pool.width, _sum_rows(pool, places, values)
    for place in range(count):
        field = pool.field_of_row[pool.rows[place]] * width
        for unit in range(0, width, WIDTH_STEP):
            add_positive(out, field + unit, pool.sums, place * width + unit)
    clear(pool.sums[: count * width])


@compiled
def add_gradients(
    pool: Pool, places: Array, values: Array, of_out: Array, of_matrix: Array, of_biases: Array
) -> None:
    """Backpropagate through `add_pooled`. Working the sums out again beats storing them."""
    width, count = pool.width, _sum_rows(pool, places, values)
    for place in range(count):
        row, sums = pool.rows[place], place * width
        for unit in range(0, width, WIDTH_STEP):
            gate(pool.sums, sums + unit, of_out, pool.field_of_row[row] * width + unit)
            add_scaled(of_biases, row * width + unit, pool.sums, sums + unit, 1.0)
    met, last_row = 0, NOTHING
    for listed in range(len(places)):
        row = pool.row_of_float[places[listed]]
        if row == NOTHING:
            continue
        met, last_row = met + (row != last_row), row
        sums, weights = (met - 1) * width, pool.column_of_float[places[listed]] * width
        for unit in range(0, width, WIDTH_STEP):
            add_scaled(of_matrix, weights + unit, pool.sums, sums + unit, values[listed])
    clear(pool.sums[: count * width])
