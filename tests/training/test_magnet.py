"""The magnet and the barrier pull a policy the way that they claim."""

import numpy as np
import pytest

from tests.tiny.game import GAME
from tests.training.runs import train
from vexzoo import agents, envs

pytestmark = pytest.mark.usefixtures("no_pictures")


def answers(policy):
    """The probabilities of the legal answers to a first card, in some deals."""
    batch = envs.make_batch(GAME, 64)
    batch.reset(seed=0)
    mask = batch.step(batch.random_actions()).action_mask
    return np.where(mask, agents.load(policy, batch).evaluate(batch).probabilities, np.nan)


def test_the_barrier_keeps_all_actions_in_play_and_the_magnet_holds_the_policy_back(tmp_path):
    def learnt(name, **settings):
        sizes = {"steps": 6000, "checkpoints": 1, "learning_rate": 1e-2, "ent_coef": 0.0}
        sizes |= {"logit_scale": 10, "optimizer": "adam"}
        train(tmp_path / name, opponents="random", **sizes, **settings)
        return answers(tmp_path / name)

    free, barred = learnt("free"), learnt("barred", barrier_coef=1.0)
    held = learnt("held", magnet_coef=10.0, magnet_steps=10**9)
    start = answers(min((tmp_path / "held" / "checkpoints").glob("*.safetensors")))
    moved = [np.nanmean(abs(each - start)) for each in (free, barred, held)]  # from even odds
    assert moved[1] < moved[0] / 2 and moved[2] < moved[0] / 2, moved
