"""Positions in which the right move is plain."""

import numpy as np

from tests.envs.hex_effects.positions import (
    BEAR,
    BIRD,
    DISASTER,
    EGO,
    HALO,
    HANAHAKI,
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
    action_for,
    do,
    offer,
    seat,
    shadow,
    strike,
    table,
)
from vexzoo import agents
from vexzoo.agents.heuristics.hex_effects import estimate
from vexzoo.envs.hex_effects.actions import Move

FAR = seat([KISS, HONEY, SPORES, SLIME])


def choice(env):
    return agents.load("heuristic", env).act(env)


def chooses(env, move, card=None, rival=None):
    return choice(env) == action_for(env, move, card, rival)


def play_turn(env):
    while env.position()["turn"] == 0 and env.position()["ending"] is None:
        env.step(choice(env))


def test_it_wins_with_a_remedy_and_snake_oil_in_one_turn():
    env = table(seat([KISS, EGO], [OIL, MIRROR, DISASTER]), FAR)
    play_turn(env)
    assert env.results()["shares"] == [1, 0]


def test_it_wins_by_stealing_the_last_remedy_that_it_needs():
    env = table(seat([PIPER], [BIRD, TEA, SUN, HALO]), seat(treated={PIPER: WAX, SLIME: SALT}))
    play_turn(env)
    assert env.results()["shares"] == [1, 0]


def test_it_treats_the_hex_that_endangers_its_hand_first():
    env = table(seat([HANAHAKI, SPORES, KISS, HONEY], [SUN, TEA, JINX]), FAR)
    assert chooses(env, Move.TREAT, TEA)


def test_it_starts_treating_when_its_hand_holds_more_than_one_turn_can_play():
    env = table(seat([KISS, HONEY, SPORES, EGO], [MIRROR, BEAR, SUN, HALO]), FAR)
    play_turn(env)
    assert list(shadow(env, 0).values()).count(None) == 2


def test_it_keeps_snake_oil_while_the_win_is_far():
    assert chooses(table(seat([KISS, HONEY, SPORES], [OIL]), FAR), Move.PASS)


def test_it_gives_a_hex_to_the_leader():
    behind, leader = seat([KISS, EGO, SLIME], treated={PIPER: WAX}), seat([KISS], [], {PIPER: WAX})
    assert chooses(table(seat(hand=[WORMS]), behind, leader), Move.GIVE_HEX, WORMS, 2)


def test_it_triggers_the_punishment_that_hurts_most():
    rival = seat([EGO, SPORES], treated={PIPER: WAX, SLIME: SALT, KISS: MIRROR})
    assert chooses(table(seat(hand=[DISASTER]), rival), Move.DISASTER, EGO, 1)


def test_it_keeps_a_disaster_that_would_do_nothing():
    assert chooses(table(seat(hand=[DISASTER]), seat([EGO, HANAHAKI])), Move.PASS)


def test_it_jinxes_an_inflictor_with_snake_oil_to_lose():
    env = table(seat([KISS], [DISASTER], {PIPER: OIL}), seat([EGO], [JINX]))
    do(env, Move.DISASTER, EGO, 1)
    assert chooses(env, Move.JINX)


def test_it_keeps_a_jinx_that_would_do_nothing():
    env = table(seat(hand=[DISASTER]), seat([EGO], [JINX]))
    do(env, Move.DISASTER, EGO, 1)
    assert chooses(env, Move.PASS)


def test_it_offers_a_spare_card_to_the_seat_known_to_hold_its_remedy():
    env = table(
        seat(hand=[EGO]), seat([SLIME, PIPER], [WAX]), seat([SLIME, PIPER], [BEAR], public=[BEAR])
    )
    for _ in range(3):
        env.step(choice(env))
    assert [env.position()[key] for key in ("offered", "opponent", "wanted")] == [EGO, 2, BEAR]


def test_it_accepts_a_remedy_that_it_needs_for_one_that_it_does_not():
    env = table(seat([KISS, HONEY, EGO], [WAX]), seat([PIPER, SLIME], [MIRROR]))
    offer(env, WAX, 1, MIRROR)
    assert chooses(env, Move.ACCEPT)


def test_it_declines_a_deal_that_hands_over_the_win():
    env = table(seat([KISS], [WAX]), seat([PIPER, SLIME], [MIRROR]))
    offer(env, WAX, 1, MIRROR)
    assert chooses(env, Move.PASS)


def test_it_takes_the_remedy_that_it_needs():
    env = table(seat([KISS, HONEY], [DISASTER]), seat([WORMS, EGO], [SALT, BEAR, JINX, KISS]))
    strike(env, WORMS)
    assert chooses(env, Move.TAKE, BEAR)


def test_it_discards_a_useless_hex_and_keeps_its_cures():
    env = table(seat(hand=[MIRROR, OIL, DISASTER, WAX, SALT, TEA, EGO, EGO]), FAR, phase="limit")
    assert chooses(env, Move.DISCARD, EGO)


def test_the_estimate_is_near_certain_of_a_win_in_hand_and_else_favours_the_leader():
    def chances(env):
        strengths = np.zeros(2)
        estimate(env.state_batch.states[0], env.game_spec.config, strengths)
        return np.exp(strengths) / np.exp(strengths).sum()

    assert chances(table(seat([KISS], [MIRROR]), seat([KISS], [MIRROR])))[0] > 0.99
    assert 0.6 < chances(table(FAR, seat([KISS])))[1] < 0.99
