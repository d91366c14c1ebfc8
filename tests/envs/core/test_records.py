from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pytest

from vexzoo.envs.core.jit import entry
from vexzoo.envs.core.observing import write_counts
from vexzoo.envs.core.records import Ints, Record, dtype_of, new_records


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


def test_a_field_that_numpy_would_hide_is_refused():
    class Pile(Record):
        size: int

    with pytest.raises(TypeError, match="size"):
        dtype_of(Pile)


@entry
def halve(row, counts, kinds):
    write_counts(row, counts, kinds, 0.5)


@pytest.mark.parametrize("kinds", [0, 7, 8, 9, 16, 19])
def test_counts_of_any_length_are_written_and_nothing_beyond(kinds):
    row = np.full(24, -1, np.float32)
    halve(row, np.arange(24, dtype=np.int16), kinds)
    assert row.tolist() == [kind / 2 for kind in range(kinds)] + [-1] * (24 - kinds)
