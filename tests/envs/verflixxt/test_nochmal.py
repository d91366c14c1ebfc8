"""The rules of Verflixxt nochmal! Place 3 of `NOCHMAL_COURSE` is a Verflixxt tile."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.envs.tables import action, legal, play, story, table_at
from tests.envs.verflixxt.positions import (
    HOME,
    NOCHMAL_COURSE,
    base_nochmal,
    card,
    hoch2_nochmal,
    move,
    points,
    seat,
)
from vexzoo import envs
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.game import GAME

FLIXXY, PAWN = (Move.FLIXXY, 0), (Move.PAWN, 0)
OLD_SET = Path(__file__).parents[2] / "release" / "0.1.0" / "sets" / "verflixxt.toml"


def dealt(**options):
    env = envs.make("verflixxt", **{"nochmal": True} | options)
    env.reset(seed=0)
    return env.position()


def set_with(tmp_path, old, new):
    text = GAME.default_set.read_text(encoding="utf-8")
    assert old in text
    (tmp_path / "set.toml").write_text(text.replace(old, new), encoding="utf-8")
    return tmp_path / "set.toml"


def places_of(position, tile):
    return [place for place, each in enumerate(position["course"], 1) if each == tile]


# Setting up


@pytest.mark.parametrize("edition", ["base", "hoch2"])
@pytest.mark.parametrize(("players", "pawns"), [(2, 3), (4, 3), (5, 2), (7, 2), (8, 2)])
def test_up_to_eight_play_and_flixxy_begins_on_the_start_tile(edition, players, pawns):
    position = dealt(edition=edition, num_players=players)
    assert [each["pawns"] for each in position["seats"]] == [[0] * pawns] * players
    assert (position["flixxy"], position["chips_taken"]) == (0, 0)


@pytest.mark.parametrize("edition", ["base", "hoch2"])
def test_four_verflixxt_tiles_replace_the_minus_ones_and_twos(edition):
    position, usual = dealt(edition=edition), dealt(edition=edition, nochmal=False)
    tiles = Counter(position["course"])
    tiles.subtract(usual["course"])
    assert {tile: n for tile, n in tiles.items() if n} == {"-1": -2, "-2": -2, "Verflixxt": 4}
    assert places_of(position, "Verflixxt") == [10, 15, 20, 25]


def test_guards_stand_on_the_first_positive_tiles_and_not_on_a_verflixxt_tile():
    position = dealt()
    positive = [n for n, tile in enumerate(position["course"], 1) if tile[0] in "+c"]
    assert position["guards"] == positive[:8] and position["guards"][-1] > 10


def test_a_verflixxt_tile_beyond_the_courses_end_lies_last(tmp_path):
    path = set_with(tmp_path, "[10, 15, 20, 25]", "[90, 1, 40]")
    assert places_of(dealt(edition="base", card_set=path), "Verflixxt") == [1, 30, 31]


# The Verflixxt tiles


def test_who_leaves_a_verflixxt_tile_empty_passes_the_last_tile_on_and_the_tile_stays():
    env = base_nochmal([3, 0, 0], tiles=(["-3", "+8", "-7"], ["+7"]))
    name = env.action_name(action(env, *PAWN))
    assert name.endswith("to tile 4 (+4), passing the tile -7 to player_1")
    play(env, *PAWN)
    assert [seat(env, n)["tiles"] for n in (0, 1)] == [["-3", "+8"], ["+7", "-7"]]
    assert env.results()["scores"] == [5, 0] and env.position()["course"] == NOCHMAL_COURSE
    assert "player_0 passes the tile -7 to player_1" in story(env)


@pytest.mark.parametrize("company", [{"guards": [3]}, {"theirs": [3, 0, 0]}, {"flixxy": 3}])
def test_no_tile_is_passed_while_a_piece_stays_on_the_verflixxt_tile(company):
    env = base_nochmal([3, 0, 0], tiles=(["-7"], []), **company)
    play(env, *PAWN)
    assert seat(env)["tiles"] == ["-7"]


def test_with_no_tile_to_pass_nothing_happens():
    env = base_nochmal([3, 0, 0], tiles=([], ["+7"]))
    play(env, *PAWN)
    assert [seat(env, n)["tiles"] for n in (0, 1)] == [[], ["+7"]]
    assert env.position()["course"] == NOCHMAL_COURSE


def test_a_tile_that_is_taken_becomes_the_last():
    env = base_nochmal([1, 0, 0], tiles=(["+8"], ["+7"]))
    play(env, *PAWN)
    assert seat(env)["tiles"] == ["+8", "-10"]


def test_a_passed_tile_is_its_receivers_last_and_the_last_seat_passes_to_the_first():
    course = ["Verflixxt", "Verflixxt"]
    env = base_nochmal([1, 0, 0], theirs=[2, 0, 0], die=3, course=course, tiles=(["-7"], ["+7"]))
    play(env, *PAWN)
    env.reset(options={"position": env.position() | {"flixxy_die": "may_not"}})
    play(env, *PAWN)
    assert [seat(env, n)["tiles"] for n in (0, 1)] == [["-7"], ["+7"]]


def test_the_next_seat_gets_the_tile_even_if_its_pawns_are_home():
    env = hoch2_nochmal([3, 0, 0], theirs=[HOME] * 3, tiles=["-7"])
    move(env, "orange 1")
    assert env.results()["scores"] == [0, -7, 0]


def test_passing_a_clover_turns_a_tile_back_and_a_risk_tile_changes_both_counts():
    env = base_nochmal([3, 0, 0], tiles=(["-7", "clover"], ["-6"]))
    play(env, *PAWN)
    assert env.results()["scores"] == [-7, 6]
    env = hoch2_nochmal([3, 0, 0], tiles=["risk 4", "risk 5"])
    move(env, "orange 1")
    assert env.results()["scores"] == [-4, -5, 0]


# Flixxy


@pytest.mark.parametrize(
    ("face", "moves"),
    [
        ("must", {FLIXXY}),
        ("may", {FLIXXY, PAWN, (Move.GUARD, 0)}),
        ("may_not", {PAWN, (Move.GUARD, 0)}),
    ],
)
def test_the_second_die_says_whether_flixxy_must_may_or_may_not_move(face, moves):
    assert legal(base_nochmal([2, 2, 2], face, guards=[2])) == moves


@pytest.mark.parametrize("edition", ["base", "hoch2"])
def test_the_second_die_has_two_faces_of_each_kind(edition):
    batch = envs.make_batch("verflixxt", 3000, edition=edition, nochmal=True)
    batch.reset(seed=0)
    # Four standard deviations: sqrt(3000 × 1/3 × 2/3) is 26.
    faces = np.bincount(batch.state_batch.states["flixxy_die"])
    assert faces == pytest.approx([1000] * 3, abs=104)


def test_flixxys_mover_takes_the_tile_that_it_leaves_empty_and_the_course_closes_up():
    env = base_nochmal([0, 0, 0], flixxy=2, die=3)
    play(env, *FLIXXY)
    position = env.position()
    assert seat(env)["tiles"] == ["+3"] and env.agent_selection == "player_1"
    assert position["course"][position["flixxy"] - 1] == "-8"


def test_flixxys_mover_passes_a_tile_for_a_verflixxt_tile():
    env = base_nochmal([0, 0, 0], flixxy=3, tiles=(["+8"], []))
    play(env, *FLIXXY)
    assert env.results()["scores"] == [0, 8]


def test_flixxy_keeps_a_tile_from_being_taken_and_a_pawn_keeps_flixxy_from_taking_it():
    for piece in (PAWN, FLIXXY):
        env = base_nochmal([2, 0, 0], flixxy=2)
        play(env, *piece)
        assert seat(env)["tiles"] == []


def test_a_guard_may_move_when_flixxy_alone_is_with_it():
    env = base_nochmal([0, 0, 0], "may_not", flixxy=4, guards=[2, 4])
    assert legal(env) == {PAWN, (Move.GUARD, 1)}


@pytest.mark.parametrize("die", [2, 6])
@pytest.mark.parametrize(("taken", "chip"), list(enumerate([4, 3, 2, 1, 0])))
def test_a_lap_earns_the_top_chip_and_flixxy_starts_again_after_the_last_too(taken, chip, die):
    seats = [{"pawns": [7, 0, 0]}, {"pawns": [0, 0, 0], "chip_points": sum([4, 3, 2, 1][:taken])}]
    position = {"course": NOCHMAL_COURSE, "seats": seats, "value": die, "chips_taken": taken}
    position |= {"flixxy": 7, "flixxy_die": "must"}
    env = table_at("verflixxt", position, edition="base", num_players=2, nochmal=True)
    play(env, *FLIXXY)
    assert (points(env), env.position()["flixxy"]) == (chip, 0)


def test_the_last_tile_ends_no_lap():
    env = base_nochmal([7, 0, 0], flixxy=7, die=1)
    play(env, *FLIXXY)
    assert (points(env), env.position()["flixxy"]) == (0, 8)


def test_the_game_ends_without_flixxy_and_chips_count_for_the_win():
    seats = [{"pawns": [8, HOME, HOME], "chip_points": 4}, {"pawns": [HOME] * 3, "tiles": ["+2"]}]
    position = {"course": NOCHMAL_COURSE, "seats": seats, "value": 1, "chips_taken": 1, "flixxy": 8}
    env = table_at("verflixxt", position, edition="base", num_players=2, nochmal=True)
    play(env, *PAWN)
    assert (env.results()["ending"], env.results()["shares"]) == ("all_home", [1, 0])


# With hoch 2


def test_the_die_is_rolled_once_a_turn_before_the_card_and_counts_for_the_first_card_only():
    env = hoch2_nochmal([0, 0, 0], "must", hand=["yellow 1", "orange 2"])
    play(env, *card(env, "yellow 1"))
    assert legal(env) == {FLIXXY}
    play(env, *FLIXXY)
    play(env, *card(env, "orange 2"))
    assert legal(env) == {PAWN}
    play(env, *PAWN)
    rolls = [line for line in story(env) if "rolls for Flixxy" in line]
    assert rolls == story(env)[-1:] and rolls[0].startswith("player_1")
    assert env.position()["phase"] == "card"


def test_may_is_not_saved_for_the_second_card():
    env = hoch2_nochmal([0, 0, 0], "may", hand=["yellow 0", "orange 2"])
    play(env, *card(env, "yellow 0"))
    play(env, *card(env, "orange 2"))
    assert legal(env) == {PAWN}


def test_must_lapses_on_a_zero():
    env = hoch2_nochmal([0, 0, 0], "must", hand=["orange 0", "orange 2"], flixxy=2)
    play(env, *card(env, "orange 0"))
    assert (env.agent_selection, env.position()["flixxy"]) == ("player_1", 2)


@pytest.mark.parametrize(("place", "moves"), [(0, {PAWN}), (1, {FLIXXY})])
def test_must_lapses_on_a_minus_one_only_on_the_start_tile(place, moves):
    env = hoch2_nochmal([2, 2, 2], "must", hand=["orange -1", "orange 2"], flixxy=place)
    play(env, *card(env, "orange -1"))
    assert legal(env) == moves


def test_flixxy_takes_a_tile_backwards_too_and_reaching_the_start_so_is_no_lap():
    env = hoch2_nochmal([2, 2, 2], hand=["orange -1", "orange 2"], flixxy=1)
    move(env, "orange -1", *FLIXXY)
    assert (points(env), env.position()["flixxy"]) == (-10, 0)


def test_must_forbids_the_caps_reversed_move():
    env = hoch2_nochmal([4, 0, 0], "must", cap=(0, 0))
    play(env, *card(env, "orange 1"))
    assert legal(env) == {FLIXXY}


def test_flixxy_neither_takes_nor_gets_a_hat():
    env = hoch2_nochmal([0, 0, 0], third=[1, 1, 0])
    move(env, "orange 1", *FLIXXY)
    assert env.agent_selection == "player_1"
    env = hoch2_nochmal([0, 0, 0], cap=(0, 0), flixxy=1)
    move(env, "orange 1")
    assert env.agent_selection == "player_1"


def test_flixxy_earns_no_disc():
    env = hoch2_nochmal([7, 0, 0], flixxy=7)
    move(env, "orange 2", *FLIXXY)
    assert (points(env), env.position()["discs_taken"]) == (4, 0)


@pytest.mark.parametrize("face", ["must", "may", "may_not"])
def test_an_attack_is_allowed_on_any_face_and_does_not_push_flixxy(face):
    env = hoch2_nochmal([2, 4, 4], face, theirs=[2, 0, 0], hand=["orange 3"] * 2, flixxy=2)
    play(env, Move.ATTACK, 0)
    assert (seat(env, 1)["pawns"][0], env.position()["flixxy"]) == (5, 2)


def test_flixxy_is_no_enemy_to_attack():
    env = hoch2_nochmal([2, 4, 4], hand=["orange 3"] * 2, flixxy=2)
    assert legal(env) == {card(env, "orange 3")}


# Observations, positions and sets


@pytest.mark.parametrize("observation", ["default", "plain"])
def test_flixxy_the_verflixxt_tiles_and_the_order_of_tiles_are_observed(observation):
    tiles = ["+8", "-3"], ["-6", "clover", "-7"]
    position = base_nochmal([0, 0, 0], "must", flixxy=2, tiles=tiles).position()
    options = {"edition": "base", "num_players": 2, "nochmal": True, "observation": observation}
    seen = table_at("verflixxt", position, **options).describe("player_1")
    assert seen["flixxy"][0] == pytest.approx([7 / 33, 0, 0, 1])
    assert seen["verflixxt_tiles"] == pytest.approx([6 / 33, 0, 0, 0])
    assert seen["nochmal_seats"][:, 1] == pytest.approx([-0.7, -0.3])
    # The 18 kinds are -10 to -3, +1 to +8, the clover and the Verflixxt tile.
    assert seen["tile_order"][:6] * 18 == pytest.approx([5, 17, 4, 16, 8, 0])


def test_the_previews_follow_flixxys_die_and_price_a_verflixxt_tile():
    facts = {"flixxy": 8, "tiles": ["-7", "clover"]}
    env = hoch2_nochmal([3, HOME, HOME], "may", **facts)
    row = env.describe("player_0")["my_cards"][card(env, "orange 1")[1]]
    assert row[[6, 18]] == pytest.approx([-1.4, 0.6 + 0.4])  # my pawn's points, and Flixxy's
    env = hoch2_nochmal([3, HOME, HOME], "must", **facts)
    assert not env.describe("player_0")["my_cards"][:, 6:18].any()
    play(env, *card(env, "orange 1"))
    seen = env.describe("player_0")
    assert seen["flixxy_move"][0, :2] == pytest.approx([1, 1]) and not seen["my_pawns"][0, 0]


@pytest.mark.parametrize("edition", ["base", "hoch2"])
def test_in_random_games_a_move_scores_what_its_preview_says(edition):
    options = {"edition": edition, "nochmal": True}
    batch = envs.make_batch("verflixxt", 32, auto_reset=False, **options)
    layout = envs.observation_layout("verflixxt", **options)
    step, scoring_moves = batch.reset(seed=0), Counter()
    for _ in range(200):
        seen, movers = step.observation.copy(), (np.arange(32), step.player.copy())
        before, actions = batch.results()["scores"], batch.random_actions()
        step = batch.step(actions)
        gains = (batch.results()["scores"] - before)[movers]
        for name, kind in (("my_pawns", "pawn"), ("flixxy_move", "flixxy")):
            for row, each in enumerate(layout[name].actions[kind]):
                previews = layout[name].read(seen)[actions == each, row, 0]
                assert 10 * previews == pytest.approx(gains[actions == each])
                scoring_moves[kind] += np.count_nonzero(previews)
    assert min(scoring_moves.values()) > 100


@pytest.mark.parametrize(
    ("facts", "problem"),
    [
        ({"flixxy": 9}, "flixxy: a place is 0 to 8"),
        ({"flixxy_die": "mus"}, "did you mean 'must'"),
        ({"tiles": ["Verflixxt"]}, "never taken"),
        ({"chips_taken": 1}, "chip_points must add up"),
        ({"chips_taken": 5}, "chips_taken is from 0 to 4"),
        ({"phase": "double", "hand": ["orange 1"]}, "'may_not' once a turn's first move is made"),
        ({"phase": "move", "value": 1, "hand": []}, "'may_not' once a turn's first move is made"),
    ],
)
def test_an_impossible_position_is_refused(facts, problem):
    with pytest.raises(envs.InputError, match=problem):
        hoch2_nochmal([0, 0, 0], **facts)


def test_a_set_that_says_nothing_of_nochmal_plays_it_as_the_default_set_does():
    assert dealt(card_set=OLD_SET) == dealt()


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("[-1, -1, -2, -2]", "[-1, -1, -1]", "left_out: the course has too few of -1"),
        ("[10, 15, 20, 25]", "[10, 10]", "'10' appears twice"),
        (', "may_not", "may_not"]', "]", "could go round for ever"),
    ],
)
def test_a_set_that_does_not_fit_nochmal_is_refused(old, new, problem, tmp_path):
    with pytest.raises(envs.InputError, match=problem):
        dealt(card_set=set_with(tmp_path, old, new))


def test_eight_hands_need_more_cards_than_six(tmp_path):
    text = OLD_SET.read_text(encoding="utf-8").partition("cards = [")[0]
    cards = "cards = [{ value = 1, orange = 15 }, { value = 2, orange = 15 }]"
    (tmp_path / "set.toml").write_text(text + cards, encoding="utf-8")
    (problem,) = envs.check_set("verflixxt", tmp_path / "set.toml", games=2)["does_not_fit"]
    assert "'num_players': 8" in problem and "more than 16 cards" in problem
