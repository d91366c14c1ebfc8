"""Small runs on the tiny game."""

from tests.tiny.game import GAME
from vexzoo import training
from vexzoo.agents.policy.agent import read_policy

SMALL = {
    "steps": 2048,
    "num_envs": 64,
    "batch_size": 128,
    "context": [16],
    "scorer": [16],
    "checkpoints": 2,
    "eval_games": 20,
    "final_games": 40,
}


def train(out, **settings):
    return training.train(GAME, out=out, **SMALL | settings)


def weights_of(path):
    return read_policy(path)[0].checksum


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
