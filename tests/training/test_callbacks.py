"""SB3 callbacks see a run's steps and evaluations, and can stop it."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import optuna
import pytest
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import (
    CheckpointCallback,
    EveryNTimesteps,
    StopTrainingOnMaxEpisodes,
)
from stable_baselines3.common.logger import TensorBoardOutputFormat
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.tiny.game import GAME
from tests.training.runs import SMALL, OnStep, logged_steps, selfplay, train, weights_of
from vexzoo import agents, envs, training
from vexzoo.training.runs.record import read_record

pytestmark = pytest.mark.usefixtures("no_pictures")


def test_callbacks_see_each_step_and_evaluation_and_change_nothing(tmp_path):
    steps, evaluations = [], []

    def watch(callback):
        steps.append(callback.num_timesteps)
        evaluations.extend(filter(None, [callback.locals["evaluation"]]))
        callback.logger.record("mine/words", "some text")

    theirs = [
        CheckpointCallback(30, str(tmp_path / "saved")),
        MaskableEvalCallback(training.make_vec(GAME, 2), eval_freq=20, verbose=0),
    ]
    assert not train(tmp_path / "a", callback=[OnStep(watch), *theirs]).stopped
    assert steps == [*range(64, 2049, 64), 2048]  # the last evaluation has a call of its own
    assert evaluations == read_record(tmp_path / "a").curve
    assert len(list((tmp_path / "saved").iterdir())) == 1
    board = EventAccumulator(str(tmp_path / "a/tensorboard")).Reload()
    assert len(board.Scalars("eval/mean_reward")) == 1
    train(tmp_path / "b")
    assert weights_of(tmp_path / "a") == weights_of(tmp_path / "b")


@pytest.mark.parametrize("job", [train, selfplay])
@pytest.mark.parametrize(("steps", "at_an_evaluation"), [(0, True), (1024, True), (1280, False)])
def test_a_callback_stops_a_run_which_can_be_played_and_resumed(
    job, steps, at_an_evaluation, tmp_path
):
    def goes_on(callback):
        evaluation = callback.locals["evaluation"]
        here = (evaluation.steps, True) if evaluation else (callback.num_timesteps, False)
        return here != (steps, at_an_evaluation)

    summary = job(tmp_path, callback=OnStep(goes_on))
    assert (summary.stopped, summary.steps) == (True, steps)
    assert summary.results == read_record(tmp_path).curve[-1].results
    agents.load(tmp_path, envs.make(GAME))
    summary = job(tmp_path, resume=True)
    assert not summary.stopped
    assert logged_steps(tmp_path)[:2] == [0, 1024]
    assert summary.steps >= 2048


def test_a_callback_that_raises_at_an_evaluation_loses_nothing(tmp_path):
    def prune(callback):
        if callback.locals["evaluation"] and callback.locals["evaluation"].steps > 0:
            raise optuna.TrialPruned

    with pytest.raises(optuna.TrialPruned):
        train(tmp_path, callback=OnStep(prune), seeds=2)
    assert read_record(tmp_path / "seed_0").steps == 1024


def test_the_optuna_example_prunes(tmp_path):
    class AfterTheFirst(optuna.pruners.BasePruner):
        def prune(self, study, trial):
            return trial.number > 0 and trial.last_step > 0

    main = runpy.run_path(str(Path(__file__).parents[2] / "examples/tune_with_optuna.py"))["main"]
    study = main(tmp_path, GAME, trials=2, pruner=AfterTheFirst(), **SMALL)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE", "PRUNED"]
    assert [list(trial.intermediate_values) for trial in study.trials] == [
        [0, 1024, 2048],
        [0, 1024],
    ]
    assert study.best_value == read_record(tmp_path / "trial_0").results[-1].share


@pytest.mark.parametrize("job", [train, selfplay])
@pytest.mark.parametrize("algo", ["lookahead", "ppo", "dqn"])
def test_every_call_of_a_callback_has_real_actions_and_masks(job, algo, tmp_path):
    masks = []

    def check(callback):
        actions, before = callback.locals["actions"], callback.locals["action_masks"]
        assert before[np.arange(64), actions].all()
        now = callback.training_env.action_masks()
        assert np.array_equal(now, np.stack(callback.training_env.env_method("action_masks")))
        masks.append((before, now))

    job(tmp_path, algo=algo, steps=1024, checkpoints=1, callback=OnStep(check))
    assert all(np.array_equal(a[1], b[0]) for a, b in itertools.pairwise(masks[:-1]))
    assert len({before.tobytes() for before, _ in masks}) == 16


@pytest.mark.parametrize("algo", ["lookahead", "ppo"])
def test_the_rollout_buffer_holds_what_was_played(algo, tmp_path):
    class Reading(OnStep):
        def _on_rollout_end(self):
            buffer = self.model.rollout_buffer
            actions, rewards, masks, values = (np.stack(each) for each in zip(*seen, strict=True))
            assert np.array_equal(buffer.actions[..., 0], actions)
            assert np.array_equal(buffer.action_masks, masks)
            chose = masks.sum(axis=2) > 1  # the others are games that ended before a decision
            assert np.array_equal(buffer.rewards[chose], rewards[chose])
            assert abs(rewards[chose]).sum() > 100
            assert np.array_equal(buffer.values, values[..., 0])
            assert buffer.returns == pytest.approx(buffer.values + buffer.advantages, abs=1e-6)
            assert buffer.full and buffer.observations.shape[:2] == (16, 64)
            seen.clear()
            read.append(self.num_timesteps)

    seen, read, names = [], [], ("actions", "rewards", "action_masks", "values")
    watching = Reading(lambda callback: seen.append([callback.locals[name] for name in names]))
    train(tmp_path, algo=algo, options={"reward": "win"}, callback=watching)
    assert read == [1024, 2048]


def test_a_callback_finds_the_tensorboard_writer_and_evaluates_dqn(tmp_path):
    def write(callback):
        formats = callback.logger.output_formats
        (board,) = (each for each in formats if isinstance(each, TensorBoardOutputFormat))
        board.writer.add_scalar("mine", 1.0, callback.num_timesteps)

    evaluating = MaskableEvalCallback(training.make_vec(GAME, 2), eval_freq=20, verbose=0)
    train(tmp_path, algo="dqn", learning_starts=64, callback=[OnStep(write), evaluating])
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert (len(board.Scalars("mine")), len(board.Scalars("eval/mean_reward"))) == (33, 1)


def test_each_seed_gets_the_callbacks_as_they_were_given(tmp_path):
    fired = []
    every = EveryNTimesteps(1000, OnStep(lambda callback: fired.append(callback.n_calls)))
    # A game takes at least one step, so only the two seeds together reach so many.
    summary = train(tmp_path, seeds=2, callback=[every, StopTrainingOnMaxEpisodes(25)])
    assert (fired, summary.stopped) == ([1, 2, 1, 2], False)


def test_a_stopped_seed_is_not_pooled_with_finished_ones(tmp_path):
    def stop_the_second(callback):
        return not (tmp_path / "seed_1/policy.safetensors").exists()

    summary = train(tmp_path, seeds=2, callback=OnStep(stop_the_second))
    assert (summary.stopped, summary.seeds, summary.steps) == (True, [1], 0)
