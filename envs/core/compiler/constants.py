"""Finding the negative constants among a function's indices, from Numba's own form of it."""

from contextlib import suppress
from typing import Any

import numpy as np
from numba.core import ir, ir_utils


def is_negative_constant(function: Any, index: Any) -> bool:
    """Whether an index, a part of a tuple of them, or the start of a slice is one."""
    return _is_negative(_value(function, index))


def _is_negative(index: Any) -> bool:
    if isinstance(index, tuple):
        return any(map(_is_negative, index))
    if isinstance(index, slice):
        return _is_negative(index.start)
    return isinstance(index, int | np.integer) and bool(index < 0)


def _value(function: Any, variable: Any) -> Any:
    """A variable's value, with None for all in it that is not known when compiling."""
    made_by = ir_utils.guard(ir_utils.get_definition, function, variable)
    if isinstance(made_by, ir.Const | ir.Global | ir.FreeVar):
        return made_by.value
    if not isinstance(made_by, ir.Expr):
        return None

    def values(*variables: Any) -> list[Any]:
        return [_value(function, each) for each in variables]

    with suppress(ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        match made_by.op:
            case "build_tuple":
                return tuple(values(*made_by.items))
            case "call" if (called := _value(function, made_by.func)) in (slice, int):
                return called(*values(*made_by.args))
            case "getattr":
                return getattr(_value(function, made_by.value), made_by.attr)
            case "static_getitem":
                return _value(function, made_by.value)[made_by.index]
            case "unary":
                return _computed(made_by.fn, values(made_by.value))
            case "binop":
                return _computed(made_by.fn, values(made_by.lhs, made_by.rhs))
    return None


def _computed(operation: Any, operands: list[Any]) -> Any:
    are_known = all(isinstance(each, int | np.integer) for each in operands)
    return operation(*map(int, operands)) if are_known else None
