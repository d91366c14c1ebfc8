"""Writing files atomically, and reading the JSON files that we wrote."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vexzoo.envs.common.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    target = Path(path)
    temporary = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(target)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_json(path: PathLike, data: object) -> None:
    write_bytes(path, (json.dumps(data, indent=1, ensure_ascii=False) + "\n").encode())


def read_json(path: PathLike, kind: str, newest: int) -> dict[str, Any]:
    """Read one of our files, whose `format` is `kind`."""
    try:
        data: dict[str, Any] = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the {kind} {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut short or is not JSON: {error}") from error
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
            f"{source} has format version {version}, and this vexzoo reads up to {newest}: "
            "upgrade vexzoo"
        )
