"""Agents as OpenSpiel's policies, and its exact answers for them."""

import runpy
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from vexzoo import agents, envs

pytest.importorskip("pyspiel")
exact = runpy.run_path(str(Path(__file__).parents[1] / "exact.py"))


class Caller:
    def act(self, view: agents.View) -> Any:
        return np.ones(len(view), np.int64)


class Boaster(Caller):
    """It states even odds, and always calls."""

    def evaluate(self, view: agents.View) -> Any:
        return view.action_mask / view.action_mask.sum(axis=1, keepdims=True)


class Gambler:
    """It raises half of the time that it may, and states nothing."""

    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)

    def act(self, view: agents.View) -> Any:
        return 1 + view.action_mask[:, 2] * self.rng.integers(2, size=len(view))


def test_our_information_states_are_open_spiels_one_to_one() -> None:
    env, pairs = envs.make(exact["GAME"]), set()
    for bets, seeds in exact["decisions"]().items():
        for theirs, seed in seeds:
            env.reset(seed=seed)
            for bet in bets:
                env.step(bet)
            pairs.add((theirs, env.information_state(env.agent_selection)))
    assert len(pairs) == len(dict(pairs)) == len({ours for _, ours in pairs}) == 936


def test_uniform_play_has_its_known_nash_conv() -> None:
    assert exact["nash_conv"](exact["as_policy"]("random")) == pytest.approx(4.7472, abs=1e-4)


@pytest.mark.parametrize("agent", [Caller(), Boaster()])
def test_an_agent_that_never_varies_is_taken_as_it_plays(agent: Any) -> None:
    table = exact["as_policy"](agent)
    assert (table.action_probability_array == [0, 1, 0]).all()
    assert exact["chips_won"](table, table) == pytest.approx(0)


def test_an_agent_that_states_nothing_is_sampled() -> None:
    table = exact["as_policy"](Gambler())
    raises = table.action_probability_array[table.legal_actions_mask[:, 2] == 1, 2]
    assert raises.mean() == pytest.approx(0.5, abs=0.02) and raises.std() < 0.12
