"""Our typed decorators around Numba.

Compiled code allocates nothing (see `memory` for scratch space), so it needs no reference counts.
With `NUMBA_DISABLE_JIT=1` every decorator here leaves plain Python.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.registry import CPUDispatcher

from vexzoo.envs.common.validation import require
from vexzoo.envs.core.compiler.cache import DiskCache, InnerCache
from vexzoo.envs.core.compiler.linking import EntryCompiler, InnerCompiler
from vexzoo.envs.core.compiler.owners import owner_of_type, owner_of_value
from vexzoo.envs.core.compiler.owners import record_name as record_name

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_ENABLED = not numba.config.DISABLE_JIT
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """A function for compiled code to call. Called from Python, it runs as plain Python."""
    return _dispatcher(_Inner, function, _INNER_OPTIONS)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function that returns part of a row, which only inlined code may."""
    return _dispatcher(_Inner, function, _INNER_OPTIONS | {"inline": "always"})


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL. Arrays it writes must not overlap."""
    return _dispatcher(_Dispatcher, function, _OPTIONS | {"nogil": True})


def slot(stub: Function) -> Function:
    """A function whose first argument, a game's state or a named tuple, picks the code to run."""
    implementations: dict[str, Any] = {}

    @functools.wraps(stub)
    def in_python(owner: Any, *arguments: Any) -> Any:
        return implementations[owner_of_value(owner)](owner, *arguments)

    vars(in_python)["implementations"] = implementations
    return cast(Function, _dispatcher(_Slot, in_python, _INNER_OPTIONS))


def implement(stub: Callable[..., Any], owner: type, function: Callable[..., Any]) -> None:
    """Make the compiled `function` what the slot `stub` does for a first argument of this class."""
    # Once and for all, as callers that are compiled already would go on with the old one.
    require(
        vars(stub)["implementations"].setdefault(record_name(owner), function) is function,
        f"{owner.__module__}.{owner.__qualname__} has another {stub.__name__}() already: "
        "give this game a subclass of it as its state",
    )


def _dispatcher(kind: Any, function: Function, options: dict[str, Any]) -> Function:
    return cast(Function, kind(function, {}, dict(options))) if JIT_ENABLED else function


def _widened(argument: Any) -> Any:
    """One type for all integers, and for arrays of any length, so a function compiles once."""
    if isinstance(argument, types.Omitted):
        argument = numba.typeof(argument.value)
    argument = types.unliteral(argument)
    if isinstance(argument, types.NestedArray):
        return types.Array(argument.dtype, argument.ndim, "C")
    if isinstance(argument, types.Integer | types.IntEnumMember) and argument != types.uint64:
        return types.int64
    return types.float64 if isinstance(argument, types.Float) else argument


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    pipeline: Any = EntryCompiler
    disk_cache = DiskCache

    def __init__(self, function: Any, local_types: Any, options: Any) -> None:
        cache = self.disk_cache(self)
        pipeline = functools.partial(self.pipeline, cache.symbol)
        super().__init__(function, local_types, options, pipeline_class=pipeline)
        self._cache = cache


class _Inner(_Dispatcher):
    pipeline, disk_cache = InnerCompiler, InnerCache

    def compile(self, arguments: Any) -> Any:
        if arguments not in self.overloads:
            result = self._cache.load_overload(arguments, self.targetctx)
            if result is None:
                result = self._compiler.compile(arguments, None)
                self._cache.save_overload(arguments, result)
            # There is no machine code to point to; callers need only a key to link by.
            result = self.overloads[arguments] = result._replace(entry_point=object())
            self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return self.overloads[arguments].entry_point

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.py_func(*arguments, **keywords)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        _, folded = self._compiler.fold_argument_types(arguments, keywords)
        return super().get_call_template(tuple(map(_widened, folded)), {})


class _Slot(_Inner):
    """Resolves to the game's own function when the caller is typed, so it adds no call."""

    def _target(self, arguments: Any) -> Any:
        return self.implementations[owner_of_type(arguments[0])]

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        return self._target(arguments).get_call_template(arguments, keywords)

    def get_overload(self, arguments: Any) -> Any:
        return self._target(arguments).get_overload(arguments)
