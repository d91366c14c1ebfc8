"""Scratch space and whole-record copies for compiled code, which cannot allocate.

Scratch space lives on the caller's stack: pass it down, but never return it. In a loop, each
round gets the same space again.
"""

from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.np.arrayobj import populate_array

from vexzoo.envs.common.arrays import Array, Floats, Ints
from vexzoo.envs.core.compiler.intrinsics import with_intrinsic
from vexzoo.envs.core.compiler.jit import compiled

AnyRecord = TypeVar("AnyRecord")

_CACHE_LINE = 64  # bytes


def _stack_bytes(builder: Any, count: int) -> Any:
    words = cgutils.alloca_once(builder, cgutils.intp_t, size=max(1, -(-count // 8)))
    return builder.bitcast(words, cgutils.voidptr_t)


def _scratch_of(element: Any) -> Any:
    def scratch(_: Any, length: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            count, width = length.literal_value, element.bitwidth // 8
            space = _stack_bytes(builder, count * width)
            cgutils.memset(builder, space, cgutils.intp_t(count * width), 0)
            array = context.make_array(signature.return_type)(context, builder)
            data = builder.bitcast(space, array.data.type)
            shape, strides = [cgutils.intp_t(count)], [cgutils.intp_t(width)]
            populate_array(array, data, shape, strides, width, meminfo=None)
            return array._getvalue()

        return (element[::1](length), emit) if isinstance(length, types.IntegerLiteral) else None

    return scratch


@with_intrinsic(_scratch_of(types.int16))
def int_scratch(length: int) -> Ints:
    """Zeroed int16. The length must be a constant: a literal, or a module's plain int."""
    return cast(Ints, np.zeros(length, np.int16))


@with_intrinsic(_scratch_of(types.float64))
def float_scratch(length: int) -> Floats:
    """Zeroed float64. The length must be a constant: a literal, or a module's plain int."""
    return cast(Floats, np.zeros(length, np.float64))


def _bytes_of(record: Any) -> Any:
    return record[...].reshape(1).view(np.uint8)


def _copy_of(_: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        space = builder.bitcast(_stack_bytes(builder, record.size), arguments[0].type)
        cgutils.raw_memmove(builder, space, arguments[0], cgutils.intp_t(record.size), 1)
        return space

    return (record(record), emit) if isinstance(record, types.Record) else None


@with_intrinsic(_copy_of)
def copy_of(record: AnyRecord) -> AnyRecord:
    return cast(AnyRecord, np.frombuffer(_bytes_of(record).copy(), cast(Any, record).dtype)[0])


def _overwrite(_: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memmove(builder, *arguments, cgutils.intp_t(target.size), 1)

    fits = isinstance(target, types.Record) and source == target
    return (types.none(target, source), emit) if fits else None


@with_intrinsic(_overwrite)
def overwrite(target: AnyRecord, source: AnyRecord) -> None:
    _bytes_of(target)[:] = _bytes_of(source)


def _blank(_: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], cgutils.intp_t(record.size), 0)

    return (types.none(record), emit) if isinstance(record, types.Record) else None


@with_intrinsic(_blank)
def blank(record: object) -> None:
    """Set every field to zero."""
    _bytes_of(record)[:] = 0


@compiled
def clear(row: Ints | Floats) -> None:
    for index in range(len(row)):
        row[index] = 0


def _prefetch(_: Any, items: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(items)(context, builder, arguments[0]).data
        address = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [arguments[1]])
        for_reading, into_l2, as_data = (cgutils.int32_t(each) for each in (0, 2, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, into_l2, as_data])

    return types.none(items, types.int64), emit


@with_intrinsic(_prefetch)
def prefetch(items: Array, offset: int) -> None:
    """Have the processor fetch the line so many bytes into an array. Any offset is safe."""


@compiled
def prefetch_half(items: Array, index: int, half: int) -> None:
    """The same for half 0 or 1 of an item. A processor stalls if it is to fetch much at once."""
    size = items.strides[0]
    start = index * size + half * (size // 2)
    for offset in range(start, start + size // 2, _CACHE_LINE):
        prefetch(items, offset)
