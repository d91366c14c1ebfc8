import pickle
import sys

import pytest

from tests.agents.players import Fragile, Lowest, Spy
from tests.envs.tables import table_at
from tests.tiny.game import GAME
from vexzoo import agents, envs

HANDS = [["1", "3", "4"], ["2", "2", "4"]]


def tiny(hands=HANDS):
    return table_at(GAME, {"points": [0, 0], "hands": hands})


def test_start_hears_of_each_game_once_and_before_its_first_action():
    batch = envs.make_batch(GAME, 3)
    batch.reset(seed=0)
    spy = Spy(lambda view: set(view.game_id.tolist()) <= set(spy.started))
    bot = agents.load(spy, batch)
    for _ in range(13):  # a game has 6 steps, so each row is in its third
        batch.step(bot.act(batch))
    assert len(spy.started) == len(set(spy.started)) == 9
    assert all(spy.seen)


def test_games_of_two_envs_are_told_apart():
    first, second, spy = tiny(), tiny(), Spy(lambda view: int(view.game_id[0]))
    bot = agents.load(spy, first)
    for env in (first, second, first, second):
        env.step(bot.act(env))
    assert spy.seen == spy.started * 2
    assert len(set(spy.started)) == 2


def test_a_used_agent_can_be_pickled():
    env = tiny()
    bot = agents.load(Lowest(), env)
    assert bot.act(env) == pickle.loads(pickle.dumps(bot)).act(env) == 0


@pytest.mark.parametrize(
    ("how", "problem"),
    [("raise", "Fragile raised RuntimeError: out of ideas"), ("cheat", r"Fragile: .*play the 2")],
)
def test_a_failure_names_the_agent_and_changes_nothing(how, problem):
    env = tiny()
    before = env.position()
    with pytest.raises(agents.AgentError, match=problem):
        agents.load(Fragile([0, 2, 3], how), env).act(env)
    assert env.position() == before


@pytest.mark.parametrize(
    "answer", [None, 0, [0.0], [True], [0, 0], [[0]], "0", [-1], [-2], [4], [2**64 - 1], [2**16]]
)
def test_an_answer_that_is_no_legal_action_is_refused(answer):
    env, player = tiny(), Lowest()
    player.act = lambda view: answer
    with pytest.raises(agents.AgentError, match="the agent Lowest"):
        agents.load(player, env).act(env)


@pytest.mark.parametrize("method", ["start", "act", "evaluate"])
def test_an_agent_that_exits_causes_an_error(method):
    env, player = tiny(), Lowest()
    setattr(player, method, lambda _: sys.exit(0))
    bot = agents.load(player, env)
    with pytest.raises(agents.AgentError, match="Lowest raised SystemExit"):
        (bot.evaluate if method == "evaluate" else bot.act)(env)


def test_a_start_that_failed_is_made_again():
    env, spy = tiny(), Spy()
    bot, spy.start = agents.load(spy, env), lambda _: 1 / 0
    with pytest.raises(agents.AgentError, match="ZeroDivisionError"):
        bot.act(env)
    del spy.start
    bot.act(env)
    assert len(spy.started) == 1


def test_an_error_lists_every_game_with_an_illegal_answer():
    batch, player = envs.make_batch(GAME, 3), Lowest()
    batch.restore(tiny().snapshot())
    player.act = lambda view: [1, 2, 7]
    with pytest.raises(agents.AgentError, match="action 1 ") as caught:
        agents.load(player, batch).act(batch)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.rows, error.actions.tolist()) == ([0, 2], [1, 2, 7])
    assert "action 7 " in error.problems[1]
