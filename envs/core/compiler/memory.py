"""Scratch space and whole-record copies for compiled code, which cannot allocate.

Scratch space lives on the caller's stack: pass it down, but never return it. In a loop, each
round gets the same space again.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable
from numba.np.arrayobj import populate_array

from vexzoo.envs.common.arrays import Array, Floats, Ints
from vexzoo.envs.core.compiler.jit import compiled

AnyRecord = TypeVar("AnyRecord")

_CACHE_LINE = 64


def int_scratch(length: int) -> Ints:
    """Zeroed int16. The length must be a constant: a literal, or a module's plain int."""
    return cast(Ints, np.zeros(length, np.int16))


def float_scratch(length: int) -> Floats:
    """Zeroed float64. The length must be a constant: a literal, or a module's plain int."""
    return cast(Floats, np.zeros(length, np.float64))


def copy_of(record: AnyRecord) -> AnyRecord:
    return cast(AnyRecord, np.frombuffer(_bytes_of(record).copy(), cast(Any, record).dtype)[0])


def overwrite(target: AnyRecord, source: AnyRecord) -> None:
    _bytes_of(target)[:] = _bytes_of(source)


def blank(record: object) -> None:
    """Set every field to zero."""
    _bytes_of(record)[:] = 0


def blank_rows(rows: Array, start: int, end: int) -> None:
    """Zero some rows of a contiguous matrix in one go, which is faster than row by row."""
    rows[start:end] = 0


def prefetch(record: object) -> None:
    """Have the processor fetch a record that will soon be read."""


@compiled
def clear(row: Ints | Floats) -> None:
    for index in range(len(row)):
        row[index] = 0


def _bytes_of(record: Any) -> Any:
    return record[...].reshape(1).view(np.uint8)


def compile_as(function: Any, typer: Any, *arguments: Any) -> Callable[[Any], Any]:
    """Give a Python function the LLVM code that stands for it in compiled code."""
    type_callable(function)(lambda context: typer)
    return cast(Callable[[Any], Any], lower_builtin(function, *arguments))


def _stack_bytes(builder: Any, count: int) -> Any:
    words = cgutils.alloca_once(builder, cgutils.intp_t, size=max(1, -(-count // 8)))
    return builder.bitcast(words, cgutils.voidptr_t)


def _copy_bytes(builder: Any, target: Any, source: Any, record: Any) -> None:
    cgutils.raw_memmove(builder, target, source, cgutils.intp_t(record.size), 1)


def _compile_scratch(function: Any, element: Any) -> None:
    def typer(length: Any) -> Any:
        return types.Array(element, 1, "C") if isinstance(length, types.IntegerLiteral) else None

    @compile_as(function, typer, types.IntegerLiteral)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        length, width = signature.args[0].literal_value, element.bitwidth // 8
        space = _stack_bytes(builder, length * width)
        cgutils.memset(builder, space, cgutils.intp_t(length * width), 0)
        array = context.make_array(signature.return_type)(context, builder)
        data = builder.bitcast(space, array.data.type)
        shape, strides = [cgutils.intp_t(length)], [cgutils.intp_t(width)]
        populate_array(array, data, shape, strides, width, meminfo=None)
        return array._getvalue()


_compile_scratch(int_scratch, types.int16)
_compile_scratch(float_scratch, types.float64)


@compile_as(copy_of, lambda record: record, types.Record)
def _lower_copy_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    space = builder.bitcast(_stack_bytes(builder, signature.args[0].size), arguments[0].type)
    _copy_bytes(builder, space, arguments[0], signature.args[0])
    return space


@compile_as(overwrite, lambda target, source: types.none, types.Record, types.Record)
def _lower_overwrite(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    _copy_bytes(builder, arguments[0], arguments[1], signature.args[0])
    return context.get_dummy_value()


@compile_as(blank, lambda record: types.none, types.Record)
def _lower_blank(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cgutils.memset(builder, arguments[0], cgutils.intp_t(signature.args[0].size), 0)
    return context.get_dummy_value()


@compile_as(blank_rows, lambda rows, start, end: types.none, types.Array, *[types.int64] * 2)
def _lower_blank_rows(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, start, end = arguments
    array = context.make_array(signature.args[0])(context, builder, rows)
    width = builder.mul(builder.extract_value(array.shape, 1), array.itemsize)
    first = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [builder.mul(start, width)])
    cgutils.memset(builder, first, builder.mul(builder.sub(end, start), width), 0)
    return context.get_dummy_value()


@compile_as(prefetch, lambda record: types.none, types.Record)
def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word = cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    start = builder.bitcast(arguments[0], cgutils.voidptr_t)
    bounds = map(cgutils.intp_t, (0, signature.args[0].size, _CACHE_LINE))
    with cgutils.for_range_slice(builder, *bounds) as (offset, _):
        # To read; into the second-level cache; data.
        builder.call(fetch, [builder.gep(start, [offset]), word(0), word(2), word(1)])
    return context.get_dummy_value()
