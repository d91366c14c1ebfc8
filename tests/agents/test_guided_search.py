import math
import pickle

import numpy as np
import pytest

from tests.agents.test_memories import Summing
from tests.envs.tables import table_at
from tests.tiny.game import GAME, WITHOUT_HEURISTIC
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import save_policy
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import RowsWeights, weight_shapes
from vexzoo.agents.policy.win_shares import WinShareCurve, _curves, _logistic_fit, curve_of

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


def test_it_overrules_its_policy_in_a_game_without_a_heuristic(greedy, guide):
    env = table_at(WITHOUT_HEURISTIC, TRAP)
    assert env.action_name(agents.load(greedy, env).act(env)) == "play the 4"
    bot = agents.load(f"search:20,policy={guide}", env, seed=0)
    assert env.action_name(bot.act(env)) == "play the 2"
    np.testing.assert_array_equal(bot.evaluate(env).action_values, [[np.nan, 1, np.nan, 0]])


def test_it_beats_its_policy(greedy, guide):
    result = benchmarks.versus(envs.make(GAME), f"search:50,policy={guide}", greedy, games=4000)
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


def test_a_simulation_ends_in_the_policys_value_at_the_seats_own_next_choice(greedy, guide):
    # The other holds three 3s, so the future is known up to there.
    position = {"points": [0, 0], "hands": [["1", "2", "4"], ["3", "3", "3"]]}
    env = table_at(GAME, position | {"discards": ["1", "1", "2", "2", "4", "4"]})
    found = agents.load(f"search:100,policy={guide},turns=1", env, seed=0).evaluate(env)
    policy, later = agents.load(greedy, env), []
    for action in (0, 1, 3):
        line = env.clone()
        line.step(action)
        line.step(2)
        later.append(policy.evaluate(line).values[0])
    assert found.action_values[0, [0, 1, 3]] == pytest.approx(later)
    assert later[0] < later[1] < later[2]  # 1 to 3, 2 to 3, and 4 to 0


def test_with_few_simulations_it_tries_the_likeliest_actions(greedy, guide):
    env = table_at(GAME, {"points": [0, 0], "hands": [["1", "3", "4"], ["2", "2", "4"]]})
    for seed in range(8):
        found = agents.load(f"search:8,policy={guide}", env, seed).evaluate(env)
        assert np.flatnonzero(~np.isnan(found.action_values)).tolist() == [2, 3]


def test_it_reads_no_secret_and_survives_pickling(greedy, guide):
    batch = envs.make_batch(GAME, 24)
    step = batch.reset(seed=4)
    bot, before = agents.load(f"search:60,policy={guide},turns=2", batch, seed=1), batch.state()
    found = bot.evaluate(batch)
    assert np.array_equal(batch.state(), before)
    batch.redeal(step.player, seeds=9)
    np.testing.assert_equal(vars(pickle.loads(pickle.dumps(bot)).evaluate(batch)), vars(found))


def test_its_label_tells_of_the_policys_warm_start_and_transfer(tmp_path):
    policy = saved_policy(tmp_path / "policy.safetensors", teacher="heuristic")
    bot = agents.load(f"search:9,policy={policy},label=s", envs.make(GAME))
    assert bot.label == "s (warm start: heuristic)"
    guide, env = "pretrained,version=2,transfer=true", envs.make("vudu", clumsiness=1.1)
    bot = agents.load(f"search:9,policy={guide}", env)
    assert bot.label.endswith(" (transfer)")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("policy=[1]", "policy must be an agent"),
        ("policy=nowhere", "unknown agent 'nowhere'"),
        ("policy=tests.agents.players:Lowest", "needs a method evaluate"),
        ("policy=random,turn=2", "unknown setting of random 'turn'"),
        ("policy=pretrained", "tiny has no pretrained"),
        ("version=1", "unknown setting of search:10 'version'"),
        ("turns=1001", "turns"),
        ("caution=1" + "0" * 400, "caution must be a number"),
    ],
)
def test_bad_settings_are_refused(settings, problem):
    with pytest.raises(envs.InputError, match=problem):
        agents.load(f"search:10,{settings}", envs.make(GAME))


class Own:
    """A user's class that thinks as a policy does, and notes how many games it is asked about."""

    def __init__(self, path, values=True):
        self.path, self.values, self.inner, self.asked = path, values, None, []

    def evaluate(self, view):
        self.inner = self.inner or agents.load(self.path, view)
        self.asked.append(len(view))
        found = self.inner.evaluate(view)
        return found if self.values else found.probabilities

    def act(self, view):
        return self.evaluate(view).probabilities.argmax(axis=1)


@pytest.fixture(params=["compiled", "own"])
def guide(request, greedy):
    return greedy if request.param == "compiled" else f"{__name__}:Own,path={greedy}"


def test_a_guide_without_values_plays_to_the_end_and_gets_many_games_at_once(greedy):
    env, own = table_at(GAME, TRAP), Own(greedy, values=False)
    found = agents.load("search:40,turns=1", env, policy=own).evaluate(env)
    np.testing.assert_array_equal(found.action_values, [[np.nan, 1, np.nan, 0]])
    assert own.asked[0] == 1 and set(own.asked[1:]) <= {20, 40}


def test_its_evaluation_improves_on_its_guides_and_has_its_move_first(guide):
    batch = envs.make_batch(GAME, 64)
    mask = batch.reset(seed=0).action_mask
    bot = agents.load(f"search:100,policy={guide}", batch, seed=0)
    found, prior = bot.evaluate(batch), agents.load(guide, batch).evaluate(batch).probabilities
    assert found.probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(found.probabilities > 0, mask > 0)
    assert np.array_equal(found.probabilities.argmax(axis=1), bot.act(batch))
    assert np.nansum((found.probabilities - prior) * found.action_values) > 0


def test_a_guide_with_a_memory_carries_its_own_seats_into_the_simulations():
    class Noting(Summing):
        def outputs(self, observations, legal_actions, memory):
            largest.append(memory.max())
            return super().outputs(observations, legal_actions, memory)

    batch, largest = envs.make_batch("verflixxt", 1, skip_forced=True), []
    batch.reset(seed=0)
    policy = PolicyAgent(batch.game_spec, "summing", 0, Noting(), trained_reward="win")
    _curves[policy.network] = WinShareCurve(0.0, 0.0, False)
    bot = agents.load("search:4,turns=1", batch, policy=policy)
    for _ in range(24):
        largest.clear()
        batch.step(bot.act(batch))
    assert 0 < largest[0] < largest[-1]  # at the root, and at the simulations' ends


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
