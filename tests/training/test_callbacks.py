"""SB3 callbacks see a run's steps and evaluations, and can stop it."""

import runpy
from pathlib import Path

import optuna
import pytest
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import CheckpointCallback
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.tiny.game import GAME
from tests.training.runs import SMALL, OnStep, logged_steps, selfplay, train, weights_of
from vexzoo import agents, envs, training
from vexzoo.training.runs.record import read_record

pytestmark = pytest.mark.usefixtures("no_pictures")


def test_callbacks_see_each_step_and_evaluation_and_change_nothing(tmp_path):
    steps, evaluations = [], []

    def watch(callback):
        evaluation = callback.locals["evaluation"]
        (evaluations if evaluation else steps).append(evaluation or callback.num_timesteps)
        callback.logger.record("mine/words", "some text")

    theirs = [
        CheckpointCallback(30, str(tmp_path / "saved")),
        MaskableEvalCallback(training.make_vec(GAME, 2), eval_freq=20, verbose=0),
    ]
    assert not train(tmp_path / "a", callback=[OnStep(watch), *theirs]).stopped
    assert steps == list(range(64, 2049, 64))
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
        here = callback.num_timesteps, callback.locals["evaluation"] is not None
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
        if callback.locals["evaluation"] and callback.num_timesteps > 0:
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
