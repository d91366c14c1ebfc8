import pickle
import time

import numpy as np
import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.testing.playing import record

STEPS = 6  # of every tiny game for two


def test_a_finished_game_restarts_and_its_end_is_kept():
    batch, env = envs.make_batch(TINY, 2, history=True), envs.make(TINY)
    step = batch.reset(seed=[4, 5])
    env.reset(seed=5)
    first_ids = batch.game_id
    assert batch.final_results()["ending"].tolist() == [None, None]
    for _ in range(STEPS):
        assert not step.terminated.any()
        assert (step.observation[1] == env.last()[0]["observation"]).all()
        assert (batch.state()[1] == env.state()).all()
        assert (batch.history([1, 0])[1] == env.history("player_0")).all()
        actions = batch.random_actions()
        assert batch.step(actions) is step
        env.step(actions[1])
    assert step.terminated.all() and step.rewards[1].tolist() == list(env.rewards.values())
    assert batch.final_results()["scores"][1].tolist() == env.results()["scores"]
    assert (batch.final_observation(1)[1] == env.observe("player_1")["observation"]).all()
    assert (batch.final_state()[1] == env.state()).all()
    env.reset()
    assert batch.state_batch.states[1:].tobytes() == record(env)
    assert len({*first_ids, *batch.game_id}) == 4


def test_one_illegal_action_changes_no_game():
    batch = envs.make_batch(TINY, 5, threads=2)
    step = batch.reset(seed=0)
    actions, before = batch.random_actions(), batch.state_batch.states.tobytes()
    actions[4] = step.action_mask[4].argmin()
    step.action_mask[:] = 1  # the engine does not trust the caller's copy
    with pytest.raises(envs.IllegalActionError, match="in game 4"):
        batch.step(actions)
    assert batch.state_batch.states.tobytes() == before


@pytest.mark.parametrize(
    "actions",
    [
        [0],
        [0.0, 1.0],
        [[0], [1]],
        None,
        [0, [1]],
        [-2, -1],
        [9, -1],
        np.full(2, 2**64 - 1, np.uint64),
    ],
)
def test_actions_of_a_wrong_shape_type_or_range_are_refused(actions):
    batch = envs.make_batch(TINY, 2, on_illegal="forfeit")
    batch.reset(seed=0)
    with pytest.raises(envs.IllegalActionError):
        batch.step(actions)


def test_a_game_that_forced_moves_end_at_once_is_still_reported():
    batch = envs.make_batch(TINY, 300, skip_forced=True, max_steps=1, reward="shaped")
    step = batch.reset(seed=0)
    assert (batch.results()["steps"] == 1).any()  # a hand of three like cards
    assert step.action_mask.any(axis=1).all()
    step = batch.step(batch.random_actions())
    assert step.truncated.all() and step.rewards.any(axis=1).all()


def test_a_pickled_batch_goes_on_alike():
    batch = envs.make_batch(TINY, 4, threads=2)
    batch.reset(seed=0)
    batch.step(batch.random_actions())
    twin = pickle.loads(pickle.dumps(batch))
    for _ in range(2 * STEPS):
        ours, theirs = batch.step(batch.random_actions()), twin.step(twin.random_actions())
        assert (ours.observation == theirs.observation).all()
    batch.close()


def test_misuse_is_named():
    batch = envs.make_batch(TINY, 2)
    with pytest.raises(ValueError, match=r"call reset\(\) first"):
        batch.random_actions()
    batch.reset()
    with pytest.raises(ValueError, match="history=True"):
        batch.history(0)
    with pytest.raises(ValueError, match="seats are from 0 to 1"):
        batch.observe(2)
    with pytest.raises(ValueError, match="num_envs must be a whole number"):
        envs.make_batch(TINY, 0)


def test_a_last_step_is_open_to_any_seat_and_is_used_up():
    games = StateBatch(envs.make(TINY, max_steps=1).game_spec, 2)
    games.deal(games.rows)
    games.play(games.rows[:1], games.legal_actions[:1, 1].astype(np.int64))
    games.allow_a_last_step(games.rows)
    ended = games.rows[:1]
    for seat in (0, 1):
        assert games.observe(ended, np.array([seat]))[1].tolist() == [[1, 0, 0, 0]]
    before = games.states.tobytes()
    games.play(ended, games.validated(ended, games.last_steps()[ended]))
    assert games.states.tobytes() == before
    assert not games.observe(ended)[1].any() and games.last_steps()[0] == -1


def test_a_game_can_be_rewound_to_any_step():
    env = envs.make(TINY)
    env.reset(seed=4)
    seen = [(record(env), env.history("player_1").tolist())]
    for _ in range(STEPS):
        env.step(env.last()[0]["action_mask"].argmax())
        seen.append((record(env), env.history("player_1").tolist()))
    for steps, (state, history) in enumerate(seen):
        past = env.state_batch.rewound(0, steps)
        assert (past.states.tobytes(), past.history(0, 1).tolist()) == (state, history)
        assert env.state_batch.event_count(0, steps) == len(history)
        assert envs.Replay.of(past, 0).seed == 4


@pytest.mark.parametrize("count", [0, 1, 14, 15, 16, 40])
def test_only_the_counted_entries_of_a_list_are_legal(count):
    lists = np.array([[count, *range(100, 150)]], np.int16)
    refused = [
        action
        for action in (count, *range(99, 151), 100 + 2**16)
        if drivers.first_illegal(lists, np.array([0]), np.array([action]), 0) == 0
    ]
    assert refused == [count, 99, *range(100 + count, 151), 100 + 2**16]


@pytest.mark.parametrize("cores", [1, 3], ids=["sleeping", "spinning"])
def test_threads_play_each_game_once_a_step_whatever_the_pauses(cores, monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    alone, threaded = (envs.make_batch(TINY, 1000, threads=threads) for threads in (1, 3))
    alone.reset(seed=0), threaded.reset(seed=0)
    for number in range(60):
        actions = alone.random_actions()
        expected, step = alone.step(actions), threaded.step(actions)
        assert all(map(np.array_equal, vars(step).values(), vars(expected).values()))
        time.sleep(0.002 * (number % 10 == 0))  # the helpers give up spinning
    assert threaded.state_batch.states.tobytes() == alone.state_batch.states.tobytes()
    threaded.close()
