"""What a call of `train`, `selfplay` or `exploit` asks for, checked before anything is written."""

import itertools
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vexzoo.agents.loading import AgentLike
from vexzoo.envs.common.files import PathLike, format_header
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.common.validation import checked_count, plain, quoted, require
from vexzoo.envs.registry import find_game
from vexzoo.training.runs.record import RUN_FILE, RUN_FORMAT, Record, read_record, versions
from vexzoo.training.wrappers.seat import as_pool
from vexzoo.training.runs.settings import Settings, checked_settings, settings_class, tuned_defaults

_RUNS = Path("runs")
_OBJECT = "object "  # settings name an agent that was passed as an object with this prefix
_MAY_CHANGE = ("steps", "threads")  # when a run is resumed


@dataclass(frozen=True)
class Plan:
    """One run: one seed in one folder."""

    folder: Path
    game_spec: GameSpec
    settings: Settings
    record: Record
    objects: Mapping[str, AgentLike]

    def agent(self, name: str) -> AgentLike:
        """What `agents.load` takes for an agent that the settings name."""
        require(
            name in self.objects or not name.startswith(_OBJECT),
            f"the run was given the {name}: pass the same agents again to resume it",
        )
        return self.objects.get(name, name)


@dataclass(frozen=True)
class Request:
    command: str
    game: Game
    options: Mapping[str, Any]
    values: Mapping[str, Any]  # the settings that were given, with agents as text
    objects: Mapping[str, AgentLike]

    @classmethod
    def of(
        cls,
        command: str,
        game: str | Game,
        options: Mapping[str, Any] | None,
        given: dict[str, Any],
    ) -> "Request":
        require(
            options is None or isinstance(options, Mapping),
            f"options are a dict, not {quoted(options)}",
        )
        objects: dict[str, AgentLike] = {}

        def named(agent: Any) -> str:
            if isinstance(agent, str | os.PathLike):
                return str(os.fspath(agent))
            name = f"{_OBJECT}{len(objects) + 1}, {getattr(agent, 'label', type(agent).__name__)}"
            objects[name] = agent
            return name

        values = dict(given)
        if "opponents" in values:
            values["opponents"] = [named(each) for each in as_pool(values["opponents"])]
        if values.get("imitate") is not None:
            values["imitate"] = named(values["imitate"])
        settings_class(command, values.get("algo", "ppo"))
        return cls(command, find_game(game), plain(options or {}), plain(values), objects)

    def folder(self, out: PathLike | None, resume: bool) -> Path:
        """The run's folder: by default the next free name under runs/, or the last one used."""
        if out is None:
            kind = self.values.get("algo", "ppo") if self.command == "train" else self.command
            first = _RUNS / f"{self.game.name}-{kind}"
            later = (Path(f"{first}-{number}") for number in itertools.count(2))
            used = list(itertools.takewhile(Path.exists, itertools.chain([first], later)))
            number = len(used) if resume else len(used) + 1
            out = first if number <= 1 else f"{first}-{number}"
        folder = Path(out)
        is_run = (folder / RUN_FILE).exists() or bool(seed_folders(folder))
        if resume:
            require(is_run, f"there is no run to resume in {folder}")
        else:
            require(not is_run, f"{folder} holds a run already: resume it, or name another folder")
            require(_is_free(folder), f"{folder} is not an empty folder: name another")
        return folder

    def plans(self, folder: Path, seeds: int | None, resume: bool) -> list[Plan]:
        count = None if seeds is None else checked_count("seeds", seeds)
        if resume:
            folders = seed_folders(folder) or [folder]
            require(
                count in (None, len(folders)), f"{folder} has {len(folders)} seeds, not {count}"
            )
            several = len(folders) > 1
            return [self._resumed(each, several and each != folders[0]) for each in folders]
        if count in (None, 1):
            return [self._new(folder, self.values)]
        first = self._new(folder, self.values).settings.seed
        numbers = range(first, first + (count or 1))
        return [self._new(folder / f"seed_{n}", {**self.values, "seed": n}) for n in numbers]

    def _new(self, folder: Path, values: Mapping[str, Any]) -> Plan:
        defaults = tuned_defaults(self.game.name, self.command, values.get("algo", "ppo"))
        game_spec = GameSpec.of(self.game, {**defaults.pop("options", {}), **self.options})
        if self.command == "exploit":
            defaults["imitate"] = values["opponents"][0]
        settings = checked_settings(self.command, {**defaults, **values})
        card_set = game_spec.options.card_set
        record = Record(
            **format_header("run", RUN_FORMAT),
            command=self.command,  # type: ignore[arg-type]
            command_line=self._command_line(values),
            rules=game_spec.identity(),
            card_set=card_set and str(Path(card_set).resolve()),
            settings=settings.model_dump(),
            versions=versions(),
        )
        return Plan(folder, game_spec, settings, record, self.objects)

    def _resumed(self, folder: Path, is_later_seed: bool) -> Plan:
        record = read_record(folder)
        source = f"the run {folder}"
        require(record.command == self.command, f"{source} is one of vexzoo {record.command}")
        game = record.rules.get("game")
        require(game == self.game.name, f"{source} is for {game}, not {self.game.name}")
        stored = record.rules.get("options")
        require(isinstance(stored, dict), f"{source} does not say which options it has")
        options = {**record.rules["options"], "card_set": record.card_set, **self.options}
        game_spec = GameSpec.of(self.game, options)
        game_spec.require_rules(record.rules, source)
        values = {k: v for k, v in self.values.items() if not (k == "seed" and is_later_seed)}
        before = record.settings | record.rules["options"]
        for name, value in (values | game_spec.identity()["options"]).items():
            require(
                name in _MAY_CHANGE or before.get(name, value) == value,
                f"{source} has {name}={quoted(before.get(name))}, which resuming cannot change",
            )
        settings = checked_settings(self.command, record.settings | values)
        if settings.steps != before.get("steps"):
            require(
                settings.steps > (record.steps or 0), f"{source} is at step {record.steps} already"
            )
            record.command_line += f", resumed at step {record.steps} with --steps {settings.steps}"
            record.results = record.cross_table = None
        record.settings = settings.model_dump()
        return Plan(folder, game_spec, settings, record, self.objects)

    def _command_line(self, values: Mapping[str, Any]) -> str:
        words, flags = ["vexzoo", self.command, self.game.name], dict(values)
        if self.command == "exploit":
            words += flags.pop("opponents")
        for name, value in self.options.items():
            words += ["-o", f"{name}={value}"]
        for name, value in flags.items():
            if isinstance(value, dict):
                value = [f"{key}={item}" for key, item in value.items()]
            words += [f"--{name.replace('_', '-')}", *map(str, as_pool(value))]
        return shlex.join(words)


def seed_folders(folder: Path) -> list[Path]:
    runs = [path.parent for path in folder.glob(f"seed_*/{RUN_FILE}")]
    return sorted(runs, key=lambda run: (len(run.name), run.name))


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
