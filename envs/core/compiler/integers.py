"""Integer operations that Python and compiled code spell differently."""

import threading
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.cpython.unsafe.numbers import trailing_zeros

from vexzoo.envs.common.arrays import Array, Ints
from vexzoo.envs.core.compiler.intrinsics import with_intrinsic
from vexzoo.envs.core.compiler.lanes import block_at

_without_jit = threading.Lock()


def _lowest_of(context: Any, members: Any) -> Any:
    return trailing_zeros.__wrapped__(context, types.int64)


@with_intrinsic(_lowest_of)
def lowest_of(members: int) -> int:
    """The lowest member of a set of bits. Walking a set with it spares a branch for each gap."""
    return (members & -members).bit_length() - 1


def _multiply_add(_: Any, value: Any, factor: Any, term: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.add(builder.mul(arguments[0], arguments[1]), arguments[2])

    return types.uint64(types.uint64, types.uint64, types.uint64), emit


@with_intrinsic(_multiply_add)
def multiply_add(value: np.uint64, factor: np.uint64, term: np.uint64) -> np.uint64:
    """`value * factor + term` modulo 2**64, of which NumPy would warn."""
    return np.uint64((int(value) * int(factor) + int(term)) % 2**64)


def _atomic(operation: str) -> Any:
    """All that a thread wrote before such an operation is there for one that sees its result."""

    def atomic(_: Any, counters: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = context.make_array(counters)(context, builder, arguments[0]).data
            counter = builder.gep(first, [arguments[1]])
            return builder.atomic_rmw(operation, counter, arguments[2], "seq_cst")

        return types.int64(types.int64[::1], types.int64, types.int64), emit

    return atomic


@with_intrinsic(_atomic("add"))
def fetch_add(counters: Array, index: int, amount: int) -> int:
    """Add to one of a row of int64 atomically, and return what it was."""
    with _without_jit:
        counters[index] += amount
        return int(counters[index]) - amount


@with_intrinsic(_atomic("xchg"))
def exchange(counters: Array, index: int, value: int) -> int:
    """Set one of a row of int64 atomically, and return what it was."""
    with _without_jit:
        before, counters[index] = int(counters[index]), value
        return before


def _add_counts(_: Any, totals: Any, counts: Any, length: Any, sign: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (
            block_at(context, builder, kind, row, cgutils.intp_t(0), length.literal_value)
            for kind, row in zip(signature.args[:2], arguments, strict=False)
        )
        added = builder.load(source, align=1)
        if counts.dtype.bitwidth < totals.dtype.bitwidth:
            widen = builder.sext if counts.dtype.signed else builder.zext
            added = widen(added, target.type.pointee)
        combine = builder.add if sign.literal_value > 0 else builder.sub
        builder.store(combine(builder.load(target, align=1), added), target, align=1)

    are_constant = all(isinstance(each, types.IntegerLiteral) for each in (length, sign))
    if not are_constant or counts.dtype.bitwidth > totals.dtype.bitwidth:
        return None
    return types.none(totals.dtype[::1], counts.dtype[::1], length, sign), emit


@with_intrinsic(_add_counts)
def add_counts(totals: Ints, counts: Ints, length: int, sign: int) -> None:
    """Add or subtract a whole row at once, whose integers are no wider than those of `totals`.

    The length must be a constant, as for scratch space.
    """
    for kind in range(length):
        totals[kind] = int(totals[kind]) + sign * int(counts[kind])
