"""Reading set files: the TOML that holds a game's cards and numbers."""

import hashlib
import json
from typing import Annotated, Self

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
