"""What a seat knows, how it is observed, and how the rest is redealt."""

from collections import Counter

import numpy as np
import pytest

from tests.envs.havic.duel import BREWERY, STORE, cast, duel, peon, pick, seat
from tests.envs.tables import play, story
from vexzoo import envs
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.game import GAME


def test_a_redeal_is_uniform_over_the_unseen_cards():
    own = {"pile": ["Runt", "Bear"], "rest": "hospital"}
    enemy = {"hand": ["Giant", "Zap"], "shown": ["Giant"], "pile": ["Nap", "Ogre"]}
    env, deals = duel(own, enemy | {"rest": "hospital"}), Counter()
    for seed in range(600):
        sides = env.redeal("player_0", seed).state_batch.states[0].sides
        deals[sides[0].pile.tobytes(), sides[1].hand.tobytes(), sides[1].pile.tobytes()] += 1
    assert len(deals) == 2 * 6  # my two cards in either order; the other's three in any
    assert all(25 < count < 77 for count in deals.values())  # 50 ± 4 deviations


def test_a_card_seen_going_into_a_hand_stays_there_in_a_redeal():
    env = duel({"hand": ["Visit", "Zap"], "hospital": ["Giant"]})
    cast(env, "Visit")
    assert all("Giant" in seat(env.redeal("player_1", seed), 0)["hand"] for seed in range(10))
    assert env.describe("player_1")["shown"][1].tolist() == [0, 0, 0, 0.5, 0, 0]
    assert "known to include Giant" in env.text("player_1") and "Zap" not in env.text("player_1")


def test_a_known_card_is_forgotten_when_one_like_it_is_played():
    env = duel({"hand": ["Runt", "Runt"], "shown": ["Runt"], "ready": [BREWERY]})
    pick(env, Move.RECRUIT, "Runt")
    assert seat(env, 0)["hand"] == ["Runt"] and seat(env, 0)["shown"] == []


def test_dropping_no_property_is_not_remembered():
    env = duel({"hand": ["Giant"] * 3}, phase="property")
    play(env, Move.PASS)
    assert any(BREWERY in seat(env.redeal("player_1", seed), 0)["hand"] for seed in range(20))


def test_only_the_drawer_sees_a_drawn_card():
    env = duel(None, {"pile": ["Giant"]})
    play(env, Move.PASS)
    assert story(env, "player_0")[-1] == "player_1 draws a card"
    assert story(env, "player_1")[-1] == "player_1 draws Giant"


def test_decks_and_hospitals_are_public():
    seen = duel({"hospital": [STORE]}, {"deck": "crowd", "hospital": ["Runt"]}).describe("player_1")
    assert seen["decks"].tolist() == [[0, 1], [1, 0]]
    assert np.argwhere(seen["hospitals"]).tolist() == [[0, 2], [1, 1]]


def test_an_attackers_row_tells_how_it_would_fare():
    env = duel(
        {"peons": ["Bear", "Giant", "Sneak"]}, {"peons": ["Ogre", peon("Giant", whacked=True)]}
    )
    rows = env.describe("player_0")["own_peons"]
    assert rows[:3, 2:5] == pytest.approx(np.array([[0.4, 0.4, 0], [1, 1, 0], [0.4, 0.2, 1]]))
    assert rows[:3, 8:].tolist() == [[1, 1, 0.5], [0, 0, 0.5], [0, 0, 1]]


def test_a_blockers_row_tells_how_it_would_fare():
    env = duel({"peons": ["Bear"]}, {"peons": ["Runt", "Bear", "Wall"]})
    play(env, Move.ATTACK, 0)
    assert env.describe("player_1")["own_peons"][:3, 8:10].tolist() == [[1, 0], [1, 1], [0, 0]]


def test_all_pairings_have_the_same_spaces():
    variants = [options for options in GAME.variants if "card_set" not in options]
    first, *others = (envs.make("havic", **options) for options in variants)
    assert len(others) == len(first.game_spec.cards.decks) ** 2
    for env in others:
        assert env.observation_space("player_0") == first.observation_space("player_0")
        assert env.game_spec.action_ranges == first.game_spec.action_ranges


def test_cards_are_conserved():
    batch = envs.make_batch("havic", 8)
    batch.reset(seed=2)
    config = batch.game_spec.config
    for _ in range(200):
        batch.step(batch.random_actions())
        for side in batch.state_batch.states["sides"].ravel():
            cards = side["hand"] + side["in_play"] + side["hospital"]
            np.add.at(cards, side["pile"][: side["pile_size"]], 1)
            np.add.at(cards, side["peons"]["kind"][: side["num_peons"]], 1)
            assert (cards == config.copies[side["deck"]]).all()
            assert side["hand"].sum() == side["hand_size"]


def test_a_known_card_is_forgotten_when_one_like_it_is_discarded():
    env = duel({"hand": ["Pester"]}, {"hand": ["Runt"] * 3, "shown": ["Runt"]})
    cast(env, "Pester")
    assert seat(env, 1)["hand"] == ["Runt"] and seat(env, 1)["shown"] == []
