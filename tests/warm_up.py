"""Compiles each game in a process of its own, so that parallel tests do not all compile them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.contract.suite import NAMES, game_named
from vexzoo import agents, benchmarks, envs


def compile_game(game):
    env = envs.make(game)
    env.reset(seed=0)
    env.step(agents.load("heuristic", env).act(env))
    env.last(), env.state(), env.history(None), env.redeal("player_0", 0)
    benchmarks.versus(env.game_spec, "heuristic", "random", games=8, seed=0)


def compile_apart(name):
    subprocess.run([sys.executable, "-m", "tests.warm_up", name], check=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        compile_game(game_named(sys.argv[1]))
    else:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_apart, NAMES))
