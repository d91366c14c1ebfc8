"""Positions in which the right move is plain."""

from tests.envs.tables import action, play
from tests.envs.verflixxt.positions import HOME, base, base_nochmal, card, hoch2, move
from vexzoo import agents
from vexzoo.envs.verflixxt.actions import Move


def chooses(env, kind, index=0):
    return agents.load("heuristic", env).act(env) == action(env, kind, index)


def test_it_lands_on_a_prize_and_not_on_a_penalty():
    assert chooses(base([3, 4, HOME], theirs=[3, 4, 0], die=4), Move.PAWN, 1)  # +6, not -9


def test_it_leaves_a_penalty_while_a_rival_is_still_there():
    assert chooses(base([0, 7, HOME], theirs=[7, 0, 0], die=1), Move.PAWN, 1)


def test_it_moves_another_pawn_rather_than_take_a_penalty():
    assert chooses(base([7, 0, HOME], die=2), Move.PAWN, 1)


def test_it_brings_a_guard_to_its_pawn_on_a_penalty():
    assert chooses(base([7, HOME, HOME], theirs=[4, 0, 0], die=3, guards=[4]), Move.GUARD, 0)


def test_it_moves_the_guard_off_its_prize_and_not_itself():
    assert chooses(base([8, HOME, HOME], die=2, guards=[8]), Move.GUARD, 0)


def test_it_goes_for_the_clover_that_turns_its_worst_tile():
    course = ["-1", "-2", "+3", "clover", "-3"]
    env = base([1, 2, HOME], theirs=[1, 2, 0], die=2, course=course, tiles=(["-10"], []))
    assert chooses(env, Move.PAWN, 1)


def test_it_picks_the_card_that_reaches_a_prize():
    env = hoch2([0, HOME, HOME], hand=["orange 5", "orange 6"])
    assert chooses(env, *card(env, "orange 6"))


def test_it_finishes_exactly_for_a_disc():
    env = hoch2([6, HOME, HOME], hand=["orange 3", "orange 4"])
    assert chooses(env, *card(env, "orange 3"))


def test_it_takes_the_happy_hat_and_not_the_cap():
    env = hoch2([7, 7, 0], third=[8, 8, 0])
    move(env, "orange 1")
    assert chooses(env, Move.TAKE_HAT, 0)


def test_it_passes_the_cap_to_a_rival_and_not_to_its_own_pawn():
    env = hoch2([6, 8, 6], theirs=[8, 0, 0], cap=(0, 0))
    move(env, "orange 2")
    assert chooses(env, Move.GIVE_HAT, 1)


def test_it_attacks_to_have_a_prize_to_itself():
    env = hoch2([6, HOME, HOME], theirs=[6, 0, 0], guards=[6], hand=["orange 1", "orange 1"])
    assert chooses(env, Move.ATTACK, 0)


def test_it_declines_a_double_turn_that_would_land_it_on_a_penalty():
    env = hoch2([6, HOME, HOME], theirs=[6, 6, 0], hand=["yellow 0", "orange 1"])
    play(env, *card(env, "yellow 0"))
    assert chooses(env, Move.PASS)


def test_it_moves_flixxy_for_a_prize_or_a_chip_and_not_for_a_penalty():
    assert chooses(base_nochmal([0, 0, 0], flixxy=6, die=1), Move.FLIXXY)
    assert chooses(base_nochmal([0, 0, 0], theirs=[8, 0, 0], flixxy=8, die=1), Move.FLIXXY)
    assert chooses(base_nochmal([0, 0, 0], flixxy=7, die=1), Move.PAWN)


def test_it_leaves_a_verflixxt_tile_to_pass_on_a_penalty_and_not_a_prize():
    facts = {
        "theirs": [4, 0, 0],
        "flixxy_die": "may_not",
        "course": ["+3", "+4", *["Verflixxt"] * 4],
    }
    assert chooses(base_nochmal([3, 5, 5], tiles=(["-7"], []), **facts), Move.PAWN, 0)
    assert chooses(base_nochmal([3, 5, 5], tiles=(["+7"], []), **facts), Move.PAWN, 1)
