"""The Havic heuristic, on written positions with one right answer."""

from itertools import product

import numpy as np
import pytest

from tests.envs.havic.duel import BREWERY, STORE, SWEEPING_SET, duel, peon, peons, seat, turn
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.heuristics.havic import estimate

every_set = pytest.mark.parametrize("card_set", ["default", "finals"])


def played(env, *phases):
    """Let the heuristic play both seats through these phases, or up to the next turn."""
    agent = agents.load("heuristic", env)
    while env.position()["ending"] is None:
        if turn(env)[1] not in (phases or ("main", "target", "attack", "block", "order")):
            break
        env.step(agent.act(env))
    return env


def defended(attackers, **defender):
    attacking = {"peons": [peon(card, attacking=True) for card in attackers]}
    return played(duel(attacking, defender, phase="block", player=1))


def won(env):
    return env.position()["winners"] == [0]


def test_it_drops_the_property_that_its_hand_needs():
    env = duel({"hand": [BREWERY, STORE, "Sneak"], "ready": [STORE]}, phase="property")
    assert seat(played(env, "property"), 0)["ready"] == [STORE, STORE]


def test_it_spends_its_units_on_the_cards_that_are_worth_most_together():
    env = duel({"hand": ["Bear", "Bear", "Runt"], "ready": [BREWERY] * 4})
    assert peons(played(env), 0) == ["Bear", "Bear"]
    env = duel({"hand": ["Ogre", "Bear", "Sneak"], "ready": [BREWERY] * 2 + [STORE] * 2})
    assert sorted(peons(played(env), 0)) == ["Bear", "Sneak"]


def test_it_sees_that_attacking_with_everyone_wins():
    env = duel({"peons": ["Runt", "Bear", "Bear", "Ogre"]}, {"peons": ["Giant"] * 2, "sanity": 3})
    assert won(played(env))


def test_it_adds_up_cards_and_attack_for_a_win():
    own = {"peons": ["Sneak"], "hand": ["Zap", "Cheer", "Bear"], "ready": [BREWERY] * 2 + ["Horn"]}
    assert won(played(duel(own, {"peons": ["Bear"], "sanity": 7})))


def test_it_gives_stealth_for_a_win():
    own = {"peons": ["Runt", "Ogre", "Giant"], "hand": ["Cloak"]}
    assert won(played(duel(own, {"peons": ["Wall"] * 3, "sanity": 8})))


def test_it_clears_the_only_blocker_for_a_win():
    own = {"peons": ["Giant"], "hand": ["Shove"]}
    assert won(played(duel(own, {"peons": [peon("Ogre", whacked=True), "Runt"], "sanity": 5})))


def test_it_does_not_attack_into_a_larger_blocker():
    assert peons(played(duel({"peons": ["Bear"]}, {"peons": ["Ogre"]})), 0) == ["Bear"]


def test_it_keeps_home_the_blocker_that_it_needs():
    env = duel({"peons": ["Ogre"], "sanity": 4}, {"peons": [peon("Giant", whacked=True)]})
    assert not seat(played(env), 0)["peons"][0]["whacked"]


def test_it_gives_up_a_peon_to_survive_but_not_while_it_is_safe():
    assert seat(defended(["Giant"], peons=["Bear"], sanity=5), 1)["sanity"] == 5
    assert peons(defended(["Giant"], peons=["Bear"]), 1) == ["Bear"]


def test_it_passes_up_a_good_block_to_survive():
    assert seat(defended(["Bear", "Giant"], peons=["Ogre"], sanity=4), 1)["sanity"] == 2


def test_it_blocks_so_as_to_fell_the_attacker_and_lose_nothing():
    env = defended(["Bear"], peons=["Runt", "Bear", "Ogre"])
    assert peons(env, 0) == [] and len(peons(env, 1)) == 3


def test_it_gangs_up_when_that_is_a_good_trade():
    env = defended(["Ogre"], peons=["Bear", "Bear"])
    assert (peons(env, 0), peons(env, 1)) == ([], ["Bear"])


def test_it_hurts_the_blockers_that_are_worth_most():
    blockers = [peon(card, blocking=0) for card in ("Wall", "Bear", "Ogre")]
    env = duel({"peons": [peon("Giant", attacking=True)]}, {"peons": blockers}, phase="order")
    assert peons(played(env), 1) == ["Wall"]


def test_it_aims_removal_at_the_best_peon_that_it_can_fell():
    env = duel({"hand": ["Shove"]}, {"peons": ["Runt", "Ogre", "Giant"]})
    assert peons(played(env), 1) == ["Runt", "Giant"]


def test_it_joins_two_cards_to_fell_a_large_peon():
    env = duel({"hand": ["Shove", "Zap"], "ready": [BREWERY]}, {"peons": ["Giant"]})
    assert peons(played(env), 1) == []


def test_it_keeps_damage_while_there_is_nothing_to_fell():
    assert seat(played(duel({"hand": ["Zap"], "ready": [BREWERY]})), 0)["hand"] == ["Zap"]


DAMAGE = {"Runt": 1, "Bear": 2, "Ogre": 3, "Giant": 5, "Sneak": 2}


def damage_let_through(attackers, guards, blocks):
    pairs = zip(guards, blocks, strict=True)
    blocked = {slot for guard, slot in pairs if guard == "Sneak" or attackers[slot] != "Sneak"}
    return sum(DAMAGE[card] for slot, card in enumerate(attackers) if slot not in blocked)


def test_it_survives_whenever_some_way_to_block_does():
    rng = np.random.default_rng(0)
    for _ in range(60):
        attackers, guards = (rng.permutation([*DAMAGE] * 2)[:n].tolist() for n in (4, 3))
        ways = product(range(4), repeat=3)
        least = min(damage_let_through(attackers, guards, blocks) for blocks in ways)
        assert not won(defended(attackers, peons=guards, sanity=least + 1, hand=["Zap"]))


def test_its_estimate_favours_the_better_side_and_sees_a_win():
    def lead(env):
        strengths, before = np.zeros(2), env.state_batch.states.tobytes()
        estimate(env.state_batch.states[0], env.game_spec.config, strengths)
        assert env.state_batch.states.tobytes() == before
        return strengths[0] - strengths[1]

    assert lead(duel({"peons": ["Giant"]}, phase="property")) > 1
    assert lead(duel({"sanity": 5}, phase="property")) < -1
    assert lead(duel({"peons": ["Sneak"]}, {"peons": ["Giant"] * 3, "sanity": 2})) > 5


def test_it_sweeps_when_the_opponent_loses_more_and_keeps_the_card_otherwise():
    own = {"hand": ["Quake"], "peons": [peon("Bear", hung_over=True)]}
    assert peons(played(duel(own, {"peons": ["Bear"] * 3}, SWEEPING_SET)), 1) == []
    assert peons(played(duel(own, {"peons": ["Runt"]}, SWEEPING_SET)), 1) == ["Runt"]


def test_it_sweeps_the_blockers_away_for_a_win():
    own = {"hand": ["Quake"], "peons": ["Giant", *[peon("Bear", hung_over=True)] * 3]}
    assert won(played(duel(own, {"peons": ["Runt"], "sanity": 5}, SWEEPING_SET)))


def test_it_fetches_when_it_is_short_of_properties():
    assert seat(played(duel({"hand": ["Errand"]}, None, SWEEPING_SET)), 0)["spent"] == [BREWERY]


@every_set
def test_it_beats_random_play(card_set):
    env = envs.make("havic", card_set=card_set)
    assert benchmarks.versus(env, "heuristic", "random", games=2000, seed=0).share > 0.97


@every_set
def test_each_shipped_set_is_balanced(card_set):
    batch = envs.make_batch("havic", 9000, auto_reset=False, card_set=card_set)
    batch.reset(seed=0)
    state_batch = batch.state_batch
    agents.load("heuristic", batch).play(
        state_batch, state_batch.rows, np.full(len(state_batch), 0b11)
    )
    results, decks = batch.results(), state_batch.states["sides"]["deck"]
    for one, other in ((0, 1), (0, 2), (1, 2)):
        meeting = (decks == one) & (decks[:, ::-1] == other)
        assert 0.4 <= results["shares"][meeting].mean() <= 0.6
    assert 0.45 <= results["shares"][state_batch.rows, results["turn_order"][:, 0]].mean() <= 0.57
    assert (results["ending"] == "empty_deck").mean() < 0.05
