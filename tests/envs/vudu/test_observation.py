"""The odds and previews that a learner sees, and the text view."""

import itertools
from collections import Counter

import numpy as np
import pytest

from tests.envs.vudu.circle import choices, circle, do, on
from vexzoo import envs
from vexzoo.envs.registry import make_game_spec
from vexzoo.envs.vudu.actions import Move
from vexzoo.envs.vudu.chances import Reach, chance_of, shape_of
from vexzoo.envs.vudu.dice import covers, faces_in, lacking, one
from vexzoo.envs.vudu.game import GAME


def handful(faces):
    return sum(map(one, faces))


def row_of(env, piece, move, name):
    (action,) = choices(env, name).values()
    return env.describe(env.agent_selection)[piece][env.game_spec.action_ranges[move].index(action)]


def test_the_default_sets_observation_stays_under_a_thousand_floats_at_every_table():
    tables = [each for each in GAME.variants if "card_set" not in each]
    assert all(make_game_spec("vudu", **each).layout.observation_size < 1000 for each in tables)


def test_handfuls_count_as_multisets_do():
    rng = np.random.default_rng(0)
    for _ in range(300):
        dice, needed = (rng.integers(rng.integers(1, 7), size=rng.integers(n)) for n in (8, 6))
        short = (Counter(needed) - Counter(dice)).total()
        assert lacking(handful(dice), handful(needed)) == short
        assert covers(handful(dice), handful(needed)) == (short == 0)
        assert faces_in(handful(dice)) == len(set(dice))


@pytest.mark.parametrize("needed", [[3], [0, 5], [2, 2], [1, 1, 4], [0, 1, 2, 3], [4, 4, 5, 5]])
def test_the_odds_of_one_roll_are_those_of_counting_all_rolls(needed):
    rolls = itertools.product(range(6), repeat=4)
    hits = sum(not Counter(needed) - Counter(roll) for roll in rolls)
    assert chance_of(shape_of(handful(needed)), 4, Reach.AT_ONCE) == pytest.approx(hits / 6**4)


def test_a_rerolls_row_shows_the_odds_of_my_curse():
    env = circle({"curses": ["Oak Roots"]}, dice="pumpkin skull star bat ghost")  # lacks a raven
    at_once, in_the_end, worth = 1 - (5 / 6) ** 3, 1 - (5 / 6) ** (3 + 2 + 1), (1 + 2) / 4
    expected = [3 / 5, in_the_end, in_the_end * worth, at_once, at_once * worth]
    assert row_of(env, "rerolls", Move.REROLL, "keep star, give") == pytest.approx(expected)
    assert row_of(env, "rerolls", Move.REROLL, "keep bat, give") == pytest.approx([0.6, 0, 0, 0, 0])
    assert not env.describe("player_1")["rerolls"].any()


def test_an_artifacts_reroll_is_a_single_roll():
    me = {"curses": ["Oak Roots"], "artifacts": ["Knucklebones"]}
    env = do(circle(me, dice="star bat"), "play")
    assert row_of(env, "rerolls", Move.REROLL, "keep star")[1] == pytest.approx(1 / 6)


def test_a_payments_row_shows_what_the_other_dice_still_cast():
    env = circle({"curses": ["Oak Roots"]})
    sparing = row_of(env, "payments", Move.DRAW_CURSE, "pay pumpkin, skull for a curse")
    wasting = row_of(env, "payments", Move.DRAW_CURSE, "pay star, bat for a curse")
    assert (sparing.tolist(), wasting.tolist()) == ([0.75, 0.75, 0.5], [0, 0.75, 0.5])


def test_an_opponents_row_shows_how_likely_the_curse_is_to_slip_there():
    env = do(circle({"curses": ["Oak Roots"]}, {}, {"suffers": [on("Bog Boots", 1)]}), "cast")
    assert env.describe("player_0")["opponents"][:, 8] == pytest.approx([0.15, 0.225, 0.15])


def test_the_plain_observation_says_where_each_curse_is():
    me, opponent = {"curses": ["Oak Roots"]}, {"points": 4, "suffers": [on("Bard's Burr", 2)]}
    position = circle(me, opponent, curse_discards=["Mistletoe Crown"]).position()
    env = envs.make("vudu", observation="plain")
    env.reset(options={"position": position})
    seen = env.describe("player_0")
    assert np.flatnonzero(seen["curses"]).tolist() == [1]  # these three are the first curses
    assert seen["whereabouts"][:3].tolist() == [[-1, 0, 0], [0, 0, 0], [2 / 4, 1 / 4, 3 / 4]]
    assert seen["opponents"][0] == pytest.approx([4 / 11, 3 / 11, 0, 0, 0, 0, 0, 1])
    assert not env.describe("player_1")["curses"].any()


def test_the_text_view():
    me = {"curses": ["War Cry"], "artifacts": ["Painted Mask"]}
    opponent = {"points": 4, "curses": ["Wild Hunt"], "suffers": [on("Peckish", 0)]}
    assert circle(me, opponent, players=3, target=1).text("player_0").splitlines() == [
        "Schools: Celtic, Egyptian, Zombie, Barbarian. The first to 11 points wins.",
        "player_0: 0 points; 1 curse; 1 artifact",
        "  holds War Cry: pumpkin, skull; 1 to cast, 2 to break; slips 25%; stubborn; "
        "ties up voice",
        "  holds Painted Mask: take the Target",
        "player_1: 4 points; milestone 3; 1 curse; 0 artifacts",
        "  suffers Peckish: pays player_0 2; slips 20%; contagious; ties up voice",
        "player_2: 0 points; 0 curses; 0 artifacts",
        "Piles: 41 curses, 17 artifacts, 15 permanent curses.",
        "Target: player_1. Dice of player_0: pumpkin, skull, star, raven, bat.",
        "player_0 is to roll again, spend dice, play an artifact or end the turn.",
    ]
