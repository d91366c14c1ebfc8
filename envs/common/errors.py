"""The errors that bad input causes."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Raised for bad input. The message is one line that names the cause."""


class IllegalActionError(InputError):
    """Raised for an action that the rules do not allow now. The game is unchanged."""


class UnwritablePathError(OSError, InputError):
    """A path that can name no file, such as a folder's. It is also what the system raised."""

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}"


class MissingExtraError(ImportError):
    """Raised if an optional dependency is missing. The message says what to install."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module that only comes with one of our extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{purpose} needs {error.name}: run pip install ".[{extra}]" in your clone of vexzoo'
        ) from error
