"""Checking what users type (options, sets, positions), with errors of one clear line."""

import difflib
import os
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import numpy as np
import pydantic

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.common.errors import InputError

PathLike = str | os.PathLike[str]

MAX_DEPTH = 32  # of lists and tables within each other; our own files have under 10
MAX_COUNT = 10**12  # of anything that has no lower limit of its own

_LONGEST_NAME = 80
_LONGEST_QUOTE = 60
_LONGEST_PATH = 4096


def plain(value: Any, source: str = "a value") -> Any:
    """The value with NumPy's numbers and arrays, tuples and paths as JSON's own types."""

    def convert(part: Any, depth: int) -> Any:
        if isinstance(part, np.generic | np.ndarray):
            return convert(part.tolist(), depth) if part.dtype == object else part.tolist()
        if not isinstance(part, Mapping | list | tuple):
            return os.fspath(part) if isinstance(part, os.PathLike) else part
        if depth == MAX_DEPTH:
            raise nested_too_deep(source)
        if isinstance(part, Mapping):
            return {
                key if isinstance(key, tuple) else convert(key, depth + 1): convert(item, depth + 1)
                for key, item in part.items()
            }
        return [convert(item, depth + 1) for item in part]

    return convert(value, 0)


def nested_too_deep(source: str) -> InputError:
    return InputError(f"{source} is nested more than {MAX_DEPTH} deep")


class _BoundedRepr(reprlib.Repr):
    """Looks at little more of a value than a quote shows."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxdict = self.maxlist = self.maxset = self.maxtuple = _LONGEST_QUOTE // 3
        self.maxstring = self.maxlong = self.maxother = 3 * _LONGEST_QUOTE

    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to write out a number of some thousand digits.
        return repr(x) if abs(x) < 10**_LONGEST_QUOTE else f"a number of {x.bit_length():,} bits"


def quoted(value: object) -> str:
    """Any value, in few words on one line."""
    lines = _BoundedRepr().repr(value).splitlines()
    return shortened(" ".join(line.strip() for line in lines), _LONGEST_QUOTE)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def folded(word: str) -> str:
    """The form in which words are compared: letter case, spacing and quote marks do not count."""
    spaced = unicodedata.normalize("NFKC", word).casefold().replace("_", " ").replace("’", "'")
    return " ".join(spaced.split())


def unknown(what: str, word: object, valid: Iterable[str]) -> InputError:
    """The error for a word that is not among the valid ones, with the nearest of them."""
    words = {folded(each): each for each in valid}
    typed = word[: 2 * _LONGEST_NAME] if isinstance(word, str) else quoted(word)
    near = difflib.get_close_matches(folded(typed), words, n=1)
    hint = f" (did you mean {words[near[0]]!r}?)" if near else ""
    listed = ", ".join(words.values()) or "none"
    return InputError(f"unknown {what} {quoted(word)}{hint}; valid: {listed}")


def find(what: str, word: object, names: Sequence[str]) -> int:
    """The index of a name in a list, however it is spaced or capitalised."""
    if isinstance(word, str):
        if word in names:
            return names.index(word)
        wanted = folded(word)
        for index, name in enumerate(names):
            if folded(name) == wanted:
                return index
    raise unknown(what, word, names)


def require(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(problem)


def require_distinct(what: str, names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        require(folded(name) not in seen, f"the {what} {name!r} appears twice")
        seen.add(folded(name))


def checked_integers(
    what: str, values: Any, count: int, error: type[InputError] = InputError
) -> Array:
    """One int64 for each of `count` games."""
    if isinstance(values, range) and values[count:]:  # NumPy would write all of it out
        raise error(f"{what} must be {count} integers, not {quoted(values)}")
    try:
        array = np.asarray(values)
    except ValueError:
        raise error(f"{what} must be {count} integers, not a ragged list") from None
    except TypeError:  # as for a tensor on another device
        raise error(f"{what} must be {count} integers, not {quoted(values)}") from None
    if array.shape != (count,) or array.dtype.kind not in "iu":
        raise error(f"{what} must be {count} integers, not {array.dtype} of shape {array.shape}")
    if array.dtype == np.uint64:
        array = np.minimum(array, 2**62)  # so that none wraps round to −1
    return array.astype(np.int64)


def checked_count(what: str, value: Any, least: int = 1, most: int = MAX_COUNT) -> int:
    """A whole number that a caller passed, as a Python int."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {quoted(value)}")
    if value > most:
        raise InputError(f"{what} must be at most {most:,}, not {quoted(int(value))}")
    return int(value)


def checked_flag(what: str, value: Any) -> bool:
    """A yes or no that a caller passed. None, 0 and 1 count; a word such as "false" does not."""
    if value is None or (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        return bool(value)
    raise InputError(f"{what} must be True or False, not {quoted(value)}")


def checked_path(what: str, value: Any) -> Path:
    """A path that a caller passed. To Python an empty one is the current folder; here it is not."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not 0 < len(text) <= _LONGEST_PATH or "\0" in text:
        raise InputError(f"{what} must be a path, not {quoted(value)}")
    return Path(text)


def _tidy_name(name: str) -> str:
    tidy = " ".join(unicodedata.normalize("NFC", name).split())
    require(0 < len(tidy) <= _LONGEST_NAME, f"a name has 1 to {_LONGEST_NAME} characters")
    require(
        all(unicodedata.category(letter) != "Cc" for letter in tidy),
        "a name has no control characters",
    )
    return tidy


Name = Annotated[str, pydantic.AfterValidator(_tidy_name)]

Words = TypeVar("Words", bound=IntEnum)


def word_of(words: type[Words], what: str) -> pydantic.GetPydanticSchema:
    """For `Annotated[Effect, word_of(Effect, "effect")]`: an enum that is typed as its name."""
    members = list(words)
    names = [member.name.lower() for member in members]

    def read(word: object) -> Words:
        return word if isinstance(word, words) else members[find(what, word, names)]

    typed = Annotated[
        Any,
        pydantic.PlainValidator(read),
        pydantic.PlainSerializer(lambda member: member.name.lower()),
    ]
    return pydantic.GetPydanticSchema(lambda _, handler: handler.generate_schema(typed))


class Model(pydantic.BaseModel):
    """Typed data: no unknown key, and no number taken for a word or a word for a number."""

    model_config = pydantic.ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in valid:
                    raise unknown("key", key, valid)
        return data

    @classmethod
    def checked(cls, data: Any, source: str) -> Self:
        """Validate `data`. The error names the `source`, the entry and the field."""
        data = plain(data, source)
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            raise InputError(f"{source}: {_first_problem(error, data)}") from None


def _first_problem(error: pydantic.ValidationError, data: Any) -> str:
    problem = error.errors()[0]
    path = []
    for key in problem["loc"]:
        if isinstance(key, int) and isinstance(data, list):
            data = data[key]
            name = data.get("name") if isinstance(data, dict) else None
            path.append(quoted(name) if isinstance(name, str) else f"entry {key + 1}")
        elif isinstance(data, dict) and (key in data or problem["type"] == "missing"):
            data = data.get(key)
            is_legible = isinstance(key, str) and key.isprintable() and len(key) <= _LONGEST_NAME
            path.append(str(key) if is_legible else quoted(key))
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "is missing"
    elif problem["type"] == "model_type":
        message = f"should be a table of keys and values, not {quoted(problem['input'])}"
    else:
        message = problem["msg"].removeprefix("Input ")
        if problem["type"] not in ("too_long", "too_short"):
            message += f", not {quoted(problem['input'])}"
    return f"{' > '.join(path)}: {message}" if path else message


def between(low: float, high: float) -> pydantic.AfterValidator:
    """For `Annotated[int, between(2, 6)]`: a range whose error names both ends."""

    def check(value: float) -> float:
        require(low <= value <= high, f"should be from {low} to {high}, not {quoted(value)}")
        return value

    return pydantic.AfterValidator(check)
