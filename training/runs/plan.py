"""What a call of `train`, `selfplay` or `exploit` asks for, checked before anything is written."""

import itertools
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vexzoo.agents.loading import AgentLike, Description
from vexzoo.agents.policy.files import read_policy, seed_folders
from vexzoo.agents.policy.loading import pretrained_path
from vexzoo.envs.common.files import format_header
from vexzoo.envs.common.importing import import_typed_object, is_import_path
from vexzoo.envs.common.outputs import checked_folder, is_free
from vexzoo.envs.common.validation import PathLike, checked_count, plain, quoted, require, unknown
from vexzoo.envs.core.engine.limits import require_memory
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import find_game, typed_name
from vexzoo.training.runs.configs import read_config, tuned_defaults
from vexzoo.training.runs.record import RUN_FILE, RUN_FORMAT, RunRecord, read_record, versions
from vexzoo.training.settings import OUR_NETWORKS, Settings, checked_settings, settings_class
from vexzoo.training.wrappers.pools import Opponent, baselines_of, weighted_pool, with_weight

MAX_SEEDS = 1000
_RUNS = Path("runs")
_OBJECT = "object "  # settings name an agent that was passed as an object with this prefix
_MAY_CHANGE = ("steps", "threads", "device")  # when a run is resumed


@dataclass(frozen=True)
class Plan:
    """One run: one seed in one folder."""

    folder: Path
    game_spec: GameSpec
    settings: Settings
    record: RunRecord
    objects: Mapping[str, Any]  # what was passed as an object, by its name in the settings

    def agent(self, name: str) -> AgentLike:
        """What `agents.load` takes for an agent that the settings name."""
        require(
            name in self.objects or not name.startswith(_OBJECT),
            f"the run was given the {name}: pass the same agents again to resume it",
        )
        agent: AgentLike = self.objects.get(name, name)
        return agent

    def pool(self) -> list[Opponent]:
        named = weighted_pool(self.settings.opponents)
        return [Opponent(self.agent(each.agent), each.weight) for each in named]

    def network_class(self) -> Any:
        """The user's, or None for one of ours."""
        name = self.settings.network
        if name in OUR_NETWORKS or name in self.objects:
            return self.objects.get(name)
        if is_import_path(name):
            return import_typed_object(name, "network")
        require(self.record.steps is None, f"pass the class {name} as network= again to resume")
        raise unknown("network", name, [*OUR_NETWORKS, "module:Class"])


@dataclass(frozen=True)
class Request:
    command: str
    game: Game
    options: Mapping[str, Any]
    values: Mapping[str, Any]  # the settings that were given, with agents and networks as text
    objects: Mapping[str, Any]
    command_line: str

    @classmethod
    def of(
        cls,
        command: str,
        game: str | Game,
        options: Mapping[str, Any] | None,
        config: PathLike | None,
        given: Mapping[str, Any],
    ) -> "Request":
        require(
            options is None or isinstance(options, Mapping),
            f"options are a dict, not {quoted(options)}",
        )
        found, options = find_game(game), plain(options or {})
        objects: dict[str, Any] = {}
        typed = values = _as_text(given, objects)
        line = _command_line(command, found, options, {"config": config, **typed})
        if config is not None:
            values = read_config(config, found.name, command, typed.get("algo"))
            options = values.pop("options") | options
            values = _as_text(values, objects) | typed
        settings_class(command, values.get("algo", "ppo"))
        return cls(command, found, options, values, objects, line)

    def folder(self, out: PathLike | None, resume: bool) -> Path:
        """The run's folder: by default the next free name under runs/, or the last one used."""
        if out is None:
            kind = self.values.get("algo", "ppo") if self.command == "train" else self.command
            first = _RUNS / f"{self.game.name}-{kind}"
            later = (Path(f"{first}-{number}") for number in itertools.count(2))
            names = itertools.chain([first], later)
            used = len(list(itertools.takewhile(lambda name: not is_free(name), names)))
            number = used if resume else used + 1
            out = first if number <= 1 else f"{first}-{number}"
        folder = checked_folder(out)
        if resume:
            require(_runs_in(folder), f"there is no run to resume in {folder}: start it afresh")
        else:
            require_unused(folder)
        return folder

    def new_plans(self, folder: Path, seeds: int | None) -> list[Plan]:
        count = 1 if seeds is None else checked_count("seeds", seeds, most=MAX_SEEDS)
        algo = self.values.get("algo", "ppo")
        defaults = tuned_defaults(self.game.name, self.command, algo)
        game_spec = GameSpec.of(self.game, defaults.pop("options") | dict(self.options))
        values = defaults | self._usual_agents(game_spec) | dict(self.values)
        settings = checked_settings(self.command, values)
        require(settings.opponents or self.command == "selfplay", "give at least one opponent")
        _require_room(settings, game_spec)
        card_set = game_spec.options.card_set
        if card_set is not None and Path(card_set).is_file():  # or else it is a shipped set's name
            card_set = str(Path(card_set).resolve())
        record = RunRecord(
            **format_header("run", RUN_FORMAT),
            command=self.command,  # type: ignore[arg-type]
            command_line=self.command_line,
            rules=game_spec.identity(),
            card_set=card_set,
            settings=settings.model_dump(),
            versions=versions(),
        )
        plan = Plan(folder, game_spec, settings, record, self.objects)
        if count == 1:
            return [plan]
        record.seeds = list(range(settings.seed, settings.seed + count))
        return [self._twin(plan, folder, seed) for seed in record.seeds]

    def _usual_agents(self, game_spec: GameSpec) -> dict[str, Any]:
        """The defaults that depend on the game or on other settings."""
        if self.command != "exploit":
            return {"opponents": baselines_of(self.game)} if self.command == "train" else {}
        teacher = self.values.get("imitate", weighted_pool(self.values["opponents"])[0].agent)
        usual: dict[str, Any] = {"imitate": teacher}
        if isinstance(teacher, str) and (named := Description.parse(teacher)).name == "pretrained":
            header, _ = read_policy(pretrained_path(game_spec, named.settings.get("version")))
            # With the same widths, it starts as a copy.
            usual |= header.model_dump(include={"context", "scorer", "pooled"})
        return usual

    def _twin(self, plan: Plan, parent: Path, seed: int) -> Plan:
        """A run that has not begun, and differs from `plan` only in its seed."""
        settings = checked_settings(self.command, plan.record.settings | {"seed": seed})
        shared = {name for name, field in RunRecord.model_fields.items() if field.is_required()}
        record = RunRecord(**plan.record.model_dump(include={*shared, "seeds"}))
        record.settings = settings.model_dump()
        record.command_line = re.sub(r" --seed \d+|, resumed at .*", "", record.command_line)
        record.command_line += f" --seed {seed}"
        return Plan(parent / f"seed_{seed}", plan.game_spec, settings, record, self.objects)

    def resumed_plans(self, folder: Path, seeds: int | None) -> list[Plan]:
        """Call it with the folder locked, or another process may overtake what it reads."""
        first, *others = _runs_in(folder) or [folder]
        plans = [self._resumed(first, self.values)]
        if first != folder:
            # The first seed's record is written first, so it speaks for those that a kill missed.
            values = {name: value for name, value in self.values.items() if name != "seed"}
            plans += [self._resumed(each, values, plans[0].settings.steps) for each in others]
            begun = {plan.settings.seed for plan in plans}
            missing = [seed for seed in plans[0].record.seeds or () if seed not in begun]
            plans += [self._twin(plans[0], folder, seed) for seed in missing]
        count = len(plans) if seeds is None else checked_count("seeds", seeds, most=MAX_SEEDS)
        require(count == len(plans), f"{folder} has {len(plans)} seeds, not {count}")
        return sorted(plans, key=lambda plan: plan.settings.seed)

    def _resumed(self, folder: Path, values: Mapping[str, Any], least_steps: int = 0) -> Plan:
        record = read_record(folder)
        source = f"the run {folder}"
        require(record.command == self.command, f"{source} is one of vexzoo {record.command}")
        game = record.rules.get("game")
        require(game == self.game.name, f"{source} is for {game}, not {self.game.name}")
        stored = record.rules.get("options")
        require(isinstance(stored, dict), f"{source} does not say which options it has")
        # A file's path is stored in full, so a bare name is a shipped set's, whatever lies here.
        card_set = (record.card_set and self.game.shipped_set(record.card_set)) or record.card_set
        options = {**record.rules["options"], "card_set": card_set, **self.options}
        game_spec = GameSpec.of(self.game, options)
        game_spec.require_rules(record.rules, source)
        game_spec.require_observation(record.rules, source)
        before = checked_settings(self.command, record.settings).model_dump()
        before |= record.rules["options"]
        values = {"steps": max(least_steps, before["steps"]), **values}
        if before["network"] not in OUR_NETWORKS and values.get("network") not in (
            None,
            *OUR_NETWORKS,
        ):
            del before["network"]  # a user's class may have moved; its weights must still fit
        for name, value in {**values, **game_spec.identity()["options"]}.items():
            require(
                name in _MAY_CHANGE or before.get(name, value) == value,
                f"{source} has {name}={quoted(before.get(name))}, which resuming cannot change",
            )
        settings = checked_settings(self.command, {**record.settings, **values})
        _require_room(settings, game_spec)
        if settings.steps != before["steps"]:
            require(
                settings.steps > (record.steps or 0), f"{source} is at step {record.steps} already"
            )
            record.command_line += f", resumed at step {record.steps} with --steps {settings.steps}"
            record.results = record.cross_table = None
        record.settings = settings.model_dump()
        return Plan(folder, game_spec, settings, record, self.objects)


def require_unused(folder: Path) -> None:
    require(
        not _runs_in(folder), f"{folder} holds a run already: resume it, or name another folder"
    )
    require(is_free(folder), f"{folder} is not an empty folder: name another")


def _require_room(settings: Settings, game_spec: GameSpec) -> None:
    sizes = "num_envs, n_steps, batch_size, buffer_size, trials and widths"
    require_memory(settings.memory_needed(game_spec), f"a run of these sizes ({sizes})")


def _runs_in(folder: Path) -> list[Path]:
    return [each for each in (folder, *seed_folders(folder)) if (each / RUN_FILE).exists()]


def _as_text(given: Mapping[str, Any], objects: dict[str, Any]) -> dict[str, Any]:
    """The settings as a run stores them. Objects get a name, under which they go in `objects`."""

    def named(agent: Any) -> str:
        if isinstance(agent, str | os.PathLike):
            name = str(os.fspath(agent))
        else:
            name = f"{_OBJECT}{len(objects) + 1}, {getattr(agent, 'label', type(agent).__name__)}"
            objects[name] = agent
        return name

    values = dict(given)
    if "opponents" in values:
        pool = weighted_pool(values["opponents"])
        values["opponents"] = [with_weight(named(each.agent), each.weight) for each in pool]
    if values.get("imitate") is not None:
        values["imitate"] = named(values["imitate"])
    if isinstance(kind := values.get("network"), type):
        values["network"] = f"{kind.__module__}:{kind.__qualname__}"
        objects[values["network"]] = kind
    require(
        isinstance(values.get("network", ""), str),
        f"network takes a name, module:Class or a class, not {quoted(kind)}",
    )
    return dict(plain(values))


def _command_line(
    command: str, game: Game, options: Mapping[str, Any], values: Mapping[str, Any]
) -> str:
    words, flags = ["vexzoo", command, typed_name(game)], dict(values)
    if command == "exploit":
        words += flags.pop("opponents")
    if flags["config"] is None:
        del flags["config"]
    for name, value in options.items():
        words += ["-o", f"{name}={value}"]
    for name, value in flags.items():
        if isinstance(value, dict):
            value = [f"{key}={item}" for key, item in value.items()]
        if typed := [str(each) for each in (value if isinstance(value, list) else [value])]:
            words += [f"--{name.replace('_', '-')}", *typed]
    return shlex.join(words)
