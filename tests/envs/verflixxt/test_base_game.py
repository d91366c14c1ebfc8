"""The rules of the base game."""

from collections import Counter

import numpy as np
import pytest

from tests.envs.tables import legal, play
from tests.envs.verflixxt.positions import COURSE, HOME, base, points, seat
from vexzoo import envs
from vexzoo.envs.verflixxt.actions import Move

MINUS = [f"-{n}" for n in range(1, 11)]
STANDARD = [*MINUS[:8], *["clover"] * 6, *(f"+{n}" for n in range(8, 0, -1)), *MINUS]


def dealt(seed=0, **options):
    env = envs.make("verflixxt", edition="base", **options)
    env.reset(seed=seed)
    return env.position()


def test_the_standard_course_and_its_guards():
    position = dealt(course="standard")
    assert position["course"] == STANDARD
    assert position["guards"] == list(range(9, 17))


def test_a_shuffled_course_has_guards_on_its_first_eight_positive_tiles():
    position = dealt()
    assert position["course"] != STANDARD and Counter(position["course"]) == Counter(STANDARD)
    positive = [place for place, tile in enumerate(position["course"], 1) if tile[0] != "-"]
    assert position["guards"] == positive[:8]


@pytest.mark.parametrize(("players", "pawns"), [(2, 3), (3, 3), (4, 3), (5, 2), (6, 2)])
def test_all_pawns_begin_on_the_start_tile(players, pawns):
    assert [s["pawns"] for s in dealt(num_players=players)["seats"]] == [[0] * pawns] * players


def test_the_die_and_the_first_player_are_even_chances():
    batch = envs.make_batch("verflixxt", 6000, edition="base")
    first = batch.reset(seed=0).player
    # Four standard deviations: sqrt(6000 × 1/4 × 3/4) is 34, and sqrt(6000 × 1/6 × 5/6) is 29.
    assert np.bincount(first) == pytest.approx([1500] * 4, abs=136)
    assert np.bincount(batch.state_batch.states["value"]) == pytest.approx(
        [0] + [1000] * 6, abs=116
    )


def test_a_pawn_moves_as_far_as_the_die_shows_and_nothing_blocks_it():
    env = base([0, 0, 0], theirs=[1, 2, 3], die=3, guards=[2])
    play(env, Move.PAWN, 0)
    assert seat(env)["pawns"] == [3, 0, 0]
    assert env.agent_selection == "player_1"


def test_of_like_pieces_on_one_tile_only_the_first_is_offered():
    env = base([2, 4, 2], guards=[4, 4])
    assert legal(env) == {(Move.PAWN, 0), (Move.PAWN, 1), (Move.GUARD, 0)}


def test_a_guard_may_move_only_while_anyones_pawn_is_with_it():
    env = base([2, 2, 2], theirs=[4, 0, 0], die=2, guards=[2, 4, 6])
    assert legal(env) == {(Move.PAWN, 0), (Move.GUARD, 0), (Move.GUARD, 1)}
    play(env, Move.GUARD, 1)
    assert env.position()["guards"][:3] == [2, 6, 6]
    assert env.position()["course"] == COURSE


def test_the_last_to_leave_takes_the_tile_and_the_course_closes_up():
    env = base([3, 0, 0], theirs=[2, 4, HOME], die=2, guards=[8])
    play(env, Move.PAWN, 0)
    position = env.position()
    assert seat(env)["tiles"] == ["-2"]
    assert position["course"] == ["-1", "+3", "+4", "-8", "+5", "-9", "+6"]
    assert position["course"][seat(env)["pawns"][0] - 1] == "-8"
    assert seat(env, 1)["pawns"] == [2, 3, HOME] and position["guards"][0] == 7


@pytest.mark.parametrize(
    "company",
    [
        {"mine": [3, 3, 0]},
        {"mine": [3, 0, 0], "theirs": [3, 0, 0]},
        {"mine": [3, 0, 0], "guards": [3]},
    ],
    ids=["own pawn", "other pawn", "guard"],
)
def test_any_piece_left_behind_keeps_the_tile_in_place(company):
    env = base(**company)
    play(env, Move.PAWN, 0)
    assert seat(env)["tiles"] == [] and env.position()["course"] == COURSE


def test_the_start_tile_is_never_taken():
    env = base([0, 4, 4], theirs=[4, 4, 4])
    play(env, Move.PAWN, 0)
    assert seat(env)["tiles"] == [] and env.position()["course"] == COURSE


def test_surplus_points_are_lost_and_pieces_on_the_finish_are_out():
    env = base([8, 8, 0], theirs=[HOME, 1, 1], die=6, guards=[HOME])
    play(env, Move.PAWN, 0)
    assert seat(env)["pawns"] == [HOME, 8, 0]
    assert legal(env) == {(Move.PAWN, 1)}


def test_a_player_whose_pawns_are_home_takes_no_more_turns():
    env = base([0, 0, 0], theirs=[HOME] * 3)
    play(env, Move.PAWN, 0)
    assert env.agent_selection == "player_0"


def test_the_game_ends_when_all_pawns_are_home():
    env = base([8, HOME, HOME], theirs=[HOME] * 3, tiles=([], ["+7"]))
    play(env, Move.PAWN, 0)
    results = env.results()
    assert (results["ending"], results["scores"], results["shares"]) == ("all_home", [6, 7], [0, 1])
    assert env.rewards == {"player_0": -1, "player_1": 1}


def test_equal_top_scores_share_the_win():
    env = base([8, HOME, HOME], theirs=[HOME] * 3, tiles=(["+1"], ["+7"]))
    play(env, Move.PAWN, 0)
    assert env.results()["shares"] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("tiles", "expected"),
    [
        (["+7", "-3", "-10"], -6),
        (["+7", "-3", "-10", "clover"], 7 - 3 + 10),
        (["-3", "-3", "-10", "clover", "clover"], 10 + 3 - 3),
        (["-3", "clover", "clover", "clover"], 3),
        (["clover"], 0),
    ],
)
def test_each_clover_turns_one_minus_tile_the_worst_first(tiles, expected):
    assert points(base([0, 0, 0], tiles=(tiles, []))) == expected


def test_the_base_game_hides_nothing():
    env = base([1, 2, 3], die=4)
    assert env.redeal("player_1", 0).text() == env.text() == env.text("player_1")


def test_the_shaped_reward_is_the_change_of_the_lead_over_thirty():
    env = envs.make("verflixxt", edition="base", num_players=2, reward="shaped")
    env.reset(options={"position": base([4, 0, 0]).position()})
    play(env, Move.PAWN, 0)
    assert env.rewards == pytest.approx({"player_0": 4 / 30, "player_1": -4 / 30})
