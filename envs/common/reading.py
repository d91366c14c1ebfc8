"""Reading users' files within limits, so that a wrong file is refused quickly and in one line.

`what` names the kind of file in an error: "replay", "set".
"""

import json
import re
import tomllib
from typing import Any

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import (
    MAX_DEPTH,
    PathLike,
    checked_path,
    nested_too_deep,
    require,
    shortened,
)

MAX_JSON_BYTES = 20_000_000  # a replay of the longest game that the options allow has under half
MAX_TOML_BYTES = 1_000_000

_LONGEST_REASON = 200
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# tomllib's time grows with the square of a key's dots, so they are counted first.
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{MAX_DEPTH}}}")


def read_bytes(path: PathLike, what: str, most: int) -> bytes:
    try:
        with checked_path(f"the {what}", path).open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from error
    require(len(content) <= most, f"{path} is larger than {most:,} bytes, the limit for a {what}")
    return content


def read_text(path: PathLike, what: str, most: int) -> str:
    """UTF-8, UTF-16 or UTF-32, with any line ends."""
    content = read_bytes(path, what, most)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(f"{path} is neither UTF-8 nor UTF-16: save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: PathLike, what: str) -> dict[str, Any]:
    # Word processors and phones put in these two, which nobody means as a difference.
    text = read_text(path, what, MAX_TOML_BYTES).replace("\xa0", " ").replace("’", "'")
    if _DEEP_KEY.search(text):
        raise nested_too_deep(str(path))
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise nested_too_deep(str(path)) from None
    except ValueError as error:
        reason = shortened(str(error), _LONGEST_REASON)
        raise InputError(f"{path} is not valid TOML: {reason}") from None
    _require_shallow(data, str(path))
    return data


def read_any_json(path: PathLike, what: str) -> Any:
    """JSON that need not name its format, as a position that is written by hand."""
    return parse_json(read_bytes(path, what, MAX_JSON_BYTES), str(path))


def parse_json(text: str | bytes, source: str) -> Any:
    try:
        data = json.loads(text)
    except RecursionError:
        raise nested_too_deep(source) from None
    except ValueError as error:
        raise InputError(f"{source} is cut short or is not JSON: {error}") from None
    _require_shallow(data, source)
    return data


def _require_shallow(data: Any, source: str) -> None:
    level = [data]
    for _ in range(MAX_DEPTH + 1):
        containers = [each for each in level if isinstance(each, (dict, list))]
        if not containers:
            return
        level = []
        for each in containers:
            level += each.values() if isinstance(each, dict) else each
    raise nested_too_deep(source)
