import pickle

import numpy as np
import pytest

from tests.agents.players import Fragile, Lowest
from tests.envs.tables import table_at
from tests.tiny.game import GAME
from vexzoo import agents, envs

HANDS = [["1", "3", "4"], ["2", "2", "4"]]


class Spy(Lowest):
    def __init__(self, look=lambda view: view):
        self.look, self.seen, self.started = look, [], []

    def start(self, game_ids):
        self.started += game_ids.tolist()

    def act(self, view):
        self.seen.append(self.look(view))
        return super().act(view)


def tiny(hands=HANDS):
    return table_at(GAME, {"points": [0, 0], "hands": hands})


def test_a_view_is_what_the_seats_to_act_know():
    batch = envs.make_batch(GAME, 5, history=True)
    batch.reset(seed=1)
    step = batch.step(batch.random_actions())
    spy = Spy(lambda view: (view, view.history()))
    actions = agents.load(spy, batch).act(batch)
    view, histories = spy.seen[0]
    assert actions.tolist() == step.action_mask.argmax(axis=1).tolist()
    assert view.seat.tolist() == step.player.tolist()
    assert view.game_id.tolist() == batch.game_id.tolist()
    assert np.array_equal(view.observation, step.observation)
    assert all(map(np.array_equal, histories, batch.history(step.player)))


def test_a_redeal_does_not_depend_on_the_true_secrets():
    def look(view):
        batch = view.redeal(seed=[3])
        first = batch.state()
        for _ in range(4):
            batch.step(batch.random_actions())
        return first.tolist(), batch.state().tolist()

    spy = Spy(look)
    for theirs in (["2", "2", "4"], ["1", "1", "3"]):
        env = tiny([HANDS[0], theirs])
        before = env.position()
        agents.load(spy, env).act(env)
        assert env.position() == before
    assert spy.seen[0] == spy.seen[1]


def test_a_view_that_is_kept_gives_nothing_later():
    env, spy = tiny(), Spy()
    agents.load(spy, env).act(env)
    for late in (spy.seen[0].history, spy.seen[0].redeal):
        with pytest.raises(envs.InputError, match="out of date"):
            late()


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
