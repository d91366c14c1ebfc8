"""The habits of Gymnasium, PettingZoo and Stable-Baselines3, and a read-only installation.

SB3's monitors, VecNormalize and MaskableEvalCallback are in tests/training/test_one_seat.py.
"""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test
from pettingzoo.utils import wrappers

from tests.tiny.game import GAME
from vexzoo import agents, envs, training

ROOT = Path(__file__).parents[1]
needs_jit = pytest.mark.skipif(bool(os.environ.get("NUMBA_DISABLE_JIT")), reason="needs the JIT")


def returns_of(env, seed=None):
    """Play the first legal action to the end."""
    env.reset(seed=seed)
    returns = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        returns[agent] += reward
        env.step(None if terminated or truncated else observation["action_mask"].argmax())
    return returns


def as_classic_games_are(env):
    env = wrappers.TerminateIllegalWrapper(env, illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))


@pytest.mark.parametrize("game", envs.GAMES)
def test_pettingzoos_standard_wrappers_change_no_game(game):
    options = {"reward": "shaped", "max_steps": 200}
    env = as_classic_games_are(envs.make(game, **options))
    assert returns_of(env, 1) == returns_of(envs.make(game, **options), 1)
    env.reset(seed=2)
    assert env.last()[0]["action_mask"][agents.load("heuristic", env).act(env)]


def test_an_illegal_action_ends_a_wrapped_game_and_the_next_is_whole():
    env = as_classic_games_are(envs.make(GAME))
    env.reset(seed=1)
    culprit, rewards = env.agent_selection, {}
    env.step(env.last()[0]["action_mask"].argmin())
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == {agent: -(agent == culprit) for agent in env.possible_agents}
    assert returns_of(env, 1) == returns_of(envs.make(GAME), 1)


def test_several_games_make_one_episode():
    plain = envs.make(GAME)
    expected = [returns_of(plain, seed) for seed in (1, 2, 3)]
    returns = returns_of(wrappers.MultiEpisodeEnv(envs.make(GAME), 3), 1)
    assert returns == {agent: sum(each[agent] for each in expected) for agent in returns}


def test_gymnasium_imports_the_package_and_passes_options_on():
    code = (
        "import gymnasium\n"
        "env = gymnasium.make('vexzoo.training:vexzoo/verflixxt-v0', num_players=3, seat=2)\n"
        "assert env.reset(seed=1)[1]['seat'] == 2\n"
        "mask = env.get_wrapper_attr('action_masks')()\n"
        "assert env.step(mask.argmax())[0] in env.observation_space"
    )
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", code], check=True)


def test_gymnasiums_vector_env_restarts_games_and_counts_their_returns():
    env = gymnasium.make_vec("vexzoo/verflixxt-v0", 2, edition="base", num_players=2)
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=1)
    while env.episode_count < 4:
        actions = np.argmax(env.unwrapped.call("action_masks"), axis=1)
        _, rewards, ended, _, infos = env.step(actions)
        if ended.any():
            assert np.array_equal(infos["episode"]["r"][ended], rewards[ended])


def test_one_agent_is_paid_what_the_seat_is_paid():
    def make():
        return training.make_gym("verflixxt", reward="shaped")

    gym, total, ended = make(), 0.0, False
    gym.reset(seed=1)
    while not ended:
        _, reward, ended, _, info = gym.step(gym.action_masks().argmax())
        total += reward
    env = envs.OneAgentEnv(make())
    assert returns_of(env, 1) == {"learner": total}
    assert env.info == info


@pytest.mark.filterwarnings("ignore::UserWarning")  # about names and dict observations
def test_one_agent_passes_pettingzoos_check():
    api_test(envs.OneAgentEnv(training.make_gym(GAME)))


def test_one_agent_names_what_is_wrong():
    with pytest.raises(envs.InputError, match="takes an env of training"):
        envs.OneAgentEnv(envs.make(GAME))
    env = envs.OneAgentEnv(training.make_gym(GAME))
    for call in env.last, lambda: env.step(0), lambda: env.observe("learner"):
        with pytest.raises(envs.InputError, match="call reset"):
            call()
    env.reset(seed=1)
    with pytest.raises(envs.InputError, match="player_0"):
        env.observe("player_0")
    while not env.terminations["learner"]:
        env.step(env.observe("learner")["action_mask"].argmax())
    assert env.infos == {"learner": {}}
    with pytest.raises(envs.IllegalActionError, match="step with None"):
        env.step(0)


WORKERS = """
import json, sys
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common import vec_env

def make():
    from tests.tiny.game import GAME
    from vexzoo import training
    return training.make_gym(GAME, opponents="random")

def play(env):
    env.seed(1)
    seen = [env.reset().tolist()]
    for _ in range(8):
        observations, rewards, ended, _ = env.step(get_action_masks(env).argmax(axis=1))
        seen.append([observations.tolist(), rewards.tolist(), ended.tolist()])
    env.close()
    return seen

makers = [make] * int(sys.argv[2])
apart = play(vec_env.SubprocVecEnv(makers, sys.argv[1]))
print(json.dumps([apart, play(vec_env.DummyVecEnv(makers))]))
"""


@pytest.mark.slow
@needs_jit
@pytest.mark.parametrize(("method", "workers"), [("fork", 2), ("spawn", 1)])
def test_workers_that_meet_a_cold_cache_play_as_one_process_does(method, workers, tmp_path):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"no {method} on this system")
    run = subprocess.run(
        [sys.executable, "-c", WORKERS, method, str(workers)],
        cwd=ROOT,
        env=os.environ | {"VEXZOO_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    apart, together = json.loads(run.stdout)
    assert apart == together
    # At most once a worker: the parent, which plays last, finds all that they compiled.
    assert 1 <= run.stderr.count("vexzoo: compiling") <= workers


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_installation_plays_and_stays_as_it_is(tmp_path):
    package, skipped = tmp_path / "vexzoo", shutil.ignore_patterns("__pycache__", "pretrained")
    shutil.copytree(ROOT / "app", package, ignore=skipped)
    for name in "envs", "agents", "benchmarks", "training":
        shutil.copytree(ROOT / name, package / name, ignore=skipped)
    paths = {package, *package.rglob("*")}
    code = (
        "from vexzoo import benchmarks, envs\n"
        "benchmarks.versus(envs.make('verflixxt'), 'heuristic', 'random', games=4)\n"
        "print(envs.__file__)"
    )
    for path in paths:
        path.chmod(0o555)
    try:
        found = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, text=True)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert Path(found.strip()).resolve().is_relative_to(package.resolve())
    assert {package, *package.rglob("*")} == paths  # root may write anywhere, so look as well
