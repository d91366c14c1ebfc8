"""The happy hat and the cursed cap."""

import pytest

from tests.envs.tables import legal, play
from tests.envs.verflixxt.positions import HOME, card, hoch2, move, points, seat, wearer
from vexzoo.envs.verflixxt.actions import Move

KEEP = (Move.PASS, 0)
TAKE_HAT, TAKE_CAP = (Move.TAKE_HAT, 0), (Move.TAKE_HAT, 1)
FORWARD, REVERSE = (Move.PAWN, 0), (Move.REVERSE, 0)


def test_a_bare_newcomer_may_take_either_hat():
    env = hoch2([0, 0, 0], third=[2, 2, 0])
    move(env, "orange 2")
    assert legal(env) == {TAKE_HAT, TAKE_CAP, KEEP}
    play(env, *TAKE_HAT)
    assert (wearer(env, "happy_hat"), wearer(env, "cursed_cap")) == ((0, 0), (2, 1))
    assert env.agent_selection == "player_1"  # a pawn wears one hat at a time


def test_a_newcomer_need_not_take_a_hat():
    env = hoch2([0, 0, 0], third=[2, 0, 0])
    move(env, "orange 2")
    play(env, *KEEP)
    assert wearer(env, "happy_hat") == (2, 0)


def test_a_newcomer_may_put_its_hat_on_any_bare_pawn_its_owners_too():
    env = hoch2([0, 2, 0], theirs=[0, 2, 2], cap=(0, 0))
    move(env, "orange 2")
    assert legal(env) == {(Move.GIVE_HAT, 0), (Move.GIVE_HAT, 1), KEEP}
    own = env.clone()
    play(env, Move.GIVE_HAT, 1)
    play(own, Move.GIVE_HAT, 0)
    assert (wearer(env, "cursed_cap"), wearer(own, "cursed_cap")) == ((1, 1), (0, 1))


def test_a_newcomer_with_a_hat_may_swap_give_or_keep():
    env = hoch2([0, 0, 0], theirs=[2, 0, 0], third=[2, 0, 0], cap=(0, 0))
    move(env, "orange 2")
    assert legal(env) == {TAKE_HAT, (Move.GIVE_HAT, 1), KEEP}
    play(env, *TAKE_HAT)
    assert (wearer(env, "happy_hat"), wearer(env, "cursed_cap")) == ((0, 0), (2, 0))


def test_guards_neither_wear_nor_take_hats():
    env = hoch2([0, 0, 0], cap=(0, 0), guards=[2])
    move(env, "orange 2")
    assert env.agent_selection == "player_1"
    env = hoch2([1, 0, 0], third=[3, 0, 0], guards=[1])
    move(env, "orange 2", Move.GUARD, 0)
    assert env.agent_selection == "player_1"


def test_hats_change_on_the_start_tile():
    env = hoch2([1, 1, 1], hand=["orange -1", "orange 2"])
    move(env, "orange -1")
    assert legal(env) == {TAKE_HAT, TAKE_CAP, KEEP}


def test_no_hat_changes_on_the_finish():
    env = hoch2([8, 8, 0], theirs=[HOME, 0, 0], third=[HOME] * 3)
    move(env, "orange 2")
    assert env.agent_selection == "player_1"


def test_a_pawn_with_a_hat_is_not_like_a_bare_one():
    env = hoch2([3, 3, 3], hat=(0, 0))
    play(env, *card(env, "orange 1"))
    assert legal(env) == {(Move.PAWN, 0), (Move.PAWN, 1)}


@pytest.mark.parametrize(("name", "allowed"), [("orange 1", 1), ("orange 2", 0), ("orange 3", 0)])
def test_the_happy_hat_may_not_reach_or_pass_the_finish_before_its_fellows(name, allowed):
    env = hoch2([7, 0, HOME], hat=(0, 0), hand=[name, "orange 6"])
    play(env, *card(env, name))
    assert (FORWARD in legal(env)) == allowed


def test_the_happy_hat_scores_ten_once_it_is_home():
    env = hoch2([8, HOME, HOME], theirs=[8, 0, 0], hat=(0, 0))
    assert points(env) == 0
    move(env, "orange 2")
    assert points(env) == 10


def test_the_cap_costs_ten_and_no_clover_turns_it():
    env = hoch2([8, 8, 0], cap=(0, 0), tiles=["clover"])
    assert points(env) == 0
    move(env, "orange 2")
    assert points(env) == -10


def with_cap_on(place, name):
    """One pawn of mine is out, in the cap. A guard keeps its tile in the course."""
    env = hoch2([place, HOME, HOME], cap=(0, 0), hand=[name, "orange 0"], guards=[place])
    play(env, *card(env, name))
    return env


@pytest.mark.parametrize(
    ("name", "way", "place"),
    [
        ("orange 3", FORWARD, 7),
        ("orange 3", REVERSE, 1),
        ("orange -1", FORWARD, 3),
        ("orange -1", REVERSE, 5),
    ],
)
def test_the_cap_moves_either_way(name, way, place):  # the rulebook's first example of the cap
    env = with_cap_on(4, name)
    play(env, *way)
    assert seat(env)["pawns"][0] == place


@pytest.mark.parametrize("value", [3, 4, 5, 6])
def test_the_cap_moves_back_only_if_the_whole_value_fits(value):  # and its second
    env = with_cap_on(3, f"orange {value}")
    assert FORWARD in legal(env) and (REVERSE in legal(env)) == (value == 3)
    if value == 3:
        play(env, *REVERSE)
        assert seat(env)["pawns"][0] == 0


def test_on_the_start_tile_minus_one_moves_the_cap_forward():
    env = with_cap_on(0, "orange -1")
    assert FORWARD not in legal(env)
    play(env, *REVERSE)
    assert seat(env)["pawns"][0] == 1


def test_the_cap_takes_the_tile_that_it_leaves_backwards():
    env = hoch2([6, HOME, HOME], cap=(0, 0))
    move(env, "orange 2", *REVERSE)
    assert seat(env)["pawns"][0] == 4 and seat(env)["tiles"] == ["+5"]


def test_the_cap_earns_a_disc_for_an_exact_finish_with_minus_one():
    env = with_cap_on(8, "orange -1")
    play(env, *REVERSE)
    assert points(env) == 2 - 10


def test_a_rivals_cap_is_not_mine_to_reverse():
    env = hoch2([4, HOME, HOME], third=[0, 5, 0])
    play(env, *card(env, "orange 1"))
    assert legal(env) == {FORWARD}
