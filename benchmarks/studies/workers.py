"""Print the table of workers in docs/speed.md. Run it while nothing else runs.

python -m benchmarks.studies.workers [GAME...]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from vexzoo import envs, training

ROLLOUTS, WARM_UP = 12, 3


class Timing(BaseCallback):
    def __init__(self) -> None:
        super().__init__()
        self.marks: list[tuple[float, int]] = []

    def _on_rollout_start(self) -> None:
        self.marks.append((time.perf_counter(), self.model.num_timesteps))

    def _on_step(self) -> bool:
        return True


def steps_per_second(game: str, workers: int) -> float:
    steps, timing = 512 * 32 * (WARM_UP + ROLLOUTS + 1), Timing()
    with tempfile.TemporaryDirectory() as out:
        brief: dict[str, Any] = {"checkpoints": 1, "eval_games": 1, "final_games": 1}
        training.train(game, out=out, steps=steps, workers=workers, callback=timing, **brief)
    (start, before), (end, after) = timing.marks[WARM_UP], timing.marks[-1]
    return (after - before) / (end - start)


def compare(game: str, label: str) -> None:
    one, two = (steps_per_second(game, workers) for workers in (1, 2))
    print(f"{game} | {label} | {one:,.0f} | {two:,.0f} | {two / one:.2f}", flush=True)


if __name__ == "__main__":
    games = sys.argv[1:] or envs.GAMES
    for each in games:
        compare(each, "idle")
    with ExitStack() as stack:
        for _ in range(2):  # each in its own session, as another user's job would be
            busy = [sys.executable, "-c", "while True: pass"]
            stack.callback(subprocess.Popen(busy, start_new_session=True).kill)
        compare(games[0], "both cores busy")
