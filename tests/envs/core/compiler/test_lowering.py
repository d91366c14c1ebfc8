from enum import IntEnum

import numba
import numpy as np
import pytest
from numba.core import errors, types
from numba.core.registry import cpu_target

from vexzoo.envs.core.compiler.integers import add_counts
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.spec import records

LAST, CORNER, SIZE = -1, (0, -1), 3


class End(IntEnum):
    LAST = -1


def sets_the_last(row, grid, i):
    row[-1] = 0


def adds_to_the_last(row, grid, i):
    last = LAST
    grid[i, last] += 1


@compiled
def last_of(row):
    return row[-1]


NEGATIVE = {
    "literal": lambda row, grid, i: row[-1],
    "slice": lambda row, grid, i: row[-2:][0],
    "tuple": lambda row, grid, i: grid[0, -1],
    "in a tuple": lambda row, grid, i: grid[i, -1],
    "slice in a tuple": lambda row, grid, i: grid[i, -2:][0],
    "constant": lambda row, grid, i: row[LAST],
    "constant tuple": lambda row, grid, i: grid[CORNER],
    "part of a constant": lambda row, grid, i: row[CORNER[1]],
    "of a module": lambda row, grid, i: row[records.NOBODY],
    "enum": lambda row, grid, i: row[End.LAST],
    "negated": lambda row, grid, i: row[-SIZE],
    "computed": lambda row, grid, i: row[SIZE - 4],
    "in a callee": lambda row, grid, i: last_of(row),
    "assigned": sets_the_last,
    "added to": adds_to_the_last,
}


@pytest.mark.parametrize("case", NEGATIVE)
def test_a_negative_constant_index_is_refused(case):
    with pytest.raises(errors.TypingError, match=r"(?s)no negative indices.*test_lowering\.py"):
        entry(NEGATIVE[case])(np.arange(5), np.eye(5), 0)


def test_what_only_looks_negative_compiles():
    @entry
    def run(row, wanted):
        found = LAST
        for place in range(len(row)):
            if row[place] == wanted:
                found = place
        return row[found], row[len(row) + LAST], len(row[:-1]), row[::-1][0], CORNER[-1], row[-LAST]

    assert run(np.arange(10, 15), 12) == (12, 14, 4, 14, -1, 11)


@pytest.mark.parametrize(
    "function",
    [
        lambda row, i: row[i],
        lambda row, i: len(row[i:]),
        lambda row, i: add_counts(row, row[1:], 5, 1),
    ],
    ids=["index", "slice", "add_counts"],
)
def test_bounds_checks_catch_the_rest(function, monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        entry(function)(np.arange(5, dtype=np.int16), -1)


def test_a_user_s_own_numba_code_is_left_as_it_is():
    assert numba.njit(lambda row, i: row[-1] + row[i:][0])(np.arange(5), -2) == 7
    record = numba.from_dtype(np.dtype([("row", np.int16, 3)]))
    assert record.mangling_args == ("Record", (record._code,))
    casts = cpu_target.target_context._casts
    assert casts.find((record.typeof("row"), types.int16[::1])).__module__.startswith("numba.")
