"""The processor's vector and bit instructions, which LLVM does not choose for rows this short."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types

from vexzoo.envs.common.arrays import Ints
from vexzoo.envs.core.compiler.memory import compile_as

LANES = 8
BY_LANES = not numba.config.BOUNDSCHECK  # whose checks see only single elements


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


def write_lanes(row: Any, counts: Any, start: int, scale: np.float32) -> None:
    row[start : start + LANES] = scale * counts[start : start + LANES]


def held_in_lanes(counts: Any, start: int) -> int:
    return sum(int(counts[start + lane] > 0) << lane for lane in range(LANES))


def _lanes_of(
    context: Any, builder: Any, kind: Any, row: Any, start: Any, count: int = LANES
) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, row).data, [start])
    lanes = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(first, lanes.as_pointer())


@compile_as(write_lanes, lambda row, counts, start, scale: types.none, *[types.Any] * 4)
def _lower_write_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, counts = (
        _lanes_of(context, builder, signature.args[place], arguments[place], arguments[2])
        for place in range(2)
    )
    floats = ir.VectorType(ir.FloatType(), LANES)
    scales = ir.Constant(floats, None)
    for lane in range(LANES):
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


@compile_as(held_in_lanes, lambda counts, start: types.int64, types.Array, types.Integer)
def _lower_held_in_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counts = builder.load(_lanes_of(context, builder, signature.args[0], *arguments), align=2)
    held = builder.icmp_signed(">", counts, ir.Constant(counts.type, None))
    return builder.zext(builder.bitcast(held, ir.IntType(LANES)), ir.IntType(64))
