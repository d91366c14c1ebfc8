"""`train`, `selfplay` and `exploit`."""

import itertools
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from vexzoo.agents.loading import AgentLike
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.files import PathLike, format_header, write_json
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.common.validation import require
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.runs.plan import Plan, Request
from vexzoo.training.runs.progress import ProgressBar
from vexzoo.training.runs.record import LOCK_FILE, locked
from vexzoo.training.runs.summary import SUMMARY_FORMAT, Summary, summary_of


def train(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Summary:
    """Train a policy against fixed `opponents`, into the folder `out`.

    `options` are the game's. The `settings` are those of `settings.py`, such as `steps`, `seed`,
    `algo` and `imitate`. With `seeds=N`, N runs go to `out/seed_<n>`.
    """
    return _work(Request.of("train", game, options, settings), out, seeds, resume, progress)


def selfplay(
    game: str | Game,
    *,
    options: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Summary:
    """Train against a league of the current policy, its snapshots and any other `opponents`."""
    return _work(Request.of("selfplay", game, options, settings), out, seeds, resume, progress)


def exploit(
    game: str | Game,
    agent: AgentLike,
    *,
    options: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seeds: int | None = None,
    resume: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Summary:
    """Train a best response to a table of `agent`. Unless `imitate=None`, it starts as a copy.

    What it wins above the fair share is a lower bound on how far the agent can be exploited.
    """
    require("opponents" not in settings, "an exploiter's only opponent is its agent")
    request = Request.of("exploit", game, options, {"opponents": [agent], **settings})
    return _work(request, out, seeds, resume, progress)


def _work(
    request: Request, out: PathLike | None, seeds: int | None, resume: bool, progress: bool
) -> Summary:
    for module in ("sb3_contrib", "tensorboard", "matplotlib"):
        import_extra(module, "train", f"vexzoo {request.command}")
    folder = request.folder(out, resume)
    plans = request.plans(folder, seeds, resume)
    with ProgressBar(progress, len(plans) > 1) as bar:
        _complete(plans, folder, bar, resume)
    records = [plan.record for plan in plans]
    summary = summary_of(folder, records)
    if len(plans) > 1:
        draw_curves(folder / "curve.png", records)
        header = format_header("summary", SUMMARY_FORMAT) | {"rules": records[0].rules}
        write_json(folder / "summary.json", header | summary.model_dump())
    return summary


def _complete(plans: list[Plan], folder: Path, bar: ProgressBar, resume: bool) -> None:
    from vexzoo.training.runs.league import LeagueRun
    from vexzoo.training.runs.run import Run

    kind = LeagueRun if plans[0].record.command == "selfplay" else Run
    waiting = [plan for plan in plans if plan.record.results is None]
    runs = (kind(plan, partial(bar.report, plan.settings.seed)) for plan in waiting)
    first = list(itertools.islice(runs, 1))  # so that bad settings are refused before any writing
    with locked(folder):
        is_ours = resume or all(path.name == LOCK_FILE for path in folder.iterdir())
        require(is_ours, f"another process has begun a run in {folder}")
        for plan in waiting:  # so that resuming knows of the seeds that have not begun
            plan.record.save(plan.folder)
        for run in itertools.chain(first, runs):
            run.complete()
