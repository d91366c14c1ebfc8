import json
import math
import pickle

import numpy as np
import pytest
import safetensors.numpy

from tests.envs.tables import table_at
from tests.tiny.game import GAME, WITHOUT_HEURISTIC
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.files import read_policy, save_policy
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import RowsWeights, weight_shapes
from vexzoo.agents.policy.win_shares import _logistic_fit, curve_of

# The unseen cards are all 3s. The 4, then 3, 2, 3 loses 6 to 7; the 2 first wins 8 to 7.
TRAP = {
    "points": [2, 4],
    "hands": [["2", "4"], ["3", "3"]],
    "discards": ["1", "1", "1", "2", "2", "4", "4"],
}


def saved_policy(path, sign=1, teacher=None):
    """Its logit for a card is `sign` times the points that it makes. It expects no more reward."""
    game_spec = envs.make(GAME, reward="shaped").game_spec
    spec = NetworkSpec.of(game_spec, [1], [1])
    weights = {name: np.zeros(shape, np.float32) for name, shape in weight_shapes(spec).items()}
    weights["rows.play.weight"][0, 2] = 4.0  # the observation has points / 4
    weights["score.weight"][0, 0] = sign
    save_policy(path, game_spec, RowsWeights(spec, weights), teacher, {})
    return path


@pytest.fixture
def greedy(tmp_path):
    return saved_policy(tmp_path / "greedy.safetensors")


def test_it_overrules_its_policy_in_a_game_without_a_heuristic(greedy):
    env = table_at(WITHOUT_HEURISTIC, TRAP)
    assert env.action_name(agents.load(greedy, env).act(env)) == "play the 4"
    bot = agents.load(f"search:20,policy={greedy}", env, seed=0)
    assert env.action_name(bot.act(env)) == "play the 2"
    np.testing.assert_array_equal(bot.evaluate(env).action_values, [[np.nan, 1, np.nan, 0]])


def test_it_beats_its_policy(greedy):
    result = benchmarks.versus(envs.make(GAME), f"search:50,policy={greedy}", greedy, games=1000)
    assert result.low > result.fair


@pytest.mark.parametrize(("sign", "share"), [(1, 0), (-1, 1)])
def test_the_other_seat_plays_by_the_policy(tmp_path, sign, share):
    # After our 1, it is 3 to 0. The greedy 4 leaves our 2 nothing, and wins 4 to 3.
    # The opposite policy's 1 makes nothing, so our 2 scores before its 4 does: 5 to 4.
    position = {
        "points": [2, 0],
        "hands": [["1", "2"], ["1", "4"]],
        "discards": ["1", "2", "2", "3", "3", "3", "4", "4"],
    }
    env, policy = table_at(GAME, position), saved_policy(tmp_path / "policy.safetensors", sign)
    found = agents.load(f"search:20,policy={policy}", env, seed=0).evaluate(env)
    assert found.action_values[0, 0] == share


def test_a_simulation_ends_in_the_policys_value_at_the_seats_own_next_choice(greedy):
    # The other holds three 3s, so the future is known up to there.
    position = {"points": [0, 0], "hands": [["1", "2", "4"], ["3", "3", "3"]]}
    env = table_at(GAME, position | {"discards": ["1", "1", "2", "2", "4", "4"]})
    found = agents.load(f"search:100,policy={greedy},turns=1", env, seed=0).evaluate(env)
    policy, later = agents.load(greedy, env), []
    for action in (0, 1, 3):
        line = env.clone()
        line.step(action)
        line.step(2)
        later.append(policy.evaluate(line).values[0])
    assert found.action_values[0, [0, 1, 3]] == pytest.approx(later)
    assert later[0] < later[1] < later[2]  # 1 to 3, 2 to 3, and 4 to 0


def test_with_few_simulations_it_tries_the_likeliest_actions(greedy):
    env = table_at(GAME, {"points": [0, 0], "hands": [["1", "3", "4"], ["2", "2", "4"]]})
    for seed in range(8):
        found = agents.load(f"search:8,policy={greedy}", env, seed).evaluate(env)
        assert np.flatnonzero(~np.isnan(found.action_values)).tolist() == [2, 3]


def test_it_reads_no_secret_and_survives_pickling(greedy):
    batch = envs.make_batch(GAME, 24)
    step = batch.reset(seed=4)
    bot, before = agents.load(f"search:60,policy={greedy},turns=2", batch, seed=1), batch.state()
    found = bot.evaluate(batch)
    assert np.array_equal(batch.state(), before)
    batch.redeal(step.player, seeds=9)
    np.testing.assert_equal(vars(pickle.loads(pickle.dumps(bot)).evaluate(batch)), vars(found))


def test_its_label_tells_of_the_policys_warm_start_and_transfer(tmp_path):
    policy = saved_policy(tmp_path / "policy.safetensors", teacher="heuristic")
    bot = agents.load(f"search:9,policy={policy},label=s", envs.make(GAME))
    assert bot.label == "s (warm start: heuristic)"
    bot = agents.load("search:9,policy=pretrained,transfer=true", envs.make("vudu", clumsiness=1.1))
    assert bot.label.endswith(" (transfer)")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("policy=heuristic", "policy must be pretrained or the path"),
        ("policy=[1]", "policy must be pretrained or the path"),
        ("policy=nowhere", "policy must be pretrained or the path"),
        ("policy=pretrained", "tiny has no pretrained"),
        ("version=1", "settings of a policy="),
        ("turns=1001", "turns"),
        ("caution=1" + "0" * 400, "caution must be a number"),
    ],
)
def test_bad_settings_are_refused(settings, problem):
    with pytest.raises(envs.InputError, match=problem):
        agents.load(f"search:10,{settings}", envs.make(GAME))


def test_a_torch_network_is_refused(greedy):
    header, weights = read_policy(greedy)
    metadata = {"vexzoo": json.dumps(header.model_dump() | {"network": "gru"})}
    safetensors.numpy.save_file(weights, greedy, metadata)
    with pytest.raises(envs.InputError, match=r"runs no torch, and .* has the network 'gru'"):
        agents.load(f"search:10,policy={greedy}", envs.make(GAME))


def test_the_fit_finds_a_known_curve_and_copes_with_no_games():
    outlooks = np.linspace(-2, 2, 20_001)
    shares = 1 / (1 + np.exp(0.5 - 3 * outlooks))
    assert _logistic_fit(outlooks, shares, 4) == pytest.approx((-0.5, 3), abs=0.02)
    assert _logistic_fit(outlooks[:0], shares[:0], 4) == (round(-math.log(3), 2), 4)


def test_a_policys_values_are_the_shares_that_it_goes_on_to_win(greedy, monkeypatch):
    monkeypatch.setattr("vexzoo.agents.policy.win_shares._GAMES", 4000)  # these are very short
    batch = envs.make_batch(GAME, 4000, auto_reset=False, skip_forced=True)
    step, policy, noted = batch.reset(seed=1), agents.load(greedy, batch), []
    while (rows := np.flatnonzero(~step.terminated)).size:
        noted.append((rows, step.player[rows], policy.evaluate(batch).values[rows]))
        step = batch.step(policy.act(batch))
    rows, seats, values = map(np.concatenate, zip(*noted, strict=True))
    shares, hopeful = batch.results()["shares"][rows, seats], values > np.median(values)
    assert shares[hopeful].mean() > shares[~hopeful].mean() + 0.1
    # Neither too hopeful on the whole, nor too sure or too shy.
    assert (shares - values).mean() == pytest.approx(0, abs=0.02)
    assert np.polyfit(values, shares, 1)[0] == pytest.approx(1, abs=0.1)


def test_the_curve_does_not_depend_on_the_callers_housekeeping(greedy):
    short, usual = envs.make(GAME, max_steps=2, reward="shaped"), envs.make(GAME)
    first, second = (
        curve_of(agents.load(greedy, env).network, "shaped", env.game_spec)
        for env in (short, usual)
    )
    assert first == second
