"""A digest of all that goes into a function's machine code.

It follows what the compiler follows: the function's bytecode, the values of the globals that it
reads, and so on for each function among them. So it does not matter how a name was imported or a
constant computed, and an edit that compiled code cannot see changes nothing.
"""

import dis
import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.core import imputils, types
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.typing import templates

from vexzoo.envs.core.compiler.intrinsics import WithIntrinsic
from vexzoo.envs.core.compiler.owners import owner_of_type, record_name

# The cache's key has their versions, so their functions and classes are known by name.
_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}
_SCALARS = (bool, int, float, complex, str, bytes, type(None), type(...), slice)


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    opaque: str | None  # something that the code reads, and whose changes the digest cannot show


def digest_of(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]


def fingerprint(function: Any, argument_types: Any, afresh: bool = False) -> Fingerprint:
    """Globals count as they were when they were first looked at, unless `afresh`."""
    read = functools.cache(_read) if afresh else _read_once
    root = _Reading()
    root.digest = digest_of(root.describe(tuple(argument_types)), root.describe_callee(function))
    owners = root.owners
    while True:  # a slot's implementation may bring further owners, and so on
        reached = list(_reach(root, owners, read))
        found = owners.union(*(reading.owners for reading, _ in reached))
        if found == owners:
            opaque = next((name for reading, _ in reached for name in reading.opaque), None)
            graph = [(reading.digest, callees) for reading, callees in reached]
            return Fingerprint(digest_of(graph), opaque)
        owners = found


def _reach(
    root: "_Reading", owners: set[str], read: Callable[[Any], "_Reading"]
) -> Iterator[tuple["_Reading", list[int]]]:
    """Each function that can be reached, with the indices of its callees in that order."""
    readings, indices = [root], {}
    for reading in readings:
        implementations = (
            slot[name] for slot in reading.slots for name in sorted(owners & {*slot})
        )
        callees = [*reading.callees, *implementations]
        for callee in callees:
            if callee not in indices:
                indices[callee] = len(readings)
                readings.append(read(callee))
        yield reading, [indices[callee] for callee in callees]


def _read(function: Any) -> "_Reading":
    reading = _Reading()
    if isinstance(function, Dispatcher):
        options = reading.describe((function.targetoptions, function.locals))
        reading.digest = digest_of(options, reading.describe_body(function.py_func))
    elif extensions := _extensions_of(function):
        reading.digest = digest_of(reading.describe(extensions), reading.describe_body(function))
    else:
        reading.digest = digest_of(reading.describe_body(function))
    return reading


_read_once = functools.cache(_read)


def _extensions_of(function: Any) -> list[Any]:
    """What `overload`, `type_callable` and `lower_builtin` have put in a plain function's place."""
    typers = [
        getattr(template, "_overload_func", None) or getattr(template, "generic", template)
        for each, kind in templates.builtin_registry.globals
        if each is function
        for template in kind.templates
    ]
    lowerings = imputils.builtin_registry.functions
    return typers + [lower for lower, each, _ in lowerings if each is function]


@functools.cache
def _disassembled(code: CodeType) -> tuple[str, list[list[str]], list[str]]:
    """A digest without line numbers and docstring, the dotted names read, the modules imported."""
    steps: list[object] = []
    names: list[list[str]] = []
    imports: list[str] = []
    name: list[str] = []
    for step in dis.get_instructions(code):
        is_constant = step.opcode in dis.hasconst
        argument = code.co_consts[step.arg or 0] if is_constant else step.argval
        if isinstance(argument, CodeType):
            argument, inner_names, inner_imports = _disassembled(argument)
            names += inner_names
            imports += inner_imports
        steps.append((step.opname, None if is_constant else step.arg))
        steps.append(sorted(map(repr, argument)) if isinstance(argument, frozenset) else argument)
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            names.append(name := [argument])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            name.append(argument)
        elif step.opname == "IMPORT_NAME":
            imports.append(argument)
        elif step.opname != "EXTENDED_ARG":
            name = []
    parameters = code.co_varnames, code.co_argcount, code.co_kwonlyargcount
    return digest_of(steps, parameters, code.co_exceptiontable), names, imports


def is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _attribute(holder: Any, name: str) -> Any:
    """What `holder.name` is to the compiler: an attribute of anything else is read at run time."""
    if not isinstance(holder, ModuleType | EnumType):
        return holder
    value = getattr(holder, name, None)
    is_sentinel = cast(Any, type(value)).__repr__ is object.__repr__  # as llvmlite's `Undefined`
    return (holder.__name__, name) if is_sentinel and is_library(holder.__name__) else value


class _Reading:
    """One function's own part of a fingerprint, and where to go on from it."""

    def __init__(self) -> None:
        self.digest = ""
        self.callees: list[Any] = []
        self.slots: list[dict[str, Any]] = []  # for each, its implementations by owner
        self.owners: set[str] = set()
        self.opaque: list[str] = []
        self._reader = "an argument"

    def describe_body(self, function: Any) -> object:
        self._reader = f"{function.__module__}.{function.__qualname__}"
        code, names, imports = _disassembled(function.__code__)
        self.opaque += [f"{each}, in {self._reader}" for each in imports if not is_library(each)]
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        enclosed = {name: cell.cell_contents for name, cell in cells}
        values = []
        for first, *attributes in dict.fromkeys(map(tuple, names)):
            value = enclosed.get(first, function.__globals__.get(first))
            value = functools.reduce(_attribute, attributes, value)
            values.append((first in function.__globals__, value))  # else it is one of the builtins
        defaults = function.__defaults__, function.__kwdefaults__
        return self._reader, code, self.describe((values, defaults))

    def describe_callee(self, function: Any) -> object:
        self.callees.append(function)
        return "callee"

    def describe(self, value: Any) -> object:
        """Plain data that differs whenever the compiler could see a difference."""
        if type(value) in _SCALARS:
            return value
        if isinstance(value, Enum):
            return type(value).__qualname__, self.describe(value.value)
        if isinstance(value, tuple | list):
            return self.describe(type(value)), [self.describe(each) for each in value]
        if isinstance(value, dict):
            return self.describe(list(value.items()))
        if isinstance(value, np.ndarray | np.generic):
            record = self.describe(numba.from_dtype(value.dtype)) if value.dtype.names else None
            content = hashlib.sha256(value.tobytes()).hexdigest()
            return value.dtype.str, record, value.shape, value.strides, content
        if isinstance(value, types.Type):
            return self._describe_type(value)
        if isinstance(value, Dispatcher):
            if hasattr(value, "implementations"):
                self.slots.append(value.implementations)
                return "slot"
            return self.describe_callee(value)
        if isinstance(value, WithIntrinsic):
            return self.describe(value.intrinsic)
        if isinstance(value, _Intrinsic):
            return self.describe(value.__wrapped__)
        return self._describe_other(value)

    def _describe_type(self, kind: Any) -> object:
        if owner := owner_of_type(kind):
            self.owners.add(owner)
        if isinstance(kind, types.Dispatcher):
            return self.describe(kind.dispatcher)
        if isinstance(kind, types.BaseTuple):
            return self.describe((getattr(kind, "instance_class", None), kind.types))
        if isinstance(kind, types.Record):
            return kind.name, self.describe([field.type for field in kind.fields.values()])
        if isinstance(kind, types.Array):
            return kind.name, self.describe(kind.dtype)
        if isinstance(kind, types.EnumMember):
            return self.describe(kind.instance_class)
        if isinstance(kind, types.Module | types.Callable):
            self.opaque.append(f"{kind}, in {self._reader}")
        return kind.name

    def _describe_other(self, value: Any) -> object:
        module = getattr(value, "__module__", type(value).__module__)
        if isinstance(value, ModuleType):
            module = value.__name__
        name = getattr(value, "__qualname__", None) or repr(value)
        if isinstance(value, EnumType):
            return name, self.describe(dict(value.__members__))
        if isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
            self.owners.add(record_name(value))
            return module, name, self.describe((value._fields, vars(value).get("_field_defaults")))
        if isinstance(value, FunctionType) and ("<locals>" in name or not is_library(module)):
            return self.describe_callee(value)
        is_exception = isinstance(value, type) and issubclass(value, BaseException)
        if not (is_exception or is_library(module)) or " at 0x" in name:
            self.opaque.append(f"{name}, in {self._reader}")
        return module, name
