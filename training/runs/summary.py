"""What a finished job reports: one table, over its seeds if it has several."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vexzoo.agents.policy.loading import with_warm_start
from vexzoo.benchmarks.stats.intervals import t_quantile, wilson
from vexzoo.envs.common.validation import Model
from vexzoo.training.runs.record import Result, RunRecord

SUMMARY_FORMAT = 2


class Summary(Model):
    """What `train`, `selfplay` and `exploit` return. Steps are for one seed; times are for all."""

    folder: str
    label: str
    seeds: list[int]
    steps: int
    seconds: float
    cpu_seconds: float
    env_seconds: float
    results: list[Result]
    results_by_seed: list[list[Result]]
    stopped: bool = False  # by a callback: the results are then those of the last checkpoint


def pooled(results: Sequence[Result]) -> Result:
    """The mean over training seeds. Its interval is Student's, from the spread between them."""
    if len(results) == 1:
        return results[0]
    shares = np.array([each.share for each in results])
    share, count = float(shares.mean()), len(shares)
    # Seeds can agree by luck, but their mean is never surer than their games make it.
    of_games = np.mean([((each.high - each.low) / 2 / t_quantile(1e6)) ** 2 for each in results])
    variance = max(float(shares.var(ddof=1)), float(of_games)) / count
    games = sum(each.games for each in results)
    effective_games = share * (1 - share) / variance if 0 < share < 1 else games
    low, high = wilson(share, effective_games, t_quantile(count - 1))
    return results[0].model_copy(update={"share": share, "low": low, "high": high, "games": games})


def label_of(record: RunRecord) -> str:
    algo = record.settings["algo"]
    names = {"train": {"ppo": "PPO", "dqn": "DQN"}.get(algo, algo), "selfplay": "self-play"}
    return with_warm_start(names.get(record.command, "exploiter"), record.warm_start)


def summary_of(folder: Path, records: Sequence[RunRecord]) -> Summary:
    by_seed = [record.results or record.curve[-1].results for record in records]
    return Summary(
        folder=str(folder),
        label=label_of(records[0]),
        seeds=[record.settings["seed"] for record in records],
        steps=records[0].steps or 0,
        seconds=math.fsum(record.seconds for record in records),
        cpu_seconds=math.fsum(record.cpu_seconds for record in records),
        env_seconds=math.fsum(record.env_seconds for record in records),
        results=[pooled(results) for results in zip(*by_seed, strict=False)],
        results_by_seed=by_seed,
        stopped=any(record.results is None for record in records),
    )
