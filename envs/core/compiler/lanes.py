"""Blocks of a row as single vector instructions.

LLVM vectorises a loop in strides that are longer than a row of cards, and leaves the rest scalar.
A row whose length is no multiple of a block is covered by a last block that overlaps.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from vexzoo.envs.common.arrays import Floats, Ints
from vexzoo.envs.core.compiler.intrinsics import with_intrinsic

COMPARED = 16  # entries in a block of `equal_in_block`
SCALED = 8  # and of `scale_block`


def block_at(context: Any, builder: Any, kind: Any, row: Any, start: Any, lanes: int) -> Any:
    """A pointer to a vector in a row."""
    array = context.make_array(kind)(context, builder, row)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, cgutils.intp_t(lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(array.data.type.pointee, lanes)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def splat(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    zeros = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), None)
    return builder.shuffle_vector(first, empty, zeros)


def _equal_in_block(_: Any, row: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = block_at(context, builder, signature.args[0], arguments[0], arguments[1], COMPARED)
        wanted = splat(builder, arguments[2], COMPARED)
        equal = builder.icmp_signed("==", builder.load(block, align=1), wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(COMPARED)), cgutils.intp_t)

    return types.int64(row.dtype[::1], types.int64, row.dtype), emit


@with_intrinsic(_equal_in_block)
def equal_in_block(row: Ints, start: int, value: int) -> int:
    """The set of the offsets from `start` that hold a value, which must fit the row's type."""
    return sum(1 << lane for lane in range(COMPARED) if row[start + lane] == value)


def _scale_block(_: Any, out: Any, counts: Any, start: Any, scale: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (
            block_at(context, builder, kind, row, arguments[2], SCALED)
            for kind, row in zip(signature.args[:2], arguments, strict=False)
        )
        convert = builder.sitofp if counts.dtype.signed else builder.uitofp
        floats = convert(builder.load(source, align=1), target.type.pointee)
        builder.store(builder.fmul(floats, splat(builder, arguments[3], SCALED)), target, align=4)

    return types.none(types.float32[::1], counts.dtype[::1], types.int64, types.float32), emit


@with_intrinsic(_scale_block)
def scale_block(out: Floats, counts: Ints, start: int, scale: float) -> None:
    """Write `scale` times each count, multiplied as float32."""
    for kind in range(start, start + SCALED):
        out[kind] = float(np.float32(scale) * np.float32(counts[kind]))
