"""Our learners as SB3 algorithms, by themselves and as a user's subclass."""

import csv
import subprocess
import sys

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from examples.own_algorithm import SmallLogits
from tests.tiny.game import GAME
from tests.training.runs import OnStep, selfplay, weights_of
from vexzoo import agents, benchmarks, envs, training
from vexzoo.training.algorithms.policies import ActorCriticPolicy
from vexzoo.training.runs.record import read_record

pytestmark = pytest.mark.usefixtures("no_pictures")
every_algorithm = pytest.mark.parametrize("name", ["Lookahead", "SeatPPO", "MaskedDQN"])


def made(name, env):
    sizes = {"learning_starts": 256} if name == "MaskedDQN" else {"n_steps": 8}
    narrow = {"context": [16], "scorer": [16]}
    return getattr(training, name)(
        "RowsPolicy", env, batch_size=128, policy_kwargs=narrow, seed=0, **sizes
    )


@every_algorithm
def test_an_algorithm_learns_and_its_policy_and_its_model_play_alike(name, tmp_path):
    env = VecMonitor(training.make_vec(GAME, 64, opponents="random"))
    model = made(name, env).learn(12_000)
    training.save_policy(model, policy := tmp_path / "a.safetensors")
    assert benchmarks.versus(envs.make(GAME), policy, "random", games=3000).low > 0.52
    assert evaluate_policy(model, env, n_eval_episodes=2000)[0] > 0.04
    with pytest.raises(envs.InputError, match="exists already"):
        training.save_policy(model, policy)

    model.save(tmp_path / "model")
    batch = envs.make_batch(GAME, 64)
    step, loaded = batch.reset(seed=0), type(model).load(tmp_path / "model")
    chosen, _ = loaded.predict(step.observation, action_masks=step.action_mask, deterministic=True)
    assert np.array_equal(chosen, agents.load(policy, batch).act(batch))
    loaded.set_env(env)
    assert loaded.learn(512, reset_num_timesteps=False).num_timesteps == model.num_timesteps + 512


@every_algorithm
def test_learning_goes_on_after_the_env_was_used_for_an_evaluation(name):
    model = made(name, env := training.make_vec(GAME, 16)).learn(256)
    evaluate_policy(model, env, n_eval_episodes=16, warn=False)
    seen = env.tables[0].observe(env.tables[0].rows)[0]
    model.learn(256, OnStep(lambda _: False), reset_num_timesteps=False)
    first_new = model.decisions.first_new
    assert np.array_equal(model.decisions.observations[first_new : first_new + 16], seen)


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda env: training.Lookahead("RowsPolicy", VecNormalize(env)), "an env of make_vec"),
        (lambda _: training.SeatPPO("RowsPolicy", training.make_gym(GAME)), "an env of make_vec"),
        (lambda env: training.Lookahead("RowsPolicy", env, trials=1), "trials: should be from 2"),
        (lambda env: training.MaskedDQN("RowsPolicy", env, gamma=2), "gamma: should be from 0"),
        (lambda env: training.Lookahead("RowsPolicy", env, target_kl=0.1), "no effect"),
        (
            lambda env: training.SeatPPO("RowsPolicy", env, policy_kwargs={"net_arch": [4]}),
            "context",
        ),
        (lambda env: training.save_policy(MaskablePPO("MlpPolicy", env), "a"), "one of our"),
    ],
)
def test_what_would_mislead_is_refused(make, problem):
    with pytest.raises(envs.InputError, match=problem):
        make(training.make_vec(GAME, 2))


def test_a_users_subclass_has_the_league_seeds_checkpoints_and_its_own_arguments(tmp_path):
    summary = selfplay(tmp_path, algo=SmallLogits, seeds=2, sb3={"penalty": 0.5})
    record = read_record(run := tmp_path / "seed_1")
    assert (summary.seeds, record.settings["algo"]) == (
        [0, 1],
        "examples.own_algorithm:SmallLogits",
    )
    assert {"self", "step 0"} <= set(record.league)
    with (run / "progress.csv").open() as file:
        assert float(list(csv.DictReader(file))[-1]["train/logit_size"]) > 0
    before = weights_of(run)
    training.selfplay(GAME, out=tmp_path, resume=True, steps=3072)
    model = SmallLogits.load(run / "model.zip")
    assert (model.penalty, model.num_timesteps) == (0.5, 3072)
    assert isinstance(model.policy, ActorCriticPolicy) and weights_of(run) != before


@pytest.mark.parametrize(
    "algo", ["dqn", *(pytest.param(algo, marks=pytest.mark.slow) for algo in ("lookahead", "ppo"))]
)
def test_each_learner_trains_in_a_fresh_process(algo, tmp_path):
    words = f"train tests.tiny.game:GAME --algo {algo} --steps 64 --num-envs 8 --final-games 2"
    command = [sys.executable, "-m", "vexzoo", *words.split(), "--out", str(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr.splitlines()[0].startswith(f"Training with {algo}: 64 steps on 1 worker")
    assert read_record(tmp_path).results
