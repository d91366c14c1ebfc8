"""The runs that a request comes to, new or resumed, checked before anything is written."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vexzoo.agents.loading import AgentLike
from vexzoo.agents.policy.files import read_policy, seed_folders
from vexzoo.agents.policy.rows import TRAITS
from vexzoo.agents.policy.traits import Vocabulary
from vexzoo.envs.common.files import format_header
from vexzoo.envs.common.outputs import checked_folder, is_free
from vexzoo.envs.common.validation import PathLike, checked_count, quoted, require
from vexzoo.envs.core.engine.limits import require_memory
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.sweeps import Sweep, with_full_path
from vexzoo.training.envs.pools import Opponent, weighted_pool
from vexzoo.training.runs.record import (
    PRETRAINED_OF_FORMAT,
    RUN_FILE,
    RUN_FORMAT,
    RunRecord,
    checkpoint_path,
    read_record,
    versions,
)
from vexzoo.training.runs.request import OBJECT, Request, checked_settings, learner_of, pinned
from vexzoo.training.runs.workers import worker_count
from vexzoo.training.settings import LEARNERS, OUR_NETWORKS, Settings

MAX_SEEDS = 1000
_RUNS = Path("runs")
_MAY_CHANGE = ("steps", "workers", "device")  # when a run is resumed


@dataclass(frozen=True)
class Plan:
    """One run: one seed in one folder."""

    folder: Path
    sweep: Sweep
    settings: Settings
    record: RunRecord
    objects: Mapping[str, Any]  # what was passed as an object, by its name in the settings
    reason: str = ""  # for its learner, where the user named none
    vocabulary: Vocabulary | None = None  # of the network that it resumes

    @property
    def game_spec(self) -> GameSpec:
        """The first table, which the learning curve is measured at."""
        return self.sweep.table(0)

    def agent(self, name: str) -> AgentLike:
        """What `agents.load` takes for an agent that the settings name."""
        require(
            name in self.objects or not name.startswith(OBJECT),
            f"the run was given the {name}: pass the same agents again to resume it",
        )
        agent: AgentLike = self.objects.get(name, name)
        return agent

    def pool(self) -> list[Opponent]:
        named = weighted_pool(self.settings.opponents)
        return [Opponent(self.agent(each.agent), each.weight) for each in named]

    def seed_for(self, purpose: str) -> int:
        return int(spread_seed(self.settings.seed, 1, purpose)[0])


def new_plans(request: Request, out: PathLike | None, seeds: int | None, cores: bool) -> list[Plan]:
    """With `cores`, the default is to use them all."""
    count = 1 if seeds is None else checked_count("seeds", seeds, most=MAX_SEEDS)
    sweep, settings, reason = request.resolve()
    game_spec = sweep.table(0)
    settings = _fitted(settings, sweep, request, cores)
    if out is None:
        kind = settings.name if request.command == "train" else request.command
        first = _RUNS / f"{request.game.name}-{kind}"
        later = (Path(f"{first}-{number}") for number in itertools.count(2))
        out = next(filter(is_free, itertools.chain([first], later)))
    require_unused(folder := checked_folder(out))
    workers = "" if "workers" in request.values else f" --workers {settings.workers}"
    record = RunRecord(
        **format_header("run", RUN_FORMAT),
        command=request.command,  # type: ignore[arg-type]
        command_line=request.command_line + workers,
        rules=game_spec.identity(),
        card_set=with_full_path(game_spec.options.card_set),
        settings=settings.model_dump(),
        versions=versions(),
    )
    if request.grids:
        record.sweep = [_with_full_paths(grid) for grid in request.grids]
        record.fixed_options = _with_full_paths(sweep.options)
        _require_same_sets(record, sweep)
    plan = Plan(folder, sweep, settings, record, request.objects, reason)
    if count == 1:
        return [plan]
    record.seeds = list(range(settings.seed, settings.seed + count))
    return [_twin(plan, folder, seed) for seed in record.seeds]


def _with_full_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    return {k: with_full_path(value) if k == "card_set" else value for k, value in options.items()}


def _require_same_sets(record: RunRecord, sweep: Sweep) -> None:
    """The first call notes them."""
    for number, table in sweep.shapes.items():
        found = table.identity()["set_hash"]
        require(
            record.checksums.setdefault(f"table {number}", found) == found,
            f"the set {table.options.card_set} has other cards than when the run began",
        )


def _fitted(settings: Settings, sweep: Sweep, request: Request, cores: bool) -> Settings:
    """With its number of workers, if this machine can hold it."""
    sizes = "num_envs, n_steps, batch_size, buffer_size, trials and widths"
    largest = max(sweep.shapes.values(), key=lambda table: table.layout.observation_size)
    require_memory(settings.memory_needed(largest), f"a run of these sizes ({sizes})")
    count = worker_count(settings, "workers" in request.values, cores)
    return settings.model_copy(update={"workers": count})


def _twin(plan: Plan, parent: Path, seed: int) -> Plan:
    """A run that has not begun, and differs from `plan` only in its seed."""
    settings = plan.settings.checked(plan.record.settings | {"seed": seed}, "settings")
    shared = {name for name, field in RunRecord.model_fields.items() if field.is_required()}
    record = RunRecord(
        **plan.record.model_dump(include={*shared, "seeds", "sweep", "fixed_options", "checksums"})
    )
    record.settings = settings.model_dump()
    record.command_line = re.sub(r" --seed \d+|, resumed at .*", "", record.command_line)
    record.command_line += f" --seed {seed}"
    folder = parent / f"seed_{seed}"
    return Plan(folder, plan.sweep, settings, record, plan.objects, plan.reason)


def folder_to_resume(request: Request, out: PathLike | None) -> Path:
    """By default, the run of this game and command under runs/ that was written last."""
    if out is None:
        kinds = list(LEARNERS) if request.command == "train" else [request.command]
        if request.command == "train" and "algo" in request.values:
            kinds = [learner_of(request.values["algo"], request.objects)]
        name = re.compile(rf"{re.escape(request.game.name)}-({'|'.join(kinds)})(-\d+)?")
        folders = [each for each in _RUNS.glob("*") if name.fullmatch(each.name)]
        times = [((run / RUN_FILE).stat().st_mtime_ns, f) for f in folders for run in _runs_in(f)]
        out = max(times)[1] if times else _RUNS
    folder = checked_folder(out)
    require(_runs_in(folder), f"there is no run to resume in {folder}: start it afresh")
    return folder


def resumed_plans(request: Request, folder: Path, seeds: int | None, cores: bool) -> list[Plan]:
    """Call it with the folder locked, or another process may overtake what it reads."""
    first, *others = _runs_in(folder) or [folder]
    plans = [_resumed(request, first, request.values, cores)]
    if first != folder:
        # The first seed's record is written first, so it speaks for those that a kill missed.
        values = {name: value for name, value in request.values.items() if name != "seed"}
        values |= plans[0].settings.model_dump(exclude={"seed", *_MAY_CHANGE})
        plans += [_resumed(request, each, values, cores, plans[0]) for each in others]
        begun = {plan.settings.seed for plan in plans}
        missing = [seed for seed in plans[0].record.seeds or () if seed not in begun]
        plans += [_twin(plans[0], folder, seed) for seed in missing]
    count = len(plans) if seeds is None else checked_count("seeds", seeds, most=MAX_SEEDS)
    require(count == len(plans), f"{folder} has {len(plans)} seeds, not {count}")
    return sorted(plans, key=lambda plan: plan.settings.seed)


def _resumed(
    request: Request,
    folder: Path,
    values: Mapping[str, Any],
    cores: bool,
    first_seed: Plan | None = None,
) -> Plan:
    record, source = read_record(folder), f"the run {folder}"
    require(record.command == request.command, f"{source} is one of vexzoo {record.command}")
    game, stored = record.rules.get("game"), record.rules.get("options")
    require(game == request.game.name, f"{source} is for {game}, not {request.game.name}")
    require(isinstance(stored, dict), f"{source} does not say which options it has")
    sweep = first_seed.sweep if first_seed else _sweep_of(record, request, source)
    game_spec = sweep.table(0)
    game_spec.require_rules(record.rules, source)
    game_spec.require_observation(record.rules, source)

    algo = str(record.settings.get("algo"))
    values = {name: each for name, each in values.items() if record.settings.get(name, ...) != each}
    learner = learner_of(
        values.get("algo", algo) if algo not in LEARNERS else algo, request.objects
    )
    before = checked_settings(request.command, learner, record.todays_settings())
    before = pinned(before, sweep, PRETRAINED_OF_FORMAT.get(record.format_version))
    then = before.model_dump() | record.rules["options"]
    for name, ours in ("network", OUR_NETWORKS), ("algo", LEARNERS):
        if then[name] not in ours and values.get(name) not in ours:
            then[name] = values.get(name)  # a user's class may have moved; its weights must fit
    # A kill may have come before the later seeds were given as many more steps as the first.
    values = {"steps": (first_seed.settings if first_seed else before).steps, **values}
    require(
        not first_seed or values["steps"] >= before.steps,
        f"{source} has steps={before.steps}, unlike the first seed",
    )
    budget = "full" if " --config full" in record.command_line else "quick"
    require(request.budget in (None, budget), f"{source} is no {request.budget} run: give --steps")
    given = {name: each for name, each in values.items() if name in ("opponents", "imitate")}
    values |= pinned(before.model_copy(update=given), sweep).model_dump(include=set(given))
    for name, value in {**values, **game_spec.identity()["options"]}.items():
        require(
            name in _MAY_CHANGE or then.get(name, value) == value,
            f"{source} has {name}={quoted(then.get(name))}, "
            + ("unlike the first seed" if first_seed else "which resuming cannot change"),
        )
    settings = checked_settings(request.command, learner, before.model_dump() | values)
    settings = _fitted(settings, sweep, request, cores)
    if settings.steps != before.steps:
        require(settings.steps > (record.steps or 0), f"{source} is at step {record.steps} already")
        record.command_line += f", resumed at step {record.steps} with --steps {settings.steps}"
        record.results, record.cross_table, record.results_by_table = None, None, {}
    record.settings, record.format_version = settings.model_dump(), RUN_FORMAT
    vocabulary = None
    if settings.network == TRAITS and record.steps is not None:
        vocabulary = read_policy(checkpoint_path(folder, record.steps, ".safetensors"))[
            0
        ].vocabulary
    return Plan(folder, sweep, settings, record, request.objects, vocabulary=vocabulary)


def _sweep_of(record: RunRecord, request: Request, source: str) -> Sweep:
    given = request.grids and [_with_full_paths(grid) for grid in request.grids]
    require(
        given in (None, record.sweep),
        f"{source} has sweep={quoted(record.sweep)}, which resuming cannot change",
    )
    if record.sweep:
        sweep = Sweep(request.game, record.fixed_options | dict(request.options), record.sweep)
        _require_same_sets(record, sweep)
        return sweep
    # A file's path is stored in full, so a bare name is a shipped set's, whatever lies here.
    card_set = (record.card_set and request.game.shipped_set(record.card_set)) or record.card_set
    options = {**record.rules["options"], "card_set": card_set, **request.options}
    return Sweep(request.game, options, None)


def config_in_force(request: Request, out: PathLike | None, resume: bool) -> dict[str, Any]:
    """All the settings and options that have an effect, as a config file would hold them."""
    if resume:
        plan = resumed_plans(request, folder_to_resume(request, out), None, cores=True)[0]
    else:
        (plan,) = new_plans(request, None, None, cores=True)
    idle = {*plan.settings.without_effect(), *["opponents"] * (request.command == "exploit")}
    options = plan.record.rules["options"] | {"card_set": plan.record.card_set}
    tables = {"options": plan.record.fixed_options, "sweep": plan.record.sweep}
    return plan.settings.model_dump(exclude=idle) | (
        tables if tables["sweep"] else {"options": options}
    )


def require_unused(folder: Path) -> None:
    require(
        not _runs_in(folder), f"{folder} holds a run already: resume it, or name another folder"
    )
    require(is_free(folder), f"{folder} is not an empty folder: name another")


def _runs_in(folder: Path) -> list[Path]:
    return [each for each in (folder, *seed_folders(folder)) if (each / RUN_FILE).exists()]
