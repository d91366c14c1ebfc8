"""Small arenas on the tiny game."""

import csv

import numpy as np

from tests.tiny.game import GAME
from vexzoo import benchmarks, envs
from vexzoo.agents.policy.files import save_policy
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import RowsWeights, weight_shapes

PLAYERS = "tests.agents.players"
TINY = "tests.tiny.game:GAME"


def arena(entrants=("heuristic", "random"), **settings):
    return benchmarks.arena(GAME, entrants, **{"games": 60, "workers": 1} | settings)


def figures(results):
    return {key: value for key, value in results.items() if key != "timing"}


def games_in(folder):
    with (folder / "games.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_policy(path, seed, **options):
    """A policy with random weights, which says that it began by imitating the heuristic."""
    game_spec, rng = envs.make(GAME, **options).game_spec, np.random.default_rng(seed)
    spec = NetworkSpec.of(game_spec, [4], [4])
    weights = {k: rng.normal(size=v).astype(np.float32) for k, v in weight_shapes(spec).items()}
    save_policy(path, game_spec, RowsWeights(spec, weights), "heuristic", {})
    return path
