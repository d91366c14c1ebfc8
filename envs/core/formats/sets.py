"""Set files: the TOML that holds a game's cards and numbers."""

import hashlib
import json
import re
from typing import Annotated, Any, Self

from vexzoo.envs.common.reading import read_toml
from vexzoo.envs.common.validation import Model, PathLike, between, folded, quoted, require

SET_FORMAT = 1


class GameSet(Model):
    """What every set starts with."""

    format_version: Annotated[int, between(1, SET_FORMAT)] = SET_FORMAT
    game: str

    @classmethod
    def load(cls, path: PathLike, game: str) -> Self:
        data = read_toml(path, "set")
        version = data.get("format_version")
        newer = isinstance(version, int) and version > SET_FORMAT
        require(
            not newer, f"{path} has format version {quoted(version)}: upgrade vexzoo to read it"
        )
        named = data.get("game", game)
        fits = isinstance(named, str) and folded(named) == folded(game)
        require(fits, f"{path} is a set for {quoted(named)}, not {game}")
        return cls.checked(data | {"game": game}, str(path))

    def content_hash(self) -> str:
        """The same for all files that describe the same cards in the same order."""
        # Without defaults, a field that a later release adds leaves earlier hashes as they are.
        content = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def _toml_value(value: Any, indent: str = "") -> str:
    """A list of tables has a line for each."""
    if isinstance(value, dict) and value:
        return f"{{ {', '.join(_toml_pair(*pair, indent) for pair in value.items())} }}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        lines = (f"{indent}    {_toml_value(item, indent + '    ')},\n" for item in value)
        return f"[\n{''.join(lines)}{indent}]"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _toml_pair(key: str, value: Any, indent: str = "") -> str:
    bare = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _toml_value(key)
    return f"{bare} = {_toml_value(value, indent)}"


def as_toml(data: dict[str, Any]) -> str:
    tables = {key: value for key, value in data.items() if isinstance(value, dict)}
    lines = [_toml_pair(key, value) for key, value in data.items() if key not in tables]
    for name, table in tables.items():
        lines += ["", f"[{name}]", *(_toml_pair(*pair) for pair in table.items())]
    return "\n".join(lines) + "\n"
