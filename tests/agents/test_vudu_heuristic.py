"""Written positions of Vudù in which the good move is plain."""

import numpy as np
import pytest

from tests.envs.vudu.circle import circle, do, on, points
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.heuristics.vudu import estimate


def choice(env):
    return env.action_name(agents.load("heuristic", env).act(env))


def played_out(env):
    """The actions of the rest of player_0's turn."""
    heuristic, names = agents.load("heuristic", env), []
    while env.agent_selection == "player_0" and not env.terminations["player_0"]:
        names.append(choice(env))
        env.step(heuristic.act(env))
    return names


def test_it_keeps_the_dice_that_fit_and_rolls_for_the_rest():
    env = circle({"curses": ["Hot Sand"]}, dice="pumpkin pumpkin skull star ghost")
    assert choice(env) == "keep star, ghost, give up a die and roll 2 dice"


def test_it_rerolls_for_the_curse_with_the_better_odds():
    env = circle({"curses": ["Wild Hunt", "Hot Sand"]}, dice="pumpkin pumpkin pumpkin star raven")
    assert choice(env) == "keep star, raven, give up a die and roll 2 dice"


def test_with_no_curse_in_hand_it_draws_one_and_keeps_unlike_dice():
    assert choice(circle(dice="skull skull skull bat ghost")) == "pay skull, skull for a curse"


def test_it_draws_with_the_spare_dice_and_then_casts():
    env = circle(
        {"curses": ["Hot Sand"]}, dice="star raven bat bat ghost", curse_pile=["Wild Hunt"]
    )
    assert played_out(env)[:2] == ["pay bat, bat for a curse", "cast Hot Sand"]


def test_it_casts_two_curses_when_the_dice_allow():
    env = circle({"curses": ["Hot Sand", "War Cry"]}, dice="pumpkin skull star raven ghost")
    played_out(env)
    assert points(env)[0] == 3


def test_it_turns_a_die_for_a_big_curse():
    me = {"curses": ["Wild Hunt"], "artifacts": ["Crooked Wand"]}
    env = circle(me, dice="pumpkin skull star bat", phase="spend")
    assert played_out(env)[1:3] == ["turn pumpkin to ghost", "cast Wild Hunt"]


def test_it_curses_the_clumsiest_opponent():
    env = do(circle({"curses": ["Oak Roots"]}, clumsiness=[1, 0.5, 2, 1]), "cast")
    assert choice(env) == "put Oak Roots on player_2"


def test_it_curses_the_opponent_whose_legs_are_already_tied_up():
    hobbled = {"points": 3, "suffers": [on("Cold Feet")]}
    env = do(circle({"curses": ["Oak Roots"]}, {"points": 3}, {"points": 3}, hobbled), "cast")
    assert choice(env) == "put Oak Roots on player_3"


def test_it_avoids_a_victim_who_might_cancel():
    armed = {"artifacts": ["Painted Mask", "Knucklebones"]}
    env = do(circle({"curses": ["Oak Roots"]}, armed, {}, armed), "cast")
    assert choice(env) == "put Oak Roots on player_2"


@pytest.mark.parametrize(
    ("curse", "casters_points", "expected"),
    [("Shield Wall", 8, "shout"), ("Few Words", 9, "shout"), ("Few Words", 0, "let")],
    ids=["breaking would lose", "so would two points", "it would slip again and again"],
)
def test_it_weighs_no(curse, casters_points, expected):
    seats = {"suffers": [on(curse, 1)]}, {"points": casters_points}
    assert choice(circle(*seats, phase="stubborn", curse=curse, dice="")).startswith(expected)


@pytest.mark.parametrize(
    ("curse", "casters_points", "expected"),
    [("Twin Hammers", 6, "let"), ("Twin Hammers", 8, "shout"), ("Blood Oath", 0, "shout")],
    ids=["it wants its dice back", "but not at the price of the game", "nine points are too many"],
)
def test_it_weighs_no_with_all_schools(curse, casters_points, expected):
    seats = {"suffers": [on(curse, 1)]}, {"points": casters_points}, {"points": 10}
    env = circle(*seats, phase="stubborn", curse=curse, dice="", card_set="all_schools")
    assert choice(env).startswith(expected)


def test_it_cancels_the_winning_curse():
    seats = {"artifacts": ["Salt Circle"]}, {"points": 10}
    env = circle(*seats, phase="cancel", curse="Mistletoe Crown", turn=1, dice="")
    assert choice(env).startswith("play Salt Circle")


def test_it_steals_the_winning_point():
    env = circle({"points": 10, "artifacts": ["Thieving Magpie"]}, {"points": 2})
    assert len(played_out(env)) == 1 and env.results()["shares"][0] == 1


def test_it_steals_from_the_leader():
    env = circle({}, {"points": 4}, {"points": 10}, {"points": 7}, phase="steal")
    assert choice(env) == "steal a point from player_2"


def test_it_lifts_the_curse_that_would_give_the_game_away():
    me = {"artifacts": ["Bitter Tonic"], "suffers": [on("Harp Strings", 1), on("Oak Roots", 2)]}
    assert played_out(circle(me, {}, {"points": 9}, dice=""))[1] == "lift Oak Roots"


def test_it_takes_the_target_to_end_a_rivals_zombie_curse():
    me = {"artifacts": ["Painted Mask"], "suffers": [on("Peckish", 1)]}
    assert choice(circle(me, target=2, dice="")).startswith("play Painted Mask")


def test_it_beats_three_random_players():
    assert benchmarks.versus(envs.make("vudu"), "heuristic", "random", games=400, seed=0).low > 0.7


def test_the_estimate_ranks_points_then_curses_that_are_owed():
    env = circle({}, {"points": 8}, {"points": 5}, {"points": 5, "suffers": [on("Oak Roots", 2)]})
    strengths = np.zeros(4)
    estimate(env.state_batch.states[0], env.game_spec.config, strengths)
    assert np.argsort(-strengths).tolist() == [1, 2, 3, 0]
