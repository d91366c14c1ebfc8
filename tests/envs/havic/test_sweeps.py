"""The effects that the default set does not use: `each`, `only_whacked` and `fetch`."""

from collections import Counter
from functools import partial

import pytest

from tests.envs.havic import duel as plain
from tests.envs.havic.duel import (
    BREWERY,
    STORE,
    cast,
    drop_any,
    legal_cards,
    peon,
    peons,
    pick,
    seat,
    slots,
    turn,
)
from tests.envs.tables import play, story
from vexzoo import envs
from vexzoo.envs.havic.actions import Move

duel = partial(plain.duel, card_set=plain.SWEEPING_SET)


def whacked(card):
    return peon(card, whacked=True)


def test_a_sweep_hits_each_peon_of_the_sides_that_it_names_and_is_not_aimed():
    env = duel(
        {"hand": ["Quake"], "peons": ["Bear", "Giant"]}, {"peons": ["Runt", "Giant", "Bear"]}
    )
    cast(env, "Quake")
    assert turn(env) == (0, "main")
    for number in (0, 1):
        assert [(p["card"], p["wounds"]) for p in seat(env, number)["peons"]] == [("Giant", 2)]
    assert seat(env, 1)["hospital"] == ["Runt", "Bear"]


def test_an_article_sweeps_too_and_spares_a_side_that_it_does_not_name():
    env = duel({"peons": ["Runt"]}, {"ready": ["Hose"], "peons": ["Runt"]}, player=1)
    pick(env, Move.USE, "Hose")
    assert (peons(env, 0), peons(env, 1)) == ([], ["Runt"])


def test_a_card_for_the_whacked_needs_one_and_can_pick_no_other():
    hand = {"hand": ["Ambush", "Trip"], "peons": [whacked("Runt")]}
    assert legal_cards(duel(hand, {"peons": ["Bear"]}), Move.CAST) == set()
    env = duel(hand, {"peons": [whacked("Bear"), "Runt", whacked("Giant")]})
    cast(env, "Trip")
    assert slots(env, Move.AIM_ENEMY_PEON) == {0, 2}


def test_a_sweep_for_the_whacked_fells_the_attackers_of_the_turn_before():
    env = duel({"peons": ["Runt", "Bear", "Bear"]}, {"hand": ["Ambush"]})
    for move, slot in ((Move.ATTACK, 0), (Move.ATTACK, 1), (Move.PASS, 0)):
        play(env, move, slot)
    drop_any(env)
    cast(env, "Ambush")
    assert peons(env, 0) == ["Bear"] and seat(env, 0)["hospital"] == ["Runt", "Bear"]


def test_a_position_cannot_be_aiming_a_sweep():
    with pytest.raises(envs.InputError, match="'Quake' is never aimed"):
        duel({"hospital": ["Quake"], "peons": ["Runt"]}, phase="target", in_use="Quake")


def test_the_preview_of_a_card_for_the_whacked_counts_only_them():
    env = duel({"hand": ["Trip"]}, {"peons": ["Giant", whacked("Bear")]})
    assert env.describe("player_0")["effects"][2, 2] == pytest.approx(0.4)  # the Bear costs 2


@pytest.mark.parametrize(
    ("in_play", "pile", "fetched"),
    [
        ([], [STORE, BREWERY], [BREWERY]),
        ([BREWERY], [BREWERY, STORE], [STORE]),
        ([BREWERY], ["Runt", BREWERY], [BREWERY]),
        ([], ["Runt"], []),
    ],
)
def test_a_fetch_drops_the_scarcer_property_that_the_deck_has_whacked(in_play, pile, fetched):
    env = duel({"hand": ["Errand"], "ready": in_play, "pile": pile, "rest": "hospital"})
    cast(env, "Errand")
    side = seat(env, 0)
    assert (side["ready"], side["spent"]) == (in_play, fetched)
    assert side["pile"] == [card for card in pile if card not in fetched]


def test_a_fetch_of_several_takes_the_kinds_in_turn_in_full_view():
    env = duel({"hand": ["Spree"]})
    cast(env, "Spree")
    assert story(env, "player_1")[-3:] == [
        f"player_0 drops a {name}" for name in (BREWERY, STORE, BREWERY)
    ]


def test_a_fetch_takes_any_copy_alike_and_so_tells_nothing_of_the_order():
    env = duel({"hand": ["Errand"], "pile": [BREWERY, "Runt", BREWERY], "rest": "hospital"})
    position, tops = env.position(), Counter()
    for seed in range(200):
        env.reset(seed=seed, options={"position": position})
        cast(env, "Errand")
        tops[seat(env, 0)["pile"][0]] += 1
    assert 72 <= tops["Runt"] <= 128  # 100 ± 4 deviations


def test_the_cards_say_what_they_hit():
    rules = envs.rules_text("havic", card_set="finals")
    assert "damage 7: each whacked enemy peon" in rules
    assert "damage 7: each own peon and each enemy peon" in rules
