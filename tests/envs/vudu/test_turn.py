"""Dice, drawing, casting, the Target, and the win."""

import numpy as np
import pytest

from tests.envs.tables import story
from tests.envs.vudu.circle import (
    ALWAYS,
    NEVER,
    choices,
    circle,
    copies_of,
    default_set,
    do,
    facts,
    is_near,
    on,
    points,
    suffering,
)
from vexzoo import envs
from vexzoo.envs.vudu.card_set import Edition


def all_but(env, *kept):
    """The names of all curses in the env's game but these."""
    return [name for name in env.position()["curse_pile"] if name not in kept]


def test_a_turn_starts_with_five_fair_and_independent_dice():
    batch = envs.make_batch("vudu", 6000)
    batch.reset(seed=1)
    assert (batch.state_batch.states["num_dice"] == 5).all()
    dice = batch.state_batch.states["dice"][:, :5]
    assert all(is_near(dice == face, 1 / 6) for face in range(6))
    assert is_near((np.diff(dice) != 0).all(axis=1), 6 * 5 * 4 * 3 * 2 / 6**5)


def test_a_reroll_gives_up_one_die_and_rolls_the_others_that_are_not_kept():
    env = circle(dice="pumpkin pumpkin pumpkin bat ghost")
    batch = copies_of(env, 3000)
    batch.step(
        np.full(3000, choices(env)["keep pumpkin, pumpkin, pumpkin, give up a die and roll 1 die"])
    )
    states = batch.state_batch.states
    assert (states["num_dice"] == 4).all() and (states["dice"][:, :3] == 0).all()
    assert all(is_near(states["dice"][:, 3] == face, 1 / 6) for face in range(6))


def test_giving_up_a_die_rolls_at_least_one_other_and_like_dice_count_once():
    assert set(choices(circle(dice="skull skull bat"), "keep")) == {
        "keep nothing, give up a die and roll 2 dice",
        "keep skull, give up a die and roll 1 die",
        "keep bat, give up a die and roll 1 die",
    }


def test_rerolls_go_on_down_to_one_die():
    env = circle({"artifacts": ["Salt Circle"]})
    for left in (4, 3, 2, 1):
        assert len(do(env, "keep nothing").position()["dice"]) == left
    assert set(choices(env)) == {"end the turn"}


@pytest.mark.parametrize(
    "other",
    [
        ["pay raven, bat for a curse"],
        ["pay raven, bat for an artifact"],
        ["cast Mistletoe Crown", "put Mistletoe Crown on player_1"],
        ["play Painted Mask"],
        ["break War Cry"],
    ],
)
def test_any_other_action_ends_the_rerolls(other):
    me = {
        "curses": ["Mistletoe Crown"],
        "artifacts": ["Painted Mask"],
        "suffers": [on("War Cry", 1)],
    }
    env = circle(me)
    assert choices(env, "keep")
    assert not choices(do(env, *other), "keep") and env.agent_selection == "player_0"


def test_i_pick_the_two_dice_that_pay_for_a_draw():
    env = circle(
        dice="skull skull bat ghost", curse_pile=["Oak Roots"], artifact_pile=["Salt Circle"]
    )
    pairs = ["skull, skull", "skull, bat", "skull, ghost", "bat, ghost"]
    assert set(choices(env, "pay")) == {
        f"pay {pair} for {card}" for pair in pairs for card in ("a curse", "an artifact")
    }
    assert facts(do(env, "pay skull, bat for a curse"), "dice") == (["skull", "ghost"],)
    me = do(env, "pay skull, ghost for an artifact").position()["seats"][0]
    assert (me["curses"], me["artifacts"]) == (["Oak Roots"], ["Salt Circle"])


def test_only_the_drawer_sees_the_card():
    env = do(circle(curse_pile=["Oak Roots"]), "pay raven, bat for a curse")
    assert story(env, "player_0")[-1] == "player_0 draws Oak Roots"
    assert story(env, "player_1")[-1] == "player_0 draws a curse"
    assert "Oak Roots" in env.text("player_0") and "Oak Roots" not in env.text("player_1")


def test_there_is_no_hand_limit():
    env = circle({"curses": all_but(circle(), "Oak Roots")})
    assert len(do(env, "pay raven, bat for a curse").position()["seats"][0]["curses"]) == 44


def test_an_empty_deck_is_renewed_from_its_discards():
    env = circle({}, {"curses": all_but(circle(), "Oak Roots")}, curse_discards=["Oak Roots"])
    position = do(env, "pay raven, bat for a curse").position()
    assert position["seats"][0]["curses"] == ["Oak Roots"] and position["curse_discards"] == []


def test_with_nothing_left_to_draw_that_draw_is_illegal():
    no_curses = circle(
        {}, {"curses": all_but(circle(), "Peckish")}, buried=["Peckish"], dice="bat bat"
    )
    assert set(choices(no_curses, "pay")) == {"pay bat, bat for an artifact"}
    no_artifacts = circle({}, {"artifacts": circle().position()["artifact_pile"]}, dice="bat bat")
    assert set(choices(no_artifacts, "pay")) == {"pay bat, bat for a curse"}


def test_a_curse_needs_each_ingredient_as_often_as_it_names_it():
    me = {"curses": ["Salmon of Wisdom", "Oak Roots"]}
    assert set(choices(circle(me, dice="star raven bat"), "cast")) == {"cast Oak Roots"}
    assert set(choices(circle(me, dice="star bat bat"), "cast")) == {"cast Salmon of Wisdom"}


def test_casting_pays_the_ingredients_scores_and_hands_the_victim_the_target():
    env = do(circle({"curses": ["Standing Stone"]}), "cast", "put Standing Stone on player_2")
    assert facts(env, "dice", "target", "player") == (["pumpkin", "star"], 2, 0)
    assert points(env) == [2, 0, 0, 0] and suffering(env) == [[], [], ["Standing Stone"], []]


def test_the_victim_is_an_opponent_without_the_target():
    env = do(circle({"curses": ["Oak Roots"]}, target=2), "cast")
    assert set(choices(env)) == {"put Oak Roots on player_1", "put Oak Roots on player_3"}


def test_two_curses_in_one_turn_go_to_two_victims():
    env = circle({"curses": ["Oak Roots", "Mistletoe Crown"]}, players=3, clumsiness=NEVER)
    do(env, "cast Oak Roots", "put Oak Roots on player_2", "cast Mistletoe Crown")
    assert suffering(env) == [[], ["Mistletoe Crown"], ["Oak Roots"]]  # the only victim: not asked


def test_a_curse_on_every_opponent_leaves_the_target_and_cannot_be_cancelled():
    env = do(circle({"curses": ["Moor Fog"]}, {"artifacts": ["Salt Circle"]}, target=3), "cast")
    assert suffering(env) == [[], ["Moor Fog"], ["Moor Fog"], ["Moor Fog"]]
    assert facts(env, "target", "player") == (3, 0) and points(env) == [2, 0, 0, 0]


def test_its_first_slip_pays_once_and_ends_it_for_all():
    foggy = {"suffers": [on("Moor Fog", 3)]}
    env = do(circle(foggy, foggy, foggy, clumsiness=ALWAYS), "end the turn", "end the turn")
    assert points(env) == [0, 0, 0, 1] and suffering(env) == [[]] * 4
    assert facts(env, "curse_discards") == (["Moor Fog"],)


def test_unspent_dice_are_lost_and_the_next_seat_rolls_five():
    env = do(circle(player=3, dice="bat bat"), "end the turn")
    assert facts(env, "player", "phase") == (0, "roll") and len(env.position()["dice"]) == 5


@pytest.mark.parametrize(
    ("me", "asked"),
    [
        ({}, False),
        ({"curses": ["Oak Roots"]}, False),  # no curse has one ingredient
        ({"artifacts": ["Salt Circle"]}, True),  # useless now, but only I know that
        ({"suffers": [on("War Cry", 1)]}, True),
    ],
)
def test_a_turn_ends_unasked_only_if_all_can_see_that_nothing_is_left(me, asked):
    env = do(circle(me, dice="bat bat bat"), "pay bat, bat for a curse")
    assert env.agent_selection == ("player_0" if asked else "player_1")


def test_passing_a_milestone_brings_a_permanent_curse():
    env = circle({"points": 2, "curses": ["Standing Stone"]}, permanent_pile=["Cold Feet"])
    assert suffering(do(env, "cast", "put Standing Stone on player_1"))[0] == ["Cold Feet"]
    assert env.position()["seats"][0]["milestone"] == 3


def test_a_milestone_brings_one_only_the_first_time():
    env = circle({"points": 2, "milestone": 3, "curses": ["Standing Stone"]})
    assert suffering(do(env, "cast", "put Standing Stone on player_1"))[0] == []


def test_a_milestone_brings_none_from_an_empty_deck():
    permanents = [each["name"] for each in default_set()["permanent_curses"]]
    veterans = [{"points": 9, "suffers": list(map(on, permanents[n::5]))} for n in range(5)]
    env = circle({"points": 2, "curses": ["Standing Stone"]}, *veterans, players=6)
    assert suffering(do(env, "cast", "put Standing Stone on player_1"))[0] == []
    assert env.position()["seats"][0]["milestone"] == 3


def test_eleven_points_win_at_once():
    env = circle({"points": 8, "curses": ["Stag's Antlers"]})
    do(env, "cast", "put Stag's Antlers on player_1")
    assert env.results()["shares"] == [1, 0, 0, 0] and env.results()["ending"] == "goal_reached"
    assert suffering(env)[0] == []


def test_a_slip_wins_on_anothers_turn_and_stops_the_test():
    me = {"suffers": [on("Oak Roots", 2), on("Harp Strings", 1)]}
    env = do(circle(me, {"points": 10}, {"points": 9}, clumsiness=ALWAYS), "end the turn")
    assert env.results()["shares"] == [0, 0, 1, 0] and points(env) == [0, 10, 11, 0]


def test_shaped_rewards_follow_the_points():
    env = envs.make("vudu", reward="shaped")
    position = {"dice": ["star", "raven"], "seats": [{"curses": ["Oak Roots"]}, {}, {}, {}]}
    env.reset(options={"position": position})
    do(env, "cast", "put Oak Roots on player_1")
    assert list(env.rewards.values()) == pytest.approx([1 / 11, -1 / 33, -1 / 33, -1 / 33])


def test_every_card_is_played_and_none_is_lost_in_seeded_games():
    batch = envs.make_batch("vudu", 300, auto_reset=False, history=True, num_players=6)
    batch.reset(seed=2)
    states, events = batch.state_batch.states, batch.game_spec.game.events
    while (states["ending"] == 0).any():
        batch.step(batch.random_actions())
        artifacts = states["artifacts"]
        elsewhere = artifacts["hands"].sum(axis=(1, 2)) + artifacts["discards"].sum(axis=1)
        assert (artifacts["pile_size"] + elsewhere == 18).all()
    for state in states[:40]:
        position = batch.game_spec.write_position(state)
        held = [name for seat in position["seats"] for name in seat["curses"]]
        active = {curse["name"] for seat in position["seats"] for curse in seat["suffers"]}
        lying = ("buried", "curse_discards", "curse_pile", "permanent_pile")
        names = [*held, *active, *(name for pile in lying for name in position[pile])]
        assert len(names) == len(set(names)) == 24 + 20 + 15
    told = np.concatenate(batch.history(0))
    edition = Edition(batch.game_spec.config, batch.game_spec.cards)
    assert len(set(told[told[:, 0] == events.PLAYED, 2])) == len(edition.artifacts) == 7
    assert len(set(told[told[:, 0] == events.SLIPPED, 2])) == len(edition.burdens) == 71
