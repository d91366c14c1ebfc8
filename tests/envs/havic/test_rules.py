"""Turns, properties, peons, articles and endings: one test for each rule and ruling."""

from collections import Counter

import pytest

from tests.envs.havic.duel import (
    BREWERY,
    PLAIN_SET,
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
from tests.envs.tables import action, legal, play
from vexzoo import envs
from vexzoo.envs.havic.actions import Move


def test_each_player_starts_with_21_sanity_and_eight_of_sixty_cards():
    env = envs.make("havic")
    env.reset(seed=1)
    for side in env.position()["seats"]:
        assert (side["sanity"], len(side["hand"]), len(side["pile"])) == (21, 8, 52)


def test_the_first_player_and_the_decks_are_drawn_evenly():
    batch = envs.make_batch("havic", 1800)
    first = batch.reset(seed=0).player
    deals = Counter(zip(first, *batch.state_batch.states["sides"]["deck"].T, strict=True))
    assert len(deals) == 2 * 3 * 3
    assert all(60 < count < 140 for count in deals.values())  # 100 ± 4 deviations


def test_the_option_decks_gives_each_seat_its_deck():
    env = envs.make("havic", decks=["lounge", "kegger"])
    env.reset(seed=1)
    assert [side["deck"] for side in env.position()["seats"]] == ["lounge", "kegger"]


def test_the_first_player_does_not_draw_but_the_second_does():
    env = envs.make("havic")
    env.reset(seed=1)
    first, phase = turn(env)
    assert phase == "property" and len(seat(env, first)["hand"]) == 8
    drop_any(env)
    play(env, Move.PASS)
    assert turn(env) == (1 - first, "property") and len(seat(env, 1 - first)["hand"]) == 9


def test_a_property_must_be_dropped_first_and_the_player_picks_which():
    env = duel({"hand": [BREWERY, STORE, "Nap"], "peons": ["Bear"]}, phase="property")
    assert legal(env) == {(Move.DROP, 0), (Move.DROP, 1)}
    pick(env, Move.DROP, STORE)
    assert seat(env, 0)["ready"] == [STORE] and turn(env) == (0, "main")


def test_a_player_without_a_property_is_asked_all_the_same():
    env = duel(None, {"pile": ["Bear"]})
    play(env, Move.PASS)
    assert turn(env) == (1, "property") and legal(env) == {(Move.PASS, 0)}


def test_a_player_who_can_play_nothing_is_asked_to_end_the_turn():
    env = duel({"hand": [BREWERY, "Giant"]}, phase="property")
    pick(env, Move.DROP, BREWERY)
    assert turn(env) == (0, "main") and legal(env) == {(Move.PASS, 0)}


def test_a_new_property_can_be_whacked_at_once_and_only_one_is_dropped():
    env = duel({"hand": [BREWERY, BREWERY, "Runt"]}, phase="property")
    pick(env, Move.DROP, BREWERY)
    assert legal(env) == {(Move.PASS, 0), (Move.RECRUIT, 0)}


def test_a_property_drawn_later_waits_for_the_next_turn():
    env = duel({"hand": ["Study"], "pile": [BREWERY, STORE]}, phase="property")
    play(env, Move.PASS)
    cast(env, "Study")
    assert seat(env, 0)["hand"] == [BREWERY, STORE] and legal(env) == {(Move.PASS, 0)}


@pytest.mark.parametrize(
    ("ready", "affordable"),
    [
        ([BREWERY] * 3, {"Runt"}),
        ([STORE] * 3, {"Wall"}),
        ([BREWERY, STORE, STORE], {"Runt", "Wall"}),
        ([BREWERY, BREWERY, STORE], {"Runt", "Wall", "Ogre"}),
    ],
)
def test_each_symbol_needs_a_property_of_its_own_kind(ready, affordable):
    env = duel({"hand": ["Runt", "Wall", "Ogre"], "ready": ready})
    assert legal_cards(env, Move.RECRUIT) == affordable


def test_paying_whacks_one_property_a_symbol():
    env = duel({"hand": ["Ogre", "Bear"], "ready": [BREWERY] * 3 + [STORE] * 2})
    pick(env, Move.RECRUIT, "Ogre")
    assert seat(env, 0)["spent"] == [BREWERY, BREWERY, STORE]
    assert seat(env, 0)["ready"] == [BREWERY, STORE] and not legal_cards(env, Move.RECRUIT)


def test_units_are_not_saved_up():
    env = duel({"hand": ["Bear"], "ready": [BREWERY], "pile": ["Giant"]})
    end_turn(env)
    end_turn(env)
    assert not legal_cards(env, Move.RECRUIT)


def test_cards_unwhack_when_their_owners_turn_begins():
    env = duel({"spent": [BREWERY, "Horn"], "peons": [peon("Bear", whacked=True)], "pile": ["Nap"]})
    end_turn(env)
    assert seat(env, 0)["spent"] == [BREWERY, "Horn"] and seat(env, 0)["peons"][0]["whacked"]
    end_turn(env)
    assert seat(env, 0)["ready"] == [BREWERY, "Horn"] and slots(env, Move.ATTACK) == {0}


def test_a_new_peon_is_hung_over_until_its_owners_next_turn():
    env = duel({"hand": ["Runt"], "ready": [BREWERY]})
    pick(env, Move.RECRUIT, "Runt")
    assert peons(env, 0) == ["Runt"] and not slots(env, Move.ATTACK)
    end_turn(env)
    assert seat(env, 0)["peons"][0]["hung_over"]
    end_turn(env)
    assert slots(env, Move.ATTACK) == {0}


def test_an_article_is_idle_until_its_owners_next_turn():
    env = duel({"hand": ["Horn"], "ready": [BREWERY]})
    pick(env, Move.INSTALL, "Horn")
    assert not legal_cards(env, Move.USE)
    end_turn(env)
    end_turn(env)
    assert legal_cards(env, Move.USE) == {"Horn"}


def test_an_article_is_whacked_for_its_effect_and_stays_in_play():
    env = duel({"ready": ["Horn", "Horn"]})
    for sanity in (20, 19):
        pick(env, Move.USE, "Horn")
        assert seat(env, 1)["sanity"] == sanity
    assert seat(env, 0)["spent"] == ["Horn", "Horn"] and not legal_cards(env, Move.USE)


def test_an_article_may_cost_something_for_each_use():
    assert not legal_cards(duel({"ready": ["Sling", BREWERY]}, {"peons": ["Runt"]}), Move.USE)
    env = duel({"ready": ["Sling", STORE]}, {"peons": ["Runt"]})
    pick(env, Move.USE, "Sling")
    assert seat(env, 0)["spent"] == [STORE, "Sling"] and peons(env, 1) == []


def test_an_effect_goes_straight_to_the_hospital():
    env = duel({"hand": ["Zap"], "ready": [BREWERY]})
    cast(env, "Zap")
    assert turn(env) == (0, "target") and seat(env, 0)["hospital"] == ["Zap"]


def test_a_card_that_needs_a_target_is_legal_only_with_one():
    holding = {"hand": ["Shove", "Cheer", "Cloak", "Bore", "Wreck", "Visit"]}
    env = duel(holding | {"ready": ["Sling", STORE], "hospital": ["Zap"]})
    assert legal(env) == {(Move.PASS, 0)}


def test_cards_are_played_only_on_ones_own_turn_before_the_attack():
    holding = {"hand": ["Nap"], "ready": ["Horn"], "peons": ["Bear", "Runt"]}
    env = duel(holding, holding)
    play(env, Move.ATTACK, 0)
    assert legal(env) == {(Move.PASS, 0), (Move.ATTACK, 1)}
    play(env, Move.PASS)
    assert legal(env) == {(Move.PASS, 0), (Move.BLOCK, 0), (Move.BLOCK, 1)}


def test_there_is_no_hand_limit():
    env = duel({"hand": [BREWERY] * 10 + [STORE] * 8})
    end_turn(env)
    assert len(seat(env, 0)["hand"]) == 18


def test_a_player_whose_sanity_reaches_zero_loses():
    env = duel({"peons": ["Giant"]}, {"sanity": 3})
    play(env, Move.ATTACK, 0)
    results = env.results()
    assert (results["ending"], results["shares"]) == ("no_sanity", [1, 0])
    assert results["scores"] == [21, 0]


def test_a_player_can_lose_by_its_own_card():
    env = duel({"hand": ["Zap"], "ready": [BREWERY], "sanity": 2})
    cast(env, "Zap", Move.AIM_PLAYER, 0)
    assert env.results()["shares"] == [0, 1]


@pytest.mark.parametrize(("sanity", "shares"), [(20, [1, 0]), (22, [0, 1]), (21, [0.5, 0.5])])
def test_drawing_from_an_empty_deck_ends_the_game_and_the_saner_wins(sanity, shares):
    env = duel(None, {"sanity": sanity, "rest": "hospital"})
    play(env, Move.PASS)
    assert (env.results()["ending"], env.results()["shares"]) == ("empty_deck", shares)


def test_drawing_the_last_card_does_not_end_the_game():
    env = duel(None, {"pile": ["Bear"], "rest": "hospital"})
    play(env, Move.PASS)
    assert env.position()["ending"] is None


def test_both_at_zero_is_a_draw():
    ended = {"ending": "no_sanity"}
    assert duel({"sanity": 0}, {"sanity": 0}, winners=[0, 1], **ended).results()["shares"][0] == 0.5
    with pytest.raises(envs.InputError, match="the higher sanity wins"):
        duel({"sanity": 0}, {"sanity": 0}, winners=[0], **ended)


def test_progress_is_sanity_up_to_that_at_the_start():
    env = envs.make("havic", card_set=PLAIN_SET, decks=["plain", "plain"], reward="shaped")
    env.reset(options={"position": {"seats": [{"hand": ["Nap"], "sanity": 20}, {}]}})
    env.step(action(env, Move.CAST, 2))
    assert env.rewards == pytest.approx({"player_0": 1 / 21, "player_1": -1 / 21})
