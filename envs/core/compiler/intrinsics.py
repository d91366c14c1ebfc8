"""Functions that are Python when Python calls them, and LLVM instructions in compiled code."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import cpu_target
from numba.extending import intrinsic, typeof_impl

Function = TypeVar("Function", bound=Callable[..., Any])


def with_intrinsic(definition: Any) -> Callable[[Function], Function]:
    """Have compiled code use `intrinsic(definition)`, which Python cannot call, for a function."""

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        return cast(Function, WithIntrinsic(function, definition))

    return decorate


class WithIntrinsic:
    def __init__(self, function: Callable[..., Any], definition: Any) -> None:
        functools.update_wrapper(self, function)
        self._function, self.intrinsic = function, intrinsic(prefer_literal=True)(definition)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)


@typeof_impl.register(WithIntrinsic)  # type: ignore[untyped-decorator]
def _type_of(value: WithIntrinsic, _: Any) -> Any:
    return cpu_target.typing_context.resolve_value_type(value.intrinsic)
