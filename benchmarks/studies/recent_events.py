"""Print the CPU time of `recent_events` beside the step's, for docs/environments.md.

python -m benchmarks.studies.recent_events [GAME...]
"""

import sys
import time

import numpy as np

from vexzoo import envs
from vexzoo.envs.authoring import Array

GAMES, STEPS = 1024, 40


def medians(batch: envs.Batch, k: int) -> Array:
    """Nanoseconds per game, of a step and of the call after it."""
    batch.recent_events(0, k)
    times = []
    for _ in range(STEPS):
        actions = batch.random_actions()
        start = time.process_time_ns()
        step = batch.step(actions)
        stepped = time.process_time_ns()
        batch.recent_events(step.player, k)
        times.append((stepped - start, time.process_time_ns() - stepped))
    per_game: Array = np.median(times, axis=0) / GAMES
    return per_game


def after(game: str, seeds: Array, steps: int, history: bool = False) -> envs.Batch:
    batch = envs.make_batch(game, GAMES, auto_reset=False, history=history)
    batch.reset(seeds)
    for _ in range(steps):
        batch.state_batch.play(batch.state_batch.rows, batch.random_actions())
    return batch


def measure(game: str) -> None:
    starts = (20, 2000) if game == "hex_effects" else (20,)  # no other's random games last so long
    lasting = after(game, np.arange(GAMES), max(starts) + STEPS).state_batch.running
    seeds = np.resize(np.flatnonzero(lasting), GAMES)  # so that every timed game is running
    for start in starts:
        for k in (16, 64):
            step, asking = medians(after(game, seeds, start, history=True), k)
            print(f"{game} from step {start}, k={k}: step {step:.0f} ns, events {asking:.0f} ns")


if __name__ == "__main__":
    for name in sys.argv[1:] or envs.GAMES:
        measure(name)
