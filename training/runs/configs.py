"""A user's config file, and settings written out as one."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vexzoo.envs.common.reading import read_toml
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.formats.sets import as_toml
from vexzoo.envs.sweeps import grids_of
from vexzoo.training.settings import layered

COMMANDS = ("train", "selfplay", "exploit")
# TOML has no null, so these take "none".
_MAY_BE_NONE = {"imitate", "score_unit", "final_learning_rate"}
_MAY_BE_NONE |= {"final_ent_coef", "final_barrier_coef"}


def read_config(path: Path, command: str) -> dict[str, Any]:
    """The settings for this command, with the game's options under `options`."""
    values = _section(read_toml(path, "config"), path, "the config")
    tables = {name: _section(values.pop(name, {}), path, name) for name in COMMANDS}
    for table in values, tables[command]:
        table["options"] = _section(table.get("options", {}), path, "options")
    values |= layered(values, tables[command])
    if "sweep" in values:
        values["sweep"] = [
            _section(grid, path, "sweep") for grid in grids_of(values["sweep"]) or [{}]
        ]
    for table in values["options"], *values.get("sweep", ()):
        if "card_set" in table:
            table["card_set"] = _beside(path, table["card_set"])
    values |= {name: None for name in _MAY_BE_NONE if values.get(name) == "none"}
    for name in ("opponents", "imitate"):  # anything but text would pass for a user's object
        listed = values[name] if isinstance(values.get(name), list | dict) else [values.get(name)]
        require(
            all(each is None or isinstance(each, str) for each in listed),
            f"{path}: {name} takes agents' descriptions, not {quoted(values.get(name))}",
        )
    return values


def _beside(config: Path, card_set: Any) -> Any:
    """A set's file, or each of a list, may be named from the config's folder."""
    if not isinstance(card_set, str):
        return [_beside(config, each) for each in card_set] if type(card_set) is list else card_set
    beside = os.path.join(config.parent, card_set)  # noqa: PTH118  (Path's raise on odd names)
    return beside if os.path.isfile(beside) else card_set  # noqa: PTH113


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


def config_text(values: Mapping[str, Any]) -> str:
    """A config file that `read_config` reads back."""
    data: dict[str, Any] = {
        name: "none" if value is None else value for name, value in values.items()
    }
    for table in "options", "sb3":
        data[table] = {name: value for name, value in data[table].items() if value is not None}
    return as_toml(data)
