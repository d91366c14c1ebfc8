"""The disk cache of compiled code.

Numba's own cache watches only a function's file, so callers keep stale callees, and its index
is shared and unlocked. Ours has one atomically written file for each function, signature, CPU
and fingerprint. A file starts with a checksum, as damaged machine code would crash the process.
"""

import functools
import hashlib
import importlib
import os
import pickle
import pkgutil
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import compiler
from numba.core.runtime import rtsys

from vexzoo.envs.common.files import write_bytes
from vexzoo.envs.core.compiler.fingerprints import Fingerprint, digest_of, fingerprint
from vexzoo.envs.core.compiler.linking import InnerLibrary

_KEEP_OUTDATED_SECONDS = 7 * 24 * 3600
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# These modules shape all machine code without being called by it.
_PIPELINE = ("cache", "intrinsics", "jit", "linking", "lowering")
_TOOLCHAIN = digest_of(
    sys.version,
    [library.__version__ for library in (llvmlite, numba, np)],
    [pkgutil.get_data(__package__, f"{module}.py") for module in _PIPELINE],
)

# Whether all code so far was compiled from what its fingerprint says. A program may change a
# global after it was first looked at, and then any later caller may link the changed code.
_matches_fingerprints = True


def cache_folder() -> Path:
    chosen = os.environ.get("VEXZOO_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("vexzoo", appauthor=False)


@functools.cache
def _announce(notice: str) -> None:
    print(f"vexzoo: {notice}.", file=sys.stderr, flush=True)


class DiskCache:
    """Takes the place of a Numba dispatcher's cache."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher
        self._fingerprints: dict[Any, Fingerprint] = {}  # by signature; loading comes first

    def symbol(self, signature: Any) -> str:
        """What tells the code that is about to be compiled from all other, in any process."""
        global _matches_fingerprints
        first = self._fingerprints[signature]
        _matches_fingerprints &= first == fingerprint(self._dispatcher, signature, afresh=True)
        return first.digest if _matches_fingerprints and not first.opaque else uuid.uuid4().hex

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._fingerprints[signature] = fingerprint(self._dispatcher, signature)
        if opaque := self._fingerprints[signature].opaque:
            _announce(f"compiling, as in every process: the cache cannot follow {opaque}")
            return None
        try:
            path = self._path(signature, context.codegen())
            content = path.read_bytes()
            pickled = content[_CHECKSUM_BYTES:]
            if content[:_CHECKSUM_BYTES] != _checksum(path, pickled):
                raise ValueError("damaged")
            parts = pickle.loads(pickled)
        except Exception:  # missing, unreadable, damaged, a class gone: compiling mends them all
            _announce("compiling; this takes some seconds, once")
            return None
        return self._unpack(parts, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not _matches_fingerprints or self._fingerprints[signature].opaque:
            return
        if result.library.has_dynamic_globals:  # addresses in this process, as of a large array
            return
        # With no folder to write in, or a type that has no importable name, it stays in memory.
        with suppress(OSError, RuntimeError, AttributeError, pickle.PicklingError):
            path = self._path(signature, result.codegen)
            pickled = pickle.dumps(self._pack(result))
            write_bytes(path, _checksum(path, pickled) + pickled)
            for other in path.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEEP_OUTDATED_SECONDS:
                    other.unlink()

    def _path(self, signature: Any, codegen: Any) -> Path:
        """The files in one folder are versions of the same thing."""
        name = self._dispatcher.__module__, self._dispatcher.__qualname__
        flags = numba.config.BOUNDSCHECK, numba.config.OPT
        folder = digest_of(name, str(signature), codegen.magic_tuple(), flags)
        version = digest_of(_TOOLCHAIN, self._fingerprints[signature].digest)
        return cache_folder() / folder / version

    def _pack(self, result: Any) -> Any:
        return result._reduce()

    def _unpack(self, parts: Any, context: Any) -> Any:
        # These two define the symbols that machine code may refer to. Numba's own cache prepares
        # all that compiling needs, which imports SciPy and takes most of a warm start.
        rtsys.initialize(context)
        importlib.import_module("numba.cpython.hashing")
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


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + content).digest()
