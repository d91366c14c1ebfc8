"""Small runs on the tiny game."""

import csv

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.save_util import load_from_zip_file

from tests.tiny.game import GAME
from vexzoo import training
from vexzoo.agents.policy.files import read_policy

SMALL = {
    "algo": "ppo",
    "steps": 2048,
    "num_envs": 64,
    "batch_size": 128,
    "context": [16],
    "scorer": [16],
    "checkpoints": 2,
    "eval_games": 20,
    "final_games": 40,
}
RATINGS = {"rated_snapshots": 2, "rating_games": 10}
# A rollout closes its 1,024 decisions, give or take the one that each seat has open.
TWO_BATCHES_A_ROLLOUT = {"batch_size": 600}


def small(**settings):
    """On-policy learners get rollouts of 1,024 steps."""
    values = SMALL | ({} if settings.get("algo") == "dqn" else {"n_steps": 16})
    if settings.get("network") == "mlp":
        del values["scorer"]
    return values | settings


def train(out, **settings):
    return training.train(GAME, out=out, **small(**settings))


def selfplay(out, **settings):
    return training.selfplay(GAME, out=out, **small(**RATINGS | settings))


class OnStep(BaseCallback):
    """Calls `action(callback)`, and stops the run if that returns False."""

    def __init__(self, action):
        super().__init__()
        self.action = action

    def _on_step(self):
        return self.action(self) is not False


def logged_steps(folder):
    with (folder / "progress.csv").open() as file:
        return [int(row["time/total_timesteps"]) for row in csv.DictReader(file)]


def optimiser_steps(folder):
    _, parameters, _ = load_from_zip_file(folder / "model.zip", load_data=False)
    state = parameters["policy.optimizer"]["state"][0]
    return int(state.get("step", state.get("count")))  # Adam's or SOAP's


def weights_of(path):
    return read_policy(path)[0].checksum


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
