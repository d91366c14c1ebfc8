"""Rewards agree in every interface, and all games end."""

import numpy as np
import pytest

from tests.contract.checks import aec_returns
from tests.contract.suite import every_game, every_variant
from vexzoo import envs
from vexzoo.envs.core.spec.actions import decode


def batch_returns(game, options, seed, actions):
    batch = envs.make_batch(game, 1, **options)
    batch.reset(seed=[seed])
    returns = np.zeros(batch.num_players)
    for action in actions:
        step = batch.step([action])
        returns += step.rewards[0]
    results = {name: column.tolist()[0] for name, column in batch.final_results().items()}
    assert step.truncated[0] == (results["ending"] == "truncated") != step.terminated[0]
    return returns, results


@every_variant
def test_the_env_and_the_batch_pay_the_same(game, options):
    options = options | {"reward": "shaped", "max_steps": 600}
    returns, actions, results = aec_returns(envs.make(game, **options), seed=2)
    assert batch_returns(game, options, 2, actions) == (pytest.approx(returns, abs=1e-4), results)


@every_game
@pytest.mark.parametrize("reward", ["win", "shaped"])
@pytest.mark.parametrize("ending", ["played", "truncated", "forfeit"])
def test_each_kind_of_ending_pays_what_it_should(game, reward, ending):
    options = {"reward": reward, "on_illegal": "forfeit"}
    options |= {"max_steps": 5} if ending == "truncated" else {}
    env = envs.make(game, **options)
    returns, actions, results = aec_returns(env, 3, forfeit_at=3 if ending == "forfeit" else None)
    assert results["ending"] == ending or ending == "played"
    assert sum(results["shares"]) == pytest.approx(int(ending != "truncated"))
    assert sorted(results["turn_order"]) == list(range(len(returns)))
    assert batch_returns(game, options, 3, actions) == (pytest.approx(returns, abs=1e-4), results)


def finished_batch(game, options, size, choose, **settings):
    """A batch with each game played to its end, and the seats' returns."""
    batch = envs.make_batch(game, size, auto_reset=False, **settings, **options)
    step, returns = batch.reset(seed=0), 0.0
    while not (over := step.terminated | step.truncated).all():
        step = batch.step(np.where(over, -1, choose(batch, step)))
        returns = returns + step.rewards
    return batch, returns


def randomly(batch, step):
    return batch.random_actions()


@every_game
def test_quitting_never_pays_better_than_playing_on(game):
    options = {"reward": "shaped", "on_illegal": "forfeit"}
    _, played = finished_batch(game, options, 64, randomly)
    batch, quitted = finished_batch(game, options, 64, lambda _, t: t.action_mask.argmin(axis=1))
    quitters = batch.results()["shares"].argmin(axis=1)
    assert (batch.results()["ending"] == "forfeit").all()
    assert quitted[np.arange(64), quitters].max() <= played.min() + 1e-4


@every_game
def test_skipping_forced_decisions_adds_up_their_rewards(game):
    def lowest(batch, step):
        return step.action_mask.argmax(axis=1)

    options = {"reward": "shaped", "max_steps": 300}
    asked, expected = finished_batch(game, options, 8, lowest)
    skipped, returns = finished_batch(game, options, 8, lowest, skip_forced=True)
    assert returns == pytest.approx(expected, abs=1e-4)
    assert skipped.state_batch.states.tobytes() == asked.state_batch.states.tobytes()


@every_variant
def test_stubborn_play_ends_too(game, options):
    def stubbornly(batch, step):
        first = step.action_mask.argmax(axis=1)
        last = step.action_mask.shape[1] - 1 - step.action_mask[:, ::-1].argmax(axis=1)
        stalling = np.where(step.player % 2, first, last)
        return np.choose(np.arange(3), [first, last, stalling])

    batch, returns = finished_batch(game, options | {"max_steps": 500}, 3, stubbornly)
    assert all(batch.results()["ending"]) and (batch.results()["steps"] <= 500).all()
    assert returns.sum(axis=1) == pytest.approx(0, abs=1e-5)


@every_game
def test_every_kind_of_move_and_event_occurs(game):
    moves, events, possible = set(), set(), set()
    for options in ({}, *game.variants):
        batch = envs.make_batch(game, 48, auto_reset=False, history=True, **options)
        batch.reset(seed=0)
        for _ in range(1200):
            batch.state_batch.play(batch.state_batch.rows, batch.random_actions())
        possible |= {move for move, ids in batch.game_spec.action_ranges.items() if ids}
        played = np.unique(
            np.concatenate([batch.state_batch.action_history(row) for row in range(48)])
        )
        moves |= {decode(batch.game_spec.config, action)[0] for action in played}
        events |= set(np.concatenate(batch.history(0))[:, 0].tolist())
    assert possible == set(batch.game_spec.blocks) == moves
    assert {event.name for event in game.events if event not in events} == set()
