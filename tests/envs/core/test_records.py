import json
import pickle
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pytest

from vexzoo.envs.core.compiler.integers import add_counts
from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.rules.cards import list_kinds
from vexzoo.envs.core.rules.observing import write_counts
from vexzoo.envs.core.spec.readable import readable
from vexzoo.envs.core.spec.records import Floats, Grid, Ints, Record, dtype_of, new_records


class Inner(Record):
    weight: float


class Outer(Record):
    odd: Annotated[Ints, 3]
    inners: Annotated[Sequence[Inner], 2]


@entry
def weigh(outers):
    outers[0].inners[1].weight = 2.5


def test_a_nested_record_is_aligned_wherever_it_stands():
    outers = new_records(Outer)
    weigh(outers)
    assert dtype_of(Outer).fields["inners"][1] == 8 and outers[0].inners[1].weight == 2.5


class Narrow(Record):
    wounds: Annotated[int, np.int8]
    hand: Annotated[Ints, 3, np.int8]
    discards: Annotated[Ints, 3, np.int8]
    known: Annotated[Ints, 3, np.uint8]
    totals: Annotated[Ints, 3]


@entry
def pool(narrows):
    narrow = narrows[0]
    add_counts(narrow.totals, narrow.hand, 3, 1)
    add_counts(narrow.totals, narrow.known, 3, -1)
    add_counts(narrow.discards, narrow.hand, 3, -1)


def test_narrow_fields_take_a_byte_each_and_add_up_with_wider_ones():
    narrows = new_records(Narrow)
    narrows[0].hand, narrows[0].totals = [127, -2, 0], [127, 0, 300]
    narrows[0].known = [0, 0, 250]
    pool(narrows)
    assert narrows.itemsize == 1 + 3 + 3 + 3 + 6
    assert narrows[0].totals.tolist() == [254, -2, 50]
    assert narrows[0].discards.tolist() == [-127, 2, 0]


class Mixed(Record):
    generator: np.uint64
    is_open: bool
    narrow: Narrow
    grid: Annotated[Grid, (2, 3), np.uint8]
    weights: Annotated[Floats, 2]
    inners: Annotated[Sequence[Inner], 3]


def test_a_readable_copy_has_the_records_values_as_pythons_own():
    record = new_records(Mixed, 2)[1]
    record.generator, record.is_open, record.narrow.wounds = 2**64 - 1, True, -3
    record.grid, record.weights, record.inners[2].weight = [[1, 2, 3], [4, 5, 250]], [0.5, 2], 1.5
    copy = readable(record)
    record.grid[1, 2] = 0
    values = [copy.generator, copy.is_open, copy.narrow.wounds, copy.grid[1, 2], copy.grid[0][-1]]
    values += [copy.weights.tolist(), list(map(list, copy.grid)), len(copy.inners)]
    values += [[inner.weight for inner in copy.inners[1:]]]
    assert copy.inners[::-2].tolist() == [(1.5,), (0.0,)] and copy.grid[:1].tolist() == [[1, 2, 3]]
    assert json.dumps(values) == (
        "[18446744073709551615, true, -3, 250, 3, "
        "[0.5, 2.0], [[1, 2, 3], [4, 5, 250]], 3, [0.0, 1.5]]"
    )


def test_a_pickled_record_keeps_its_attributes():
    outers = new_records(Outer)
    outers[0].inners[1].weight = 2.5
    assert pickle.loads(pickle.dumps(outers))[0].inners[1].weight == 2.5
    with pytest.raises(AttributeError, match="wieght"):
        outers[0].inners[1].wieght = 1


def test_a_field_that_numpy_would_hide_is_refused():
    class Pile(Record):
        size: int

    with pytest.raises(TypeError, match="size"):
        dtype_of(Pile)


@entry
def halve(row, counts, kinds):
    write_counts(row, counts, kinds, 0.5)


@pytest.mark.parametrize("kinds", [0, 7, 8, 9, 16, 19])
@pytest.mark.parametrize("width", [np.int16, np.uint8])
def test_counts_of_any_length_are_written_and_nothing_beyond(kinds, width):
    row = np.full(24, -1, np.float32)
    halve(row, np.arange(0, 240, 10, dtype=width), kinds)
    assert row.tolist() == [kind * 5 for kind in range(kinds)] + [-1] * (24 - kinds)


@entry
def list_held(listed, counts, kinds):
    list_kinds(listed, counts, kinds)


@pytest.mark.parametrize("kinds", [0, 7, 8, 9, 55, 56, 57, 63, 112, 128])
@pytest.mark.parametrize("every", [1, 3, 8])
@pytest.mark.parametrize("room", [0, 20])
def test_the_kinds_held_are_listed_in_order_and_none_beyond(kinds, every, room):
    counts, listed = np.zeros(kinds + room, np.int16), np.zeros(131, np.int16)
    counts[::every] = 2
    list_held(listed, counts, kinds)
    assert listed[1 : 1 + listed[0]].tolist() == list(range(0, kinds, every))


@entry
def add_and_subtract(totals, more, fewer):
    add_counts(totals, more, 19, 1)
    add_counts(totals, fewer, 19, -1)


def test_rows_of_counts_add_up_and_nothing_beyond():
    totals = np.full(24, 100, np.int16)
    add_and_subtract(totals, np.arange(24, dtype=np.int16), np.full(24, 5, np.int16))
    assert totals.tolist() == list(range(95, 114)) + [100] * 5
