"""Settings from TOML: each game's tuned defaults, the shipped configs, and a user's own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vexzoo.envs.common.reading import read_toml
from vexzoo.envs.common.validation import PathLike, checked_path, quoted, require
from vexzoo.training.settings import settings_class

COMMANDS = ("train", "selfplay", "exploit")
SHIPPED = ("quick", "full")
# TOML has no null, so these take "none".
_MAY_BE_NONE = ("imitate", "final_ent_coef", "final_barrier_coef")
_PACKAGE = Path(__file__).parents[1]


def tuned_defaults(game: str, command: str, algo: str) -> dict[str, Any]:
    """A game's defaults from `defaults.toml`, with its default game options under `options`."""
    tables = read_toml(_PACKAGE / "defaults.toml", "defaults")
    merged: dict[str, Any] = {}
    for section in ("all", algo, command):
        for scope in ("every_game", game):
            merged |= tables.get(scope, {}).get(section, {})
    known = {"options", *settings_class(command, algo).model_fields}
    return {name: value for name, value in merged.items() if name in known}


def read_config(config: PathLike, game: str, command: str, algo: Any) -> dict[str, Any]:
    """The settings for this command, with the game's options under `options`.

    If `algo` replaces the config's learner, the settings of that one alone are left out.
    """
    path = checked_path("the config", config)
    if config in SHIPPED and not path.is_file():
        path = _PACKAGE / "configs" / f"{game}-{config}.toml"
        require(path.exists(), f"no {config} config ships for {game}: name a TOML file")
    values = _section(read_toml(path, "config"), path, "the config")
    tables = {name: _section(values.pop(name, {}), path, name) for name in COMMANDS}
    options = _section(values.get("options", {}), path, "options")
    options |= _section(tables[command].get("options", {}), path, "options")
    if isinstance(card_set := options.get("card_set"), str):
        beside = os.path.join(path.parent, card_set)  # noqa: PTH118  (Path's raise on odd names)
        options["card_set"] = beside if os.path.isfile(beside) else card_set  # noqa: PTH113
    values |= tables[command] | {"options": options}
    values |= {name: None for name in _MAY_BE_NONE if values.get(name) == "none"}
    for name in ("opponents", "imitate"):  # anything but text would pass for a user's object
        listed = values[name] if isinstance(values.get(name), list | dict) else [values.get(name)]
        require(
            all(each is None or isinstance(each, str) for each in listed),
            f"{path}: {name} takes agents' descriptions, not {quoted(values.get(name))}",
        )
    if algo is not None:
        its_own = settings_class(command, values.get("algo", "ppo")).model_fields.keys()
        unused = its_own - settings_class(command, algo).model_fields.keys()
        values = {name: value for name, value in values.items() if name not in unused}
    return values


def _section(table: Any, path: Path, name: str) -> dict[str, Any]:
    """Keys may be spelt as the flags are, and a whole number as 2e6."""
    require(isinstance(table, Mapping), f"{path}: {name} must be a table, not {quoted(table)}")
    section: dict[str, Any] = {}
    for key, value in table.items():
        require(key.replace("-", "_") not in section, f"{path}: {quoted(key)} is there twice")
        section[key.replace("-", "_")] = whole_if_whole(value)
    return section


def whole_if_whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
