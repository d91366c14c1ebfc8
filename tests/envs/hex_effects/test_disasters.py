"""Disasters and Jinxes, and each punishment both plain and Jinxed."""

import pytest

from tests.envs.hex_effects.positions import (
    BEAR,
    BIRD,
    DISASTER,
    EGO,
    HALO,
    HANAHAKI,
    HEXES,
    HONEY,
    JINX,
    KISS,
    MIRROR,
    OIL,
    PIPER,
    SALT,
    SLIME,
    SPORES,
    SUN,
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
    phase,
    seat,
    shadow,
    strike,
    table,
    to_act,
)
from tests.envs.tables import legal, story
from vexzoo.envs.hex_effects.actions import Move

MINE, THEIRS = [MIRROR, WAX, BIRD, BEAR], [SALT, TEA, SUN, HALO]


def duel(hex_, jinx, mine=MINE, theirs=THEIRS, **position):
    """player_0, who lacks the Hex, has just triggered it in player_1's Shadow."""
    me = seat([KISS if hex_ != KISS else HONEY], [DISASTER, *mine])
    env = table(me, seat([hex_], [*theirs, *[JINX] * jinx]), seat(hand=[OIL]), **position)
    strike(env, hex_, jinx=jinx)
    return env


def end_turn(env):
    do(env, Move.PASS)
    while phase(env) == "limit":
        discard(env, min(choices(env, Move.DISCARD)))


def turns(env, count):
    """End turns, and list for each next one its seat, its moves and the cards drawn."""
    seen = []
    for _ in range(count):
        before = [hand(env, holder).total() for holder in range(len(env.agents))]
        end_turn(env)
        drawn = hand(env, to_act(env)).total() - before[to_act(env)]
        seen.append((to_act(env), env.position()["moves_left"], drawn))
    return seen


def test_a_disaster_goes_on_an_untreated_hex_of_another_player():
    env = table(seat([EGO], [DISASTER]), seat([KISS, HONEY], treated={PIPER: WAX, SLIME: OIL}))
    assert choices(env, Move.DISASTER) == {KISS, HONEY}


def test_a_disaster_is_one_move_a_jinx_is_none_and_both_are_discarded():
    env = duel(KISS, jinx=True)
    assert discards(env) == cards(DISASTER, JINX)
    assert to_act(env) == 0 and env.position()["moves_left"] == 1
    assert Move.JINX not in moves(env)


def test_a_victim_with_any_card_is_asked_about_a_jinx_before_the_punishment():
    env = table(seat(hand=[DISASTER]), seat([HANAHAKI], [WAX]))
    do(env, Move.DISASTER, HANAHAKI, 1)
    assert to_act(env) == 1 and legal(env) == {(Move.PASS, 0)} and hand(env, 1) == cards(WAX)


def test_a_jinx_is_optional():
    env = table(seat(hand=[DISASTER, WAX]), seat([KISS], [JINX]))
    strike(env, KISS)
    assert hand(env, 1) == cards(JINX) and env.position()["seats"][0]["lose_turns"] == 0


def test_a_jinx_is_no_card_to_play_on_ones_own_turn():
    assert moves(table(seat(hand=[JINX]), seat())) == {Move.PASS}


def test_a_jinx_cannot_be_jinxed():
    env = duel(HANAHAKI, jinx=True, mine=[JINX])
    assert discards(env)[JINX] == 2 and story(env).count("player_0 plays a Jinx") == 0


@pytest.mark.parametrize("hex_", [PIPER, WORMS, SLIME, HANAHAKI, EGO])
def test_a_disaster_that_does_nothing_is_legal_and_nobody_is_asked_or_picks(hex_):
    env = table(seat(hand=[DISASTER, WAX]), seat([hex_]))
    do(env, Move.DISASTER, hex_, 1)
    assert (to_act(env), phase(env)) == (0, "main") and discards(env) == cards(DISASTER)


def test_any_disaster_discards_all_the_victims_snake_oil():
    me = seat([KISS], [DISASTER, WAX], {EGO: OIL})
    env = table(me, seat([HONEY], [TEA, OIL], {PIPER: OIL, SLIME: OIL, WORMS: BIRD}))
    strike(env, HONEY)
    assert shadow(env, 1) == {HONEY: None, PIPER: None, SLIME: None, WORMS: BIRD}
    assert discards(env)[OIL] == 2 and hand(env, 1)[OIL] == 1 and shadow(env, 0)[EGO] == OIL


def test_a_victim_with_no_cards_is_not_asked_and_still_loses_its_snake_oil():
    env = table(seat(hand=[DISASTER, WAX]), seat([HANAHAKI], treated={PIPER: OIL}))
    do(env, Move.DISASTER, HANAHAKI, 1)
    assert to_act(env) == 0 and shadow(env, 1) == {HANAHAKI: None, PIPER: None}


def test_a_jinxed_disaster_discards_the_inflictors_snake_oil_too():
    env = table(seat([KISS], [DISASTER, WAX], {EGO: OIL}), seat([HONEY], [JINX], {PIPER: OIL}))
    strike(env, HONEY, jinx=True)
    assert shadow(env, 0)[EGO] is None and shadow(env, 1)[PIPER] is None


def test_kiss_of_narcissus_loses_the_next_turn():
    assert turns(duel(KISS, False), 3) == [(2, 2, 2), (0, 2, 2), (1, 2, 2)]


def test_kiss_of_narcissus_jinxed_leaves_this_turn_alone_and_costs_the_following_one():
    env = duel(KISS, True)
    assert may(env, Move.TREAT, BEAR)
    assert [turn[0] for turn in turns(env, 4)] == [2, 1, 2, 0]


def test_interdimensional_honey_allows_no_moves_but_the_draw_and_a_deal():
    env = duel(HONEY, False)
    assert turns(env, 1) == [(1, 0, 2)] and moves(env) == {Move.OFFER, Move.PASS}
    assert turns(env, 3) == [(2, 2, 2), (0, 2, 2), (1, 2, 2)]


def test_interdimensional_honey_jinxed():
    env = duel(HONEY, True)
    assert may(env, Move.TREAT, MIRROR)
    assert turns(env, 4) == [(1, 0, 2), (2, 2, 2), (0, 0, 2), (1, 2, 2)]


def test_sinister_spores_skips_the_next_draw():
    assert turns(duel(SPORES, False), 4) == [(1, 2, 0), (2, 2, 2), (0, 2, 2), (1, 2, 2)]


def test_sinister_spores_jinxed():
    assert turns(duel(SPORES, True), 4) == [(1, 2, 0), (2, 2, 2), (0, 2, 0), (1, 2, 2)]


@pytest.mark.parametrize(
    ("hex_", "expected"),
    [
        (KISS, [(0, 2, 2), (1, 2, 2)]),
        (HONEY, [(1, 0, 2), (0, 2, 2), (1, 2, 2)]),
        (SPORES, [(1, 2, 0), (0, 2, 2), (1, 2, 2)]),
    ],
)
def test_the_same_waiting_punishment_twice_counts_once(hex_, expected):
    env = table(seat(hand=[DISASTER, DISASTER, WAX]), seat([hex_], [TEA]))
    strike(env, hex_)
    strike(env, hex_)
    assert turns(env, len(expected)) == expected


def test_on_a_lost_turn_nothing_happens_and_the_other_punishments_lapse():
    waiting = {"lose_turns": 1, "fewer_moves": 2, "fewer_draws": 2}
    env = table(seat(hand=[JINX]), seat(hand=HEXES, **waiting))
    assert turns(env, 1) == [(0, 2, 2)] and hand(env, 1).total() == 8
    assert turns(env, 1) == [(1, 2, 2)]


def test_play_goes_on_when_every_seat_has_a_turn_to_lose():
    env = table(seat(hand=[JINX], lose_turns=1), seat(lose_turns=1))
    assert turns(env, 1) == [(1, 2, 2)]


def test_pipers_plight_takes_three_cards_at_random():
    left = set()
    for seed in range(25):
        env = duel(PIPER, False, seed=seed)
        assert hand(env, 1).total() == 1 and hand(env, 0) + hand(env, 1) == cards(*MINE, *THEIRS)
        left |= set(hand(env, 1))
    assert left == set(THEIRS)


def test_pipers_plight_takes_all_of_a_smaller_hand():
    env = duel(PIPER, False, theirs=[TEA, SUN])
    assert hand(env, 0) == cards(*MINE, TEA, SUN) and not hand(env, 1)


def test_pipers_plight_jinxed_strikes_the_victim_first():
    env = duel(PIPER, True, mine=[WAX], theirs=[TEA], deck=[EGO, EGO])
    # With no card left the inflictor's turn is over, and the victim has drawn.
    assert hand(env, 1) == cards(WAX, TEA, EGO, EGO) and not hand(env, 0)


def test_whisper_worms_shows_the_hand_and_the_inflictor_takes_a_card():
    env = duel(WORMS, False)
    assert to_act(env) == 0 and choices(env, Move.TAKE) == set(THEIRS)
    do(env, Move.TAKE, TEA)
    assert hand(env, 0) == cards(*MINE, TEA) and hand(env, 1) == cards(SALT, SUN, HALO)


def test_whisper_worms_takes_an_only_card_with_no_pick():
    env = duel(WORMS, False, theirs=[TEA])
    assert phase(env) == "main" and hand(env, 0) == cards(*MINE, TEA)


def test_whisper_worms_jinxed_lets_the_victim_pick_next_even_its_own_card():
    env = duel(WORMS, True)
    do(env, Move.TAKE, TEA)
    assert to_act(env) == 1 and choices(env, Move.TAKE) == {*MINE, TEA}
    do(env, Move.TAKE, WAX)
    assert to_act(env) == 0 and hand(env, 1) == cards(SALT, SUN, HALO, WAX)


def test_sentient_slime_discards_three_cards_of_the_victims_choice():
    env = duel(SLIME, False)
    assert to_act(env) == 1
    discard(env, SUN, SALT, HALO)
    assert to_act(env) == 0 and hand(env, 1) == cards(TEA) and hand(env, 0) == cards(*MINE)


def test_sentient_slime_discards_all_of_a_hand_of_three_or_fewer():
    env = duel(SLIME, False, theirs=THEIRS[:3])
    assert to_act(env) == 0 and discards(env) == cards(DISASTER, *THEIRS[:3])


def test_sentient_slime_jinxed():
    env = duel(SLIME, True)
    discard(env, SUN, SALT, HALO)
    assert to_act(env) == 0
    discard(env, MIRROR, WAX, BEAR)
    assert hand(env, 0) == cards(BIRD) and phase(env) == "main"


def test_hanahaki_discards_the_hand():
    env = duel(HANAHAKI, False)
    assert discards(env) == cards(DISASTER, *THEIRS) and hand(env, 0) == cards(*MINE)


def test_hanahaki_jinxed():
    assert discards(duel(HANAHAKI, True)) == cards(DISASTER, JINX, *MINE, *THEIRS)


def alter_ego(jinx):
    me = seat([KISS], [DISASTER, TEA], {HONEY: BEAR})
    env = table(me, seat([EGO, WORMS], [JINX, SUN], {PIPER: WAX, SLIME: SALT}))
    strike(env, EGO, jinx=jinx)
    return env


def test_evil_alter_ego_discards_every_remedy_in_the_shadow_and_their_hexes_stay():
    env = alter_ego(False)
    assert shadow(env, 1) == dict.fromkeys([EGO, WORMS, PIPER, SLIME])
    assert discards(env) == cards(DISASTER, WAX, SALT) and hand(env, 1)[SUN] == 1


def test_evil_alter_ego_jinxed():
    env = alter_ego(True)
    assert discards(env) == cards(DISASTER, JINX, WAX, SALT, BEAR) and shadow(env, 0)[HONEY] is None


def custom(effect, amount, victim):
    """Kiss of Narcissus has been triggered, in a set where it has another punishment."""
    changed = default_set()
    changed["hexes"][0] |= {"effect": effect, "amount": amount}
    env = env_with(changed, num_players=2)
    env.reset(seed=0, options={"position": {"seats": [seat(hand=[DISASTER, JINX]), victim]}})
    strike(env, KISS)
    return env


@pytest.mark.parametrize(
    ("effect", "amount", "expected"),
    [
        ("lose_turns", 2, [(0, 2, 2), (0, 2, 2), (1, 2, 2)]),
        ("fewer_moves", 1, [(1, 1, 2)]),
        ("fewer_draws", 1, [(1, 2, 1)]),
        ("fewer_moves", 9, [(1, 0, 2)]),
    ],
)
def test_a_set_can_give_a_waiting_punishment_another_amount(effect, amount, expected):
    assert turns(custom(effect, amount, seat(hand=THEIRS)), len(expected)) == expected


@pytest.mark.parametrize(("waiting", "amount"), [(1, 2), (2, 1)])
def test_of_two_waiting_punishments_with_one_effect_the_larger_counts(waiting, amount):
    env = custom("lose_turns", amount, seat(hand=THEIRS, lose_turns=waiting))
    assert env.position()["seats"][1]["lose_turns"] == 2


def test_a_set_can_have_cards_discarded_at_random():
    env = custom("discard_random", 2, seat(hand=THEIRS))
    assert hand(env, 1).total() == 2 and hand(env, 1) + discards(env) == cards(DISASTER, *THEIRS)


def test_a_set_can_have_two_cards_taken_by_choice():
    env = custom("take_chosen", 2, seat(hand=THEIRS))
    do(env, Move.TAKE, SUN)
    do(env, Move.TAKE, TEA)
    assert hand(env, 0) == cards(JINX, SUN, TEA) and phase(env) == "main"


def test_a_set_can_have_the_victim_pick_one_remedy_to_lose():
    env = custom("discard_remedies", 1, seat([KISS], [TEA], {PIPER: WAX, SLIME: SALT, EGO: OIL}))
    assert to_act(env) == 1 and choices(env, Move.DISCARD) == {WAX, SALT}
    discard(env, SALT)
    assert shadow(env, 1) == {KISS: None, PIPER: WAX, SLIME: None, EGO: None}
