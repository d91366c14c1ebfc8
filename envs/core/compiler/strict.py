"""Rules that run as plain Python refuse a negative index, as compiled code cannot take one.

Python would count it from the end, and hide the fault that `NUMBA_DISABLE_JIT=1` is to find.
"""

import ast
import functools
import linecache
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from vexzoo.envs.core.compiler.fingerprints import is_library
from vexzoo.envs.core.compiler.jit import JIT_ENABLED

_GUARD = "_refusing_negative_indices"
_rewritten: set[FunctionType] = set()


class _Row:
    __slots__ = ("_row",)

    def __init__(self, row: Any) -> None:
        self._row = row

    def __getitem__(self, index: Any) -> Any:
        return self._row[_checked(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._row[_checked(index)] = value


def _checked(index: Any) -> Any:
    for part in index if type(index) is tuple else (index,):
        first = part.start if type(part) is slice else part
        if isinstance(first, int | np.integer) and first < 0:
            raise IndexError(f"index {first} is negative, which compiled code cannot take")
    return index


def _guard(value: Any) -> Any:
    return _Row(value) if isinstance(value, np.ndarray) else value


class _GuardSubscripts(ast.NodeTransformer):
    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        self.generic_visit(node)
        node.value = ast.Call(ast.Name(_GUARD, ast.Load()), [node.value], [])
        return node


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


@functools.cache
def _guarded_code(filename: str, source: str) -> dict[tuple[str, int], CodeType]:
    tree = ast.fix_missing_locations(_GuardSubscripts().visit(ast.parse(source)))
    module = compile(tree, filename, "exec", dont_inherit=True)
    return {(code.co_qualname, code.co_firstlineno): code for code in _within(module)}


def refuse_negative_indices(*functions: Any) -> None:
    """Without the compiler, rewrite these functions and all that they can call, in place."""
    for function in () if JIT_ENABLED else functions:
        if not isinstance(function, FunctionType) or function in _rewritten:
            continue
        if is_library(function.__module__):
            continue
        _rewritten.add(function)
        code, scope = function.__code__, function.__globals__
        source = "".join(linecache.getlines(code.co_filename, scope))  # none, for code typed in
        guarded = _guarded_code(code.co_filename, source)
        scope[_GUARD] = _guard
        function.__code__ = guarded.get((code.co_qualname, code.co_firstlineno), code)
        names = {name for each in _within(code) for name in each.co_names}
        named = [scope.get(name) for name in names]
        named += [vars(m).get(name) for m in named if isinstance(m, ModuleType) for name in names]
        refuse_negative_indices(
            *named, *(cell.cell_contents for cell in function.__closure__ or ())
        )
