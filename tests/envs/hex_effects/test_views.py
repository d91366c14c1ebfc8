"""The observation's derived facts, and the text view."""

from tests.envs.hex_effects.positions import (
    CARDS,
    DISASTER,
    EGO,
    HALO,
    HANAHAKI,
    HEXES,
    KISS,
    MIRROR,
    OIL,
    PIPER,
    SLIME,
    SPORES,
    SUN,
    TEA,
    do,
    offer,
    seat,
    table,
)
from vexzoo.envs.hex_effects.actions import Move


def scene():
    rival = seat([PIPER], [TEA, SUN], {KISS: MIRROR, SLIME: OIL}, public=[TEA], fewer_draws=2)
    return table(seat([KISS, EGO], [HANAHAKI, HALO, DISASTER]), rival, discards=[TEA])


def test_a_rivals_row_says_what_each_attack_would_do():
    rows = scene().describe("player_0")["rival_shadows"].tolist()
    # The slot: untreated, Remedy, Snake Oil, can be given; covers, taken, discarded, time.
    assert rows[HEXES.index(PIPER)] == [1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0]
    assert rows[HEXES.index(KISS)] == [0, 1, 0, 0, 0.5, 0, 0, 1, 1, 1, 0]
    assert rows[HEXES.index(HANAHAKI)] == [0, 0, 0, 1, 0.5, 0, 0.5, 0, 1, 1, 1]
    assert not any(rows[HEXES.index(SPORES)])


def test_a_cards_row_counts_the_copies_that_i_cannot_place():
    unseen = 4 * scene().describe("player_0")["cards"][:, 9]
    expected = {TEA: 3, KISS: 3, OIL: 3, DISASTER: 9, SUN: 5}
    assert {card: unseen[CARDS.index(card)] for card in expected} == expected


def test_the_deal_is_summed_up_for_the_seat_that_answers():
    env = scene()
    offer(env, HALO, 1, OIL)
    assert env.describe("player_1")["deal"].tolist() == [[0.5, 0, 0, 1, 0, 0, 1, 1, 1]]
    assert not env.describe("player_0")["deal"].any()


def test_the_text_view_shows_shadows_and_only_the_known_cards():
    env = scene()
    do(env, Move.DISASTER, PIPER, 1)
    assert env.text("player_0").splitlines() == [
        "player_0 holds Hanahaki, Spare Halo",
        "  untreated: Kiss of Narcissus (lose 1 turn)",
        "  untreated: Evil Alter Ego (discard every Remedy in use)",
        "player_1 holds 2 cards; known: Weedkiller Tea",
        "  untreated: Piper's Plight",
        "  treated: Kiss of Narcissus (Clouded Mirror), Sentient Slime (Snake Oil)",
        "  can be given: Whisper Worms, Hanahaki, Evil Alter Ego",
        "  will lose: 2 draws",
        "Deck: 85. Discards: Weedkiller Tea, Disaster",
        "Turn of player_0: 1 move left; may offer a deal.",
        "player_1 is to decide on a Jinx against player_0's Disaster on Piper's Plight.",
    ]
