"""One seed, one game."""

import pickle
import random

import numpy as np
import pettingzoo
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, seed_test

from tests.contract.suite import every_game, every_variant, play_on, record
from vexzoo import envs

seeds = st.integers(0, 2**64 - 1)


@every_game
@settings(max_examples=8)
@given(seed=seeds, other_seed=seeds)
def test_a_used_env_beside_another_plays_as_a_fresh_one(game, seed, other_seed):
    fresh, used, neighbour = (envs.make(game) for _ in range(3))
    fresh.reset(seed=seed)
    actions = play_on(fresh, 0, 60)
    used.reset(seed=other_seed)
    play_on(used, 1, 25)
    used.reset(seed=np.uint64(seed))
    neighbour.reset(seed=seed)
    for action in actions:
        random.seed(action), np.random.seed(action)
        play_on(neighbour, action, 1)
        used.step(action)
    assert record(used) == record(fresh)
    assert np.array_equal(used.history(None), fresh.history(None))


@every_game
def test_unseeded_resets_go_on_from_the_last_seed(game):
    def deals(env, steps):
        env.reset(seed=4)
        for _ in range(4):
            yield record(env)
            play_on(env, 0, steps)
            env.reset()

    first = list(deals(envs.make(game), 0))
    assert first == list(deals(envs.make(game), 9))
    assert len(set(first)) == 4
    unseeded = [envs.make(game) for _ in range(2)]
    for env in unseeded:
        env.reset()
    assert record(unseeded[0]) != record(unseeded[1])


@every_variant
def test_options_survive_resets_and_pickling(game, options):
    env = envs.make(game, max_steps=2, reward="shaped", **options)
    twin = pickle.loads(pickle.dumps(env))
    for each in (env, twin):
        each.reset(seed=1)
        each.reset()
        assert len(play_on(each, 0, 99)) == 2
    assert twin.position() == env.position()


@every_game
def test_a_batch_deals_as_envs_do_on_any_number_of_threads(game):
    env, batch = envs.make(game), envs.make_batch(game, 3)
    batch.reset(seed=[7, 8, 9])
    env.reset(seed=8)
    assert batch.state_batch.states[1:2].tobytes() == record(env)

    def run(threads):
        batch = envs.make_batch(game, 211, threads=threads, max_steps=40, reward="shaped")
        batch.reset(seed=1)
        steps = (batch.step(batch.random_actions()) for _ in range(100))
        return [[hash(array.tobytes()) for array in vars(step).values()] for step in steps]

    assert run(1) == run(3)


@every_game
def test_neighbouring_seeds_of_a_batch_share_no_deal(game):
    batch = envs.make_batch(game, 64)
    generators = set()
    for seed in (0, 1, None):
        batch.reset(seed=seed)
        generators |= set(batch.state_batch.states["generator"].tolist())
    assert len(generators) == 3 * 64


# The checker's advice is for plain array observations, and ours are dicts with a mask.
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy array is all zeros")
@every_game
def test_pettingzoos_own_checks(game):
    def make():
        return pettingzoo.make("aec", game.env_id) if game.name in envs.GAMES else envs.make(game)

    api_test(make(), num_cycles=60)
    seed_test(make, num_cycles=60)
