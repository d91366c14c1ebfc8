import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from tests.tiny.game import GAME
from tests.training.own import as_ray_passes_it
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.files import read_policy, save_policy
from vexzoo.agents.policy.loading import pretrained_path
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import RowsWeights, weight_shapes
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
    """A policy whose logit for a card is the points that the card would make."""
    spec = NetworkSpec.of(env.game_spec, [1], [1])
    weights = {name: np.zeros(shape, np.float32) for name, shape in weight_shapes(spec).items()}
    weights["rows.play.weight"][0, 2] = 4.0  # the observation has points / 4
    weights["score.weight"][0, 0] = 1.0
    path = tmp_path / "points.safetensors"
    save_policy(path, env.game_spec, RowsWeights(spec, weights), None, {})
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
    assert agent.evaluate(env).probabilities[0] == pytest.approx(odds / odds.sum())


def test_a_temperature_samples_from_the_softmax_by_the_seed(env, policy):
    batch = envs.make_batch(GAME, 4000)
    batch.restore(env.snapshot())
    first, again = (agents.load(f"{policy},temperature=2", env, 1).act(batch) for _ in range(2))
    odds = np.array([1, 0, np.e**1.5, np.e**2])
    assert np.bincount(first) / 4000 == pytest.approx(odds / odds.sum(), abs=0.025)
    assert 1 not in first
    assert np.array_equal(first, again)
    for temperature in ("-1", "hot", "9" * 400):
        with pytest.raises(InputError, match="temperature must be"):
            agents.load(f"{policy},temperature={temperature}", env)


def test_a_policy_plays_at_its_own_temperature_unless_it_is_given_one(env, policy):
    rewrite_header(policy, temperature=0.5)
    assert agents.load(policy, env).temperature == 0.5
    assert agents.load(f"{policy},temperature=0", env).temperature == 0


def test_a_policy_plays_on_from_read_only_buffers(env, policy):
    batch = envs.make_batch(GAME, 100)
    batch.restore(env.snapshot())
    agent = agents.load(f"{policy},temperature=2", env, 1)
    twin = as_ray_passes_it(agent)
    assert np.array_equal(twin.act(batch), agent.act(batch))


def test_only_the_rules_count_for_a_policy(policy):
    agents.load(policy, envs.make(GAME, reward="shaped", max_steps=7, on_illegal="forfeit"))
    with pytest.raises(InputError, match="is for num_players=2, not 3"):
        agents.load(policy, envs.make(GAME, num_players=3))
    with pytest.raises(InputError, match="is for game='tiny'"):
        agents.load(policy, envs.make("verflixxt"))


def nest_the_header(path):
    safetensors.numpy.save_file(safetensors.numpy.load_file(path), path, {"vexzoo": "[" * 600})


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-3]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"x"), "checksum"),
        (lambda path: safetensors.numpy.save_file({}, path), "not a vexzoo policy"),
        (lambda path: rewrite_header(path, format_version=4), "upgrade vexzoo"),
        (lambda path: rewrite_header(path, scorer=[2]), "do not fit"),
        (lambda path: rewrite_header(path, context=[]), "context"),
        (lambda path: rewrite_header(path, spaces=[1, 4]), "do not fit"),
        (lambda path: rewrite_header(path, temperature=-1), "temperature"),
        (nest_the_header, "JSON|nested"),
        (lambda path: (path.unlink(), path.mkdir()), "is not a run"),
    ],
)
def test_a_damaged_policy_is_named(env, policy, damage, problem):
    damage(policy)
    with pytest.raises(InputError, match=problem):
        agents.load(policy, env)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_weights_that_are_not_finite_are_refused(env, policy, value):
    network = agents.load(policy, env).network
    weights = dict(network.weights) | {"score.bias": np.float32([value])}
    save_policy(policy, env.game_spec, RowsWeights(network.spec, weights), None, {})
    with pytest.raises(InputError, match="NaN or infinite"):
        agents.load(policy, env)


def test_a_policy_file_imports_no_module_that_its_user_did_not_name(
    env, policy, tmp_path, monkeypatch
):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    rewrite_header(policy, network="planted:Net")
    with pytest.raises(InputError, match=r"'planted:Net'.*only if you name it.*,network="):
        agents.load(policy, env)
    with pytest.raises(InputError, match="SystemExit: imported"):
        agents.load(f"{policy},network=planted:Net", env)


def test_a_transfer_plays_under_other_cards_and_says_so(env, policy, tmp_path):
    (tmp_path / "set.toml").write_text('game = "tiny"\nhighest_card = 4\ncopies = 7\n')
    other = envs.make(GAME, card_set=tmp_path / "set.toml")
    other.reset(options={"position": HAND})
    with pytest.raises(InputError, match=r"other cards.*add ,transfer=true"):
        agents.load(policy, other)
    description = f"{policy},transfer=true,label=points"
    agent = agents.load(description, other)
    assert (agent.label, agent.act(other)) == ("points (transfer)", 3)
    assert agents.load(description, env).label == "points"
    with pytest.raises(InputError, match="do not fit here"):
        agents.load(description, envs.make(GAME, num_players=3))
    with pytest.raises(InputError, match="is for game='tiny'"):
        agents.load(description, envs.make("verflixxt"))


def test_pretrained_transfers_to_other_options():
    env = envs.make("vudu", clumsiness=1.1)
    with pytest.raises(InputError, match=r"clumsiness.*add ,transfer=true"):
        agents.load("pretrained,version=2", env)
    assert agents.load("pretrained,version=2,transfer=true", env).label.endswith(" (transfer)")


@pytest.mark.parametrize(
    ("game", "checksum"),
    [
        ("verflixxt", "1fc8a56b74b9"),
        ("hex_effects", "c62ecf706dff"),
        ("havic", "90605734b6e2"),
        ("vudu", "2f578ad5fbda"),
    ],
)
def test_version_1_of_pretrained_is_that_of_release_0_1_0(game, checksum):
    env = envs.make(game)
    weights = agents.load("pretrained,version=1", env).network.weights
    content = b"".join(weights[name].tobytes() for name in sorted(weights))
    assert hashlib.sha256(content).hexdigest().startswith(checksum)
    for version in ("0", "99", "true", "one"):
        with pytest.raises(InputError, match="has the versions 1 to"):
            agents.load(f"pretrained,version={version}", env)


def test_a_stored_policy_still_plays(env):
    assert benchmarks.versus(env, SAMPLE, "random", games=2000).low > 0.5


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize("version", [2, 3])
def test_pretrained_is_small_tells_its_origin_and_beats_random(game, version):
    env = envs.make(game)
    path = pretrained_path(env.game_spec, version)
    assert path.stat().st_size < 2_000_000
    assert {"command_line", "steps", "seconds"} <= set(read_policy(path)[0].training)
    won = benchmarks.versus(env, f"pretrained,version={version}", "random", games=100)
    assert won.low > won.fair


def test_an_older_pretrained_names_the_one_that_plays_this_table():
    with pytest.raises(InputError, match=r"num_players=4, not 3.* plain pretrained plays every"):
        agents.load("pretrained,version=2", envs.make("verflixxt", num_players=3))


def test_pretrained_plays_without_torch():
    code = (
        "import sys; from vexzoo import agents, envs; env = envs.make('verflixxt'); env.reset();"
        "env.step(agents.load('pretrained', env).act(env)); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
