import pickle

import numpy as np
import pytest

from tests.envs.tables import table_at
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs


def midgame(game, size=12, steps=2, **options):
    batch = envs.make_batch(game, size, auto_reset=False, skip_forced=True, **options)
    step = batch.reset(seed=4)
    for _ in range(steps):
        step = batch.step(batch.random_actions())
    return batch, step


def test_it_overrules_the_heuristic_where_that_loses():
    # The unseen cards are all 3s. The heuristic's 4 (+4), then 3, 2, 3 (+3) loses 6 to 7.
    # The 2 (+2), then 3 (+3), 4 (+4), 3 wins 8 to 7.
    position = {
        "points": [2, 4],
        "hands": [["2", "4"], ["3", "3"]],
        "discards": ["1", "1", "1", "2", "2", "4", "4"],
    }
    env = table_at(GAME, position)
    assert env.action_name(agents.load("heuristic", env).act(env)) == "play the 4"
    assert env.action_name(agents.load("search:20", env, seed=0).act(env)) == "play the 2"


@pytest.mark.parametrize("num_players", [2, 3])
def test_it_beats_the_heuristic(num_players):
    env = envs.make(GAME, num_players=num_players)
    result = benchmarks.versus(env, "search:200", "heuristic", games=3000)
    assert result.low > result.fair


@pytest.mark.parametrize("game", [GAME, *envs.GAMES])
def test_it_reads_no_secret_and_changes_no_game(game):
    batch, step = midgame(game, steps=2 if game is GAME else 9)
    bot, before = agents.load("search:60", batch, seed=1), batch.state()
    rows = batch.state_batch.rows[step.action_mask.any(axis=1)]
    visits = bot.visits(batch.state_batch, rows)
    assert np.array_equal(batch.state(), before)
    assert not visits[step.action_mask[rows] == 0].any()
    batch.redeal(step.player, seeds=9)
    assert np.array_equal(bot.visits(batch.state_batch, rows), visits)


@pytest.mark.parametrize("simulations", [1, 2, 3, 7, 100, 30_000])
def test_it_spends_its_simulations_and_plays_the_most_visited(simulations):
    batch, _ = midgame(GAME, size=3, steps=0)
    bot = agents.load(f"search:{simulations}", batch, seed=1)
    visits = bot.visits(batch.state_batch, batch.state_batch.rows)
    assert visits.sum(axis=1).tolist() == [simulations] * 3
    assert (visits == visits.max(axis=1, keepdims=True)).sum(axis=1).tolist() == [1] * 3
    assert bot.act(batch).tolist() == visits.argmax(axis=1).tolist()


def test_the_seed_decides_and_the_batch_around_a_game_does_not():
    batch, _ = midgame(GAME, size=100, steps=0)
    state_batch, bot = batch.state_batch, agents.load("search:30", batch, seed=1)
    visits = bot.visits(state_batch, state_batch.rows)
    assert np.array_equal(bot.visits(state_batch, state_batch.rows[::-1].copy())[::-1], visits)
    assert np.array_equal(
        pickle.loads(pickle.dumps(bot)).visits(state_batch, state_batch.rows), visits
    )
    other = agents.load("search:30", batch, seed=2)
    assert not np.array_equal(other.visits(state_batch, state_batch.rows), visits)


def test_it_values_a_truncated_game_as_its_game_awards_it():
    """The first card always scores, so the seat that plays it leads when the game is cut off."""
    env = envs.make(GAME, max_steps=1)
    env.reset(seed=0)
    bot = agents.load("search:50", env)
    assert bot.evaluate(env).values == pytest.approx([1.0])
