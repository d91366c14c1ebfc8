"""The names by which a slot finds its implementation: of a game's state, or of a named tuple."""

import functools
from collections import Counter
from typing import Any

from numba.core import types

_definitions: Counter[str] = Counter()


@functools.cache
def record_name(declaration: type) -> str:
    """The name of a record's first field, which tells apart two games with one layout."""
    name = f"{declaration.__module__}.{declaration.__qualname__}"
    _definitions[name] += 1
    # A class that a reload or a notebook defines again must not meet the code of the old one.
    return name if _definitions[name] == 1 else f"{name}#{_definitions[name]}"


def owner_of_value(value: Any) -> str:
    return record_name(type(value)) if isinstance(value, tuple) else str(value.dtype.names[0])


def owner_of_type(kind: Any) -> str | None:
    if isinstance(kind, types.BaseNamedTuple):
        return record_name(kind.instance_class)
    return next(iter(kind.fields)) if isinstance(kind, types.Record) else None
