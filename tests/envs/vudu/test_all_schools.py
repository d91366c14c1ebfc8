"""The set with both expansions, and its curses that cost dice."""

import functools
import itertools

import numpy as np
import pytest

from tests.envs.vudu import circle as tables
from tests.envs.vudu.circle import ALWAYS, NEVER, do, facts, is_near, on, points, suffering
from vexzoo import envs
from vexzoo.envs.registry import make_game_spec

circle = functools.partial(tables.circle, card_set="all_schools")


def test_it_has_the_cards_of_three_boxes():
    cards, default = (make_game_spec("vudu", card_set=each).cards for each in ("all_schools", None))
    assert cards.schools[:4] == default.schools[:4]
    assert [(each.name, each.breaking, len(each.curses)) for each in cards.schools[4:]] == [
        ("Barbarian", "stubborn", 10),
        ("Shadow", "plain", 10),
        ("Thicket", "plain", 10),
    ]
    assert (cards.goal, cards.stubborn_points) == (11, 1)
    env = envs.make("vudu", card_set="all_schools", num_players=8)
    env.reset(seed=0)
    piles = facts(env, "curse_pile", "artifact_pile", "permanent_pile")
    assert list(map(len, piles)) == [2 * 12 + 2 * 10 - 8, 13 + 5 + 5, 10 + 5 + 5]


def test_each_game_draws_two_of_the_four_schools_evenly():
    batch = envs.make_batch("vudu", 3000, card_set="all_schools", observation="plain")
    layout = envs.observation_layout("vudu", card_set="all_schools", observation="plain")
    schools = layout["schools"].read(batch.reset(seed=0).observation)
    assert (schools[:, :3].sum(axis=1) == 2).all() and (schools[:, 3:].sum(axis=1) == 2).all()
    for pair in itertools.combinations(range(3, 7), 2):
        assert is_near(schools[:, pair].all(axis=1), 1 / 6)


@pytest.mark.parametrize(
    ("curses", "dice"),
    [(["Blood Oath"], 5), (["Boulder Carry"], 3), (["Boulder Carry", "Twin Hammers"], 2)],
    ids=["no loss", "two fewer", "but at least two"],
)
def test_a_turn_starts_without_the_dice_that_its_curses_cost(curses, dice):
    victim = {"suffers": [on(curse, 2) for curse in curses]}
    env = do(circle({}, victim, clumsiness=NEVER), "end")
    assert len(env.position()["dice"]) == dice
    assert len(do(env, "end").position()["dice"]) == 5  # the next seat's
    assert len(circle(victim, dice=None).position()["dice"]) == dice


@pytest.mark.parametrize(("answer", "paid", "dice"), [("shout", 1, 3), ("let", 2, 5)])
def test_no_pays_less_and_leaves_the_victim_short_of_dice(answer, paid, dice):
    env = circle({"suffers": [on("Boulder Carry", 1)]}, clumsiness=ALWAYS)
    do(env, "end", answer, "end", "end", "end")
    assert (points(env)[1], len(env.position()["dice"])) == (paid, dice)


def test_breaking_on_purpose_gives_no_dice_back_in_that_turn():
    env = do(circle({"suffers": [on("Boulder Carry", 1)]}, dice="star bat bat"), "break")
    assert suffering(env)[0] == [] and facts(env, "dice") == (["star", "bat", "bat"],)


def test_a_curse_beyond_the_first_word_of_a_set_is_held_cast_and_discarded():
    me = {"curses": ["Oak Roots", "Stalking Cat"]}  # the second and the last of 76
    env = circle(me, dice="pumpkin raven raven bat", clumsiness=ALWAYS)
    assert np.flatnonzero(env.describe("player_0")["curses"][:, 0]).tolist() == [1, 75]
    do(env, "cast Stalking Cat", "put Stalking Cat on player_1", "end")
    assert env.position()["seats"][0]["curses"] == ["Oak Roots"]
    assert facts(env, "curse_discards") == (["Stalking Cat"],) and points(env)[0] == 3 + 2


def test_the_text_and_the_rules_name_the_lost_dice():
    env = circle({"suffers": [on("Boulder Carry", 1)]})
    assert "stubborn; costs its victim 2 dice; ties up legs" in env.text("player_0")
    assert "| 1 / 2, −2 dice |" in envs.rules_text("vudu", card_set="all_schools")
