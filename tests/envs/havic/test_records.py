"""The narrow records hold all that the limits of a set allow, and the plain observation's facts."""

import numpy as np
import pytest

from tests.envs.havic.duel import BREWERY, cast, duel, peon, peons, seat
from tests.envs.tables import play, table_at
from vexzoo.envs.havic.actions import Move


@pytest.fixture
def largest_set(tmp_path):
    """126 kinds with the largest numbers. The last kind is an effect."""
    cards = ", ".join(
        f'{{ name = "P{number}", cost = {{}}, damage = 99, toughness = 99 }}'
        for number in range(125)
    )
    (path := tmp_path / "largest.toml").write_text(f"""
        sanity = 999
        hand = 60
        peons = [{cards}]
        decks = [
            {{ name = "plain", cards = {{ P124 = 60 }} }},
            {{ name = "up", cards = {{ P0 = 2, Up = 58 }} }},
        ]
        [[effects]]
        name = "Up"
        cost = {{}}
        does = "raise"
        amount = 99
        targets = ["own_peon"]
    """)
    return path


def test_the_largest_fight_comes_out_right(largest_set):
    giant = {"deck": "up", "peons": [peon("P0", raised=58 * 99, attacking=True)]}
    env = duel(giant, {"peons": ["P124"] * 60}, largest_set, phase="block", player=1)
    for slot in range(60):
        play(env, Move.BLOCK, slot)
    # 60 × 99 damage fells a toughness of 59 × 99, and that much damage fells 59 blockers.
    assert (peons(env, 0), peons(env, 1)) == ([], ["P124"])


def test_the_last_kind_is_played_and_observed(largest_set):
    own = {"deck": "up", "hand": ["Up"] * 58, "peons": ["P0", peon("P0", hung_over=True)]}
    env = duel(own, None, largest_set)
    cast(env, "Up")
    assert env.describe("player_0")["in_use"][0] == 1.0
    play(env, Move.AIM_OWN_PEON, 0)
    assert seat(env, 0)["peons"][0]["raised"] == 99 and seat(env, 0)["hospital"] == ["Up"]


def test_the_plain_observation_holds_the_facts_where_its_columns_say():
    own = {
        "hand": ["Pop Quiz", "Pop Quiz", "Rugby Prop"],
        "ready": [BREWERY],
        "spent": ["Air Horn"],
    }
    enemy = {"peons": [peon("Night Owl", whacked=True, wounds=1)], "spent": ["Comfy Sofa"]}
    position = {"seats": [own | {"deck": "kegger"}, enemy | {"deck": "lounge"}]}
    seen = table_at("havic", position, observation="plain").describe("player_0")
    assert np.argwhere(seen["peon_cards"]).tolist() == [[5, 0]]
    assert seen["effects"][:2].tolist() == [[1.0], [0.0]]
    assert seen["properties"][0] == pytest.approx([0, 0.2, 0.2])
    assert seen["articles"][0].tolist() == [0, 0.5, 0]
    assert seen["enemy_articles"][3].tolist() == [0.5, 0.5]
    assert seen["enemy_peons"][0] == pytest.approx([12 / 42, 0.4, 0.2, 1, 0.5, 0, 0])
