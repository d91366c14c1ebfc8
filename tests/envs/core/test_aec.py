"""The env's answers to bad input, and its stored positions."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.testing.playing import legal_actions, play_on, record


@pytest.fixture
def env():
    env = envs.make(TINY)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    ("game", "options", "problem"),
    [
        ("verflixt", {}, "did you mean 'verflixxt'"),
        ("verflixxt", {"players": 3}, "did you mean 'num_players'.*valid: num_players, card_set"),
        ("verflixxt", {"num_players": "3"}, "num_players: should be a valid integer, not '3'"),
        ("verflixxt", {"num_players": True}, "valid integer"),
        ("verflixxt", {"reward": "points"}, "'win', 'shaped' or 'score', not 'points'"),
        ("verflixxt", {"max_steps": 0}, "from 1 to 1000000"),
        ("verflixxt", {"card_set": "nowhere.toml"}, "cannot read the set nowhere.toml"),
    ],
)
def test_a_bad_game_or_option_is_named(game, options, problem):
    with pytest.raises(ValueError, match=problem):
        envs.make(game, **options)


def test_numpy_integers_are_fine_wherever_pythons_are():
    env = envs.make(TINY, num_players=np.int8(3), max_steps=np.uint64(9))
    env.reset(seed=np.int32(1))
    for kind in (np.int8, np.uint64, np.array):
        env.step(kind(legal_actions(env)[0]))
    assert env.redeal("player_2", np.int64(1)).results()["steps"] == 3
    assert json.loads(json.dumps(env.position()))["rules"]["options"]["num_players"] == 3


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
@pytest.mark.parametrize("action", [None, 1.0, "1", True, [1], np.ones(1, int), -1, -2, 4, 2**70])
def test_what_is_no_action_changes_nothing(on_illegal, action):
    env = envs.make(TINY, on_illegal=on_illegal)
    env.reset(seed=0)
    before = record(env)
    with pytest.raises(envs.IllegalActionError, match="action"):
        env.step(action)
    assert record(env) == before


def test_an_illegal_action_is_named_with_the_legal_ones(env):
    position = {"points": [0, 0], "hands": [["1", "3", "3"], ["2", "2", "2"]]}
    env.reset(options={"position": position})
    with pytest.raises(envs.IllegalActionError) as raised:
        env.step(1)
    assert str(raised.value) == (
        "action 1 (play the 2) is illegal for player_0; legal: 0 (play the 1), 2 (play the 3)"
    )


def test_calls_out_of_order_say_what_to_do(env):
    with pytest.raises(ValueError, match=r"call reset\(\) first"):
        envs.make(TINY).step(0)
    with pytest.raises(ValueError, match=r"call reset\(\) first"):
        envs.make(TINY).last()
    with pytest.raises(ValueError, match="unknown agent 'player_2'"):
        env.observe("player_2")
    play_on(env, 0, 99)
    with pytest.raises(ValueError, match="step with None"):
        env.step(0)
    env.step(None), env.step(None)
    with pytest.raises(ValueError, match=r"call reset\(\)"):
        env.step(None)


def test_reset_takes_a_position_and_nothing_else(env):
    env.reset(options={"options": 1})
    with pytest.raises(ValueError, match="unknown option of reset 'num_players'; valid: position"):
        env.reset(options={"num_players": 3})


def test_a_seed_replaces_a_positions_generator(env):
    position = env.position()
    generators = []
    for seed in (None, 1, 1, 2):
        env.reset(seed=seed, options={"position": position})
        generators.append(env.position()["generator"])
    assert position["generator"] == generators[0] != generators[1] == generators[2] != generators[3]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"format_version": 2}, "upgrade vexzoo"),
        ({"format": "vexzoo-replay"}, "not a vexzoo position"),
        ({"rules": None}, "does not say which rules"),
        ({"generator": "xyz"}, "generator"),
        ({"player": 2}, "there is no seat 2"),
        ({"steps": 100}, "no room under max_steps=100"),
        ({"winners": [0]}, "has winners once it is decided"),
        ({"hands": [[], []]}, "no legal action"),
    ],
)
def test_a_bad_position_changes_nothing(env, change, problem):
    twin = env.clone()
    with pytest.raises(ValueError, match=problem):
        env.reset(seed=9, options={"position": env.position() | change})
    assert record(env) == record(twin)
    env.reset(), twin.reset()
    assert record(env) == record(twin)


def test_a_position_needs_the_same_rules_but_not_the_same_housekeeping(env):
    envs.make(TINY, reward="shaped", max_steps=7).reset(options={"position": env.position()})
    for other, problem in [
        (envs.make(TINY, num_players=3), "is for num_players=2, not 3"),
        (envs.make("verflixxt"), "is for game='tiny', not 'verflixxt'"),
    ]:
        with pytest.raises(ValueError, match=problem):
            other.reset(options={"position": env.position()})


def test_a_seat_sees_only_its_own_draws(env):
    told = [env.event_text(event) for event in env.history("player_1")]
    assert told[:3] == ["player_0 draws a card"] * 3 and "draws the" in told[3]
    assert (env.history(None)[:, 5] >= 0).all()


def test_no_package_imports_torch_or_a_drawing_library():
    program = """
import sys
from vexzoo import agents, benchmarks, envs, training
training.make_gym("verflixxt")
assert not {"torch", "PIL", "matplotlib", "flask", "ray"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
