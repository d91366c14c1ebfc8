"""PPO on plain and on default observations, at about equal CPU time.

OMP_NUM_THREADS=1 python -m benchmarks.studies.plain_learning [GAME...]
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

from vexzoo import envs, training
from vexzoo.training.runs.record import read_record

STEPS, GAMES = 800_000, 2000
_TRIAL_STEPS = 65_536
_PPO: dict[str, Any] = {
    "algo": "ppo",
    "network": "rows",
    "optimizer": "adam",
    "learning_rate": 2e-3,
    "weight_decay": 0,
}
_PPO |= {"context": [64, 64], "pooled": 0, "logit_scale": 1, "opponents": ["random", "heuristic"]}


def _train(game: str, observation: str, steps: int, games: int) -> tuple[float, str]:
    """The CPU seconds of learning, and the share against heuristics."""
    with tempfile.TemporaryDirectory() as folder:
        settings: dict[str, Any] = {
            "steps": steps,
            "checkpoints": 1,
            "eval_games": 1,
            "final_games": games,
        }
        summary = training.train(
            game, options={"observation": observation}, out=folder, **_PPO, **settings
        )
        first, last = read_record(Path(folder)).curve
    won = summary.results[1]
    share = f"{100 * won.share:.1f} ({100 * won.low:.1f}–{100 * won.high:.1f})"
    assert first.cpu_seconds is not None and last.cpu_seconds is not None
    return last.cpu_seconds - first.cpu_seconds, share


def compare(game: str) -> None:
    for observation in ("default", "plain"):  # so that compiling is not timed
        _train(game, observation, 1, 1)
    seconds, share = _train(game, "default", STEPS, GAMES)
    print(f"{game}, default: {STEPS:,} steps, {seconds:.0f} s, {share}", flush=True)
    steps = int(_TRIAL_STEPS * seconds / _train(game, "plain", _TRIAL_STEPS, 1)[0])
    seconds, share = _train(game, "plain", steps, GAMES)
    print(f"{game}, plain: {steps:,} steps, {seconds:.0f} s, {share}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or envs.GAMES:
        compare(name)
