"""Seeded small edits of JSON-like data, such as a position or a set."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np


def _slots(data: Any) -> Iterator[tuple[Any, Any]]:
    keys = list(data) if isinstance(data, dict) else range(len(data))
    for key in keys:
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _slots(data[key])


def edited(original: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    """A copy with one change: to a number, a flag, a word, or the list that an item is in."""

    def any_of(items: Sequence[Any]) -> Any:
        return items[int(rng.integers(len(items)))]

    data = copy.deepcopy(original)
    slots = list(_slots(data))
    # By field first, so that a long list does not take all the edits.
    owner, key = any_of([slot for slot in slots if isinstance(slot[0], dict)])
    while isinstance(owner[key], list) and owner[key] and rng.random() < 0.6:
        owner, key = owner[key], int(rng.integers(len(owner[key])))
    value = owner[key]
    words = [(o, k) for o, k in slots if isinstance(o[k], str)]
    lists = [o[k] for o, k in slots if isinstance(o[k], list)]
    if isinstance(value, bool):
        owner[key] = not value
    elif isinstance(value, int | float):
        owner[key] = any_of([value + 1, value - 1, value + 1, value - 1, 0, -2, 99, 40_000, 2**70])
    elif isinstance(value, str):
        other, place = any_of(words)
        owner[key], other[place] = other[place], value
    elif isinstance(value, list) and value and rng.random() < 0.8:
        item = value.pop(rng.integers(len(value)))
        any_of([*lists, []]).append(copy.deepcopy(item))
    elif isinstance(value, list):
        source = any_of(lists)
        if source and not isinstance(source[-1], list | dict):
            value.append(source.pop())
    else:
        owner[key] = any_of([None, 0, 1, "word", [], {}])
    return data
