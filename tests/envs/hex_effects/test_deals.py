"""Deals between players."""

import pytest

from tests.envs.hex_effects.positions import (
    BEAR,
    CARDS,
    EGO,
    HALO,
    HEXES,
    HONEY,
    JINX,
    KISS,
    MIRROR,
    TEA,
    WAX,
    cards,
    choices,
    discard,
    do,
    hand,
    moves,
    offer,
    phase,
    seat,
    shadow,
    table,
    to_act,
)
from tests.envs.tables import legal, story
from vexzoo.envs.hex_effects.actions import Move


def market(**position):
    seats = seat([KISS, HONEY, EGO], [WAX, BEAR, HALO]), seat(hand=[MIRROR]), seat(hand=[TEA])
    return table(*seats, **position)


def test_an_accepted_deal_swaps_the_cards_and_is_not_a_move():
    env = market()
    offer(env, WAX, 1, MIRROR)
    assert to_act(env) == 1
    do(env, Move.ACCEPT)
    assert hand(env, 0) == cards(MIRROR, BEAR, HALO) and hand(env, 1) == cards(WAX)
    assert to_act(env) == 0 and env.position()["moves_left"] == 2


def test_a_declined_deal_moves_no_card():
    env = market()
    offer(env, WAX, 1, MIRROR)
    do(env, Move.PASS)
    assert to_act(env) == 0 and hand(env, 0) == cards(WAX, BEAR, HALO)


def test_a_partner_without_the_card_is_asked_all_the_same_and_must_decline():
    env = market()
    offer(env, WAX, 2, MIRROR)
    assert to_act(env) == 2 and legal(env) == {(Move.PASS, 0)}


@pytest.mark.parametrize("answer", [Move.ACCEPT, Move.PASS])
def test_there_is_one_offer_a_turn(answer):
    env = market()
    offer(env, WAX, 1, MIRROR)
    do(env, answer)
    assert Move.OFFER not in moves(env)
    do(env, Move.PASS)
    assert to_act(env) == 1 and Move.OFFER in moves(env)


def test_the_offer_is_a_card_in_hand_and_any_kind_can_be_asked_for():
    env = market()
    assert choices(env, Move.OFFER) == {WAX, BEAR, HALO}
    do(env, Move.OFFER, WAX)
    do(env, Move.PARTNER, rival=1)
    assert choices(env, Move.WANT) == set(CARDS)


def test_the_partner_must_hold_a_card():
    env = table(seat(hand=[WAX]), seat(hand=[TEA]), seat(), seat(hand=[TEA]))
    do(env, Move.OFFER, WAX)
    assert legal(env) == {(Move.PARTNER, 0), (Move.PARTNER, 2)}
    assert Move.OFFER not in moves(table(seat(hand=[WAX]), seat()))


def test_the_only_possible_partner_need_not_be_picked():
    env = table(seat(hand=[WAX]), seat(), seat(hand=[TEA]))
    do(env, Move.OFFER, WAX)
    assert phase(env) == "want" and env.position()["opponent"] == 2


def test_a_deal_may_come_before_between_or_after_the_moves():
    env = market()
    for remedy in (BEAR, HALO):
        assert Move.OFFER in moves(env)
        do(env, Move.TREAT, remedy)
    offer(env, WAX, 1, MIRROR)
    do(env, Move.ACCEPT)
    assert env.position()["turn"] == 1  # the Remedy came too late for this turn


def test_there_is_no_deal_once_discarding_has_begun():
    env = table(seat(hand=HEXES), seat(hand=[WAX]))
    do(env, Move.PASS)
    discard(env, KISS)
    assert moves(env) == {Move.DISCARD}


def test_a_partner_cannot_play_what_it_gets_out_of_turn():
    env = table(seat(hand=[MIRROR, JINX]), seat([KISS], [WAX]))
    offer(env, MIRROR, 1, WAX)
    do(env, Move.ACCEPT)
    assert to_act(env) == 0 and shadow(env, 1) == {KISS: None}


def test_everybody_sees_the_offer_and_the_answer():
    env = market()
    offer(env, WAX, 1, MIRROR)
    do(env, Move.ACCEPT)
    assert story(env, "player_2") == [
        "player_0 offers Wax Earplugs",
        "player_0 asks player_1 for Clouded Mirror in return",
        "player_1 accepts, and gives player_0 Clouded Mirror for Wax Earplugs",
    ]


def test_without_deals_their_actions_do_not_exist():
    env = market(deals=False)
    dealing = Move.OFFER, Move.PARTNER, Move.WANT, Move.ACCEPT
    assert not any(env.game_spec.action_ranges[move] for move in dealing)
    assert moves(env) == {Move.TREAT, Move.PASS}
