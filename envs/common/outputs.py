"""Where results go: no earlier result is replaced unasked, and no two jobs share a folder."""

import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import is_unfinished_write
from vexzoo.envs.common.validation import PathLike, checked_path, require

LOCK_FILE, _LEASE_FILE = ".lock", ".lease"
_NO_FLOCK = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP
_LEASE_SECONDS = 30.0


def checked_output(
    path: PathLike, overwrite: bool = False, remedy: str = "choose another name"
) -> Path:
    """A file that a job will write. Call this before the work; it writes nothing."""
    file = checked_path("the file to write", path)
    with _refusing_to_write(file):
        if file.exists():
            require(file.is_file(), f"cannot write {file}: it is a folder or a device")
            require(overwrite, f"{file} exists already: {remedy}")
        _try_writing_in(file.parent)
    return file


def checked_folder(path: PathLike) -> Path:
    """A folder, new or not, that a job will write in. It writes nothing."""
    folder = checked_path("the folder to write in", path)
    with _refusing_to_write(folder):
        _try_writing_in(folder)
    return folder


def is_free(folder: Path) -> bool:
    """Whether a folder is missing, or holds only what a job leaves that stopped before a result."""
    if not folder.is_dir():
        return not folder.exists()
    return all(
        each.name in (LOCK_FILE, _LEASE_FILE)
        or is_unfinished_write(each)
        or (each.is_dir() and is_free(each))
        for each in folder.iterdir()
    )


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Make a folder and keep other jobs out of it. Read what it holds only inside the block.

    The lock ends with its process, however that ends.
    """
    folder = checked_folder(path)
    with _refusing_to_write(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = _acquired(folder)
        except filelock.Timeout as held:
            problem = f"another process is working in {folder}: it holds {held.lock_file}"
            raise InputError(problem) from None
    try:
        yield
    finally:
        lock.release()


def _acquired(folder: Path) -> filelock.BaseFileLock:
    """Without `flock`, as on some Lustre mounts, it is a lease, which any host can take over."""
    try:
        lock = filelock.FileLock(folder / LOCK_FILE, fallback_to_soft=False)
        lock.acquire(blocking=False)
        return lock
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise

    def leave(_: object) -> None:  # the job was suspended for so long that another has taken over
        print(f"vexzoo: this job has lost {folder / _LEASE_FILE}", file=sys.stderr, flush=True)
        os._exit(1)

    lease = filelock.SoftFileLease(
        folder / _LEASE_FILE, lease_duration=_LEASE_SECONDS, on_compromise=leave
    )
    lease.acquire(timeout=1.5 * _LEASE_SECONDS)
    return lease


def _try_writing_in(folder: Path) -> None:
    # Permissions do not tell: a disk may be read-only, and root may write nowhere in /proc.
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    tempfile.TemporaryFile(dir=nearest).close()


@contextmanager
def _refusing_to_write(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
