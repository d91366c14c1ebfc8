import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.agent import pretrained_path, read_policy, save_policy
from vexzoo.agents.policy.network import Network, Wiring
from vexzoo.envs import InputError

SAMPLE = Path(__file__).parents[1] / "training" / "sample_run" / "policy.safetensors"
HAND = {"player": 0, "points": [0, 0], "to_beat": 2, "hands": [["1", "3", "4"], ["2", "2", "2"]]}


@pytest.fixture
def env():
    env = envs.make(GAME)
    env.reset(options={"position": HAND})
    return env


@pytest.fixture
def policy(env, tmp_path):
    """A policy whose score for a card is the points that the card would make."""
    wiring = Wiring.of(env.game_spec, [1], [1])
    weights = {name: np.zeros(shape, np.float32) for name, shape in wiring.shapes().items()}
    weights["rows.play.weight"][0, 2] = 4.0  # the observation has points / 4
    weights["score.weight"][0, 0] = 1.0
    path = tmp_path / "points.safetensors"
    save_policy(path, env.game_spec, Network(wiring, weights), None, {})
    return path


def rewrite_header(path, **changes):
    header, weights = read_policy(path)
    safetensors.numpy.save_file(
        weights, path, {"vexzoo": json.dumps(header.model_dump() | changes)}
    )


def test_each_action_is_scored_from_its_own_row(env, policy):
    agent = agents.load(policy, env)
    odds = np.array([1, 0, np.e**3, np.e**4])
    assert agent.act(env) == 3
    assert agent.probabilities(env.state_batch, env.state_batch.rows)[0] == pytest.approx(
        odds / odds.sum()
    )


def test_a_temperature_samples_from_the_softmax_by_the_seed(env, policy):
    batch = envs.make_batch(GAME, 4000)
    batch.restore(env.snapshot())
    first, again = (agents.load(f"{policy},temperature=2", env, 1).act(batch) for _ in range(2))
    odds = np.array([1, 0, np.e**1.5, np.e**2])
    assert np.bincount(first) / 4000 == pytest.approx(odds / odds.sum(), abs=0.025)
    assert 1 not in first
    assert np.array_equal(first, again)
    with pytest.raises(InputError, match="temperature must be"):
        agents.load(f"{policy},temperature=-1", env)


def test_only_the_rules_count_for_a_policy(policy):
    agents.load(policy, envs.make(GAME, reward="shaped", max_steps=7, on_illegal="forfeit"))
    with pytest.raises(InputError, match="is for num_players=2, not 3"):
        agents.load(policy, envs.make(GAME, num_players=3))
    with pytest.raises(InputError, match="is for game='tiny'"):
        agents.load(policy, envs.make("verflixxt"))


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-3]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"x"), "checksum"),
        (lambda path: safetensors.numpy.save_file({}, path), "not a vexzoo policy"),
        (lambda path: rewrite_header(path, format_version=2), "upgrade vexzoo"),
        (lambda path: rewrite_header(path, scorer=[2]), "do not fit"),
        (lambda path: rewrite_header(path, context=[]), "context"),
        (lambda path: (path.unlink(), path.mkdir()), "is not a run"),
    ],
)
def test_a_damaged_policy_is_named(env, policy, damage, problem):
    damage(policy)
    with pytest.raises(InputError, match=problem):
        agents.load(policy, env)


def test_a_stored_policy_still_plays(env):
    assert benchmarks.versus(env, SAMPLE, "random", games=2000).low > 0.5


@pytest.mark.parametrize("game", envs.GAMES)
def test_pretrained_is_small_tells_its_origin_and_beats_random(game):
    env = envs.make(game)
    path = pretrained_path(env.game_spec)
    assert path.stat().st_size < 2_000_000
    assert {"command_line", "steps", "seconds"} <= set(read_policy(path)[0].training)
    won = benchmarks.versus(env, "pretrained", "random", games=100)
    assert won.low > won.fair


def test_pretrained_names_the_options_that_it_supports():
    with pytest.raises(InputError, match=r"num_players=4, not 3.* supports only .*edition='hoch2'"):
        agents.load("pretrained", envs.make("verflixxt", num_players=3))


def test_pretrained_plays_without_torch():
    code = (
        "import sys; from vexzoo import agents, envs; env = envs.make('verflixxt'); env.reset();"
        "env.step(agents.load('pretrained', env).act(env)); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
