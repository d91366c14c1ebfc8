"""Options, sets and positions: the default set's promises, and clear refusals."""

import numpy as np
import pytest

from tests.envs.vudu.circle import circle, default_set, on, setup_with
from vexzoo import agents, envs
from vexzoo.envs.registry import make_game_spec


def test_the_default_set_has_the_published_counts_and_ranges():
    cards = make_game_spec("vudu").cards
    assert [(each.name, each.breaking, len(each.curses)) for each in cards.schools] == [
        ("Celtic", "plain", 12),
        ("Egyptian", "plain", 12),
        ("Haitian", "plain", 12),
        ("Zombie", "contagious", 10),
        ("Barbarian", "stubborn", 10),
    ]
    for school in cards.schools:
        for curse in school.curses:
            assert 2 <= len(curse.ingredients) <= 4 and 1 <= curse.casting_points <= 3
            assert curse.breaking_points in ((2, 3) if school.name == "Barbarian" else (1, 2))
            assert 0.1 <= curse.slip_chance <= 0.4 and curse.task and curse.body_parts
    assert sum(curse.every_opponent for school in cards.schools for curse in school.curses) == 2


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"num_players": 2}, "from 3 to 8"),
        ({"num_players": 9}, "from 3 to 8"),
        ({"edition": "base", "num_players": 7}, "3 to 6 players"),
        ({"clumsiness": -0.1}, "from 0 to 10"),
        ({"clumsiness": float("nan")}, "from 0 to 10"),
        ({"clumsiness": True}, "from 0 to 10"),
        ({"clumsiness": [1, 1, 1, "2"]}, "from 0 to 10"),
        ({"clumsiness": [1, 2]}, "each of the 4 seats"),
    ],
)
def test_bad_options_are_refused(options, problem):
    with pytest.raises(envs.InputError, match=problem):
        envs.make("vudu", **options)


def test_the_same_clumsiness_is_the_same_rules_however_it_is_written():
    ways = (2, 2.0, [2, 2, 2, 2], (2.0,) * 4, np.full(4, 2.0))
    assert len({str(make_game_spec("vudu", clumsiness=way).identity()) for way in ways}) == 1


def first_curse(cards, school=0):
    return cards["schools"][school]["curses"][0]


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda s: first_curse(s).update(ingredients=["skul"]), "did you mean 'skull'"),
        (lambda s: first_curse(s).update(body_parts=["tail"]), "body part of 'Mistletoe Crown'"),
        (lambda s: first_curse(s).update(slip_chance=1.5), "slip_chance: should be from 0 to 1"),
        (lambda s: first_curse(s).update(name="cold feet"), "appears twice"),
        (lambda s: first_curse(s).update(task="\x1b[2J"), "printable"),
        (lambda s: first_curse(s, 3).update(every_opponent=True), "only a school with plain"),
        (lambda s: first_curse(s, 4).update(every_opponent=True), "only a school with plain"),
        (lambda s: s["schools"][0].update(breaking="permanent"), "unknown way of breaking"),
        (lambda s: s["artifacts"][0].update(effect="fly"), "unknown effect"),
        (lambda s: s["artifacts"][0].update(copies=90), "more than 96 artifacts"),
        (lambda s: s.update(dice=3), "more ingredients than there are dice"),
        (lambda s: s.update(milestones=[3, 11]), "below the goal"),
        (lambda s: s.update(schools=s["schools"][3:]), "no base school"),
        (lambda s: s.update(schools=s["schools"][:2]), "may have only 4"),
    ],
)
def test_a_bad_set_is_refused(edit, problem):
    cards = default_set()
    edit(cards)
    with pytest.raises(envs.InputError, match=problem):
        setup_with(cards, num_players=5)


def test_spelling_and_order_of_ingredients_leave_the_sets_hash_alone():
    cards = default_set()
    first_curse(cards).update(ingredients=["SKULL", " Pumpkin"], body_parts=["Head"])
    assert setup_with(cards).identity() == make_game_spec("vudu").identity()


def smallest_set():
    curse = first_curse(default_set()) | {"ingredients": ["bat"], "casting_points": 20}
    curses = [curse | {"name": f"curse {n}"} for n in range(8)]
    numbers = {"dice": 2, "goal": 1, "milestones": [], "starting_ingredients": 1}
    schools = [{"name": "only", "curses": curses}]
    return default_set() | numbers | {"artifacts": [], "permanent_curses": [], "schools": schools}


def largest_set():
    cards = default_set() | {"dice": 7, "goal": 99, "milestones": list(range(1, 9))}
    curse = first_curse(cards) | {
        "every_opponent": True,
        "slip_chance": 0.01,
        "breaking_points": 20,
    }
    recipes = [["bat", "ghost"], ["bat"], ["star"] * 5, ["star"] * 3 + ["bat"] * 2]
    curses = [curse | {"name": f"curse {n}", "ingredients": recipes[n % 4]} for n in range(128)]
    cards["artifacts"][0]["copies"] = 80
    return cards | {"schools": [{"name": "only", "curses": curses}]}


@pytest.mark.parametrize("cards", [smallest_set, largest_set])
def test_sets_at_the_limits_play(cards):
    batch = envs.Batch(setup_with(cards(), edition="base", num_players=6), 8)
    step, heuristic = batch.reset(seed=0), agents.load("heuristic", batch)
    for _ in range(300):
        step = batch.step(np.where(np.arange(8) % 2, heuristic.act(batch), batch.random_actions()))
        assert step.action_mask.any(axis=1).all()
        assert all(batch.state_space.contains(state) for state in batch.state()[:2])


@pytest.mark.parametrize(
    ("seats", "rest", "problem"),
    [
        ([{"curses": ["Oak Roots"]}, {"curses": ["Oak Roots"]}], {}, "fewer of the curse"),
        ([{"curses": ["Cold Feet"]}], {}, "unknown curse"),
        ([{"curses": ["Oak Roots", "Hot Sand", "Rag Doll"]}], {}, "'Haitian', which is left out"),
        ([], {"schools": ["Celtic", "Zombie", "Barbarian"]}, "2 of the base schools"),
        ([{"suffers": [on("Oak Roots")]}], {}, "needs an opponent as caster"),
        ([{"suffers": [on("Oak Roots", 0)]}], {}, "needs an opponent as caster"),
        ([{"suffers": [on("Oak Roots", 5)]}], {}, "no seat 5"),
        ([{"suffers": [on("Oak Roots", 3)]}] * 2, {}, "on one seat only"),
        ([{"suffers": [on("Moor Fog", 3)]}] * 2, {}, "on every opponent"),
        ([{"suffers": [on("Peckish", 1)]}], {}, "target: with 'Peckish' active"),
        ([{"suffers": [on("Cold Feet")]}], {}, "more permanent curses than milestones"),
        ([{"points": 7, "milestone": 3}], {}, r"milestone is one of \[6, 9\]"),
        ([{"points": 11}], {}, "the game ends"),
        ([], {"buried": ["Oak Roots"]}, "never buried"),
        ([], {"dice": "bat " * 6}, "has 5 dice"),
        ([], {"turn": 1}, "that of the player to act"),
        ([], {"phase": "victim"}, "have one in play"),
        ([], {"phase": "victim", "curse": "Moor Fog"}, "no single victim"),
        ([], {"phase": "cancel", "curse": "Oak Roots", "turn": 1}, "no artifact is not asked"),
        ([], {"phase": "stubborn", "curse": "War Cry", "dice": ""}, "on the player to act"),
        ([], {"phase": "steal"}, "no legal action"),
    ],
)
def test_a_bad_position_is_refused(seats, rest, problem):
    with pytest.raises(envs.InputError, match=problem):
        circle(*seats, **rest)


def test_a_position_needs_only_its_seats():
    env = envs.make("vudu", num_players=3)
    env.reset(options={"position": {"seats": [{"curses": ["rag doll"], "points": 7}, {}, {}]}})
    position = env.position()
    assert len(position["dice"]) == 5 and position["seats"][0]["milestone"] == 6
    assert position["schools"] == ["Celtic", "Haitian", "Zombie", "Barbarian"]


def test_dice_that_are_left_out_are_spent_once_the_rolling_is_over():
    env = envs.make("vudu", num_players=3)
    env.reset(options={"position": {"phase": "spend", "seats": [{}, {}, {}]}})
    assert env.position()["dice"] == []
