"""Seeded small edits of JSON-like data, such as a position or a set."""

import copy
import functools
import operator
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

Data = dict[str, Any]
Path = tuple[str | int, ...]  # the keys and indices that lead to a value

# Kept in a position, but of no bearing on play.
_BOOKKEEPING = {"format", "format_version", "rules", "generator", "steps", "first_player"}
_PLACES_A_KEY = 4
_EDITS_A_PLACE = 3


def facts_of(position: Data) -> Data:
    return {key: value for key, value in position.items() if key not in _BOOKKEEPING}


def differences(before: Any, after: Any, path: str = "") -> dict[str, tuple[Any, Any]]:
    """Both values, wherever two pieces of data differ."""
    keys = _keys(before)
    if type(before) is not type(after) or not keys or keys != _keys(after):
        return {} if before == after else {path: (before, after)}
    inner = (differences(before[key], after[key], f"{path}/{key}") for key in keys)
    return functools.reduce(operator.or_, inner)


def _keys(data: Any) -> Sequence[Any]:
    return list(data) if isinstance(data, dict) else range(len(data) if type(data) is list else 0)


def _values(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key in _keys(data):
        yield (*path, key), data[key]
        yield from _values(data[key], (*path, key))


def _at(data: Data, path: Path) -> Any:
    found: Any = data
    for key in path:
        found = found[key]
    return found


@functools.cache
def _key_of(path: Path) -> Path:
    """What the paths to all items of a list have in common."""
    return tuple(part if isinstance(part, str) else 0 for part in path)


def _any_of(items: Sequence[Any], rng: np.random.Generator) -> Any:
    return items[int(rng.integers(len(items)))]


def edited(original: Data, rng: np.random.Generator) -> Data:
    """A copy with one change: to a number, a flag, a word, or the list that an item is in."""
    any_of = functools.partial(_any_of, rng=rng)
    data = copy.deepcopy(original)
    values = dict(_values(data))
    # By field first, so that a long list does not take all the edits.
    path = any_of([path for path in values if isinstance(path[-1], str)])
    while isinstance(values[path], list) and values[path] and rng.random() < 0.6:
        path = (*path, int(rng.integers(len(values[path]))))
    owner, key, value = _at(data, path[:-1]), path[-1], values[path]
    lists = [each for each in values.values() if isinstance(each, list)]
    if isinstance(value, bool):
        owner[key] = not value
    elif isinstance(value, int | float):
        owner[key] = any_of([value + 1, value - 1, value + 1, value - 1, 0, -2, 99, 40_000, 2**70])
    elif isinstance(value, str):
        other = any_of([path for path, each in values.items() if isinstance(each, str)])
        owner[key], _at(data, other[:-1])[other[-1]] = values[other], value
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


def edits_of_each_key(samples: Sequence[Data], rng: np.random.Generator) -> list[list[Data]]:
    """For each sample, copies with one change that is likely to be valid.

    Each key, at any depth, is changed in a few places where its values differ, as a rare value
    marks a place where the key matters.
    """
    values = [dict(_values(sample)) for sample in samples]
    places: dict[Path, dict[str, list[tuple[int, Path]]]] = {}  # by key and by value
    for number, found in enumerate(values):
        for path, value in found.items():
            places.setdefault(_key_of(path), {}).setdefault(repr(value), []).append((number, path))
    edits: list[list[Data]] = [[] for _ in samples]
    for by_value in places.values():
        groups = list(by_value.values())
        elsewhere = [values[number][path] for (number, path), *_ in groups]
        for group in np.resize(rng.permutation(len(groups)), _PLACES_A_KEY):
            number, path = _any_of(groups[group], rng)
            for _ in range(_EDITS_A_PLACE):
                data = pickle.loads(pickle.dumps(samples[number]))  # far faster than `deepcopy`
                _change(data, values[number], path, _any_of(elsewhere, rng), rng)
                if data != samples[number] and data not in edits[number]:
                    edits[number].append(data)
    return edits


def _change(
    data: Data, values: dict[Path, Any], path: Path, elsewhere: Any, rng: np.random.Generator
) -> None:
    """`elsewhere` is a value that this key has elsewhere."""
    owner, key, value = _at(data, path[:-1]), path[-1], values[path]
    siblings = [p for p, each in values.items() if each != value and _key_of(p) == _key_of(path)]
    if siblings and rng.random() < 0.3:  # as when two seats change hands
        *way, last = _any_of(siblings, rng)
        other = _at(data, tuple(way))
        owner[key], other[last] = other[last], owner[key]
    elif isinstance(value, bool):
        owner[key] = not value
    elif isinstance(value, int) and (elsewhere == value or rng.random() < 0.5):
        owner[key] = value + _any_of([-1, 1], rng)
    elif isinstance(value, list) and len(value) > 1 and rng.random() < 0.25:
        owner[key].reverse()
    elif isinstance(value, list) and (items := value or elsewhere):
        # A card moves in or out, to or from the longest list that has its like: a pile, mostly.
        card = _any_of(items, rng)
        others = [p for p, each in values.items() if type(each) is list and p != path]
        alike = [p for p in others if card in values[p]]
        is_card = alike and rng.random() < 0.6  # or else a mere mention of one
        pile = _at(data, max(alike, key=lambda p: len(values[p]))) if is_card else [card]
        source, target = (owner[key], pile) if value and rng.random() < 0.5 else (pile, owner[key])
        source.remove(card)
        target.append(card)
    else:
        owner[key] = elsewhere
        # A card must change places with another, and a mere mention of one must not.
        listed = [p for p, each in values.items() if each == elsewhere and type(p[-1]) is int]
        if isinstance(elsewhere, str) and isinstance(value, str) and listed and rng.random() < 0.6:
            place = max(listed, key=lambda p: len(values[p[:-1]]))
            _at(data, place[:-1])[place[-1]] = value
