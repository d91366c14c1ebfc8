"""Both alchemies."""

from collections import Counter

import pytest

from tests.envs.hex_effects.positions import (
    BEAR,
    BIRD,
    EGO,
    HALO,
    HONEY,
    JINX,
    KISS,
    OIL,
    PIPER,
    SALT,
    SLIME,
    SUN,
    TEA,
    WAX,
    WORMS,
    cards,
    choices,
    discard,
    discards,
    do,
    hand,
    may,
    moves,
    phase,
    seat,
    shadow,
    table,
    to_act,
)
from vexzoo.envs.hex_effects.actions import Move

RIVAL = seat([KISS], treated={PIPER: WAX, SLIME: SALT, EGO: OIL})


def test_three_different_remedies_steal_one_in_use_into_the_hand_as_one_move():
    env = table(seat(hand=[BIRD, TEA, SUN, HALO]), RIVAL)
    do(env, Move.STEAL, SLIME, 1)
    discard(env, HALO, BIRD, SUN)
    assert hand(env, 0) == cards(TEA, SALT) and discards(env) == cards(HALO, BIRD, SUN)
    assert shadow(env, 1) == {KISS: None, PIPER: WAX, SLIME: None, EGO: OIL}
    assert (to_act(env), phase(env), env.position()["moves_left"]) == (0, "main", 1)


def test_the_stolen_remedy_can_be_used_in_the_same_turn():
    env = table(seat([SLIME], [BIRD, TEA, SUN]), RIVAL)
    do(env, Move.STEAL, SLIME, 1)
    do(env, Move.TREAT, SALT)
    assert env.results()["shares"] == [1, 0]


@pytest.mark.parametrize("third", [BIRD, OIL, KISS])
def test_remedy_alchemy_needs_three_remedies_that_differ(third):
    assert Move.STEAL not in moves(table(seat(hand=[BIRD, TEA, third]), RIVAL))


def test_only_a_remedy_in_another_shadow_can_be_stolen():
    me = seat([KISS], [BIRD, TEA, SUN], {HONEY: BEAR})
    assert choices(table(me, RIVAL), Move.STEAL) == {PIPER, SLIME}
    assert Move.STEAL not in moves(table(me, seat([KISS], treated={EGO: OIL})))


def test_each_pick_must_be_a_new_kind_of_the_right_type():
    env = table(seat(hand=[BIRD, BIRD, TEA, SUN, OIL, KISS]), RIVAL)
    do(env, Move.STEAL, PIPER, 1)
    assert choices(env, Move.DISCARD) == {BIRD, TEA, SUN}
    discard(env, BIRD)
    assert moves(env) == {Move.DISCARD} and choices(env, Move.DISCARD) == {TEA, SUN}


def test_the_last_pick_is_asked_even_if_the_hand_leaves_no_choice():
    env = table(seat(hand=[KISS, EGO, SLIME, JINX]), RIVAL)
    do(env, Move.HEX_ALCHEMY)
    discard(env, KISS, EGO)
    assert choices(env, Move.DISCARD) == {SLIME}


def test_a_hex_that_a_stolen_remedy_caused_stays_but_no_more_can_come():
    rival = seat([WORMS], treated={PIPER: WAX})
    env = table(seat(hand=[BIRD, TEA, SUN, HONEY]), rival)
    assert may(env, Move.GIVE_HEX, HONEY, 1)
    do(env, Move.STEAL, PIPER, 1)
    discard(env, BIRD, TEA, SUN)
    assert shadow(env, 1) == {PIPER: None, WORMS: None} and Move.GIVE_HEX not in moves(env)


def test_three_different_hexes_draw_one_card_as_one_move():
    env = table(seat(hand=[KISS, EGO, SLIME, PIPER]), RIVAL, deck=[OIL, JINX])
    do(env, Move.HEX_ALCHEMY)
    discard(env, SLIME, KISS, PIPER)
    assert hand(env, 0) == cards(EGO, OIL) and discards(env) == cards(SLIME, KISS, PIPER)
    assert env.position()["moves_left"] == 1


def test_hex_alchemy_needs_three_hexes_that_differ():
    assert Move.HEX_ALCHEMY not in moves(table(seat(hand=[KISS, KISS, EGO, WAX]), RIVAL))


def test_hex_alchemy_discards_first_and_so_can_draw_one_of_its_own_cards():
    seats = [seat(hand=[KISS, EGO, SLIME]), seat()]
    seats[1]["hand"] = table(*seats).position()["deck"]
    env = table(*seats)
    do(env, Move.HEX_ALCHEMY)
    assert hand(env, 0) + Counter(env.position()["deck"]) == cards(KISS, EGO, SLIME)
    assert hand(env, 0).total() == 1
