"""The slip model, the stubborn "NO!" and contagion."""

import numpy as np
import pytest

from tests.envs.tables import story
from tests.envs.vudu.circle import (
    ALWAYS,
    NEVER,
    choices,
    circle,
    copies_of,
    do,
    facts,
    is_near,
    on,
    points,
    suffering,
)
from vexzoo import envs

GAMES = 4000


def points_after_my_test(curses, clumsiness):
    env = envs.make("vudu", clumsiness=clumsiness)
    env.reset(options={"position": {"seats": [{"points": 3, "suffers": curses}, {}, {}, {}]}})
    batch = copies_of(env, GAMES)
    batch.step(np.full(GAMES, choices(env)["end the turn"]))
    return batch.state_batch.states["points"]


@pytest.mark.parametrize(
    ("others", "clumsiness", "chance"),
    [
        ([], 1, 0.3),
        ([], 0.5, 0.15),
        ([], [2, 0, 0, 0], 0.6),
        ([], [0, 2, 2, 2], 0.0),
        ([], 10, 0.95),
        ([on("Oak Roots", 2)], 1, 0.3),  # legs only
        ([on("Harp Strings", 2)], 1, 0.45),
        ([on("Top Hat", 2)], 1, 0.45),  # two shared body parts count once
        ([on("Harp Strings", 2), on("Owl's Neck")], 1, 0.6),
    ],
)
def test_the_slip_rate_of_a_curse_on_hands_and_head(others, clumsiness, chance):
    scores = points_after_my_test([on("Stag's Antlers", 1), *others], clumsiness)
    assert is_near(scores[:, 1] > 0, chance)


def test_each_slip_is_settled_before_the_next_chance_is_worked_out():
    scores = points_after_my_test([on("Harp Strings", 1), on("Drum Call", 2)], 1)
    older_broke, younger_broke = scores[:, 1] > 0, scores[:, 2] > 0
    assert is_near(younger_broke[older_broke], 0.3) and is_near(younger_broke[~older_broke], 0.45)


def test_a_slip_pays_the_caster_and_discards_the_curse():
    env = do(circle({"suffers": [on("Oak Roots", 2)]}, clumsiness=ALWAYS), "end the turn")
    assert points(env) == [0, 0, 2, 0] and suffering(env)[0] == []
    assert facts(env, "curse_discards", "player") == (["Oak Roots"], 1)


def test_only_the_seat_that_ends_its_turn_is_tested():
    env = do(circle({}, {"suffers": [on("Oak Roots", 2)]}, clumsiness=ALWAYS), "end the turn")
    assert points(env) == [0] * 4


def test_curses_are_tested_once_each_and_oldest_first():
    names = ["Harp Strings", "Cold Feet", "Oak Roots"]
    me = {"points": 4, "suffers": [on(names[0], 1), on(names[1]), on(names[2], 2)]}
    told = story(do(circle(me, clumsiness=ALWAYS), "end the turn"))
    assert [line for line in told if "slips" in line] == [f"player_0 slips on {n}" for n in names]


def test_the_order_of_the_curses_on_any_seat_is_observed():
    curses = [on("Moor Fog", 0), on("Cold Feet"), on("Oak Roots", 2)]
    foggy = {"suffers": curses[:1]}
    views = {
        circle({}, {"points": 3, "suffers": order}, foggy, foggy).last()[0]["observation"].tobytes()
        for order in (curses, curses[::-1], [*curses[1:], curses[0]])
    }
    assert len(views) == 3


@pytest.mark.parametrize(
    ("before", "milestone", "after"), [(5, 3, 4), (4, 3, 3), (3, 3, 3), (2, 3, 2), (5, 6, 5)]
)
def test_a_permanent_curse_stays_and_costs_a_point_above_the_milestone(before, milestone, after):
    me = {"points": before, "milestone": milestone, "suffers": [on("Cold Feet")]}
    env = do(circle(me, clumsiness=ALWAYS), "end the turn")
    assert points(env) == [after, 0, 0, 0] and suffering(env)[0] == ["Cold Feet"]


def test_no_keeps_a_barbarian_curse_for_one_point():
    env = do(circle({"suffers": [on("Shield Wall", 2)]}, clumsiness=ALWAYS), "end the turn")
    assert set(choices(env)) == {'shout "NO!" and keep Shield Wall', "let Shield Wall break"}
    assert points(do(env, "shout")) == [0, 0, 1, 0] and suffering(env)[0] == ["Shield Wall"]
    assert env.agent_selection == "player_1"


def test_without_no_it_breaks_for_its_breaking_points():
    env = do(circle({"suffers": [on("Shield Wall", 2)]}, clumsiness=ALWAYS), "end the turn", "let")
    assert points(env) == [0, 0, 3, 0] and facts(env, "curse_discards") == (["Shield Wall"],)


def test_no_can_be_repeated_on_one_card():
    env = circle({"suffers": [on("Shield Wall", 2)]}, clumsiness=[ALWAYS, NEVER, NEVER], players=3)
    for shouts in (1, 2, 3):
        do(env, "end the turn", "shout", "end the turn", "end the turn")
        assert points(env) == [0, 0, shouts] and suffering(env)[0] == ["Shield Wall"]
    assert points(do(env, "end the turn", "let")) == [0, 0, 6]


@pytest.mark.parametrize(("answer", "paid"), [("shout", 1), ("let", 2)])
def test_the_test_goes_on_after_the_answer(answer, paid):
    me = {"suffers": [on("Harp Strings", 1), on("War Cry", 2), on("Oak Roots", 3)]}
    env = do(circle(me, clumsiness=ALWAYS), "end the turn")
    assert points(env) == [0, 1, 0, 0]
    assert points(do(env, answer)) == [0, 1, paid, 2]


def test_the_point_for_no_can_win_the_game():
    env = circle({"suffers": [on("War Cry", 1)]}, {"points": 10}, clumsiness=ALWAYS)
    assert do(env, "end the turn", "shout").results()["shares"] == [0, 1, 0, 0]


def test_only_a_barbarian_curse_can_be_broken_on_purpose():
    curses = [on("Oak Roots", 1), on("Peckish", 1), on("Shield Wall", 1), on("Cold Feet")]
    env = circle({"points": 3, "suffers": curses}, target=0)
    assert set(choices(env, "break")) == {"break Shield Wall on purpose"}
    assert points(do(env, "break")) == [3, 3, 0, 0] and env.agent_selection == "player_0"
    assert suffering(env)[0] == ["Oak Roots", "Peckish", "Cold Feet"]


def test_a_zombie_curse_passes_to_the_targets_holder_as_its_youngest():
    holder = {"suffers": [on("Oak Roots", 0)]}
    env = circle({"suffers": [on("Peckish", 3)]}, {}, holder, target=2, clumsiness=ALWAYS)
    do(env, "end the turn")
    assert suffering(env) == [[], [], ["Oak Roots", "Peckish"], []]
    assert points(env) == [0, 0, 0, 2]  # once: the new victim's test is yet to come
    assert facts(env, "target", "buried", "curse_discards") == (2, [], [])


def test_a_zombie_curse_passes_on_twice_and_pays_its_first_caster_each_time():
    first, second = {"suffers": [on("Loose Jaw", 3)]}, {"curses": ["Oak Roots"]}
    env = do(circle(first, second, target=1, clumsiness=ALWAYS), "end the turn")
    position = env.position() | {"dice": ["star", "raven"]}
    env.reset(options={"position": position})
    do(env, "cast", "put Oak Roots on player_2")  # the Target moves on, and the turn ends
    assert env.position()["seats"][2]["suffers"] == [on("Oak Roots", 1), on("Loose Jaw", 3)]
    assert points(env) == [0, 1, 0, 2]


@pytest.mark.parametrize("holder", [3, 0], ids=["its caster", "its breaker"])
def test_a_zombie_curse_leaves_the_game_and_still_pays_when_the_target_is_with(holder):
    env = circle({"suffers": [on("Peckish", 3)]}, target=holder, clumsiness=ALWAYS)
    assert points(do(env, "end the turn")) == [0, 0, 0, 2] and suffering(env) == [[]] * 4
    assert facts(env, "buried", "curse_discards") == (["Peckish"], [])


def test_a_zombie_curse_that_passes_on_cannot_be_cancelled():
    holder = {"artifacts": ["Salt Circle"]}
    env = circle({"suffers": [on("Peckish", 3)]}, {}, holder, target=2, clumsiness=ALWAYS)
    assert suffering(do(env, "end the turn"))[2] == ["Peckish"]
    assert env.agent_selection == "player_1"


def test_a_zombie_curse_caught_on_my_own_turn_is_tested_when_i_end_it():
    me, victim = {"artifacts": ["Sneezing Powder"]}, {"suffers": [on("Loose Jaw", 3)]}
    env = do(circle(me, victim, target=0, clumsiness=ALWAYS), "play")
    assert suffering(env)[0] == ["Loose Jaw"] and points(env) == [0, 0, 0, 1]
    assert points(do(env, "end the turn")) == [0, 0, 0, 2]
    assert facts(env, "buried") == (["Loose Jaw"],)


def test_breaking_points_bring_the_caster_a_permanent_curse_out_of_turn():
    me = {"suffers": [on("Oak Roots", 2)]}
    env = circle(me, {}, {"points": 2}, clumsiness=ALWAYS, permanent_pile=["Cold Feet"])
    assert suffering(do(env, "end the turn")) == [[], [], ["Cold Feet"], []]


def test_two_permanent_slips_in_one_test_stop_at_the_milestone():
    me = {"points": 7, "suffers": [on("Cold Feet"), on("Owl's Neck")]}
    assert points(do(circle(me, clumsiness=ALWAYS), "end the turn")) == [6, 0, 0, 0]
