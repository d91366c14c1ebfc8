"""The deal, the turn, treating, giving Hexes and the win."""

from collections import Counter

import pytest

from tests.envs.hex_effects.positions import (
    BEAR,
    BIRD,
    EGO,
    HEXES,
    HONEY,
    JINX,
    KISS,
    MIRROR,
    OIL,
    PIPER,
    SALT,
    SLIME,
    TEA,
    WAX,
    WORMS,
    cards,
    choices,
    default_set,
    discard,
    discards,
    do,
    env_with,
    hand,
    may,
    moves,
    seat,
    shadow,
    table,
    to_act,
)
from tests.envs.tables import legal, story
from vexzoo import envs
from vexzoo.envs.hex_effects.actions import Move


@pytest.mark.parametrize("players", range(2, 9))
def test_each_seat_gets_four_different_hexes_and_four_cards_and_the_first_draws_two(players):
    env = envs.make("hex_effects", num_players=players)
    env.reset(seed=players)
    position = env.position()
    for number, holding in enumerate(position["seats"]):
        assert list(holding["shadow"].values()) == [None] * 4
        assert len(holding["hand"]) == (6 if number == position["first_player"] else 4)
    assert position["player"] == position["first_player"]
    assert len(position["deck"]) == 98 - 8 * players - 2


def test_the_hexes_that_are_left_over_go_into_the_deck():
    env = envs.make("hex_effects")
    env.reset(seed=1)
    hidden = sum((hand(env, holder) for holder in range(4)), Counter(env.position()["deck"]))
    assert sum(hidden[hex_] for hex_ in HEXES) == 40 - 16


def test_the_first_player_is_drawn_at_random():
    batch = envs.make_batch("hex_effects", 400)
    assert all(70 <= starts <= 130 for starts in Counter(batch.reset(seed=1).player).values())


@pytest.mark.parametrize(
    ("counts", "size"),
    [([4] * 8, 4), ([40, 40, 40, 8, 1, 1, 1, 1, 1, 1, 1, 1], 5)],
    ids=["dealt again", "too tight for luck"],
)
def test_a_set_with_just_enough_hexes_fills_every_shadow(counts, size):
    hexes = [
        {"name": f"Hex {number}", "count": count, "effect": "lose_turns", "amount": 1}
        for number, count in enumerate(counts)
    ]
    changes = {"hexes": hexes, "remedies": [], "shadow_size": size}
    env = env_with(default_set() | changes, num_players=8)
    for seed in range(10):
        env.reset(seed=seed)
        assert [len(shadow(env, holder)) for holder in range(8)] == [size] * 8
        env.reset(options={"position": env.position()})  # refused if a Hex was dealt too often


def test_the_next_seat_starts_its_turn_by_drawing_two():
    env = table(seat(hand=[JINX]), seat(), seat(), deck=[WAX, EGO, TEA])
    do(env, Move.PASS)
    assert to_act(env) == 1 and hand(env, 1) == cards(WAX, EGO)


def test_a_turn_has_at_most_two_moves():
    env = table(seat([KISS, HONEY, SLIME], [MIRROR, BEAR, SALT]), seat(hand=[JINX]))
    do(env, Move.TREAT, MIRROR)
    do(env, Move.TREAT, BEAR)
    assert moves(env) == {Move.OFFER, Move.PASS}


def test_a_turn_ends_by_itself_when_public_facts_leave_nothing_else():
    env = table(seat([KISS, HONEY, SLIME], [MIRROR, BEAR, SALT]), seat(), deals=False)
    do(env, Move.TREAT, MIRROR)
    do(env, Move.TREAT, BEAR)
    assert to_act(env) == 1


def test_a_seat_with_a_move_left_is_asked_even_if_its_hand_is_useless():
    env = table(seat(hand=[MIRROR, JINX]), seat(), deals=False)
    do(env, Move.TREAT, MIRROR)
    assert to_act(env) == 0 and legal(env) == {(Move.PASS, 0)}


def test_a_remedy_goes_on_the_hex_that_it_treats():
    env = table(seat(hand=[MIRROR, WAX]), seat([PIPER]))
    assert not may(env, Move.TREAT, WAX)  # only the rival has that Hex
    do(env, Move.TREAT, MIRROR)
    assert shadow(env, 0) == {KISS: MIRROR, HONEY: None} and hand(env, 0) == cards(WAX)


@pytest.mark.parametrize("cover", [MIRROR, OIL])
def test_a_treated_hex_takes_no_second_cover(cover):
    env = table(seat([HONEY], [MIRROR, OIL], {KISS: cover}), seat())
    assert Move.TREAT not in moves(env) and choices(env, Move.SNAKE_OIL) == {HONEY}


def test_snake_oil_treats_any_untreated_hex_of_ones_own():
    env = table(seat([KISS, EGO], [OIL]), seat([PIPER]))
    assert choices(env, Move.SNAKE_OIL) == {KISS, EGO}
    do(env, Move.SNAKE_OIL, EGO)
    assert shadow(env, 0) == {KISS: None, EGO: OIL}


@pytest.mark.parametrize(("move", "card"), [(Move.TREAT, BEAR), (Move.SNAKE_OIL, HONEY)])
def test_the_game_ends_the_moment_every_hex_is_treated(move, card):
    env = table(seat([HONEY], [BEAR, OIL, *HEXES], {KISS: OIL}), seat(), seat([EGO]))
    do(env, move, card)
    results = env.results()
    assert results["ending"] == "all_treated" and results["shares"] == [1, 0, 0]
    assert results["scores"] == [0, -2, -1]


def test_a_hex_can_be_given_only_through_a_may_cause_list():
    # Wax Earplugs may cause Whisper Worms and Interdimensional Honey.
    env = table(seat(hand=[WORMS, EGO]), seat([KISS]), seat([KISS], treated={PIPER: WAX}))
    assert [may(env, Move.GIVE_HEX, WORMS, rival) for rival in (1, 2)] == [False, True]
    assert not may(env, Move.GIVE_HEX, EGO, 2) and not may(env, Move.GIVE_HEX, HONEY, 2)
    do(env, Move.GIVE_HEX, WORMS, 2)
    assert shadow(env, 2) == {KISS: None, PIPER: WAX, WORMS: None}
    assert env.position()["moves_left"] == 1


@pytest.mark.parametrize("cover", [None, BIRD, OIL])
def test_no_shadow_holds_a_hex_twice_even_if_it_is_treated(cover):
    env = table(seat(hand=[WORMS]), seat([KISS], treated={PIPER: WAX, WORMS: cover}))
    assert Move.GIVE_HEX not in moves(env)


def test_snake_oil_has_no_side_effects():
    env = table(seat(hand=HEXES), seat([KISS], treated={PIPER: OIL}))
    assert Move.GIVE_HEX not in moves(env)


def test_a_seat_picks_its_discards_down_to_six_and_no_further():
    env = table(seat(hand=HEXES), seat())
    assert Move.DISCARD not in moves(env)
    do(env, Move.PASS)
    assert moves(env) == {Move.DISCARD} and choices(env, Move.DISCARD) == set(HEXES)
    discard(env, EGO, KISS)
    assert to_act(env) == 1 and discards(env) == cards(EGO, KISS)


def test_discarding_is_not_a_move():
    env = table(seat([KISS, HONEY, EGO], [MIRROR, BEAR, *HEXES[:7]]), seat(), deals=False)
    do(env, Move.TREAT, MIRROR)
    do(env, Move.TREAT, BEAR)
    discard(env, KISS)
    assert hand(env, 0).total() == 6


def test_the_limit_holds_only_at_the_end_of_ones_own_turn():
    env = table(seat(hand=[JINX]), seat(), seat(hand=HEXES))
    do(env, Move.PASS)
    assert to_act(env) == 1 and hand(env, 2).total() == 8


def all_other_cards(*seats):
    return table(*seats).position()["deck"]


def test_the_discards_become_the_deck_when_a_draw_finds_it_empty():
    seats = seat(hand=[JINX]), seat()
    last, *rest = all_other_cards(*seats)
    env = table(*seats, discards=rest)
    do(env, Move.PASS)
    assert story(env)[2:4] == [
        f"player_1 draws {last}",
        "the discards are shuffled into a new deck",
    ]
    assert not discards(env) and len(env.position()["deck"]) == len(rest) - 1


def test_a_draw_gives_nothing_when_deck_and_discards_are_empty():
    seats = [seat(hand=[JINX]), seat(hand=[WAX]), seat()]
    seats[2]["hand"] = all_other_cards(*seats)
    env = table(*seats)
    do(env, Move.PASS)
    assert to_act(env) == 1 and hand(env, 1) == cards(WAX)


def test_shaped_reward_pays_a_quarter_for_each_hex_of_lead():
    env = envs.make("hex_effects", num_players=3, reward="shaped")
    env.reset(options={"position": {"seats": [seat(hand=[MIRROR, JINX]), seat(), seat()]}})
    do(env, Move.TREAT, MIRROR)
    assert list(env.rewards.values()) == [0.25, -0.125, -0.125]
