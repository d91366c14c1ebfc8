"""Setting up, and redealing."""

from collections import Counter

import numpy as np
import pytest

from tests.envs.vudu.circle import circle, copies_of, default_set, is_near, setup_with
from vexzoo import envs
from vexzoo.envs.registry import make_game_spec

BASE_SCHOOLS = ["Celtic", "Egyptian", "Haitian"]


def deals(game_spec, count):
    batch = envs.Batch(game_spec, count)
    batch.reset(seed=0)
    return [game_spec.write_position(state) for state in batch.state_batch.states]


def curses_in(position):
    return position["curse_pile"] + [name for seat in position["seats"] for name in seat["curses"]]


def curses_of(cards, schools):
    return [
        c["name"] for each in cards["schools"] if each["name"] in schools for c in each["curses"]
    ]


@pytest.mark.parametrize(
    ("options", "sizes"),
    [({"edition": "base", "num_players": 6}, (36, 13, 10)), ({"num_players": 8}, (44, 18, 15))],
)
def test_the_decks_and_the_starting_curse(options, sizes):
    cards = default_set()
    ingredients = {c["name"]: c["ingredients"] for each in cards["schools"] for c in each["curses"]}
    for position in deals(make_game_spec("vudu", **options), 20):
        decks = curses_in(position), position["artifact_pile"], position["permanent_pile"]
        assert tuple(map(len, decks)) == sizes and position["target"] is None
        assert sorted(curses_in(position)) == sorted(curses_of(cards, position["schools"]))
        for seat in position["seats"]:
            assert [len(ingredients[name]) for name in seat["curses"]] == [2]


def test_one_base_school_is_removed_and_the_first_player_drawn_at_random():
    positions = deals(make_game_spec("vudu"), 600)
    assert all(position["schools"][2:] == ["Zombie", "Barbarian"] for position in positions)
    for school in BASE_SCHOOLS:
        assert is_near([school not in position["schools"] for position in positions], 1 / 3)
    for seat in range(4):
        assert is_near([position["player"] == seat for position in positions], 1 / 4)


def test_two_are_drawn_among_more_expansion_schools():
    cards = default_set()
    for name in ("Tidal", "Alpine"):
        curse = cards["schools"][0]["curses"][0] | {"name": f"{name} curse"}
        cards["schools"].insert(0, {"name": name, "expansion": True, "curses": [curse]})
    positions = deals(setup_with(cards), 600)
    drawn = [tuple(s for s in each["schools"] if s not in BASE_SCHOOLS) for each in positions]
    assert {len(pair) for pair in drawn} == {2} and len(set(drawn)) == 6
    assert all(is_near([each == pair for each in drawn], 1 / 6) for pair in set(drawn))
    for position in positions[:20]:
        assert sorted(curses_in(position)) == sorted(curses_of(cards, position["schools"]))


def test_a_redeal_is_uniform_over_what_i_have_not_seen():
    me = {"curses": ["Oak Roots"], "artifacts": ["Salt Circle"]}
    opponent = {"curses": ["Wild Hunt", "Peckish"], "artifacts": ["Painted Mask"]}
    env = circle(me, opponent, buried=["Loose Jaw"], curse_discards=["War Cry"])
    batch = copies_of(env, 1500)
    positions = [env.game_spec.write_position(state) for state in batch.state_batch.states]
    theirs = [position["seats"][1] for position in positions]
    unseen = set(env.position()["curse_pile"]) | {"Wild Hunt", "Peckish"}
    assert (
        len(unseen) == 41 and set(Counter(c for seat in theirs for c in seat["curses"])) == unseen
    )
    for curse in ("Wild Hunt", "Bog Boots", "Shield Wall"):
        assert is_near([curse in seat["curses"] for seat in theirs], 2 / 41)
        assert is_near([position["curse_pile"][0] == curse for position in positions], 1 / 41)
    assert is_near([seat["artifacts"] == ["Salt Circle"] for seat in theirs], 2 / 17)
    assert is_near([seat["artifacts"] == ["Knucklebones"] for seat in theirs], 3 / 17)
    assert is_near([position["permanent_pile"][0] == "Cold Feet" for position in positions], 1 / 15)
    assert np.all([position["seats"][0] == env.position()["seats"][0] for position in positions])
