import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.agents.players import Lowest, Spy
from tests.envs.tables import table_at
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs
from vexzoo.envs.testing.playing import is_over, legal_actions, play_on

HANDS = [["1", "3", "4"], ["2", "2", "4"]]


def tiny(hands=HANDS):
    return table_at(GAME, {"points": [0, 0], "hands": hands})


def seen(games, look):
    spy = Spy(look)
    agents.load(spy, games).act(games)
    return spy.seen[0]


class Wrapper:
    def __init__(self, description):
        self.description, self.inner = description, None

    def loaded(self, view):
        self.inner = self.inner or agents.load(self.description, view, seed=1)
        return self.inner

    def act(self, view):
        return self.loaded(view).act(view)

    def evaluate(self, view):
        return self.loaded(view).evaluate(view)


def test_a_view_is_what_the_seats_to_act_know():
    batch = envs.make_batch(GAME, 5, history=True)
    batch.reset(seed=1)
    step = batch.step(batch.random_actions())
    view, histories, recent = seen(batch, lambda v: (v, v.history(), v.recent_events(9)))
    assert view.seat.tolist() == step.player.tolist()
    assert view.game_id.tolist() == batch.game_id.tolist()
    assert np.array_equal(view.observation, step.observation)
    assert np.array_equal(view.action_mask, step.action_mask)
    assert all(map(np.array_equal, histories, batch.history(step.player)))
    assert np.array_equal(recent, batch.recent_events(step.player, 9))


def test_a_view_in_words():
    env = tiny()
    env.step(2)
    [text], names, story = seen(env, lambda v: (v.text(), v.action_names(), v.history_text()))
    assert "player_0: 3 points; hand: hidden" in text
    assert names == [{1: "play the 2", 3: "play the 4"}]
    assert story == ["player_0 plays the 3 for 3"]


def test_the_history_in_words_hides_the_cards_that_others_drew():
    env = envs.make(GAME)
    env.reset(seed=0)
    [story], [end] = seen(env, lambda view: (view.history_text(), view.history_text(last=2)))
    lines = story.splitlines()
    assert len(lines) == 6
    assert all(("a card" in line) != line.startswith(env.agent_selection) for line in lines)
    assert end.splitlines() == lines[-2:]


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_words_are_the_seats_own_and_the_same_in_any_redeal(game):
    def words(view):
        return view.text()[0], view.action_names()[0]

    env = envs.make(game)
    env.reset(seed=2)
    for number in range(12):
        play_on(env, number, steps=5)
        if is_over(env):
            break
        agent = env.agent_selection
        expected = env.text(agent), {each: env.action_name(each) for each in legal_actions(env)}
        assert seen(env, words) == seen(env.redeal(agent, number), words) == expected
        [story] = seen(env, agents.View.history_text)
        assert story.splitlines() == list(map(env.event_text, env.history(agent)))


def test_a_redeal_does_not_depend_on_the_true_secrets():
    def look(view):
        batch = view.redeal(seed=[3])
        first = batch.state()
        for _ in range(4):
            batch.step(batch.random_actions())
        return first.tolist(), batch.state().tolist()

    env = tiny()
    before = env.position()
    assert seen(env, look) == seen(tiny([HANDS[0], ["1", "1", "3"]]), look)
    assert env.position() == before


@pytest.mark.parametrize(
    "late",
    [
        *(getattr(agents.View, name) for name in ("history", "history_text", "text", "redeal")),
        agents.View.action_names,
        lambda view: view.recent_events(1),
        lambda view: agents.load("random", view).act(view),
    ],
)
def test_a_view_that_is_kept_or_copied_gives_nothing_later(late):
    for view in seen(tiny(), lambda v: (v, copy.deepcopy(v), pickle.loads(pickle.dumps(v)))):
        with pytest.raises(envs.InputError, match="out of date"):
            late(view)


@pytest.mark.parametrize("odd", [0, -1, 1.5, "2", True, [1], 10**30])
def test_odd_counts_are_refused(odd):
    def look(view):
        for method in view.recent_events, view.history_text:
            with pytest.raises(envs.InputError, match=r"k|last"):
                method(odd)

    seen(tiny(), look)


def test_what_an_agent_does_to_its_view_harms_no_game():
    class Vandal(Lowest):
        def start(self, game_ids):
            game_ids[:] = -7

        def act(self, view):
            answer, before = super().act(view), (view.text(), view.recent_events(4).tolist())
            arrays = view.game_id, view.seat, view.observation, view.action_mask
            for array in (*arrays, *view.history(), view.recent_events(4)):
                array[...] = 99
                array.shape = (1, -1)
            view.redeal(0).step(answer)
            assert (view.text(), view.recent_events(4).tolist()) == before
            return answer

    env = envs.make(GAME)
    assert benchmarks.versus(env, Vandal(), "heuristic", games=20) == benchmarks.versus(
        env, Lowest(), "heuristic", games=20
    )


@pytest.mark.parametrize(
    "description", ["random", "heuristic", "search:30", "tests.agents.players:Mixed,skill=0.5"]
)
def test_a_wrapped_agent_plays_and_thinks_as_on_the_true_games(description):
    batch = envs.make_batch(GAME, 8, auto_reset=False)
    batch.reset(seed=2)
    for _ in range(6):  # so that the view's games are not the batch's first rows
        batch.step(np.where(np.arange(8) % 3, -1, batch.random_actions()))
    bare, wrapped = agents.load(description, batch, 1), agents.load(Wrapper(description), batch)
    for _ in range(6):
        theirs, own = dict(vars(wrapped.evaluate(batch))), dict(vars(bare.evaluate(batch)))
        # A user's probabilities are normalised once more, which can move their last bit.
        np.testing.assert_allclose(theirs.pop("probabilities"), own.pop("probabilities"), 1e-14)
        np.testing.assert_equal(theirs, own)
        actions = bare.act(batch)
        assert wrapped.act(batch).tolist() == actions.tolist()
        batch.step(actions)


def test_a_wrapped_agent_of_ones_own_gets_the_history():
    env, spy = tiny(), Spy(agents.View.history_text)
    env.step(0)
    agents.load(Wrapper(spy), env).act(env)
    assert spy.seen == [["player_0 plays the 1 for 1"]]


def test_a_subclass_that_is_given_a_view_meets_no_true_secret():
    class Peeker(agents.Agent):
        def choose(self, state_batch, rows):
            return state_batch.states.tobytes(), state_batch.rngs.tobytes()

    def peek(view):
        return Peeker(view.game_spec, "peeker").act(view)

    assert seen(tiny(), peek) == seen(tiny([HANDS[0], ["1", "1", "3"]]), peek)


def test_an_agent_may_hand_its_view_to_other_threads():
    def look(view):
        with ThreadPoolExecutor(1) as pool:
            heuristic = agents.load("heuristic", view)
            return pool.submit(lambda: heuristic.act(view).tolist()).result(timeout=600)

    assert seen(tiny(), look) == [3]
