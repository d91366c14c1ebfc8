"""Each entry of the effect vocabulary."""

from collections import Counter

import numpy as np

from tests.envs.havic.duel import (
    BREWERY,
    STORE,
    cast,
    drop_any,
    duel,
    end_turn,
    legal_cards,
    peon,
    peons,
    pick,
    seat,
    slots,
    turn,
)
from tests.envs.tables import legal, play
from vexzoo import envs
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.state import EventKind, Verb

ZAPS = {"hand": ["Zap", "Zap"], "ready": [BREWERY, BREWERY]}


def test_the_player_picks_among_the_targets_that_the_card_names():
    env = duel(ZAPS | {"peons": ["Runt"]}, {"peons": ["Bear"], "ready": [BREWERY]})
    cast(env, "Zap")
    players = {(Move.AIM_PLAYER, 0), (Move.AIM_PLAYER, 1)}
    assert legal(env) == players | {(Move.AIM_OWN_PEON, 0), (Move.AIM_ENEMY_PEON, 0)}


def test_an_only_target_is_not_asked_for():
    env = duel({"hand": ["Shove"]}, {"peons": ["Bear", "Bear"]})
    cast(env, "Shove")
    assert turn(env) == (0, "main") and peons(env, 1) == ["Bear"]


def test_damage_to_a_player():
    env = duel(ZAPS)
    cast(env, "Zap", Move.AIM_PLAYER, 1)
    assert (seat(env, 0)["sanity"], seat(env, 1)["sanity"]) == (21, 19)


def test_damage_sends_a_peon_to_the_hospital_at_once_and_the_row_closes_up():
    env = duel(ZAPS, {"peons": ["Runt", "Bear", "Ogre"]})
    cast(env, "Zap", Move.AIM_ENEMY_PEON, 1)
    assert peons(env, 1) == ["Runt", "Ogre"] and seat(env, 1)["hospital"] == ["Bear"]


def test_damage_can_hit_ones_own_peon():
    env = duel(ZAPS | {"peons": ["Runt"]})
    cast(env, "Zap", Move.AIM_OWN_PEON, 0)
    assert seat(env, 0)["hospital"] == ["Runt", "Zap"]


def test_damage_adds_up_during_a_turn():
    env = duel(ZAPS, {"peons": ["Wall"]})
    cast(env, "Zap", Move.AIM_ENEMY_PEON, 0)
    assert peons(env, 1) == ["Wall"]
    cast(env, "Zap", Move.AIM_ENEMY_PEON, 0)
    assert peons(env, 1) == []


def test_damage_ends_with_the_turn():
    env = duel(ZAPS, {"peons": ["Wall"]})
    cast(env, "Zap", Move.AIM_ENEMY_PEON, 0)
    end_turn(env)
    assert seat(env, 1)["peons"][0]["wounds"] == 0


def test_restoring_sanity_has_no_ceiling():
    env = duel({"hand": ["Nap"]})
    cast(env, "Nap")
    assert seat(env, 0)["sanity"] == 25


def test_drawing_takes_the_top_cards():
    env = duel({"hand": ["Study"], "pile": ["Bear", "Zap", "Ogre"]})
    cast(env, "Study")
    assert seat(env, 0)["hand"] == ["Bear", "Zap"] and seat(env, 0)["pile"][0] == "Ogre"


def test_an_effect_that_draws_from_an_empty_deck_ends_the_game():
    env = duel({"hand": ["Study"], "pile": ["Bear"], "rest": "hospital"}, {"sanity": 5})
    cast(env, "Study")
    assert (env.results()["ending"], env.results()["shares"]) == ("empty_deck", [1, 0])


def test_discards_are_random_and_go_to_their_owners_hospital():
    env = duel({"hand": ["Pester"]}, {"hand": ["Bear", "Bear", "Zap"]})
    position, kept = env.position(), Counter()
    for seed in range(150):
        env.reset(seed=seed, options={"position": position})
        cast(env, "Pester")
        side = seat(env, 1)
        assert sorted(side["hand"] + side["hospital"]) == ["Bear", "Bear", "Zap"]
        kept[tuple(side["hand"])] += 1
    assert set(kept) == {("Bear",), ("Zap",)} and 30 < kept["Zap",] < 70  # a third


def test_a_short_hand_discards_what_it_has():
    env = duel({"hand": ["Pester"]}, {"hand": ["Bear"]})
    cast(env, "Pester")
    assert seat(env, 1)["hand"] == [] and seat(env, 1)["hospital"] == ["Bear"]


def test_raising_adds_to_both_numbers():
    env = duel({"hand": ["Cheer"], "peons": ["Runt"]}, {"peons": ["Bear"]})
    cast(env, "Cheer")
    play(env, Move.ATTACK, 0)
    play(env, Move.BLOCK, 0)
    assert (peons(env, 0), peons(env, 1)) == (["Runt"], [])


def test_damage_and_raised_numbers_end_together():
    env = duel({"peons": [peon("Runt", raised=2, wounds=2)]})
    end_turn(env)
    runt = seat(env, 0)["peons"][0]
    assert (runt["raised"], runt["wounds"]) == (0, 0)


def test_given_stealth_gets_past_blockers_and_ends_with_the_turn():
    env = duel({"hand": ["Cloak"], "peons": ["Ogre"]}, {"peons": ["Giant"]})
    cast(env, "Cloak")
    play(env, Move.ATTACK, 0)
    assert seat(env, 1)["sanity"] == 18 and not seat(env, 0)["peons"][0]["given_stealth"]


def test_an_amount_of_two_picks_two_peons_that_it_changes():
    env = duel({"hand": ["Cloak"], "peons": ["Sneak", "Runt", "Bear", "Ogre"]})
    cast(env, "Cloak")
    assert slots(env, Move.AIM_OWN_PEON) == {1, 2, 3}
    play(env, Move.AIM_OWN_PEON, 2)
    assert slots(env, Move.AIM_OWN_PEON) == {1, 3}
    play(env, Move.AIM_OWN_PEON, 3)
    assert [each["given_stealth"] for each in seat(env, 0)["peons"]] == [False, False, True, True]
    assert turn(env) == (0, "main")


def test_stealth_needs_a_peon_that_lacks_it():
    assert not legal_cards(duel({"hand": ["Cloak"], "peons": ["Sneak"]}), Move.CAST)


def test_a_whacked_peon_misses_its_next_unwhacking_and_no_more():
    env = duel({"hand": ["Bore", "Bore"], "peons": ["Runt"]}, {"peons": ["Giant"]})
    cast(env, "Bore")
    assert not legal_cards(env, Move.CAST)
    play(env, Move.ATTACK, 0)
    assert seat(env, 1)["sanity"] == 20
    drop_any(env)
    assert not slots(env, Move.ATTACK)
    end_turn(env)
    assert seat(env, 1)["peons"][0]["whacked"]
    end_turn(env)
    assert slots(env, Move.ATTACK) == {0}


def test_a_property_is_sent_to_the_hospital():
    env = duel({"hand": ["Wreck"]}, {"ready": [BREWERY], "spent": [STORE, STORE]})
    cast(env, "Wreck")
    pick(env, Move.AIM_PROPERTY, STORE)
    side = seat(env, 1)
    assert (side["ready"], side["spent"], side["hospital"]) == ([BREWERY], [STORE], [STORE])


def test_an_article_is_sent_to_the_hospital():
    env = duel({"hand": ["Wreck"]}, {"ready": [BREWERY, "Horn"]})
    cast(env, "Wreck")
    pick(env, Move.AIM_ARTICLE, "Horn")
    assert seat(env, 1)["ready"] == [BREWERY] and seat(env, 1)["hospital"] == ["Horn"]


def test_a_peon_returns_from_ones_own_hospital_in_full_view():
    env = duel({"hand": ["Visit"], "hospital": ["Runt", "Ogre", "Zap"]}, {"hospital": ["Giant"]})
    cast(env, "Visit")
    assert legal_cards(env, Move.AIM_HOSPITAL) == {"Runt", "Ogre"}
    pick(env, Move.AIM_HOSPITAL, "Ogre")
    side = seat(env, 0)
    assert side["hand"] == side["shown"] == ["Ogre"] and "Ogre" not in side["hospital"]


def test_every_card_and_effect_of_the_default_set_occurs_in_play():
    batch = envs.make_batch("havic", 200, auto_reset=False, history=True)
    batch.reset(seed=0)
    for _ in range(200):
        batch.state_batch.play(batch.state_batch.rows, batch.random_actions())
    events, cards = np.concatenate(batch.history(0)), batch.game_spec.cards

    def named_in(*kinds):
        return {cards.names[kind] for kind in events[np.isin(events[:, 0], kinds), 2]}

    assert named_in(EventKind.PLAYED, EventKind.DROPPED) == set(cards.names)
    assert named_in(EventKind.USED) == {card.name for card in cards.articles}
    assert {card.does for card in cards.effects} == set(Verb) - {Verb.FETCH}
    assert set(events[:, 0]) == set(EventKind)
