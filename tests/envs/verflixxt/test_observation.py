"""The observation's previews agree with the rules, and bad positions and options are named."""

import numpy as np
import pytest

from tests.envs.tables import play, table_at
from tests.envs.verflixxt.positions import HOME, base, card, hoch2
from vexzoo import envs
from vexzoo.envs.verflixxt.game import GAME


def test_a_pawns_row_shows_the_tile_it_would_take_and_what_lies_ahead():
    env = base([2, 0, 0], theirs=[5, 0, 0], die=3, tiles=(["clover"], []))
    row = env.describe("player_0")["my_pawns"][0]
    assert row[0] == pytest.approx(0.3)  # it leaves the +3 alone
    assert row[4:10] == pytest.approx([0.8, 0, 0, 0, 0.5, 0])  # a -8 that my clover turns; a rival
    assert row[-6:] == pytest.approx([0.2, 0.4, 0.8, 0.5, 0.9, 0.6])


@pytest.mark.parametrize(
    ("held", "tile", "worth"),
    [
        (["clover", "-3"], "-8", 8 - 3 - 3),  # the clover moves to the worse tile
        (["clover", "-10"], "-8", -8),
        (["-10"], "clover", 20),
        (["risk 4"], "risk 5", 4 + 9),
        (["risk 4", "risk 6"], "risk 5", -10 - 15),
    ],
)
def test_a_tiles_worth_is_the_change_of_my_score(held, tile, worth):
    env = hoch2([1, HOME, HOME], course=[tile, "-1", "-2"], tiles=held)
    play(env, *card(env, "orange 1"))
    assert env.describe("player_0")["my_pawns"][0, 0] == pytest.approx(worth / 10)


def test_the_plain_observation_has_the_facts_as_the_observer_counts_seats():
    table = hoch2([2, 2, HOME], course=["-10", "clover", "risk 5"], tiles=["-8"] * 2, guards=[2])
    env = table_at("verflixxt", table.position(), num_players=3, observation="plain")
    seen = env.describe("player_2")
    assert seen["to_act"].tolist() == [0, 1, 0]
    assert seen["course"][:3].ravel() == pytest.approx([0, 0, 0.5, 0, 1, 0, -1, 0, 0])
    assert not seen["course"][3:].any()
    assert seen["guards"].ravel() * 33 == pytest.approx([2, 0, 0, 0, 0, 0, 0, 0])
    assert (seen["pawns"][:, :, 0] * 33).round().tolist() == [[4, 4, 4], [2, 2, 0], [4, 4, 4]]
    assert np.argwhere(seen["pawns"][:, :, 1:]).tolist() == [[0, 0, 0], [0, 1, 1]]
    assert np.argwhere(seen["collected"]).tolist() == [[1, 2]] and seen["collected"][1, 2] == 1
    assert np.flatnonzero(env.describe("player_0")["my_cards"]).tolist() == [4, 6]


@pytest.mark.parametrize(
    ("facts", "problem"),
    [
        ({"mine": [0, 0]}, "a seat has 3 pawns"),
        ({"mine": [0, 0, 9]}, "a place is 0 to 8"),
        ({"tiles": ["+3"]}, r"fewer of the tile '\+3'"),
        ({"tiles": ["clovr"]}, "did you mean 'clover'"),
        ({"hand": ["orange 1"]}, "seat 0 should hold 2 cards"),
        ({"cap": (2, 0)}, "one hat at a time"),
        ({"third": [HOME, 0, 0]}, "the happy hat comes home last"),
        ({"mine": [HOME] * 3}, "no pawn out"),
        ({"discs_taken": 1}, "disc_points must add up"),
        ({"phase": "hat", "mine": [1, 1, 1], "hand": ["orange 1"]}, "can change no hat"),
        ({"flixxy": 1}, "flixxy needs nochmal=True"),
        ({"guard": [1]}, "did you mean 'guards'"),
    ],
)
def test_an_impossible_position_is_refused(facts, problem):
    with pytest.raises(ValueError, match=problem):
        hoch2(**{"mine": [0, 0, 0]} | facts)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"num_players": 7}, "from 2 to 6, or to 8 with nochmal=True"),
        ({"num_players": 9, "nochmal": True}, "to 8 with nochmal=True, not 9"),
        ({"num_players": 1, "nochmal": True}, "from 2 to 6"),
        ({"edition": "base", "course": "standard", "nochmal": True}, "needs nochmal=False"),
        ({"edition": "base", "attack": True}, "needs edition='hoch2'"),
        ({"course": "standard"}, "needs edition='base'"),
        ({"edition": "nochmal"}, "'hoch2' or 'base'"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, problem):
    with pytest.raises(ValueError, match=problem):
        envs.make("verflixxt", **options)


def test_a_pawn_that_stays_on_the_start_tile_reaches_no_hat():
    env = hoch2([0, 1, 1], hand=["orange -1", "orange 2"])
    play(env, *card(env, "orange -1"))
    assert env.describe("player_0")["my_pawns"][:2, 2:4].tolist() == [[0, 0], [1, 1]]


def test_the_winners_of_a_finished_position_are_its_top_scorers():
    with pytest.raises(ValueError, match="the top scores win"):
        base([HOME] * 3, [HOME] * 3, 0, tiles=([], ["+7"]), ending="all_home", winners=[0])


@pytest.mark.parametrize(
    ("values", "problem"), [((-1, 0), "no game could end"), ((1, 2), "more than 12 cards")]
)
def test_cards_with_which_a_game_could_not_start_or_end_are_refused(values, problem, tmp_path):
    text = GAME.default_set.read_text(encoding="utf-8").partition("cards = [")[0]
    cards = ", ".join(f"{{ value = {value}, orange = 12 }}" for value in values)
    (tmp_path / "set.toml").write_text(f"{text}cards = [{cards}]", encoding="utf-8")
    with pytest.raises(ValueError, match=problem):
        envs.make("verflixxt", card_set=tmp_path / "set.toml")
