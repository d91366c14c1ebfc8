"""Integer operations that Python and compiled code spell differently."""

import threading
from typing import Any

import numpy as np
from numba.core import types

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.core.compiler.memory import compile_as

_without_jit = threading.Lock()


def multiply_add(value: np.uint64, factor: np.uint64, term: np.uint64) -> np.uint64:
    """`value * factor + term` modulo 2**64, of which NumPy would warn."""
    return np.uint64((int(value) * int(factor) + int(term)) % 2**64)


@compile_as(multiply_add, lambda value, factor, term: types.uint64, *[types.uint64] * 3)
def _lower_multiply_add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.add(builder.mul(arguments[0], arguments[1]), arguments[2])


def fetch_add(counters: Array, index: int, amount: int) -> int:
    """Add to one of a row of int64 atomically, and return what it was."""
    with _without_jit:
        counters[index] += amount
        return int(counters[index]) - amount


@compile_as(fetch_add, lambda counters, index, amount: types.int64, types.Array, *[types.int64] * 2)
def _lower_fetch_add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counters = context.make_array(signature.args[0])(context, builder, arguments[0])
    counter = builder.gep(counters.data, [arguments[1]])
    return builder.atomic_rmw("add", counter, arguments[2], "monotonic")
