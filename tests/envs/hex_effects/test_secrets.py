"""Who knows what of the hands, and what a redeal keeps and draws afresh."""

import numpy as np
import pytest

from tests.envs.hex_effects.positions import (
    BIRD,
    CARDS,
    DISASTER,
    EGO,
    HALO,
    HEXES,
    JINX,
    KISS,
    MIRROR,
    OIL,
    PIPER,
    SALT,
    SUN,
    TEA,
    WAX,
    WORMS,
    cards,
    counted_cards,
    do,
    hand,
    known,
    offer,
    seat,
    strike,
    table,
)
from tests.envs.tables import story
from vexzoo import envs
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.state import EventKind


def test_a_stolen_remedy_is_known_to_all():
    env = table(seat(hand=[BIRD, TEA, SUN]), seat([KISS], treated={PIPER: WAX}), seat())
    do(env, Move.STEAL, PIPER, 1)
    assert known(env, 1, 0) == known(env, 2, 0) == cards(WAX)


def test_an_offered_card_is_known_from_the_pick_and_counts_once():
    env = table(seat(hand=[WAX, WAX, TEA, TEA], public=[TEA]), seat(hand=[SUN]), seat(hand=[SUN]))
    twin = env.clone()
    do(env, Move.OFFER, WAX)
    do(twin, Move.OFFER, TEA)
    assert known(env, 2, 0) == cards(TEA, WAX) and known(twin, 2, 0) == cards(TEA)


def test_both_cards_of_a_deal_are_known_in_their_new_hands():
    env = table(seat(hand=[WAX, WAX]), seat(hand=[SUN, TEA]), seat())
    offer(env, WAX, 1, SUN)
    do(env, Move.ACCEPT)
    assert known(env, 2, 0) == cards(SUN) and known(env, 2, 1) == cards(WAX)


def test_a_card_that_leaves_face_up_lowers_its_number_though_a_like_card_stays():
    env = table(seat(hand=[MIRROR, MIRROR, TEA], public=[MIRROR, TEA]), seat())
    do(env, Move.TREAT, MIRROR)
    assert known(env, 1, 0) == cards(TEA)


def wormed(hidden=(SUN, HALO)):
    """player_0 has seen player_1's hand and taken the first of the hidden cards."""
    victim = seat([WORMS], [TEA, TEA, SALT, *hidden], public=[TEA, TEA, SALT])
    env = table(seat(hand=[DISASTER, WAX]), victim, seat(hand=[JINX]))
    strike(env, WORMS)
    do(env, Move.TAKE, hidden[0])
    return env


def test_whisper_worms_tells_the_inflictor_the_hand_and_the_victim_what_was_taken():
    env = wormed()
    assert known(env, 0, 1) == cards(TEA, TEA, SALT, HALO) and known(env, 1, 0) == cards(SUN)
    assert counted_cards(env.describe("player_1")["exposed"][1]) == cards(TEA, TEA, SALT, HALO)


def test_for_the_others_each_number_falls_by_the_cards_taken():
    env = wormed()
    assert known(env, 2, 1) == cards(TEA) and not known(env, 2, 0)


def test_the_others_see_the_same_whatever_was_seen_and_taken():
    first, second = wormed(), wormed((OIL, EGO))
    assert (
        first.observe("player_2")["observation"] == second.observe("player_2")["observation"]
    ).all()
    assert first.text("player_2") == second.text("player_2")
    assert story(first, "player_2") == story(second, "player_2")
    assert story(first, "player_2")[-1] == "player_0 takes a card from player_1"
    assert story(first, "player_1")[-1] == "player_0 takes Bottled Sunlight from player_1"


def test_pipers_plight_lowers_the_takers_numbers_by_what_it_got_and_the_others_by_three():
    held = [TEA] * 4 + [SUN] * 2
    env = table(seat(hand=[DISASTER]), seat([PIPER], held, public=held), seat())
    strike(env, PIPER)
    assert known(env, 0, 1) == hand(env, 1) and known(env, 1, 0) == hand(env, 0)
    assert known(env, 2, 1) == cards(TEA) and not known(env, 2, 0)


def knowledge_from_history(events, players):
    """The least numbers by the written rules, from nothing but one seat's own history."""
    least, paid = (
        np.zeros((players, len(CARDS)), int),
        {EventKind.INFLICTED: DISASTER, EventKind.JINXED: JINX},
    )
    previous = None
    for kind, who, a, b, c, secret in events.tolist():
        out, into = [], []
        if kind in paid:
            out = [(who, CARDS.index(paid[kind]))]
        elif kind in (EventKind.TREATED, EventKind.GAVE_HEX, EventKind.DISCARDED):
            out = [(who, b if kind == EventKind.TREATED else a)]
        elif kind == EventKind.STOLE:
            into = [(who, a)]
        elif kind == EventKind.ACCEPTED:
            out, into = [(c, a), (who, b)], [(who, a), (c, b)]
        elif kind == EventKind.OFFERED:
            least[who, a] = max(1, least[who, a])
        elif kind == EventKind.SAW and secret >= 0:
            least[a] *= previous == EventKind.SAW
            into = [(a, secret)]
        elif kind == EventKind.TOOK:
            out, into = ([(a, secret)], [(who, secret)]) if secret >= 0 else ([(a, ...)], [])
        for place in out:
            least[place] = np.maximum(0, least[place] - 1)
        for place in into:
            least[place] += 1
        previous = kind
    return least


@pytest.mark.parametrize("players", [2, 3, 5])
def test_what_a_seat_knows_follows_from_its_own_history(players):
    batch = envs.make_batch("hex_effects", 8, num_players=players, history=True, auto_reset=False)
    batch.reset(seed=players)
    compared = 0
    for _ in range(4):
        for _ in range(120):
            batch.step(batch.random_actions())
        for viewer in range(players):
            for state, events in zip(batch.state_batch.states, batch.history(viewer), strict=True):
                expected = knowledge_from_history(events, players)
                actual = state["seats"]["known"][:players, viewer, : len(CARDS)]
                others = np.arange(players) != viewer
                assert (actual[others] == expected[others]).all()
                compared += expected[others].sum()
    assert compared > 50


@pytest.mark.parametrize("players", [3, 8])
def test_knowledge_is_true_and_no_card_is_lost_in_play_or_in_redeals(players):
    batch = envs.make_batch("hex_effects", 32, num_players=players)
    batch.reset(seed=1)
    seats, private = np.arange(players), 0
    for number in range(500):
        batch.step(batch.random_actions())
        if number % 25 == 24:
            batch.redeal(np.full(32, number % players), number)
        states = batch.state_batch.states
        held, shadows = states["seats"][:, :players], states["seats"]["shadow"]
        knowledge = held["known"][:, :, :players].astype(int)
        beyond = knowledge - knowledge[:, seats, seats, None]
        assert (knowledge <= held["hand"][:, :, None]).all() and (beyond >= 0).all()
        assert (held["glimpses"][:, :, :players] <= beyond.sum(axis=3)).all()
        private += held["glimpses"].sum()
        face_up = np.bitwise_count(shadows["hexes"]).sum(1) + (shadows["covers"] > 0).sum((1, 2))
        piles = states["deck_size"] + states["discards"].sum(1) + states["paid"].sum(1)
        assert (face_up + piles + held["hand"].sum((1, 2)) == 98).all()
    assert private > 0


def redealt(env, viewer, count=3000):
    """The seats' records in many redeals."""
    batch = envs.make_batch("hex_effects", count, num_players=len(env.agents), auto_reset=False)
    batch.restore(env.snapshot(), np.zeros(count, int))
    batch.redeal(np.full(count, viewer), 1)
    return batch.state_batch.states["seats"]


def assert_share(happened, chance):
    assert abs(happened.mean() - chance) <= 4 * (chance * (1 - chance) / len(happened)) ** 0.5


def test_a_redeal_keeps_known_cards_and_fills_the_hand_evenly_from_the_rest():
    env = table(seat(hand=[DISASTER, DISASTER]), seat(hand=[TEA, SUN], public=[TEA]))
    hands = redealt(env, 0)["hand"][:, 1]
    unseen = 98 - 4 - 2 - 1  # less the Shadows, my hand and the known card
    assert (hands[:, CARDS.index(TEA)] >= 1).all()
    assert_share(hands[:, CARDS.index(TEA)] == 2, 4 / unseen)
    assert_share(hands[:, CARDS.index(DISASTER)] == 1, 8 / unseen)


def test_a_redeal_keeps_what_others_know_of_my_hand():
    env = wormed()
    assert known(env.redeal("player_1", 1), 0, 1) == cards(TEA, TEA, SALT, HALO)


def test_a_redeal_keeps_that_a_rival_knows_a_whole_hand_but_not_which_cards():
    seats = redealt(wormed(), 2, 200)
    assert (seats["known"][:, 1, 0] == seats["hand"][:, 1]).all()
    assert len(np.unique(seats["hand"][:, 1], axis=0)) > 100


def test_a_redeal_draws_evenly_which_cards_a_rival_knows_of():
    glimpse = [{"seat": 2, "cards": [TEA]}]
    mine = [{"seat": 0, "cards": [TEA, SUN, WAX]}]
    env = table(
        seat(), seat(hand=[TEA, SUN, WAX, EGO], public=[EGO], known_to=mine + glimpse), seat()
    )
    knows = redealt(env, 0)["known"][:, 1, 2]
    assert (knows.sum(axis=1) == 2).all() and knows[:, CARDS.index(EGO)].all()
    assert_share(knows[:, CARDS.index(SUN)], 1 / 3)


def test_a_redeal_in_an_alchemy_is_even_over_the_hands_that_can_finish_it():
    # Two Hexes are paid, so one of the two hidden cards is among the 30 of the other six kinds.
    seats = seat([KISS], [EGO, WAX]), seat([KISS])
    env = table(*seats, phase="alchemy", paid=[KISS, PIPER])
    fitting = redealt(env, 1)["hand"][:, 0, 2:8].sum(axis=1)
    both, one = 30 * 29 / 2, 30 * (98 - 4 - 30)
    assert (fitting >= 1).all()
    assert_share(fitting == 2, both / (both + one))


def test_every_punishment_occurs_plain_and_jinxed_in_random_play():
    batch = envs.make_batch("hex_effects", 32, history=True, auto_reset=False)
    batch.reset(seed=1)
    for _ in range(800):
        batch.step(batch.random_actions())
    suffered = set()
    for events in batch.history(0):
        for kind, who, hex_ in events[:, :3].tolist():
            if kind == EventKind.INFLICTED:
                inflictor = who
            elif kind == EventKind.SUFFERED:
                suffered.add((hex_, who == inflictor))
    assert len(suffered) == 2 * len(HEXES)
