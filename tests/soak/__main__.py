"""The soak test: `make soak`, or `python -m tests.soak --steps 1e7 havic`."""

import argparse
import os
import time
from collections import Counter

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # which Numba reads when it is imported

from tests.soak.playing import soak
from vexzoo import envs
from vexzoo.envs.registry import find_game

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("games", nargs="*", default=envs.GAMES)
parser.add_argument("--steps", type=float, default=1e9, help="a game, over all its variants")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

for game in map(find_game, arguments.games):
    soak(game, {}, 1, arguments.seed)  # so that compiling is not timed
    total, start = Counter(), time.process_time()
    for number, options in enumerate(game.variants):
        print(f"{game.name} {dict(options)}", end=": ", flush=True)
        steps = arguments.steps / len(game.variants)
        met = soak(game, options, steps, arguments.seed * len(game.variants) + number)
        print(dict(met), flush=True)
        total += met
    steps, seconds = total.pop("steps"), time.process_time() - start
    print(
        f"{game.name} passed: {steps:,} steps in {len(game.variants)} variants, "
        f"{total.total():,} games to their end {dict(total)}, {seconds:,.1f} CPU seconds",
        flush=True,
    )
