"""Reading set files: the TOML that holds a game's cards and numbers."""

import codecs
import hashlib
import json
import tomllib
from pathlib import Path
from typing import Annotated, Self

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import Model, between, folded, require

SET_FORMAT = 1
MAX_SET_BYTES = 1_000_000

# UTF-32's mark starts with UTF-16's, so it goes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class GameSet(Model):
    """What every set starts with."""

    format_version: Annotated[int, between(1, SET_FORMAT)] = SET_FORMAT
    game: str

    @classmethod
    def load(cls, path: PathLike, game: str) -> Self:
        text = _read_text(Path(path))
        try:
            data = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}") from None
        version = data.get("format_version")
        newer = isinstance(version, int) and version > SET_FORMAT
        require(not newer, f"{path} has format version {version}: upgrade vexzoo to read it")
        named = data.get("game", game)
        require(folded(str(named)) == folded(game), f"{path} is a set for {named!r}, not {game}")
        return cls.checked(data | {"game": game}, str(path))

    def content_hash(self) -> str:
        """The same for all files that describe the same cards in the same order."""
        # Without defaults, a field that a later release adds leaves earlier hashes as they are.
        content = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SET_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the set {path}: {error.strerror}") from error
    require(len(content) <= MAX_SET_BYTES, f"{path} is larger than {MAX_SET_BYTES:,} bytes")
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8-sig")
    problem = f"{path} is neither UTF-8 nor marked as UTF-16: save it as UTF-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise InputError(problem) from None
    require("\0" not in text, problem)
    # Word processors and phones put in the last two, which nobody means as a difference.
    for typed, meant in (("\r\n", "\n"), ("\r", "\n"), ("\N{NO-BREAK SPACE}", " "), ("’", "'")):
        text = text.replace(typed, meant)
    return text
