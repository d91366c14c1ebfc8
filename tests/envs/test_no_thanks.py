"""The game in one file: its rules, from written positions, and the contract."""

from dataclasses import replace
from pathlib import Path

import pytest

from examples import no_thanks
from examples.no_thanks import GAME, HIGHEST, LEFT_IN_THE_BOX, LOWEST, Move
from vexzoo import agents, benchmarks, envs
from vexzoo.envs import authoring as vz
from vexzoo.envs import testing


def check_position(state, config):
    vz.require(LOWEST <= state.card <= HIGHEST, "card: there is no such card")


WRITABLE = replace(GAME, check_position=check_position)


def at(card, pot=0, chips=(5, 5, 5), cards=((), (), ()), to_come=()):
    """With player_0 to act. The first card to come is turned up next."""
    seats = [f"player_{seat}" for seat in range(3)]
    state = {
        "card": card,
        "pot": pot,
        "to_come": len(to_come),
        "unseen": [*[LOWEST] * LEFT_IN_THE_BOX, *reversed(to_come)],
        "chips": dict(zip(seats, chips, strict=True)),
        "cards": dict(zip(seats, cards, strict=True)),
    }
    env = envs.make(WRITABLE)
    env.reset(options={"position": {"state": state}})
    return env


def test_it_is_short():
    assert len(Path(no_thanks.__file__).read_text(encoding="utf-8").splitlines()) < 150


@pytest.mark.slow
def test_it_keeps_the_contract():
    testing.check_game(GAME)


@pytest.mark.parametrize(("players", "chips"), [(3, 11), (4, 11), (5, 11), (6, 9), (7, 7)])
def test_a_game_has_its_chips_and_24_of_the_33_cards(players, chips):
    env = envs.make(GAME, num_players=players)
    env.reset(seed=players)
    state = env.position()["state"]
    assert list(state["chips"].values()) == [chips] * players
    assert sorted([state["card"], *filter(None, state["unseen"])]) == list(range(3, 36))
    for _ in range(24):
        assert not any(env.terminations.values())
        env.step(Move.TAKE)
    assert all(env.terminations.values())


def test_refusing_costs_a_chip_and_the_taker_gets_the_pot_and_goes_on():
    env = at(20, pot=2, to_come=[7, 8])
    env.step(Move.REFUSE)
    env.step(Move.TAKE)
    state = env.position()["state"]
    assert (state["card"], state["pot"], env.agent_selection) == (7, 0, "player_1")
    assert list(state["chips"].values()) == [4, 8, 5] and state["cards"]["player_1"] == [20]


def test_without_a_chip_the_card_must_be_taken():
    assert at(35, chips=(0, 5, 5)).last()[0]["action_mask"].tolist() == [0, 1]


def test_only_the_lowest_of_a_run_counts_and_equal_totals_share_the_win():
    env = at(9, pot=1, chips=(2, 0, 8), cards=([8, 10, 11], [3, 4, 35], [13]))
    env.step(Move.TAKE)
    assert env.results()["scores"] == [3 - 8, -3 - 35, 8 - 13]
    assert env.results()["shares"] == [0.5, 0, 0.5]


def test_the_search_needs_no_heuristic():
    env = at(9, pot=1, chips=(2, 2, 2), cards=([8, 10], [12], [15]))  # taking it wins
    assert {agents.load("search:50", env, seed=seed).act(env) for seed in range(5)} == {Move.TAKE}
    won = benchmarks.versus(envs.make(GAME), "search:50", "random", games=30, seed=0)
    assert won.low > won.fair
