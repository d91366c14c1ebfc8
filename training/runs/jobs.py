"""`train`, `selfplay` and `exploit`."""

import itertools
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vexzoo.agents.loading import AgentLike
from vexzoo.agents.policy.files import seed_folders
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.files import format_header, write_json
from vexzoo.envs.common.outputs import locked
from vexzoo.envs.common.progress import ProgressBar
from vexzoo.envs.common.validation import PathLike, checked_flag, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.runs.plan import Plan, Request, require_unused
from vexzoo.training.runs.summary import SUMMARY_FORMAT, Summary, summary_of

if TYPE_CHECKING:
    from vexzoo.training.runs.run import Run


def train(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    config: PathLike | None = None,
    callback: Any = None,
    **settings: Any,
) -> Summary:
    """Train a policy against fixed `opponents`, into the folder `out`.

    `options` are the game's. The `settings` are those of `settings.py`, such as `steps`, `seed`,
    `algo` and `network`; they replace those of `config`, which is a TOML file, "quick" or "full".
    With `seeds=N`, N runs go to `out/seed_<n>`. `callback` takes SB3 callbacks.
    """
    request = Request.of("train", game, options, config, settings)
    return _work(request, out, seeds, resume, progress, callback)


def selfplay(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    config: PathLike | None = None,
    callback: Any = None,
    **settings: Any,
) -> Summary:
    """Train against a league of the current policy, its snapshots and any other `opponents`."""
    request = Request.of("selfplay", game, options, config, settings)
    return _work(request, out, seeds, resume, progress, callback)


def exploit(
    game: str | Game,
    agent: AgentLike,
    *,
    options: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    config: PathLike | None = None,
    callback: Any = None,
    **settings: Any,
) -> Summary:
    """Train a best response to a table of `agent`. Unless `imitate=None`, it starts as a copy.

    What it wins above the fair share is a lower bound on how far the agent can be exploited.
    """
    require("opponents" not in settings, "an exploiter's only opponent is its agent")
    request = Request.of("exploit", game, options, config, {"opponents": [agent], **settings})
    return _work(request, out, seeds, resume, progress, callback)


def _work(
    request: Request,
    out: PathLike | None,
    seeds: int | None,
    resume: bool,
    progress: bool,
    callback: Any,
) -> Summary:
    resume, progress = checked_flag("resume", resume), checked_flag("progress", progress)
    folder = request.folder(out, resume)
    with ExitStack() as held:
        locked_already = [folder, *seed_folders(folder)] if resume else []
        for each in locked_already:
            held.enter_context(locked(each))
        plans = request.resumed_plans(folder, seeds) if resume else request.new_plans(folder, seeds)
        waiting = [plan for plan in plans if plan.record.results is None]
        for module in ("sb3_contrib", "tensorboard", "matplotlib"):  # slow, so after the checks
            import_extra(module, "train", f"vexzoo {request.command}")
        bar = held.enter_context(ProgressBar(progress))
        runs = (_run_of(plan, bar, len(plans) > 1, callback) for plan in waiting)
        first = list(itertools.islice(runs, 1))  # so that bad settings are refused before writing
        for each in dict.fromkeys([folder, *(plan.folder for plan in plans)]):
            if each not in locked_already:
                held.enter_context(locked(each))
                require_unused(each)
        for plan in waiting:
            plan.record.save(plan.folder)
        for run in itertools.chain(first, runs):
            run.complete()
            if run.record.results is None:  # a callback has stopped it
                break
        return _summary(folder, plans)


def _run_of(plan: Plan, bar: ProgressBar, names_seed: bool, callback: Any) -> "Run":
    from vexzoo.training.runs.league import LeagueRun
    from vexzoo.training.runs.run import Run

    def report(doing: str, done: int, total: int) -> None:
        bar.report(f"seed {plan.settings.seed}: " * names_seed + doing, done, total)

    return (LeagueRun if plan.record.command == "selfplay" else Run)(plan, report, callback)


def _summary(folder: Path, plans: list[Plan]) -> Summary:
    records = [plan.record for plan in plans if plan.record.curve]
    summary = summary_of(folder, records)
    if len(plans) > 1 and not summary.stopped:
        draw_curves(folder / "curve.png", records)
        header = format_header("summary", SUMMARY_FORMAT) | {"rules": records[0].rules}
        write_json(folder / "summary.json", header | summary.model_dump())
    return summary
