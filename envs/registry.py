"""Finding a game by its name: a built-in one, a registered or installed one, or `module:GAME`."""

import importlib.metadata
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pettingzoo

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.importing import (
    import_object,
    import_typed_object,
    is_import_path,
    package_of,
)
from vexzoo.envs.common.validation import quoted, require, unknown
from vexzoo.envs.core.spec.game import NAME_PATTERN, Game, env_id
from vexzoo.envs.core.spec.game_spec import GameSpec

ENTRY_POINT_GROUP = "vexzoo.games"

_BUILT_IN = {
    "verflixxt": "vexzoo.envs.verflixxt.game:GAME",
    "hex_effects": "vexzoo.envs.hex_effects.game:GAME",
    "havic": "vexzoo.envs.havic.game:GAME",
    "vudu": "vexzoo.envs.vudu.game:GAME",
}
GAMES = tuple(_BUILT_IN)
"""The names of the four built-in games."""

_NAME_AND_VERSION = re.compile(rf"({NAME_PATTERN}?)(?:-v([0-9]{{1,9}}))?")


@dataclass(frozen=True)
class _Entry:
    name: str
    id_version: int
    source: str | Game  # an import path is imported only when it is needed

    @property
    def env_id(self) -> str:
        return env_id(self.name, self.id_version)

    @property
    def import_path(self) -> str | None:
        return self.source if isinstance(self.source, str) else self.source.import_path

    def load(self) -> Game:
        game = self.source
        if isinstance(game, str):
            game = _checked_game(import_object(game, "game"), game)
        require(
            game.id_version == self.id_version,
            f"{self.name} has id_version {game.id_version}, so its env id cannot be "
            f"{self.env_id}: register it as {self.name}-v{game.id_version}",
        )
        return game


_entries: dict[str, _Entry] = {}
_listeners: list[Callable[[str, str], None]] = []


def register(name: str, game: str | Game) -> None:
    """Register a game in this process, which also gives it the env id `vexzoo/name-v0`.

    Args:
        name: The name that `make` and the other functions will take.
        game: A `Game`, or its import path, such as "my_package.game:GAME". A path is imported only
            when the game is needed, so if its `id_version` is above 0, add that to the name, as in
            "name-v1".
    """
    parsed = _NAME_AND_VERSION.fullmatch(name) if isinstance(name, str) else None
    if parsed is None:
        raise InputError(f"a game's name is up to 64 letters, digits, _ and -, not {quoted(name)}")
    require(
        isinstance(game, Game) or is_import_path(game),
        f'register takes a Game or a path like "my_package.game:GAME", not {quoted(game)}',
    )
    name, stated = parsed.groups()
    own_version = game.id_version if isinstance(game, Game) else 0
    entry = _Entry(name, own_version if stated is None else int(stated), game)
    if (taken := _entries.get(name)) is not None:
        same_path = taken.import_path is not None and taken.import_path == entry.import_path
        require(
            taken == entry or (same_path and taken.id_version == entry.id_version),
            f"the name {name} is taken by {taken.import_path or 'another game'}",
        )
        return
    _entries[name] = entry
    for listener in _listeners:
        listener(name, entry.env_id)


def registered_games() -> tuple[str, ...]:
    """Return the names of the built-in games, then of the installed and the registered ones."""
    return tuple(_entries)


def for_each_game(listener: Callable[[str, str], None]) -> None:
    """Call `listener(name, env_id)` for each game that is registered, now or later."""
    _listeners.append(listener)
    for entry in _entries.values():
        listener(entry.name, entry.env_id)


def find_game(game: str | Game) -> Game:
    """The game that a user named. For a name that a file holds, see `find_stored_game`."""
    if isinstance(game, Game):
        return game
    if is_import_path(game):
        return _checked_game(import_typed_object(game, "game"), game)
    if not isinstance(game, str) or game not in _entries:
        raise unknown("game", game, [*_entries, "module:GAME"])
    return _entries[game].load()


def find_stored_game(rules: Mapping[str, Any]) -> Game:
    """The game of a file's `rules`. A file alone never makes us import a module."""
    name, path = rules.get("game"), rules.get("import_path")
    if path is None:
        if not isinstance(name, str) or name not in _entries:
            raise unknown("game", name, _entries)
        return _entries[name].load()
    require(is_import_path(path), f"import_path should be module:GAME, not {quoted(path)}")
    module, _, attribute = path.partition(":")
    imported = getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
    if isinstance(imported, Game):
        return imported
    for entry in list(_entries.values()):
        # The game may have moved within its package, or be registered under another name.
        is_near = entry.name == name or package_of(entry.import_path or "") == package_of(path)
        if is_near and not (game := entry.load()).is_built_in and game.name == name:
            return game
    raise InputError(
        f"the game {quoted(name)} is not installed: if you trust its module, name it with "
        f'--game {path}, or game="{path}" in Python'
    )


def typed_name(game: Game) -> str:
    """What to type for this game in a command or another process."""
    return game.name if game.is_built_in else game.import_path or game.name


def make_game_spec(game: str | Game, /, **options: Any) -> GameSpec:
    return GameSpec.of(find_game(game), options)


def _checked_game(found: object, path: str) -> Game:
    if not isinstance(found, Game):
        raise InputError(f"{path} is not a vexzoo Game, but {quoted(found)}")
    return found


def _register_with_pettingzoo(name: str, id_: str) -> None:
    pettingzoo.register("aec", id_, "vexzoo.envs:make", kwargs={"game": name})


def _register_installed_games() -> None:
    points = importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)
    for point in sorted(points, key=lambda point: point.name):
        try:
            register(point.name, point.value)
        except InputError as error:  # one faulty package must not stop all the other games
            warnings.warn(f"vexzoo ignores the installed game {point.name}: {error}", stacklevel=1)


if hasattr(pettingzoo, "register"):  # its registry came with version 1.27
    for_each_game(_register_with_pettingzoo)
for _name, _path in _BUILT_IN.items():
    register(_name, _path)
_register_installed_games()
