import threading
from types import SimpleNamespace

import numpy as np
import pytest

from tests.agents.players import Lowest, Mixed
from tests.envs.tables import table_at
from tests.tiny.game import GAME
from vexzoo import agents, envs
from vexzoo.agents import Evaluation

NAN = float("nan")


def tiny():
    """The legal actions are 0, 2 and 3."""
    return table_at(GAME, {"points": [0, 0], "hands": [["1", "3", "4"], ["2", "2", "4"]]})


def answering(answer):
    player = Lowest()
    player.evaluate = lambda view: answer
    return agents.load(player, tiny())


def test_search_gives_each_actions_win_share():
    # The unseen cards are all 3s. The 4, then 3, 2, 3 loses 6 to 7; the 2 first wins 8 to 7.
    position = {
        "points": [2, 4],
        "hands": [["2", "4"], ["3", "3"]],
        "discards": ["1", "1", "1", "2", "2", "4", "4"],
    }
    env = table_at(GAME, position)
    found = agents.load("search:20", env, seed=0).evaluate(env)
    assert found.probabilities[0] == pytest.approx([0, 1, 0, 0], abs=1e-6)  # no doubt is left
    assert found.values.tolist() == [1]
    np.testing.assert_array_equal(found.action_values, [[NAN, 1, NAN, 0]])


def test_search_gives_a_value_where_the_move_is_forced():
    # The 2 scores, and so does the 3 after it: 6 to 7.
    position = {
        "points": [4, 4],
        "hands": [["2"], ["3"]],
        "discards": ["1", "1", "1", "2", "2", "4", "4", "4"],
    }
    env = table_at(GAME, position)
    assert agents.load("search:20", env, seed=0).evaluate(env).values.tolist() == [0]


def test_an_action_that_met_few_worlds_is_judged_beside_the_favourite():
    from vexzoo.agents.search.root import Tries, _note, action_values
    from vexzoo.envs.core.spec.records import new_records

    tries = new_records(Tries, 4)
    for world, usual in enumerate([0.9, 0.7, 0.1, 0.3]):
        _note(tries[0], usual, usual)
        if world < 2:  # two lucky worlds, in which one action is a little worse and one loses
            _note(tries[1], usual - 0.1, usual)
            _note(tries[2], 0.0, usual)
    np.testing.assert_allclose(action_values(tries[None]), [[0.5, 0.4, 0.0, NAN]], atol=1e-9)


@pytest.mark.parametrize(
    "agent", ["random", "heuristic", "search:30", "tests.agents.players:Mixed,skill=0.5"]
)
def test_asking_changes_no_choice_and_shows_no_secret(agent):
    batch, twin = envs.make_batch(GAME, 12), envs.make_batch(GAME, 12)
    step = batch.reset(seed=3)
    asked, left_alone = (agents.load(agent, batch, seed=1) for _ in range(2))
    for number in range(5):
        twin.restore(batch.snapshot())
        twin.redeal(step.player, number)
        found = asked.evaluate(batch)
        np.testing.assert_equal(vars(asked.evaluate(twin)), vars(found))
        assert found.probabilities.sum(axis=1) == pytest.approx(np.ones(12))
        assert not found.probabilities[step.action_mask == 0].any()
        actions = asked.act(batch)
        assert actions.tolist() == left_alone.act(batch).tolist()
        assert found.probabilities[np.arange(12), actions].all()
        step = batch.step(actions)


def test_a_game_that_is_over_has_no_probabilities_and_no_value():
    batch = envs.make_batch(GAME, 2, auto_reset=False)
    batch.reset(seed=0)
    bot = agents.load("search:20", batch, seed=0)
    for over in range(2):
        for _ in range(6):
            batch.step(np.where(np.arange(2) == over, batch.random_actions(), -1))
        found = bot.evaluate(batch)
        assert found.probabilities.sum(axis=1).tolist() == [0, 1 - over]
        assert np.isnan(found.values).tolist() == [True, bool(over)]


@pytest.mark.parametrize("kind", [Evaluation, SimpleNamespace])
def test_a_users_evaluation_is_passed_on(kind):
    answer = kind(
        probabilities=[[0.5, 0, 0.5, 0]], values=[0.4], action_values=[[0.3, 9, 0.5, NAN]]
    )
    found = answering(answer).evaluate(tiny())
    assert (found.probabilities.tolist(), found.values.tolist()) == ([[0.5, 0, 0.5, 0]], [0.4])
    np.testing.assert_array_equal(found.action_values, [[0.3, NAN, 0.5, NAN]])


def test_a_user_may_give_the_probabilities_alone():
    found = answering(np.float16([[1, 0, 1, 1]]) / 3).evaluate(tiny())
    assert found.probabilities[0] == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3])
    assert found.values is found.action_values is None


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (None, "array of numbers"),
        ("1", "array of numbers"),
        ([[1, 0], [0]], "array of numbers"),
        ([1, 0, 0, 0], r"shape \(1, 4\)"),
        ([[0.5, 0.5, 0, 0]], "0 for illegal"),
        ([[0.5, 0, 0, 0]], "add up to 1"),
        ([[NAN, 0, 1, 0]], "add up to 1"),
        ([[2, 0, -1, 0]], "from 0 to 1"),
        (Evaluation([[1, 0, 0, 0]], [-0.5]), "values must be from 0 to 1"),
        (Evaluation([[1, 0, 0, 0]], [[0.5]]), "values must have the shape"),
        (Evaluation([[1, 0, 0, 0]], None, [[np.inf] * 4]), "action_values must be from"),
    ],
)
def test_a_bad_evaluation_is_refused(answer, problem):
    with pytest.raises(agents.AgentError, match=f"the agent Lowest: .*{problem}"):
        answering(answer).evaluate(tiny())


def test_an_agent_that_cannot_be_copied_is_told_to_give_evaluate():
    player = Mixed(0.5)
    player.lock = threading.Lock()
    with pytest.raises(agents.AgentError, match=r"needs a method evaluate\(view\)"):
        agents.load(player, tiny()).evaluate(tiny())
