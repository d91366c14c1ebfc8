"""Writing hands and piles into an observation."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types

from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.memory import compile_as
from vexzoo.envs.core.records import Floats, Ints

_LANES = 8
_BY_LANES = not numba.config.BOUNDSCHECK  # whose checks see only single elements


@compiled
def write_counts(row: Floats, counts: Ints, kinds: int, scale: float) -> None:
    """Write `scale` times each count."""
    if _BY_LANES and kinds >= _LANES:
        # LLVM leaves rows this short unvectorised. The last block overlaps the one before.
        for start in range(0, kinds, _LANES):
            _write_lanes(row, counts, min(start, kinds - _LANES), np.float32(scale))
    else:
        for kind in range(kinds):
            row[kind] = float(np.float32(scale) * np.float32(counts[kind]))


@compiled
def list_kinds(listed: Ints, counts: Ints, kinds: int) -> None:
    """Write how many kinds are held, and then those kinds."""
    held = 0
    for kind in range(kinds):
        listed[1 + held] = kind  # written over unless it is held, which spares a branch
        held += int(counts[kind] > 0)
    listed[0] = held


@compiled
def write_pile(row: Floats, pile: Ints, size: int, kinds: int) -> None:
    """Write a face-down pile from the top, each card as (kind + 1) / kinds."""
    for depth in range(size):
        row[depth] = (pile[size - 1 - depth] + 1) / kinds


def lowest_of(members: int) -> int:
    """The lowest member of a set of bits. Walking a set with it spares a branch for each gap."""
    return (members & -members).bit_length() - 1


@compile_as(lowest_of, lambda members: types.int64, types.int64)
def _lower_lowest_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], ir.IntType(1)(0))


def _write_lanes(row: Any, counts: Any, start: int, scale: np.float32) -> None:
    row[start : start + _LANES] = scale * counts[start : start + _LANES]


@compile_as(_write_lanes, lambda row, counts, start, scale: types.none, *[types.Any] * 4)
def _lower_write_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def lanes_of(place: int, element: Any) -> Any:
        array = context.make_array(signature.args[place])(context, builder, arguments[place])
        first = builder.gep(array.data, [arguments[2]])
        return builder.bitcast(first, ir.VectorType(element, _LANES).as_pointer())

    floats = ir.VectorType(ir.FloatType(), _LANES)
    scales = ir.Constant(floats, None)
    for lane in range(_LANES):
        scales = builder.insert_element(scales, arguments[3], ir.IntType(32)(lane))
    counts = builder.sitofp(builder.load(lanes_of(1, ir.IntType(16)), align=2), floats)
    builder.store(builder.fmul(counts, scales), lanes_of(0, ir.FloatType()), align=4)
    return context.get_dummy_value()
