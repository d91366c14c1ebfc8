"""Sparse rows times dense matrices, with the sums held in vector registers.

A sparse row is a list of `indices` and their `values`. A matrix is flat float32, with a `width`
that is a multiple of `WIDTH_STEP`. The order of the additions is fixed, and none is fused with its
product, so every processor gives the same bits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.lanes import splat

Vector = NDArray[Any]

WIDTH_STEP = 16  # floats in a cache line
_CACHE_LINE = 64
_LISTED = 8  # floats that `list_nonzero` takes at once
_FLOAT, _INT8, _INT32, _INT64 = ir.FloatType(), ir.IntType(8), ir.IntType(32), ir.IntType(64)


def padded(width: int) -> int:
    return -(-width // WIDTH_STEP) * WIDTH_STEP


def aligned_zeros(count: int) -> Vector:
    """float32 that starts a cache line, so that no vector straddles two."""
    spare = np.zeros(count + WIDTH_STEP, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + count]


def list_nonzero(inputs: Vector, least: float, first: int, indices: Vector, values: Vector) -> int:
    """List the inputs that are above `least` and not zero, numbered from `first`, and count them.

    `indices` (int32) and `values` need room for `WIDTH_STEP` more than that.
    """
    found = np.flatnonzero((inputs != 0) & (inputs > least))
    indices[: len(found)], values[: len(found)] = first + found, inputs[found]
    return len(found)


@compiled
def add_rows(out: Vector, matrix: Vector, width: int, indices: Vector, values: Vector) -> None:
    """out += sparse row @ matrix."""
    start = 0
    while width - start >= 64 and width - start != 96:
        _add_columns(out[start:], matrix[start:], width, indices, values, 64)
        start += 64
    if width - start == 96:
        _add_columns(out[start:], matrix[start:], width, indices, values, 96)
    elif width - start == 48:
        _add_columns(out[start:], matrix[start:], width, indices, values, 48)
    elif width - start == 32:
        _add_columns(out[start:], matrix[start:], width, indices, values, 32)
    elif width - start == 16:
        _add_columns(out[start:], matrix[start:], width, indices, values, 16)


@compiled
def add_outer(matrix: Vector, row: Vector, width: int, indices: Vector, values: Vector) -> None:
    """matrix += the outer product of the sparse row and `row`: the gradient of `add_rows`."""
    start = 0
    while width - start >= 64:
        _add_to_columns(row[start:], matrix[start:], width, indices, values, 64)
        start += 64
    while start < width:
        _add_to_columns(row[start:], matrix[start:], width, indices, values, 16)
        start += 16


# These three work on `WIDTH_STEP` floats of `out` from `at`, and as many of `source` from `start`.


def add_scaled(out: Vector, at: int, source: Vector, start: int, factor: float) -> None:
    out[at : at + WIDTH_STEP] += np.float32(factor) * source[start : start + WIDTH_STEP]


def add_positive(out: Vector, at: int, source: Vector, start: int) -> None:
    out[at : at + WIDTH_STEP] += np.maximum(source[start : start + WIDTH_STEP], 0)


def gate(out: Vector, at: int, source: Vector, start: int) -> None:
    """`source` where `out` is positive, and zero elsewhere: the gradient of `add_positive`."""
    block = out[at : at + WIDTH_STEP]
    block[:] = np.where(block > 0, source[start : start + WIDTH_STEP], 0)


def _add_columns(
    out: Vector, matrix: Vector, width: int, indices: Vector, values: Vector, columns: int
) -> None:
    products = values[: len(indices), None] * matrix[indices[:, None] * width + np.arange(columns)]
    whole = len(products) - len(products) % 4
    for a, b, c, d in products[:whole].reshape(-1, 4, columns):
        out[:columns] += (a + b) + (c + d)
    for product in products[whole:]:
        out[:columns] += product


def _add_to_columns(
    row: Vector, matrix: Vector, width: int, indices: Vector, values: Vector, columns: int
) -> None:
    matrix[indices[:, None] * width + np.arange(columns)] += (
        values[: len(indices), None] * row[:columns]
    )


def _splat(builder: Any, value: Any) -> Any:
    return splat(builder, value, WIDTH_STEP)


def _vector_at(builder: Any, array: Any, start: Any, lanes: int = WIDTH_STEP) -> Any:
    first = builder.gep(array.data, [start])
    return builder.bitcast(first, ir.VectorType(array.data.type.pointee, lanes).as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _arguments(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, value)
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _lanes_of(builder: Any, bits: Any) -> Any:
    """The lanes whose bits are set, as the first entries of a vector.

    They come from a table, as LLVM's own `vector.compress` goes lane by lane without AVX-512.
    """
    orders = [sorted(range(_LISTED), key=lambda at: ~each >> at & 1) for each in range(2**_LISTED)]
    kind = ir.ArrayType(ir.VectorType(_INT8, _LISTED), len(orders))
    name = builder.module.get_unique_name("lanes_of_bits")
    table = cgutils.global_constant(builder, name, ir.Constant(kind, orders))
    order = builder.load(builder.gep(table, [_INT64(0), builder.zext(bits, _INT64)]))
    return builder.zext(order, ir.VectorType(_INT32, _LISTED))


def _permuted(builder: Any, block: Any, order: Any) -> Any:
    """LLVM makes one instruction of this."""
    result = ir.Constant(block.type, None)
    for lane in map(_INT32, range(block.type.count)):
        item = builder.extract_element(block, builder.extract_element(order, lane))
        result = builder.insert_element(result, item, lane)
    return result


type_callable(list_nonzero)(lambda _: lambda inputs, least, first, indices, values: types.int64)


@lower_builtin(list_nonzero, types.Array, types.float64, types.int64, types.Array, types.Array)  # type: ignore[untyped-decorator]
def _lower_list_nonzero(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    inputs, least, first, indices, values = _arguments(context, builder, signature, arguments)
    lanes = _LISTED

    def in_lanes(number: Any) -> Any:
        return splat(builder, builder.trunc(number, _INT32), lanes)

    zeros = ir.Constant(ir.VectorType(_FLOAT, lanes), None)
    ramp = ir.Constant(ir.VectorType(_INT32, lanes), list(range(lanes)))
    floor = splat(builder, builder.fptrunc(least, _FLOAT), lanes)
    total = cgutils.alloca_once_value(builder, _INT64(0))
    with cgutils.for_range_slice(builder, _INT64(0), inputs.nitems, _INT64(lanes)) as (start, _):
        inside = builder.icmp_signed("<", ramp, in_lanes(builder.sub(inputs.nitems, start)))
        source = _vector_at(builder, inputs, start, lanes), _INT32(4), inside, zeros
        block = _call(builder, f"llvm.masked.load.v{lanes}f32.p0", zeros.type, *source)
        kept = builder.and_(
            builder.fcmp_ordered("!=", block, zeros), builder.fcmp_ordered(">", block, floor)
        )
        bits, count = builder.bitcast(kept, ir.IntType(lanes)), builder.load(total)
        order = _lanes_of(builder, bits)
        found = builder.add(order, in_lanes(builder.add(first, start)))
        for target, items in (indices, found), (values, _permuted(builder, block, order)):
            builder.store(items, _vector_at(builder, target, count, lanes), align=4)
        builder.store(builder.add(count, builder.zext(builder.ctpop(bits), _INT64)), total)
    return builder.load(total)


def _lowers(function: Any) -> Callable[[Callable[..., None]], None]:
    """Register the code for some columns. It gets the dense row, the count of the sparse one, and
    a function from an index in that to its value and its row of the matrix.

    A row is a list of vectors, as LLVM takes one of 48 floats apart into scalars.
    """

    def typer(row: Any, matrix: Any, width: Any, indices: Any, values: Any, columns: Any) -> Any:
        return types.none if isinstance(columns, types.IntegerLiteral) else None

    def register(emit: Callable[..., None]) -> None:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            row, matrix, width, indices, values, _ = _arguments(
                context, builder, signature, arguments
            )
            offsets = [_INT64(at) for at in range(0, signature.args[-1].literal_value, WIDTH_STEP)]

            def vectors(array: Any, start: Any) -> list[Any]:
                return [_vector_at(builder, array, builder.add(start, at)) for at in offsets]

            def entry_at(index: Any) -> tuple[Any, list[Any]]:
                target, value = (
                    builder.load(builder.gep(a.data, [index])) for a in (indices, values)
                )
                start = builder.mul(builder.zext(target, _INT64), width)
                return _splat(builder, value), vectors(matrix, start)

            emit(builder, vectors(row, _INT64(0)), indices.nitems, entry_at)
            return context.get_dummy_value()

        type_callable(function)(lambda _: typer)
        lower_builtin(function, *[types.Any] * 5, types.IntegerLiteral)(lower)

    return register


def _add_to(builder: Any, target: Any, vector: Any) -> None:
    builder.store(builder.fadd(builder.load(target, align=4), vector), target, align=4)


@_lowers(_add_columns)
def _emit_add_columns(builder: Any, out: list[Any], count: Any, entry_at: Any) -> None:
    def products(index: Any) -> list[Any]:
        value, row = entry_at(index)
        return [builder.fmul(value, builder.load(weights, align=4)) for weights in row]

    totals = [cgutils.alloca_once_value(builder, builder.load(each, align=4)) for each in out]
    whole = builder.and_(count, _INT64(-4))
    with cgutils.for_range_slice(builder, _INT64(0), whole, _INT64(4)) as (index, _):
        four = [products(builder.add(index, _INT64(further))) for further in range(4)]
        for total, a, b, c, d in zip(totals, *four, strict=True):
            _add_to(builder, total, builder.fadd(builder.fadd(a, b), builder.fadd(c, d)))
    with cgutils.for_range_slice(builder, whole, count, _INT64(1)) as (index, _):
        for total, product in zip(totals, products(index), strict=True):
            _add_to(builder, total, product)
    for total, target in zip(totals, out, strict=True):
        builder.store(builder.load(total), target, align=4)


@_lowers(_add_to_columns)
def _emit_add_to_columns(builder: Any, row: list[Any], count: Any, entry_at: Any) -> None:
    factors = [builder.load(each, align=4) for each in row]
    with cgutils.for_range(builder, count) as loop:
        value, targets = entry_at(loop.index)
        for target, factor in zip(targets, factors, strict=True):
            _add_to(builder, target, builder.fmul(value, factor))


def _lowers_block(function: Any, *factors: Any) -> Callable[[Callable[..., Any]], None]:
    """Register the code that makes `out`'s new block from the two blocks and any factor."""

    def register(combine: Callable[..., Any]) -> None:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            out, at, source, start, *rest = _arguments(context, builder, signature, arguments)
            pointers = _vector_at(builder, out, at), _vector_at(builder, source, start)
            blocks = [builder.load(each, align=4) for each in pointers]
            block = combine(builder, *blocks, *(_splat(builder, each) for each in rest))
            builder.store(block, pointers[0], align=4)
            return context.get_dummy_value()

        def typer(out: Any, at: Any, source: Any, start: Any, factor: Any = None) -> Any:
            return types.none(out, types.int64, source, types.int64, *factors)

        type_callable(function)(lambda _: typer)
        lower_builtin(function, *[types.Array, types.int64] * 2, *factors)(lower)

    return register


def _where_positive(builder: Any, test: Any, block: Any) -> Any:
    zeros = ir.Constant(block.type, None)
    return builder.select(builder.fcmp_ordered(">", test, zeros), block, zeros)


@_lowers_block(add_scaled, types.float32)
def _emit_add_scaled(builder: Any, out: Any, source: Any, factor: Any) -> Any:
    return builder.fadd(out, builder.fmul(factor, source))


@_lowers_block(add_positive)
def _emit_add_positive(builder: Any, out: Any, source: Any) -> Any:
    return builder.fadd(out, _where_positive(builder, source, source))


_lowers_block(gate)(_where_positive)
