import pickle

import numpy as np
import pytest

from tests.tiny.game import GAME
from vexzoo import envs


def started(size=4, **options):
    batch = envs.make_batch(GAME, size, **{"auto_reset": False} | options)
    batch.reset(seed=1)
    return batch


def play_out(batch, step):
    while step.action_mask.any():
        step = batch.step(np.where(step.action_mask.any(axis=1), step.action_mask.argmax(1), -1))
    return batch.results()["scores"].tolist()


def test_a_snapshot_has_the_same_future_however_often_it_is_restored():
    batch = started()
    step = batch.step(batch.random_actions())
    snapshot = batch.snapshot()
    scores = play_out(batch, step)
    assert play_out(batch, batch.restore(snapshot)) == scores
    assert play_out(batch, batch.restore(pickle.loads(pickle.dumps(snapshot)))) == scores


def test_restore_takes_indices_lists_and_an_envs_snapshot():
    batch, env = started(), envs.make(GAME)
    env.reset(seed=8)
    states, snapshot = batch.state(), batch.snapshot()
    batch.restore([snapshot[2:], env.snapshot()], [2, -1, 0, 0])
    assert np.array_equal(batch.state(), [env.state(), states[1], states[2], states[2]])
    fresh = envs.make_batch(GAME, 3)
    assert np.array_equal(fresh.restore(snapshot[1]).player, [batch.state_batch.players[1]] * 3)
    assert np.array_equal(fresh.state(), [states[1]] * 3)


def test_minus_one_leaves_a_game_as_it_is():
    batch = started()
    before = batch.state()
    step = batch.step(np.where([1, 0, 1, 0], batch.random_actions(), -1))
    assert (batch.state() == before).all(axis=1).tolist() == [False, True, False, True]
    assert batch.results()["steps"].tolist() == [1, 0, 1, 0]
    assert not step.rewards.any()


def test_without_auto_reset_a_game_stays_over_and_pays_once():
    batch = started(50)
    for _ in range(6):
        step = batch.step(batch.random_actions())
    assert np.array_equal(step.rewards, 2 * batch.results()["shares"] - 1)
    assert batch.random_actions().tolist() == [-1] * 50
    for step in (batch.step([-1] * 50), batch.restore(batch.snapshot())):
        assert step.terminated.all()
        assert not step.rewards.any()
        assert not step.action_mask.any()
    with pytest.raises(envs.IllegalActionError, match="the game is over"):
        batch.step([0] * 50)


def test_redeal_keeps_the_seats_view_and_draws_the_rest_afresh():
    batch = started(200)
    batch.restore(batch.snapshot()[0])
    seen, before = batch.observe(0), batch.state()
    batch.redeal([0] * 199 + [-1], seeds=5)
    assert np.array_equal(batch.observe(0), seen)
    assert np.array_equal(batch.state()[-1], before[-1])
    assert len(np.unique(batch.observe(1), axis=0)) > 10


def test_a_batchs_redeal_is_an_envs_with_the_same_seed():
    batch, env = started(2), envs.make(GAME)
    env.reset(seed=3)
    batch.restore(env.snapshot())
    batch.redeal([0, 1], seeds=[7, 8])
    expected = [env.redeal("player_0", 7).state(), env.redeal("player_1", 8).state()]
    assert np.array_equal(batch.state(), expected)


def test_bad_input_is_refused_and_changes_nothing():
    batch = started()
    before, snapshot = batch.state(), batch.snapshot()
    for call, problem in [
        (lambda: batch.restore(snapshot, [0, 1, 2, 4]), "indices are from 0 to 3"),
        (lambda: batch.restore(snapshot, [0, 1]), "must be 4 integers"),
        (lambda: batch.restore(snapshot[:2]), "need indices"),
        (lambda: batch.restore(before), r"what snapshot\(\) returned"),
        (lambda: batch.restore(started(num_players=3).snapshot()), "num_players=3"),
        (lambda: batch.restore(started(max_steps=5).snapshot()), "max_steps=5"),
        (lambda: batch.redeal(2), "seats are from 0 to 1"),
        (lambda: batch.redeal(0, [1, 2]), "a list of 4"),
    ]:
        with pytest.raises(envs.InputError, match=problem):
            call()
        assert np.array_equal(batch.state(), before)
