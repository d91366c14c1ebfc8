"""Read-only copies of records, for code that turns a whole game into Python's own types.

They have the fields of the record's declaration, and every number in them is Python's, which is
far faster than converting NumPy's afterwards.
"""

import functools
import struct
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_Reader = Callable[[memoryview, int], Any]  # from a record's bytes, and an offset in them


def readable(record: Any) -> Any:
    return _reader_of(record.dtype)(memoryview(record.tobytes()), 0)


class _Copy:
    def __init__(self, data: memoryview, start: int) -> None:
        self._data, self._start = data, start


class _Field:
    """A field that is read on first use, as most of a record is unused space."""

    def __init__(self, name: str, dtype: np.dtype[Any], offset: int) -> None:
        self._name, self._read, self._offset = name, _reader_of(dtype), offset

    def __get__(self, copy: _Copy, _: type) -> Any:
        value = copy.__dict__[self._name] = self._read(copy._data, copy._start + self._offset)
        return value


class _Items:
    """A row of records, or the rows of a grid."""

    __slots__ = ("_data", "_item", "_read", "_starts")

    def __init__(self, item: np.dtype[Any], read: _Reader, data: memoryview, starts: range) -> None:
        self._item, self._read, self._data, self._starts = item, read, data, starts

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[Any]:
        return map(functools.partial(self._read, self._data), self._starts)

    def __getitem__(self, index: int | slice | tuple[int, int]) -> Any:
        if isinstance(index, tuple):
            return self[index[0]][index[1]]
        if isinstance(index, slice):
            return _Items(self._item, self._read, self._data, self._starts[index])
        return self._read(self._data, self._starts[index])

    def tolist(self) -> Any:
        data, size = self._data, self._item.itemsize
        items = b"".join([data[start : start + size] for start in self._starts])
        return np.frombuffer(items, self._item).tolist()


@functools.cache
def _reader_of(dtype: np.dtype[Any]) -> _Reader:
    if dtype.fields is not None:
        fields = {name: _Field(name, *field[:2]) for name, field in dtype.fields.items()}
        return type("Copy", (_Copy,), fields)
    if dtype.subdtype is None:
        unpack = struct.Struct(dtype.char).unpack_from
        return lambda data, start: unpack(data, start)[0]
    element, shape = dtype.subdtype
    size = dtype.itemsize
    code: Any = element.char
    if element.fields is None and len(shape) == 1:
        return lambda data, start: data[start : start + size].cast(code)
    item = np.dtype((element, shape[1:]))
    read, stride = _reader_of(item), item.itemsize
    return lambda data, start: _Items(item, read, data, range(start, start + size, stride))
