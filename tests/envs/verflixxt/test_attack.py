"""The Attack variant."""

import pytest

from tests.envs.tables import legal, play
from tests.envs.verflixxt.positions import COURSE, HOME, hoch2, move, points, seat, wearer
from vexzoo.envs.verflixxt.actions import Move


def pair(value):
    return [f"orange {value}", f"yellow {value}"]


def attacks(env):
    return {index for kind, index in legal(env) if kind == Move.ATTACK}


def attacked(mine, value, **facts):
    env = hoch2(mine, hand=pair(value), **facts)
    play(env, Move.ATTACK, 0)
    return env


def test_an_attack_needs_a_pair_in_any_colours():
    assert attacks(hoch2([2, 4, 4], theirs=[2, 0, 0], hand=pair(4))) == {0}
    assert attacks(hoch2([2, 4, 4], theirs=[2, 0, 0], hand=["orange -1", "orange 1"])) == set()


def test_an_attack_needs_an_enemy_pawn_or_a_guard_on_my_tile():
    assert attacks(hoch2([2, 4, 6], theirs=[2, 3, 3], guards=[6], hand=pair(1))) == {0, 2}
    assert attacks(hoch2([4, 4, HOME], theirs=[HOME, 3, 3], hand=pair(1))) == set()


def test_each_tile_is_offered_once_the_start_tile_too():
    assert attacks(hoch2([0, 0, 0], hand=pair(1))) == {0}


def test_the_variant_can_be_switched_off():
    assert attacks(hoch2([0, 0, 0], hand=pair(1), attack=False)) == set()


def test_an_attack_pushes_all_enemies_and_guards_from_one_tile_and_is_a_whole_turn():
    facts = {"theirs": [2, 2, 4], "third": [0, 0, 2], "guards": [2, 2, 4]}
    env = attacked([2, 2, 4], 3, pile=["orange 5", "orange 6"], **facts)
    assert [seat(env, n)["pawns"] for n in range(3)] == [[2, 2, 4], [5, 5, 4], [0, 0, 5]]
    assert env.position()["guards"][:3] == [5, 5, 4] and env.position()["course"] == COURSE
    assert seat(env)["hand"] == ["orange 5", "orange 6"] and env.position()["discards"] == pair(3)
    assert env.agent_selection == "player_1"


def test_the_second_half_of_a_double_turn_is_no_attack():
    env = hoch2([0, 0, 0], hand=pair(1))
    move(env, "yellow 1")
    assert attacks(env) == set()


@pytest.mark.parametrize(
    ("place", "value", "after"), [(3, 0, 3), (3, -1, 2), (0, -1, 0), (3, 2, 5)]
)
def test_pushed_pawns_go_the_cards_way_the_cap_too(place, value, after):
    env = attacked([place, 7, 7], value, theirs=[place, 7, 7], cap=(1, 0))
    assert seat(env, 1)["pawns"][0] == after


def test_pushed_pawns_change_no_hats():
    env = attacked([2, 0, 0], 3, theirs=[2, 0, 0], third=[5, 0, 0])
    assert wearer(env, "happy_hat") == (2, 0)
    assert (env.agent_selection, env.position()["phase"]) == ("player_1", "card")


def test_a_pawn_pushed_home_scores_its_cap_and_earns_nobody_a_disc():
    env = attacked([7, 0, 0], 2, theirs=[7, 0, 0], cap=(1, 0))
    assert env.results()["scores"] == [0, -10, 0]


def test_the_happy_hat_is_pushed_last_and_so_comes_home_with_its_fellows():
    env = attacked([7, 0, 0], 4, theirs=[7, 7, HOME], hat=(1, 0))
    assert seat(env, 1)["pawns"] == [HOME] * 3 and points(env, 1) == 10
    assert env.agent_selection == "player_2"


@pytest.mark.parametrize("place", [6, 8])
def test_a_happy_hat_that_may_not_come_home_stops_on_the_last_tile(place):
    env = attacked([place, 0, 0], 4, theirs=[place, 1, HOME], hat=(1, 0))
    assert seat(env, 1)["pawns"] == [8, 1, HOME]


def test_with_no_path_left_the_happy_hat_is_pushed_home_with_its_fellows():
    env = attacked([0, HOME, HOME], 4, course=[], theirs=[0, 0, HOME], hat=(1, 0))
    assert seat(env, 1)["pawns"] == [HOME] * 3


@pytest.mark.parametrize(("value", "disc"), [(2, 2), (3, 0), (1, 0)])
def test_guards_pushed_exactly_to_the_finish_earn_one_disc(value, disc):
    assert points(attacked([7, 0, 0], value, guards=[7, 7])) == disc


@pytest.mark.parametrize("hat", [(0, 0), (1, 0)])
def test_the_happy_hat_is_pushed_like_any_enemy_pawn_but_not_by_its_owner(hat):
    env = attacked([2, 0, 0], 1, theirs=[2, 1, 0], hat=hat)
    assert [seat(env, number)["pawns"][0] for number in (0, 1)] == [2, 3]
