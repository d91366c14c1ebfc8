"""A record as JSON-ready data and back, as its declaration describes it.

An enum's value is its member's name, a row along an enum is a table of its entries that are not
zero, and any other row of flags is the list of the indices that are set.
"""

import functools
import json
import typing
import zlib
from enum import EnumType
from typing import Any

import numpy as np
from pydantic import Field

from vexzoo.envs.common.validation import find, quoted, require
from vexzoo.envs.core.formats.positions import GamePosition
from vexzoo.envs.core.spec.records import GameConfig, GameState, Player, Record, declared

UNKNOWN = "?"


class RecordPosition(GamePosition):
    """The position of a game that has no format of its own."""

    state: dict[str, Any] = Field(default_factory=dict)
    checksum: str | None = None


@functools.cache
def own_fields(declaration: type) -> dict[str, tuple[Any, tuple[Any, ...]]]:
    """The type and the axes of each field, but for those that the engine declares."""
    engines = next(
        (base for base in (GameState, GameConfig) if issubclass(declaration, base)), None
    )
    hints = typing.get_type_hints(declaration, include_extras=True)
    skipped = engines.__annotations__ if engines else ()
    return {name: declared(hint) for name, hint in hints.items() if name not in skipped}


def _members(enum: Any) -> dict[str, int]:
    return {member.name.lower(): member.value for member in enum}


def _is_flag(kind: Any) -> bool:
    return kind in (bool, np.bool_)


def to_data(kind: Any, value: Any, unknown: Any, axes: tuple[Any, ...] = (), seats: int = 0) -> Any:
    """`unknown` is shaped like `value`, and is not zero where the value is to be left open.

    A row along `Player` lists the first `seats` seats even if their entries are zero.
    """
    if axes and isinstance(axes[0], EnumType):
        return {
            name: to_data(kind, value[index], unknown[index], axes[1:], seats)
            for name, index in _members(axes[0]).items()
            if (axes[0] is Player and index < seats)
            or any(value[index].tobytes() + unknown[index].tobytes())
        }
    if len(axes) == 1 and _is_flag(kind):
        return np.flatnonzero(value * (unknown == 0)).tolist() + [UNKNOWN] * bool(unknown.any())
    if axes:
        return [to_data(kind, *pair, axes[1:], seats) for pair in zip(value, unknown, strict=True)]
    if issubclass(kind, Record):
        return {
            name: to_data(inner, value[name], unknown[name], inner_axes, seats)
            for name, (inner, inner_axes) in own_fields(kind).items()
        }
    if any(unknown.tobytes()):
        return UNKNOWN
    if _is_flag(kind):
        return bool(value)
    names = {v: name for name, v in _members(kind).items()} if isinstance(kind, EnumType) else {}
    return names.get(value.item(), value.item())


def fill(kind: Any, target: Any, data: Any, where: str, axes: tuple[Any, ...] = ()) -> None:
    """Write data into the zeroed array `target`, refusing what its type cannot hold."""
    if isinstance(axes[0], EnumType) if axes else issubclass(kind, Record):
        require(isinstance(data, dict), f"{where}: should be a table, not {quoted(data)}")
        entries: dict[str, Any] = _members(axes[0]) if axes else own_fields(kind)
        for key, item in data.items():
            name = list(entries)[find(f"key of {where}", key, list(entries))]
            if axes:
                fill(kind, target[entries[name], ...], item, f"{where} > {name}", axes[1:])
            else:
                fill(entries[name][0], target[name], item, f"{where} > {name}", entries[name][1])
    elif axes:
        fits = isinstance(data, list) and len(data) <= len(target)
        require(fits, f"{where}: should be a list of up to {len(target)}, not {quoted(data)}")
        for index, item in enumerate(data):
            if len(axes) == 1 and _is_flag(kind):
                target[_integer(item, 0, len(target) - 1, where)] = True
            else:
                fill(kind, target[index, ...], item, f"{where} > entry {index + 1}", axes[1:])
    elif isinstance(kind, EnumType) and isinstance(data, str):
        values = _members(kind)
        target[...] = list(values.values())[find(f"value of {where}", data, list(values))]
    elif target.dtype.kind in "iu" and not _is_flag(kind):
        limits = np.iinfo(target.dtype)
        target[...] = _integer(data, limits.min, limits.max, where)
    else:
        fits = type(data) in ((bool,) if _is_flag(kind) else (int, float))
        fits = fits and abs(data) <= float(np.finfo(np.float64).max)
        require(fits, f"{where}: should be a {kind.__name__}, not {quoted(data)}")
        target[...] = data


def _integer(data: Any, low: int, high: int, where: str) -> int:
    fits = type(data) is int and low <= data <= high
    require(fits, f"{where}: should be an integer from {low} to {high}, not {quoted(data)}")
    return int(data)


def checksum_of(*data: Any) -> str:
    return f"{zlib.crc32(json.dumps(data, sort_keys=True).encode()):08x}"
