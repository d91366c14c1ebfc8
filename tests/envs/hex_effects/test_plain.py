"""The plain observation, and counts at the limits of a set."""

from tests.envs.hex_effects.positions import (
    CARDS,
    DISASTER,
    HEXES,
    HONEY,
    KISS,
    OIL,
    PIPER,
    SLIME,
    TEA,
    WAX,
    default_set,
    do,
    env_with,
    hand,
    known,
    offer,
    seat,
)
from vexzoo import envs
from vexzoo.envs.hex_effects.actions import Move


def named_rows(rows, names):
    return {name: row for name, row in zip(names, rows.tolist(), strict=True) if any(row)}


def test_the_plain_observation_holds_the_shadows_and_the_cards_on_show():
    env = envs.make("hex_effects", num_players=2, observation="plain")
    seats = [seat([KISS], [TEA, TEA], {PIPER: WAX}), seat([HONEY], [DISASTER], {SLIME: OIL})]
    env.reset(seed=0, options={"position": {"seats": seats, "discards": [OIL]}})
    offer(env, TEA, 1, DISASTER)
    seen = env.describe("player_1")
    assert named_rows(seen["my_shadow"], HEXES) == {HONEY: [1, 0], SLIME: [0, -1]}
    assert named_rows(seen["rival_shadows"], HEXES) == {KISS: [1, 0], PIPER: [0, 1]}
    assert named_rows(seen["cards"], CARDS) == {
        TEA: [0, 0, 1, 0],
        DISASTER: [1 / 2, 0, 0, 1],
        OIL: [0, 1 / 4, 0, 0],
    }


def test_a_hand_holds_more_copies_than_a_signed_byte_counts():
    env = env_with(default_set() | {"disasters": 168}, num_players=2)
    hoarder = seat(hand=[DISASTER] * 160, public=[DISASTER] * 150)
    env.reset(seed=0, options={"position": {"seats": [hoarder, seat(hand=[TEA])]}})
    do(env, Move.DISASTER, KISS, 1)
    assert (hand(env, 0)[DISASTER], known(env, 1, 0)[DISASTER]) == (159, 149)
    unseen = envs.observation_layout("hex_effects")["cards"].columns.index("unseen")
    assert env.describe("player_1")["cards"][CARDS.index(DISASTER), unseen] == (168 - 149 - 1) / 4
    assert hand(env.redeal("player_1", 0), 0)[DISASTER] >= 149
