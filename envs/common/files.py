"""Writing files atomically, and reading the JSON files that we wrote."""

import errno
import json
import os
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vexzoo.envs.common.errors import InputError, UnwritablePathError
from vexzoo.envs.common.reading import read_any_json
from vexzoo.envs.common.validation import PathLike as PathLike
from vexzoo.envs.common.validation import checked_path, quoted

# Unlike a full disk, these are faults of the path itself.
_BAD_PATH = (errno.EEXIST, errno.EISDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.ENOTDIR)
_TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{32}(\.[^.]*)?")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    target = checked_path("the file to write", path)
    temporary = target.parent / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        if target.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        target.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        kind = UnwritablePathError if error.errno in _BAD_PATH else OSError
        raise kind(error.errno, error.strerror or str(error), str(target)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def is_unfinished_write(path: Path) -> bool:
    """Whether this is a temporary file of `replacing`, which a kill may leave behind."""
    return _TEMPORARY_NAME.fullmatch(path.name) is not None


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_json(path: PathLike, data: object) -> None:
    text = json.dumps(data, indent=1, ensure_ascii=False) + "\n"
    # A file name that is not UTF-8 holds lone surrogates, and these become JSON's own escapes.
    write_bytes(path, text.encode(errors="backslashreplace"))


def read_json(path: PathLike, kind: str, newest: int) -> dict[str, Any]:
    """Read one of our files, whose `format` is `kind`."""
    data: dict[str, Any] = read_any_json(path, kind)
    check_format(data, kind, newest, str(path))
    return data


def format_header(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"vexzoo-{kind}", "format_version": version}


def check_format(data: object, kind: str, newest: int, source: str) -> None:
    """Refuse data that is not a `kind`, or that a later release wrote."""
    if not isinstance(data, Mapping) or data.get("format") != f"vexzoo-{kind}":
        raise InputError(f"{source} is not a vexzoo {kind}")
    version = data.get("format_version")
    if type(version) is not int or version < 1:
        raise InputError(f"{source} has no valid format_version")
    if version > newest:
        raise InputError(
            f"{source} has format version {quoted(version)}, and this vexzoo reads up to "
            f"{newest}: upgrade vexzoo"
        )
