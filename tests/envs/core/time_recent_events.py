"""Print the CPU time of `recent_events` beside the step's: the table in docs/environments.md."""

import sys
import time

import numpy as np

from vexzoo import envs

GAMES, STEPS = 1024, 40


def medians(batch, k):
    """Nanoseconds a game, of a step and of asking after it."""
    batch.recent_events(0, k)
    times = []
    for _ in range(STEPS):
        actions = batch.random_actions()
        start = time.process_time_ns()
        step = batch.step(actions)
        stepped = time.process_time_ns()
        batch.recent_events(step.player, k)
        times.append((stepped - start, time.process_time_ns() - stepped))
    return (np.median(times, axis=0) / GAMES).round().astype(int)


def after(game, seeds, steps, **settings):
    batch = envs.make_batch(game, GAMES, auto_reset=False, **settings)
    batch.reset(seeds)
    for _ in range(steps):
        batch.state_batch.play(batch.state_batch.rows, batch.random_actions())
    return batch


for game in sys.argv[1:] or envs.GAMES:
    starts = (20, 2000) if game == "hex_effects" else (20,)  # no other's random games last so long
    lasting = after(game, np.arange(GAMES), max(starts) + STEPS).state_batch.running
    seeds = np.resize(np.flatnonzero(lasting), GAMES)  # so that every timed game is running
    for start in starts:
        for k in (16, 64):
            step, asking = medians(after(game, seeds, start, history=True), k)
            print(f"{game} from step {start}, k={k}: step {step} ns, recent_events {asking} ns")
