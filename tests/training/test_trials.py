"""The trials of the lookahead learner."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from tests.training.runs import train, weights_of
from vexzoo import agents, envs, training
from vexzoo.envs.core.spec.records import as_bytes
from vexzoo.training.algorithms.trials import Trials, pick_trials


def picks(logits, most, reach, games=1):
    return pick_trials(np.tile(logits, (games, 1)), most, reach, np.random.default_rng(0))


def test_a_rival_is_tried_the_less_the_further_it_is_behind():
    picked = picks([-2.0, 0.0, -4.0, 0.0, -np.inf], 5, 2.0, games=10_000)
    shares = np.bincount(picked[picked >= 0], minlength=5) / 10_000
    assert shares == pytest.approx([np.exp(-1), 1, np.exp(-2), 1, 0], abs=0.015)


def test_the_favourite_is_always_among_the_few_that_are_tried():
    picked = picks([0.0, 0.0, 0.001, 0.0], 2, 100.0, games=50)
    assert picked.shape == (50, 2)
    assert (picked[:, 0] == 2).all()
    assert set(picked[:, 1]) == {0, 1, 3}


def test_a_favourite_without_a_rival_is_not_tried():
    assert (picks([0.0, -1000.0], 4, 1.0) == -1).all()


@pytest.mark.parametrize("legs", [1, 2, 3, 4])
def test_copies_of_a_game_share_their_random_numbers_and_leave_the_game_as_it_was(legs):
    env = training.make_vec("vudu", 16, opponents="heuristic", reward="shaped")
    env.seed(0)
    env.reset()
    before = as_bytes(env.tables[0].state_batch.states).copy()
    rows, policy = np.repeat(np.arange(16), 2), agents.load("pretrained", env)
    trials = Trials(env.tables[0], 2 * 16, np.random.default_rng(0))
    leaves = trials.play(rows, policy.choose(env.tables[0].state_batch, rows), policy.network, legs)
    assert np.array_equal(leaves.observations[::2], leaves.observations[1::2])
    assert np.array_equal(leaves.rewards[::2], leaves.rewards[1::2])
    assert len(np.unique(leaves.observations, axis=0)) == 16
    assert leaves.undecided.all()
    assert (leaves.waiting == (legs % 2 == 1)).all()
    assert np.array_equal(as_bytes(env.tables[0].state_batch.states), before)


class First:
    def act(self, view):
        return view.action_mask.argmax(axis=1)


def test_an_opponent_that_could_remember_the_copies_is_refused(tmp_path):
    with pytest.raises(envs.InputError, match="built-in agents or policies"):
        train(tmp_path / "run", algo="lookahead", opponents=[First()])
    assert not (tmp_path / "run").exists()


@pytest.mark.usefixtures("no_pictures")
def test_a_run_repeats_resumes_and_loads_as_ppo(tmp_path):
    first, second = (train(tmp_path / name, algo="lookahead") for name in "ab")
    assert weights_of(tmp_path / "a") == weights_of(tmp_path / "b")
    assert (first.label, first.results) == ("lookahead", second.results)
    longer = train(tmp_path / "a", algo="lookahead", resume=True, steps=2 * first.steps)
    assert (
        MaskablePPO.load(tmp_path / "a" / "model.zip").num_timesteps == longer.steps > first.steps
    )
