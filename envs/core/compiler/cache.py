"""The disk cache of compiled code.

Numba's own cache watches only a function's file, so callers keep stale callees, and its index
is shared and unlocked. Ours has one atomically written file for each (sources, function,
signature, CPU), where the sources are all the modules that the function can reach.
"""

import functools
import hashlib
import os
import pickle
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import compiler, serialize

from vexzoo.envs.common.files import write_bytes
from vexzoo.envs.core.compiler.linking import InnerLibrary

_IMPORT = re.compile(r"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_KEEP_OUTDATED_SECONDS = 7 * 24 * 3600


def cache_folder() -> Path:
    if chosen := os.environ.get("VEXZOO_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vexzoo"


@functools.cache
def _read_module(name: str) -> tuple[str, tuple[str, ...]]:
    """A module's digest, and the loaded modules of ours or of its own package that it imports."""
    try:
        source = Path(sys.modules[name].__file__ or "").read_bytes()
    except (AttributeError, KeyError, OSError):
        return os.urandom(16).hex(), ()  # a notebook cell: never trust what an earlier one cached
    names = []
    for parent, members, whole in _IMPORT.findall(source.decode()):
        names += [parent or whole, *(f"{parent}.{word}" for word in re.findall(r"\w+", members))]
    packages = {"vexzoo", name.partition(".")[0]}
    imported = (n for n in names if n.partition(".")[0] in packages and n in sys.modules)
    return hashlib.sha256(source).hexdigest(), tuple(imported)


@functools.cache
def sources_of(module: str) -> dict[str, str]:
    """The digest of `module` and of each module that it imports, directly or not."""
    digests: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in digests:
            digests[name], imported = _read_module(name)
            waiting += imported
    return digests


@functools.cache
def _announce_compilation() -> None:
    print("vexzoo: compiling; this takes some seconds, once.", file=sys.stderr, flush=True)


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


class DiskCache:
    """Takes the place of a Numba dispatcher's cache."""

    def __init__(self, name: str, sources_for: Callable[[Any], dict[str, str]]) -> None:
        self._name = name
        self._sources_for = sources_for

    def _path(self, signature: Any, codegen: Any) -> Path:
        flags = numba.config.BOUNDSCHECK, numba.config.OPT
        toolchain = sys.version, numba.__version__, np.__version__, flags
        variant = _digest(self._name, str(signature), codegen.magic_tuple(), toolchain)
        sources = _digest(sorted(self._sources_for(signature).items()))
        return cache_folder() / variant / sources

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            parts = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except Exception:  # missing, unreadable or damaged: compiling again mends them all
            _announce_compilation()
            return None
        return self._unpack(parts, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        # With nowhere to write, or no home folder, the code stays in memory.
        with suppress(OSError, RuntimeError):
            path = self._path(signature, result.codegen)
            write_bytes(path, serialize.dumps(self._pack(result)))
            for other in path.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEEP_OUTDATED_SECONDS:
                    other.unlink()

    def _pack(self, result: Any) -> Any:
        return result._reduce()

    def _unpack(self, parts: Any, context: Any) -> Any:
        return compiler.CompileResult._rebuild(context, *parts)


class InnerCache(DiskCache):
    """For functions that are only ever linked into others."""

    def _pack(self, result: Any) -> Any:
        result.fndesc.typemap = result.fndesc.calltypes = None  # large, and of no further use
        return result.library.bitcode(), result.fndesc, result.signature

    def _unpack(self, parts: Any, context: Any) -> Any:
        bitcode, description, signature = parts
        library = InnerLibrary.from_bitcode(context.codegen(), description.qualname, bitcode)
        return compiler.compile_result(
            target_context=context, library=library, fndesc=description, signature=signature
        )
