"""Objects that are named by an import path, `module:name`."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Any

from vexzoo.envs.common.errors import InputError

_IMPORT_PATH = re.compile(r"\w+(\.\w+)*:\w+")


def is_import_path(text: object) -> bool:
    return isinstance(text, str) and _IMPORT_PATH.fullmatch(text) is not None


def package_of(path: str) -> str:
    """The top-level package of an import path."""
    return re.split("[.:]", path)[0]


def import_object(path: str, what: str) -> Any:
    """Import the object. This runs its module, so the path must never come from a stored file."""
    try:
        return pkgutil.resolve_name(path)
    except (Exception, SystemExit) as error:
        problem = " ".join(str(error).split())
        raise InputError(
            f"cannot import the {what} {path}: {type(error).__name__}: {problem}"
        ) from error


def import_typed_object(path: str, what: str) -> Any:
    """Like `import_object`, for a path that a user typed, whose module may be in their folder."""
    # A console script, unlike `python`, does not look in the working folder.
    if package_of(path) not in sys.modules and not {"", str(Path.cwd())} & set(sys.path):
        sys.path.insert(0, str(Path.cwd()))
    return import_object(path, what)
