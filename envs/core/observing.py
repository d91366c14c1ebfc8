"""Rows of counts by kind, several kinds at a time: for observations, and for legal actions."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types

from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.memory import compile_as
from vexzoo.envs.core.records import Floats, Ints

_LANES = 8
_KINDS_A_SET = 56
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
def kinds_held(counts: Ints, first: int, end: int) -> int:
    """The set of the kinds from `first` on that are held, with `first` as bit 0. At most 62."""
    held = 0
    if _BY_LANES and end >= _LANES:
        for start in range(first, end, _LANES):
            block = min(start, end - _LANES)
            held |= _held_in_lanes(counts, block) >> start - block << start - first
    else:
        for kind in range(first, end):
            held |= int(counts[kind] > 0) << kind - first
    return held


@compiled
def list_kinds(listed: Ints, counts: Ints, kinds: int) -> None:
    """Write how many kinds are held, and then those kinds."""
    count = 0
    for first in range(0, kinds, _KINDS_A_SET):
        held = kinds_held(counts, first, min(kinds, first + _KINDS_A_SET))
        while held != 0:
            count += 1
            listed[count], held = first + lowest_of(held), held & (held - 1)
    listed[0] = count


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


def add_counts(totals: Ints, counts: Ints, length: int, sign: int) -> None:
    """Add or subtract a whole row at once. The length must be a constant, as for scratch space."""
    for kind in range(length):
        totals[kind] += sign * counts[kind]


def _write_lanes(row: Any, counts: Any, start: int, scale: np.float32) -> None:
    row[start : start + _LANES] = scale * counts[start : start + _LANES]


def _held_in_lanes(counts: Any, start: int) -> int:
    return sum(int(counts[start + lane] > 0) << lane for lane in range(_LANES))


def _lanes_of(
    context: Any, builder: Any, kind: Any, row: Any, start: Any, count: int = _LANES
) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, row).data, [start])
    lanes = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(first, lanes.as_pointer())


@compile_as(_write_lanes, lambda row, counts, start, scale: types.none, *[types.Any] * 4)
def _lower_write_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, counts = (
        _lanes_of(context, builder, signature.args[place], arguments[place], arguments[2])
        for place in range(2)
    )
    floats = ir.VectorType(ir.FloatType(), _LANES)
    scales = ir.Constant(floats, None)
    for lane in range(_LANES):
        scales = builder.insert_element(scales, arguments[3], ir.IntType(32)(lane))
    scaled = builder.fmul(builder.sitofp(builder.load(counts, align=2), floats), scales)
    builder.store(scaled, row, align=4)
    return context.get_dummy_value()


def _type_of_add_counts(totals: Any, counts: Any, length: Any, sign: Any) -> Any:
    is_constant = all(isinstance(each, types.IntegerLiteral) for each in (length, sign))
    return types.none if is_constant else None


@compile_as(add_counts, _type_of_add_counts, types.Array, types.Array, *[types.IntegerLiteral] * 2)
def _lower_add_counts(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    length, sign = (each.literal_value for each in signature.args[2:])
    totals, counts = (
        _lanes_of(context, builder, kind, row, ir.IntType(64)(0), length)
        for kind, row in zip(signature.args[:2], arguments, strict=False)
    )
    combine = builder.add if sign > 0 else builder.sub
    result = combine(builder.load(totals, align=2), builder.load(counts, align=2))
    builder.store(result, totals, align=2)
    return context.get_dummy_value()


@compile_as(_held_in_lanes, lambda counts, start: types.int64, types.Array, types.Integer)
def _lower_held_in_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counts = builder.load(_lanes_of(context, builder, signature.args[0], *arguments), align=2)
    held = builder.icmp_signed(">", counts, ir.Constant(counts.type, None))
    return builder.zext(builder.bitcast(held, ir.IntType(_LANES)), ir.IntType(64))
