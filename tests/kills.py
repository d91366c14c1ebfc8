"""Killing a job at each of its writes, for the price of running it once.

A killed process cleans nothing up, so it leaves its folder just as it was at that moment. The job
therefore runs to its end while the folder is copied before every write, and the copies are put
back one by one.
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_CHANGES = {"os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate"}
_watchers = []


def _on_audit_event(event, arguments):
    if _watchers and (event == "open" or event in _CHANGES):
        flags = arguments[2] if event == "open" else os.O_WRONLY
        if flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(arguments[0], int):
            _watchers[-1](Path(os.fsdecode(arguments[0])).absolute(), bool(flags & os.O_TRUNC))


sys.addaudithook(_on_audit_event)


def _contents(folder):
    """Each file's bytes, and None for each folder."""
    contents = {}
    for path in [folder, *sorted(folder.rglob("*"))]:
        with suppress(FileNotFoundError):
            contents[path] = None if path.is_dir() else path.read_bytes()
    return contents


def _put_back(folder, contents):
    shutil.rmtree(folder, ignore_errors=True)
    for path, content in contents.items():
        path.mkdir() if content is None else path.write_bytes(content)


def kills(job, folder):
    """Run `job()`. Then leave `folder` as each kill would have, and yield the names in it.

    The kills come before each file is opened, moved or removed, and while each is still empty.
    """
    folder, states = Path(folder).absolute(), []

    def before_write(path, empties_it):
        if path.is_relative_to(folder):
            now = _contents(folder)
            for state in [now, now | {path: b""}] if empties_it and not path.is_dir() else [now]:
                if state not in states[-2:]:
                    states.append(state)

    _watchers.append(before_write)
    try:
        job()
    finally:
        _watchers.pop()
    for state in states:
        _put_back(folder, state)
        yield [path.relative_to(folder).as_posix() for path in state]
