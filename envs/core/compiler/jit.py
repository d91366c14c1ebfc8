"""Our typed decorators around Numba, with the remedies for its traps.

Compiled code allocates nothing (see `memory` for scratch space), so it needs no reference counts.
With `NUMBA_DISABLE_JIT=1` every decorator here leaves plain Python.
"""

import functools
import gc
import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.registry import CPUDispatcher
from numba.extending import lower_cast

from vexzoo.envs.core.compiler.cache import DiskCache, InnerCache, sources_of
from vexzoo.envs.core.compiler.linking import EntryCompiler, InnerCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_ENABLED = not numba.config.DISABLE_JIT
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True}

# For each slot, its implementations by the name of the state record.
_implementations: dict[Any, dict[str, Any]] = {}


def compiled(function: Function) -> Function:
    """A function for compiled code to call. Called from Python, it runs as plain Python."""
    return _dispatcher(_Inner, function, _INNER_OPTIONS)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function that returns part of a row, which only inlined code may."""
    return _dispatcher(_Inner, function, _INNER_OPTIONS | {"inline": "always"})


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It releases the GIL. Arrays it writes must not overlap."""
    return _dispatcher(_Entry, function, _OPTIONS | {"nogil": True})


def slot(stub: Function) -> Function:
    """A function whose first argument, a game's state or a named tuple, picks the code to run."""
    by_record: dict[str, Any] = {}

    @functools.wraps(stub)
    def in_python(owner: Any, *arguments: Any) -> Any:
        name = record_name(type(owner)) if isinstance(owner, tuple) else owner.dtype.names[0]
        return by_record[name](owner, *arguments)

    result = _Slot(in_python, targetoptions=_INNER_OPTIONS) if JIT_ENABLED else in_python
    _implementations[result] = by_record
    return cast(Function, result)


def implement(stub: Callable[..., Any], state: type, function: Callable[..., Any]) -> None:
    """Make the compiled `function` what `stub` does in the game whose state is `state`."""
    _implementations[stub][record_name(state)] = function


def record_name(declaration: type) -> str:
    """The name of a record's first field, which tells apart two games with one layout."""
    return f"{declaration.__module__}.{declaration.__qualname__}"


def _dispatcher(kind: Any, function: Function, options: dict[str, Any]) -> Function:
    if not JIT_ENABLED:
        return function
    dispatcher = kind(function, targetoptions=dict(options), pipeline_class=kind.pipeline)
    # Read now: the files may be edited between the import and the first call.
    sources = sources_of(function.__module__)
    name = f"{function.__module__}.{function.__qualname__}"
    dispatcher._cache = kind.disk_cache(name, functools.partial(_reachable_sources, sources))
    return cast(Function, dispatcher)


def _record_of(argument: Any) -> str | None:
    if isinstance(argument, types.BaseNamedTuple):
        return record_name(argument.instance_class)
    element = getattr(argument, "dtype", None) if isinstance(argument, types.Array) else argument
    return next(iter(element.fields)) if isinstance(element, types.Record) else None


def _reachable_sources(own: dict[str, str], signature: Any) -> dict[str, str]:
    """A function's own sources, and those behind the slots that it can call for these records."""
    records = {_record_of(argument) for argument in signature}
    sources: dict[str, str] = {}
    found = own
    while found != sources:
        sources = dict(found)
        for stub, by_record in _implementations.items():
            if stub.__module__ in sources:
                for record in records & by_record.keys():
                    found = found | sources_of(by_record[str(record)].__module__)
    return sources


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


class _Entry(CPUDispatcher):  # type: ignore[misc]
    pipeline, disk_cache = EntryCompiler, DiskCache

    def compile(self, signature: Any) -> Any:
        # The compiler makes millions of objects and frees few; collecting only slows it.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if was_collecting:
                gc.enable()


class _Inner(CPUDispatcher):  # type: ignore[misc]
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
        return _implementations[self][str(_record_of(arguments[0]))]

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        return self._target(arguments).get_call_template(arguments, keywords)

    def get_overload(self, arguments: Any) -> Any:
        return self._target(arguments).get_overload(arguments)


@lower_cast(types.NestedArray, types.Array)  # type: ignore[untyped-decorator]
def _forget_length(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


def _mangling_args(record: Any) -> tuple[str, tuple[str]]:
    return "Record", (hashlib.sha256(record.name.encode()).hexdigest()[:16],)


# Numba names a record type by a counter of the process, so two games that were compiled in two
# processes can share a symbol, and one then runs the other's rules.
types.Record.mangling_args = property(_mangling_args)
