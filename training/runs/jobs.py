"""`train` and `selfplay`."""

import pickle
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cloudpickle

from vexzoo.agents.policy.files import seed_folders
from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.files import format_header, write_json
from vexzoo.envs.common.outputs import locked
from vexzoo.envs.common.progress import ProgressBar
from vexzoo.envs.common.validation import PathLike, checked_flag, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.sweeps import SweepLike
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.runs.plan import (
    Plan,
    folder_to_resume,
    new_plans,
    require_unused,
    resumed_plans,
)
from vexzoo.training.runs.request import Request
from vexzoo.training.runs.summary import SUMMARY_FORMAT, Summary, summary_of
from vexzoo.training.runs.workers import LocalWorkers, joined_under_torchrun, torchrun_rank


def train(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    sweep: SweepLike | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    config: PathLike | None = None,
    callback: Any = None,
    **settings: Any,
) -> Summary:
    """Train a policy against fixed opponents, by default the game's heuristic.

    Args:
        game: Its name, or `module:GAME`.
        options: The game's options.
        sweep: Options to vary from game to game, as `{"num_players": [3, 4, 5]}`, or a list of
            such dicts, which share the games equally.
        out: The run's folder. By default it is a new one under `runs/`.
        seeds: Train so many runs, in `out/seed_<n>`.
        resume: Go on from the last checkpoint in `out`.
        progress: Show the progress on standard error.
        config: A TOML file of settings, or the budget "quick" or "full".
        callback: SB3 callbacks.
        **settings: Those that `vexzoo train --help` lists, such as `steps`, `seed`, `opponents`
            and `workers`. They replace the config's. Without `algo`, the run takes the strongest
            learner that takes the other settings.
    """
    request = Request.of("train", game, options, config, settings | {"sweep": sweep})
    return work(request, out, seeds, resume, progress, callback)


def selfplay(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    sweep: SweepLike | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    config: PathLike | None = None,
    callback: Any = None,
    **settings: Any,
) -> Summary:
    """Train against a league of the current policy, its snapshots and its exploiters.

    The arguments are those of `train`. Any `opponents` join the league.
    """
    request = Request.of("selfplay", game, options, config, settings | {"sweep": sweep})
    return work(request, out, seeds, resume, progress, callback)


def work(
    request: Request,
    out: PathLike | None,
    seeds: int | None,
    resume: bool,
    progress: bool,
    callback: Any = None,
    cores: bool = False,
) -> Summary:
    """Carry out a request. With `cores`, it has a worker for each unless it says otherwise."""
    resume, progress = checked_flag("resume", resume), checked_flag("progress", progress)
    workers = None
    if torchrun_rank() is not None:
        _import_extras(request)
        workers = joined_under_torchrun()
        if workers.rank > 0:
            from vexzoo.training.runs.run import serve

            sent: Summary = serve(workers)
            return sent
    with ExitStack() as held:
        if resume:
            folder = folder_to_resume(request, out)
            for each in folder, *seed_folders(folder):
                held.enter_context(locked(each))
            plans = resumed_plans(request, folder, seeds, cores)
        else:
            plans = new_plans(request, out, seeds, cores)
            folder = plans[0].folder.parent if len(plans) > 1 else plans[0].folder
        if waiting := [plan for plan in plans if plan.record.results is None]:
            here = held.enter_context(LocalWorkers(1 if workers else waiting[0].settings.workers))
            here.start()
            _import_extras(request)  # slow, so after the checks
            from vexzoo.training.callbacks.users import UsersCallbacks
            from vexzoo.training.runs.run import Run

            users, run = UsersCallbacks(callback), Run(waiting[0])  # before anything is written
            _require_sendable(waiting[0])
            old = [folder, *seed_folders(folder)] if resume else []
            for each in dict.fromkeys([folder, *(plan.folder for plan in plans)]):
                if each not in old:
                    held.enter_context(locked(each))
                    require_unused(each)
            for plan in plans:
                plan.record.save(plan.folder)
            bar, workers = held.enter_context(ProgressBar(progress)), workers or here.join()
            bar.say(_announcement(waiting[0], folder))
            for plan in waiting:
                prefix = f"seed {plan.settings.seed}: " * (len(plans) > 1)
                run = run if run.plan is plan else Run(plan)
                workers.broadcast(plan)
                run.share(workers)
                users.rewind()
                run.complete(users, lambda doing, *done, p=prefix: bar.report(p + doing, *done))
                if users.has_stopped:
                    plans = [plan]
                    break
        summary = _summary(folder, plans)
        return summary if workers is None else workers.broadcast(summary)


def _import_extras(request: Request) -> None:
    for module in ("sb3_contrib", "tensorboard", "matplotlib"):
        import_extra(module, "train", f"vexzoo {request.command}")


def _require_sendable(plan: Plan) -> None:
    if plan.settings.workers == 1:
        return
    require(
        torchrun_rank() is not None
        or not plan.game_spec.game.require_import_path().startswith("__main__:"),
        "other workers cannot import a game from a script: move it to a module, or use workers=1",
    )
    try:
        cloudpickle.dumps(plan)
    except (pickle.PicklingError, TypeError, RuntimeError) as error:
        problem = f"other workers need copies of the objects that were passed, but {error}"
        raise InputError(f"{problem}: name them as module:Class, or use workers=1") from error


def _announcement(plan: Plan, folder: Path) -> str:
    settings, reason = plan.settings, f" ({plan.reason})" * bool(plan.reason)
    workers = f"{settings.workers} worker{'s' * (settings.workers > 1)}"
    return (
        f"Training with {settings.algo}{reason}: {settings.steps:,} steps on {workers}, in {folder}"
    )


def _summary(folder: Path, plans: list[Plan]) -> Summary:
    records = [plan.record for plan in plans]
    summary = summary_of(folder, records)
    if len(plans) > 1:
        draw_curves(folder / "curve.png", records)
        header = format_header("summary", SUMMARY_FORMAT) | {"rules": records[0].rules}
        write_json(folder / "summary.json", header | summary.model_dump())
    return summary
