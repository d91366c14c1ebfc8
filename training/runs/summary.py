"""What a finished job reports: one table, over its seeds if it has several."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path

from vexzoo.agents.policy.loading import with_warm_start
from vexzoo.benchmarks.stats.intervals import over_seeds
from vexzoo.envs.common.validation import Model
from vexzoo.training.runs.record import Result, RunRecord

SUMMARY_FORMAT = 3


class Summary(Model):
    """What `train`, `selfplay` and `exploit` return. Steps are for one seed; times are for all."""

    folder: str  # where the run is
    label: str  # the policy's name in tables
    seeds: list[int]
    steps: int  # the learner's decisions
    seconds: float  # by the clock
    cpu_seconds: float  # over all workers
    env_seconds: float  # the part of `seconds` that the training games and opponents took
    # Each has `opponent`, `share`, its 95% interval from `low` to `high`, `fair` and `games`.
    results: list[Result]
    results_by_seed: list[list[Result]]  # the same, for each seed
    stopped: bool = False  # by a callback: the results are then those of the last checkpoint
    remarks: list[str] = []  # noqa: RUF012  on a final policy that has learnt nothing
    results_by_table: dict[str, list[Result]] = {}  # noqa: RUF012  of a sweep


def pooled(results: Sequence[Result]) -> Result:
    return results[0].model_copy(update=dataclasses.asdict(over_seeds(results)))


def label_of(record: RunRecord) -> str:
    algo = record.settings["algo"]
    names = {
        "train": {"ppo": "PPO", "dqn": "DQN"}.get(algo, algo.rpartition(":")[2]),
        "selfplay": "self-play",
    }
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
        results_by_table={
            table: [
                *map(pooled, zip(*(each.results_by_table[table] for each in records), strict=True))
            ]
            for table in records[0].results_by_table
        },
        stopped=any(record.results is None for record in records),
        remarks=[
            f"Seed {record.settings['seed']}: " * (len(records) > 1) + remark
            for record in records
            for remark in record.remarks
        ],
    )
