"""A run's folder, and `run.json`: its settings and all that it has measured."""

import importlib.metadata
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from vexzoo.benchmarks import WinShare
from vexzoo.envs.common.files import read_json, write_json
from vexzoo.envs.common.validation import Model

RUN_FORMAT = 3
RUN_FILE = "run.json"
_PACKAGES = ("vexzoo", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")

# What older formats left unsaid, and the settings that they had beside `sb3`, with their defaults.
PRETRAINED_OF_FORMAT = {1: 1, 2: 2}
_UNSAID = {
    "network": "rows",
    "pooled": 0,
    "logit_scale": 1.0,
    "optimizer": "adam",
    "weight_decay": 0.0,
}
_NOW_IN_SB3 = {
    "max_grad_norm": 0.5,
    "n_epochs": 1,
    "clip_range": 0.2,
    "gradient_steps": 1,
    "target_update_interval": 10_000,
    "exploration_fraction": 0.2,
    "exploration_initial_eps": 1.0,
    "exploration_final_eps": 0.05,
}


class Result(Model, WinShare):  # type: ignore[misc]
    """One seat against a table of `opponent`: its share of the wins, with the 95% interval."""

    opponent: str


class Point(Model):
    """A checkpoint on the learning curve."""

    steps: int
    results: list[Result]
    cpu_seconds: float | None = None  # since format 2


class CrossTable(Model):
    """Self-play's snapshots, then the baselines. `shares[i][j]`: one i against a table of j."""

    labels: list[str]
    steps: list[int]  # of the snapshots
    shares: list[list[float | None]]
    games: int
    ratings: list[float]  # on the Elo scale, with `random` at 0


class RunRecord(Model):
    format: str
    format_version: int
    command: Literal["train", "selfplay", "exploit"]
    command_line: str
    rules: dict[str, Any]
    card_set: str | None
    settings: dict[str, Any]
    versions: dict[str, str]
    seeds: list[int] | None = None  # of all the runs that `--seeds` asked for; since format 2
    warm_start: str | None = None
    steps: int | None = None  # of the last checkpoint
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    env_seconds: float = 0.0  # the part of `seconds` that the training games and opponents took
    curve: list[Point] = []  # noqa: RUF012  (pydantic copies defaults)
    league: dict[str, float] = {}  # noqa: RUF012  the learner's recent share against each member
    results: list[Result] | None = None  # once the run has finished
    cross_table: CrossTable | None = None
    # Since format 3:
    remarks: list[str] = []  # noqa: RUF012  on a final policy that has learnt nothing
    warmup_steps: int | None = None  # where self-play's warm-up ends
    checksums: dict[str, str] = {}  # noqa: RUF012  of the opponents that are policies, and of sets
    sweep: list[dict[str, Any]] | None = None  # its grids; `rules` are those of its first table
    fixed_options: dict[str, Any] = {}  # noqa: RUF012  those of a sweep that were given
    results_by_table: dict[str, list[Result]] = {}  # noqa: RUF012
    exploiters: list[Point] = []  # noqa: RUF012  the league's, each against the policy of its time

    def save(self, folder: Path) -> None:
        write_json(folder / RUN_FILE, self.model_dump())

    def todays_settings(self) -> dict[str, Any]:
        if self.format_version >= 3:
            return self.settings
        settings: dict[str, Any] = _UNSAID | {"sb3": {}} | self.settings
        if settings.get("algo") == "lookahead":  # it ignored what `sb3` held
            settings = {"policy_weight": 0.05} | settings | {"sb3": {}}
        settings |= {"exploiter_share": 0.0} if self.command == "selfplay" else {}
        moved = {name: settings.pop(name, usual) for name, usual in _NOW_IN_SB3.items()}
        settings["sb3"] = settings["sb3"] | {k: v for k, v in moved.items() if v != _NOW_IN_SB3[k]}
        return {name: settings[name] for name in settings.keys() - {"threads", "trial_share"}}


def read_record(folder: Path) -> RunRecord:
    path = folder / RUN_FILE
    return RunRecord.checked(read_json(path, "run", RUN_FORMAT), str(path))


def checkpoint_path(folder: Path, steps: int, suffix: str) -> Path:
    return folder / "checkpoints" / f"step_{steps}{suffix}"


def exploiter_path(folder: Path, steps: int) -> Path:
    return folder / "exploiters" / f"step_{steps}.safetensors"


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(importlib.metadata.PackageNotFoundError):  # the job then asks for the extra
            found[name] = importlib.metadata.version(name)
    return found
