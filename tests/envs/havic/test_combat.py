"""Attacks, blocks and fights."""

from itertools import product

import pytest

from tests.envs.havic.duel import duel, peon, peons, seat, slots, turn
from tests.envs.tables import legal, play
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.state import EventKind


def attacked(attackers, defenders):
    env = duel({"peons": attackers}, {"peons": defenders})
    for slot in range(len(attackers)):
        play(env, Move.ATTACK, slot)
    return env


def fought(attacker, blockers):
    env = attacked([attacker], blockers)
    for slot in range(len(blockers)):
        play(env, Move.BLOCK, slot)
    return env


def test_unblocked_attackers_hurt_the_opponent_and_are_whacked():
    env = attacked(["Bear", "Ogre"], [])
    assert seat(env, 1)["sanity"] == 21 - 5
    assert [each["whacked"] for each in seat(env, 0)["peons"]] == [True, True]


def test_the_attack_ends_the_turn():
    assert turn(attacked(["Bear"], [])) == (1, "property")


def test_whacked_and_hung_over_peons_cannot_attack():
    env = duel({"peons": [peon("Bear", whacked=True), peon("Ogre", hung_over=True), "Runt"]})
    assert slots(env, Move.ATTACK) == {2}


def test_the_defender_may_take_the_damage():
    env = attacked(["Ogre"], ["Giant"])
    assert turn(env) == (1, "block")
    play(env, Move.PASS)
    assert seat(env, 1)["sanity"] == 18 and peons(env, 0) == ["Ogre"]


def test_a_hung_over_peon_may_block_but_a_whacked_one_may_not():
    env = attacked(["Ogre"], [peon("Bear", whacked=True), peon("Runt", hung_over=True)])
    assert slots(env, Move.BLOCK) == {1}


def test_only_stealth_blocks_stealth():
    assert slots(attacked(["Sneak"], ["Giant", "Sneak"]), Move.BLOCK) == {1}


def test_a_stealth_peon_may_block_any_attacker():
    assert slots(attacked(["Bear"], ["Giant", "Sneak"]), Move.BLOCK) == {0, 1}


def test_the_defender_is_not_asked_when_no_peon_can_block():
    env = attacked(["Sneak"], ["Giant"])
    assert turn(env) == (1, "property") and seat(env, 1)["sanity"] == 19


def test_a_peon_blocks_only_one_attacker():
    env = attacked(["Bear", "Ogre"], ["Wall", "Runt"])
    play(env, Move.BLOCK, 0)
    play(env, Move.PASS)
    assert env.position()["attacker"] == 1 and slots(env, Move.BLOCK) == {1}


def test_blocking_does_not_whack():
    env = attacked(["Bear"], ["Wall", "Runt"])
    play(env, Move.BLOCK, 0)
    blocker = seat(env, 1)["peons"][0]
    assert blocker["blocking"] == 0 and not blocker["whacked"]


def test_a_blocked_attacker_hurts_only_its_blockers():
    env = fought("Giant", ["Runt"])
    assert seat(env, 1)["sanity"] == 21 and seat(env, 1)["hospital"] == ["Runt"]


def test_damage_in_a_fight_is_dealt_all_at_once():
    env = fought("Bear", ["Bear"])
    assert seat(env, 0)["hospital"] == seat(env, 1)["hospital"] == ["Bear"]


def test_damage_below_the_toughness_sends_nobody_to_the_hospital():
    env = fought("Ogre", ["Wall"])
    assert (peons(env, 0), peons(env, 1)) == (["Ogre"], ["Wall"])


def test_every_blocker_hurts_the_attacker():
    env = fought("Giant", ["Bear", "Ogre"])
    play(env, Move.HIT, 0)
    assert peons(env, 0) == peons(env, 1) == []


@pytest.mark.parametrize(
    ("order", "left"),
    [
        ([0, 2], ["Bear", "Wall"]),
        ([1, 0], ["Wall"]),
        ([1, 2], ["Ogre", "Wall"]),
        ([2, 1], ["Ogre", "Bear"]),
    ],
)
def test_the_attacker_orders_its_blockers_and_each_gets_enough_before_the_next(order, left):
    env = fought("Giant", ["Ogre", "Bear", "Wall"])
    assert turn(env) == (0, "order")
    for slot in order:
        play(env, Move.HIT, slot)
    assert peons(env, 1) == left


def test_earlier_damage_counts_towards_enough():
    env = fought("Ogre", [peon("Wall", wounds=3), "Bear"])
    play(env, Move.HIT, 0)
    assert peons(env, 1) == []


def test_of_like_peons_only_the_first_is_offered():
    env = duel({"peons": ["Bear", "Bear", peon("Bear", wounds=1)]})
    assert slots(env, Move.ATTACK) == {0, 2}
    play(env, Move.ATTACK, 0)
    assert slots(env, Move.ATTACK) == {1, 2}


def all_histories(env, phase):
    """The history after each possible run of decisions in a phase."""
    if turn(env)[1] != phase:
        return [env.history(None)]
    ends = []
    for move in legal(env):
        twin = env.clone()
        play(twin, *move)
        ends += all_histories(twin, phase)
    return ends


def test_every_set_of_attackers_can_be_reached():
    damages = set()
    for slot in range(3):
        env = duel({"peons": ["Runt", "Bear", "Giant"]})
        play(env, Move.ATTACK, slot)
        for events in all_histories(env, "attack"):
            damages |= set(events[events[:, 0] == EventKind.LOST_SANITY, 2].tolist())
    assert damages == {1, 2, 5, 1 + 2, 1 + 5, 2 + 5, 1 + 2 + 5}


def test_every_way_to_block_can_be_reached():
    env = attacked(["Bear", "Ogre"], ["Runt", "Wall", "Giant"])
    ways = set()
    for events in all_histories(env, "block"):
        blocks = dict(events[events[:, 0] == EventKind.BLOCKED, 3:5].tolist())
        ways.add(tuple(blocks.get(slot) for slot in range(3)))
    assert ways == set(product([None, 0, 1], repeat=3))


def test_a_whole_deck_of_peons_fits_and_fights():
    crowd = {"deck": "crowd", "peons": ["Runt"] * 30 + ["Bear"] * 30}
    env = duel(crowd, crowd)
    for slot in range(60):
        play(env, Move.ATTACK, slot)
    for slot in range(60):
        assert env.observation_space("player_1").contains(env.observe("player_1"))
        play(env, Move.BLOCK, slot)
        if slot < 59:
            play(env, Move.PASS)
    assert len(seat(env, 0)["hospital"]) == len(seat(env, 1)["hospital"]) == 60


def test_an_attacker_without_damage_orders_no_blockers():
    env = fought("Wall", ["Runt", "Bear"])
    assert turn(env) == (1, "property") and peons(env, 1) == ["Runt", "Bear"]
