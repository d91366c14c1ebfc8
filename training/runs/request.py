"""What a call of `train`, `selfplay` or `exploit` asks for: its learner, and all its settings."""

import inspect
import os
import shlex
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import Description, load
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import SHIPPED_MODULES, pretrained_path, strongest_pretrained
from vexzoo.agents.policy.rows import TRAITS
from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.importing import import_object, import_typed_object, is_import_path
from vexzoo.envs.common.validation import PathLike, checked_path, plain, quoted, require, unknown
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.registry import find_game, typed_name
from vexzoo.envs.sweeps import Sweep, grids_of
from vexzoo.training.envs.pools import baselines_of, may_remember, weighted_pool, with_weight
from vexzoo.training.runs.configs import read_config
from vexzoo.training.settings import (
    BUDGETS,
    LEARNERS,
    OUR_NETWORKS,
    Settings,
    name_of_class,
    preset,
    settings_class,
)

OBJECT = "object "  # settings name an agent that was passed as an object with this prefix
_OF_EVERY_ALGORITHM = {"max_grad_norm": float, "stats_window_size": int, "verbose": int}


@dataclass(frozen=True)
class Request:
    command: str
    game: Game
    options: Mapping[str, Any]
    values: Mapping[str, Any]  # the settings that were given, with objects as text
    objects: Mapping[str, Any]  # by that text
    budget: str | None
    command_line: str
    grids: list[dict[str, Any]] | None = None  # of its sweep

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
        found, options, budget = find_game(game), plain(options or {}), None
        objects: dict[str, Any] = {}
        values = _as_text({k: v for k, v in given.items() if k != "sweep"}, objects)
        grids = grids_of(given.get("sweep"))
        line = _command_line(command, found, options, grids, {"config": config, **values})
        path = None if config is None else checked_path("the config", config)
        if path and config in BUDGETS and not path.is_file():
            budget = str(config)
        elif path:
            of_file = read_config(path, command)
            its_options, its_grids = of_file.pop("options"), grids_of(of_file.pop("sweep", None))
            swept = {name for grid in grids or () for name in grid}  # flags replace the file's
            options = {k: v for k, v in its_options.items() if k not in swept} | options
            if its_grids and not grids:
                grids = [{k: v for k, v in grid.items() if k not in options} for grid in its_grids]
            of_file = _as_text(of_file, objects)
            if "algo" in values:  # skip what only the file's learner has
                its_own = [learner_of(of_file["algo"], objects)] if "algo" in of_file else LEARNERS
                unused = {name for each in its_own for name in LEARNERS[each].model_fields}
                unused -= LEARNERS[learner_of(values["algo"], objects)].model_fields.keys()
                of_file = {name: value for name, value in of_file.items() if name not in unused}
            values = of_file | values
        return cls(command, found, options, values, objects, budget, line, grids)

    def resolve(self) -> tuple[Sweep, Settings, str]:
        """A new run's tables and settings, and why it has this learner, if it was left to us."""
        algo, reason = (self.values["algo"], "") if "algo" in self.values else self._strongest()
        learner = learner_of(algo, self.objects)
        values = preset(self.game.name, learner, self.command, self.budget or BUDGETS[0])
        sweep = Sweep(self.game, values.pop("options") | dict(self.options), self.grids)
        values |= self._usual_agents(sweep.table(0)) | dict(self.values) | {"algo": algo}
        settings = checked_settings(self.command, learner, values)
        require(settings.opponents or self.command == "selfplay", "give at least one opponent")
        for name, why in settings.without_effect().items():
            require(not self.values.get(name), f"{name} would have no effect {why}")
        return sweep, pinned(settings, sweep), reason

    def _strongest(self) -> tuple[str, str]:
        reason = "the strongest learner"
        for learner in LEARNERS:
            if not (obstacle := self._obstacle(learner)):
                return learner, reason
            reason = f"as lookahead does not take {obstacle}" if learner == "lookahead" else reason
        for name in self.values.keys() - _all_settings(self.command):
            raise unknown(f"setting of {self.command}", name, sorted(_all_settings(self.command)))
        for name in self._sb3_names() - (valid := _all_sb3_arguments()):
            raise unknown("argument of SB3", name, sorted(valid))
        obstacles = [f"{learner} does not take {self._obstacle(learner)}" for learner in LEARNERS]
        raise InputError(f"no learner takes all these settings: {'; '.join(obstacles)}")

    def _obstacle(self, learner: str) -> str | None:
        kind, network = settings_class(self.command, learner), self.values.get("network", TRAITS)
        if strange := sorted(self.values.keys() - kind.model_fields.keys()):
            return strange[0]
        for name in sorted(self._sb3_names()):
            if name not in sb3_arguments(algorithm_class(learner, {})):
                return name
        if learner != "ppo" and (
            network in SHIPPED_MODULES
            or hasattr(network_class(network, self.objects), "initial_state")
        ):
            return "a network with a memory"
        if learner == "lookahead":
            for each in weighted_pool(self.values.get("opponents", [])):
                if self._may_remember(each.agent):
                    return "an opponent that may remember its games"
        return None

    def _sb3_names(self) -> set[str]:
        return set(sb3) if isinstance(sb3 := self.values.get("sb3"), Mapping) else set()

    def _may_remember(self, text: str) -> bool:
        agent, name = self.objects.get(text), Description.parse(text).name
        if agent is None and (not is_import_path(name) or name.startswith("search:")):
            agent = load(text, Sweep(self.game, self.options, self.grids).table(0))
        return not isinstance(agent, Agent) or may_remember(agent)  # a user's may be slow to make

    def _usual_agents(self, game_spec: GameSpec) -> dict[str, Any]:
        """The defaults that depend on the game or on other settings."""
        if self.command != "exploit":
            return {"opponents": baselines_of(self.game)[-1:]} if self.command == "train" else {}
        teacher = self.values.get("imitate", weighted_pool(self.values["opponents"])[0].agent)
        usual: dict[str, Any] = {"imitate": teacher}
        if isinstance(teacher, str) and (named := Description.parse(teacher)).name == "pretrained":
            header, _ = read_policy(pretrained_path(game_spec, named.settings.get("version")))
            # With the same widths, it starts as a copy.
            usual |= header.model_dump(include={"network", "context", "scorer", "pooled"})
        return usual


def checked_settings(command: str, learner: str, values: Mapping[str, Any]) -> Settings:
    kind = settings_class(command, learner)
    for name in values.keys() - kind.model_fields.keys():
        raise unknown(f"setting of {command} with {learner}", name, kind.model_fields)
    return kind.checked(values, "settings")


def pinned(settings: Settings, sweep: Sweep, version: int | None = None) -> Settings:
    """With the version of each `pretrained`, so that a later release resumes with the same one."""
    # Only the newest is sure to play all tables.
    game_spec = max(sweep.shapes.values(), key=strongest_pretrained)

    def pin(agent: str) -> str:
        return Description.parse(agent).pinned(game_spec, version).text

    agents = {"opponents": [pin(each) for each in settings.opponents]}
    return settings.model_copy(
        update=agents | {"imitate": settings.imitate and pin(settings.imitate)}
    )


def _all_settings(command: str) -> set[str]:
    return {name for each in LEARNERS for name in settings_class(command, each).model_fields}


def _all_sb3_arguments() -> set[str]:
    return {name for each in LEARNERS for name in sb3_arguments(algorithm_class(each, {}))}


def sb3_arguments(algorithm: type) -> dict[str, Any]:
    """The types of the arguments of one of our algorithms, or of a subclass, by their names."""
    arguments: dict[str, Any] = dict(_OF_EVERY_ALGORITHM)
    ours = [each for each in algorithm.__mro__ if name_of_class(each) in _our_algorithms()]
    for kind in algorithm.__mro__[: algorithm.__mro__.index(ours[0]) + 1]:
        if method := vars(kind).get("__init__"):
            hints = typing.get_type_hints(method) if kind is ours[0] else {}
            parameters = list(inspect.signature(method).parameters.values())[1:]
            named = [each.name for each in parameters if "VAR" not in each.kind.name]
            arguments |= {name: hints.get(name, Any) for name in named}
    return arguments


def _our_algorithms() -> dict[str, str]:
    return {kind.algorithm: learner for learner, kind in LEARNERS.items()}


def algorithm_class(algo: str, objects: Mapping[str, Any]) -> Any:
    import_extra("sb3_contrib", "train", "training")
    if algo in LEARNERS:
        return import_object(LEARNERS[algo].algorithm, "learner")
    return _class_named("algo", algo, objects, LEARNERS)


def network_class(network: str, objects: Mapping[str, Any]) -> Any:
    """The user's, or None for one of ours."""
    return (
        None if network in OUR_NETWORKS else _class_named("network", network, objects, OUR_NETWORKS)
    )


def _class_named(what: str, name: str, objects: Mapping[str, Any], ours: Iterable[str]) -> Any:
    if name in objects or is_import_path(name):
        return objects.get(name) or import_typed_object(name, what)
    require("<locals>" not in name, f"pass the class {name} as {what}= again to resume")
    raise unknown(what, name, [*ours, "module:Class"])


def learner_of(algo: str, objects: Mapping[str, Any]) -> str:
    """Which of our learners this is, or is a subclass of."""
    if algo in LEARNERS:
        return algo
    for base in getattr(algorithm_class(algo, objects), "__mro__", ()):
        if learner := _our_algorithms().get(name_of_class(base)):
            return learner
    raise InputError(f"the algo {algo} must be a subclass of Lookahead, SeatPPO or MaskedDQN")


def _as_text(given: Mapping[str, Any], objects: dict[str, Any]) -> dict[str, Any]:
    """The settings as a run stores them. Objects get a name, under which they go in `objects`."""

    def named(agent: Any) -> str:
        if isinstance(agent, str | os.PathLike):
            name = str(os.fspath(agent))
        else:
            count = sum(each.startswith(OBJECT) for each in objects)
            name = f"{OBJECT}{count + 1}, {getattr(agent, 'label', type(agent).__name__)}"
            objects[name] = agent
        return name

    values = {name: value for name, value in given.items() if name != "algo" or value is not None}
    if "opponents" in values:
        pool = weighted_pool(values["opponents"])
        values["opponents"] = [with_weight(named(each.agent), each.weight) for each in pool]
    if values.get("imitate") is not None:
        values["imitate"] = named(values["imitate"])
    for name in values.keys() & {"network", "algo"}:
        if isinstance(kind := values[name], type):
            values[name] = _our_algorithms().get(name_of_class(kind), name_of_class(kind))
            objects[values[name]] = kind
        require(
            isinstance(values[name], str),
            f"{name} takes a name, module:Class or a class, not {quoted(kind)}",
        )
    return dict(plain(values))


def _command_line(
    command: str, game: Game, options: Mapping[str, Any], grids: Any, values: Mapping[str, Any]
) -> str:
    words, flags = ["vexzoo", command, typed_name(game)], dict(values)
    if command == "exploit":
        words += flags.pop("opponents")
    if flags["config"] is None:
        del flags["config"]
    for name, value in options.items():
        words += ["-o", f"{name}={value}"]
    for name, swept in grids[0].items() if grids and len(grids) == 1 else ():
        words += ["-o", f"{name}={','.join(map(str, swept)) if isinstance(swept, list) else swept}"]
    for name, value in flags.items():
        if isinstance(value, dict):
            value = [f"{key}={item}" for key, item in value.items()]
        if typed := [str(each) for each in (value if isinstance(value, list) else [value])]:
            words += [f"--{name.replace('_', '-')}", *typed]
    return shlex.join(words)
