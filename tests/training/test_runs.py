"""Run folders: what they hold, resuming, seeds and bad input."""

import csv
import errno
import itertools
import json
import shutil
import signal
import subprocess
import sys
import tomllib
import typing
from pathlib import Path

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.save_util import load_from_zip_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.tiny.game import GAME
from tests.training.runs import SMALL, contents, train, weights_of
from vexzoo import agents, envs, training
from vexzoo.envs import InputError
from vexzoo.training.runs import settings
from vexzoo.training.runs.record import Result, locked, read_record
from vexzoo.training.runs.run import Run
from vexzoo.training.runs.settings import checked_settings, tuned_defaults
from vexzoo.training.runs.summary import pooled, summary_of

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a run"
    train(folder, seed=3)
    return folder


@pytest.fixture
def run(finished, tmp_path, no_pictures):
    return shutil.copytree(finished, tmp_path / "run")


def logged_steps(folder):
    with (folder / "progress.csv").open() as file:
        return [int(row["time/total_timesteps"]) for row in csv.DictReader(file)]


def optimiser_steps(folder):
    _, parameters, _ = load_from_zip_file(folder / "model.zip", load_data=False)
    return int(parameters["policy.optimizer"]["state"][0]["step"])


def press_ctrl_c_at(monkeypatch, steps):
    on_step = Run._on_step

    def pressing(run):
        if run.num_timesteps == steps:
            signal.raise_signal(signal.SIGINT)
        return on_step(run)

    monkeypatch.setattr(Run, "_on_step", pressing)


def test_the_folder_holds_the_whole_run(finished):
    record = read_record(finished)
    assert (record.steps, record.settings["seed"], record.rules["game"]) == (2048, 3, "tiny")
    assert [point.steps for point in record.curve] == logged_steps(finished) == [0, 1024, 2048]
    assert [(each.opponent, each.games) for each in record.results] == [
        ("random", 40),
        ("heuristic", 40),
    ]
    assert "torch" in record.versions
    assert (finished / "curve.png").read_bytes().startswith(b"\x89PNG")
    board = EventAccumulator(str(finished / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("eval/random")] == [0, 1024, 2048]


def test_sb3s_own_file_plays_as_the_policy_does(finished):
    batch = envs.make_batch(GAME, 100)
    step = batch.reset(seed=0)
    model = MaskablePPO.load(finished / "model.zip")
    chosen, _ = model.predict(step.observation, action_masks=step.action_mask, deterministic=True)
    assert np.array_equal(chosen, agents.load(finished, batch).act(batch))


def test_the_same_seed_gives_the_same_policy(finished, tmp_path, no_pictures):
    for seed in (3, 4):
        train(tmp_path / str(seed), seed=seed)
    assert weights_of(tmp_path / "3") == weights_of(finished) != weights_of(tmp_path / "4")


def test_a_run_is_never_overwritten(run):
    before = contents(run)
    with pytest.raises(InputError, match="holds a run already"):
        train(run)
    with pytest.raises(InputError, match="not an empty folder"):
        train(run / "checkpoints")
    with locked(run), pytest.raises(InputError, match="another process"):
        train(run, resume=True, steps=4096)
    assert train(run, resume=True).steps == 2048
    assert contents(run) == before


def test_default_folders_are_numbered_and_the_last_is_resumed(tmp_path, monkeypatch, no_pictures):
    monkeypatch.chdir(tmp_path)
    folders = [train(None).folder, train(None).folder, train(None, resume=True).folder]
    assert [Path(each).name for each in folders] == ["tiny-ppo", "tiny-ppo-2", "tiny-ppo-2"]


def test_ctrl_c_saves_and_resuming_keeps_the_optimiser_and_logs(tmp_path, monkeypatch, no_pictures):
    press_ctrl_c_at(monkeypatch, 640)
    with pytest.raises(KeyboardInterrupt, match="saved step 1,024"):
        train(tmp_path, steps=4096)
    assert optimiser_steps(tmp_path) == 1024 // 128
    assert training.train(GAME, out=tmp_path, resume=True).steps == 4096
    assert optimiser_steps(tmp_path) == 4096 // 128
    assert logged_steps(tmp_path) == [0, 1024, 2048, 3072, 4096]


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_resuming_after_kill_9_in_the_middle_of_a_checkpoint(tmp_path, no_pictures):
    code = f"""
import os
from tests.training.runs import train
from vexzoo.training.runs.record import Record
save = Record.save
Record.save = lambda self, to: os.kill(os.getpid(), 9) if self.steps == 4096 else save(self, to)
train({str(tmp_path)!r}, steps=4096)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == -signal.SIGKILL
    assert read_record(tmp_path).steps == 2048
    training.train(GAME, out=tmp_path, resume=True)
    assert optimiser_steps(tmp_path) == 4096 // 128
    assert logged_steps(tmp_path) == [0, 1024, 2048, 3072, 4096]
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("eval/random")] == [0, 2048, 4096]


def test_dqn_resumes(tmp_path, no_pictures):
    train(tmp_path, algo="dqn", learning_starts=1024)
    assert optimiser_steps(tmp_path) == 1024 // 64
    assert training.train(GAME, out=tmp_path, resume=True, steps=4096).label == "DQN"
    assert optimiser_steps(tmp_path) == 2 * 1024 // 64


def test_a_full_disk_loses_no_checkpoint(run, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = weights_of(run)
    with monkeypatch.context() as patch:
        patch.setattr("vexzoo.training.runs.run.save_policy", fail)
        with pytest.raises(OSError, match="No space"):
            train(run, resume=True, steps=4096)
    assert (read_record(run).steps, weights_of(run)) == (2048, before)
    assert training.train(GAME, out=run, resume=True).steps == 4096


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"seed": 4}, "has seed=3, which resuming cannot change"),
        ({"options": {"num_players": 3}}, "is for num_players=2"),
        ({"options": {"reward": "win"}}, "has reward='shaped'"),
        ({"steps": 1000}, "at step 2048 already"),
        ({"seeds": 2}, "has 1 seeds"),
    ],
)
def test_resuming_refuses_other_settings(run, changes, problem):
    with pytest.raises(InputError, match=problem):
        train(run, resume=True, **changes)


@pytest.mark.parametrize(
    ("name", "damage", "problem"),
    [
        ("run.json", lambda text: text[:100], "cut short"),
        ("run.json", lambda text: text.replace(b'_version": 1', b'_version": 2'), "upgrade"),
        ("run.json", lambda text: text.replace(b'"seed": 3', b'"seed": "x"'), "seed"),
        ("checkpoints/step_2048.zip", lambda data: data[:500], "cannot resume from"),
        ("progress.csv", lambda _: b"what\nis this\n", "is damaged"),
    ],
)
def test_a_damaged_run_is_named(run, name, damage, problem):
    (run / name).write_bytes(damage((run / name).read_bytes()))
    with pytest.raises(InputError, match=problem):
        train(run, resume=True, steps=4096)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"step": 5}, "did you mean 'steps'"),
        ({"steps": 0}, "steps: should be from 1"),
        ({"algo": "sac"}, "valid: ppo, dqn"),
        ({"algo": "dqn", "ent_coef": 0.1}, "unknown setting of train with dqn"),
        ({"opponents": ["heuristik"]}, "unknown agent"),
        ({"imitate": "nobody"}, "unknown agent"),
        ({"sb3": {"target_k": 0.1}}, "did you mean 'target_kl'"),
        ({"sb3": {"gamma": 0.1}}, "its own setting"),
        ({"sb3": {"clip_range_vf": -1}}, "SB3 refuses"),
        ({"batch_size": 1023}, "minibatch of one step"),
        ({"seeds": 0}, "seeds must be"),
        ({"resume": True}, "no run to resume"),
    ],
)
def test_bad_settings_write_nothing(tmp_path, settings, problem):
    with pytest.raises(InputError, match=problem):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_several_seeds_give_one_table_and_resume_where_they_stopped(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        press_ctrl_c_at(patch, 640)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, seeds=2, seed=5)
    summary = training.train(GAME, out=tmp_path, resume=True, seed=5, seeds=2)
    shares = [read_record(tmp_path / f"seed_{n}").results[0].share for n in (5, 6)]
    assert summary.seeds == [5, 6]
    assert summary.results[0].share == pytest.approx(np.mean(shares))
    assert json.loads((tmp_path / "summary.json").read_text())["results"][0]["games"] == 80
    assert (tmp_path / "curve.png").exists()
    with pytest.raises(InputError, match="several seeds"):
        agents.load(tmp_path, envs.make(GAME))


def test_the_interval_over_seeds_follows_their_spread():
    def result(share):
        bounds = {"low": share - 0.001, "high": share + 0.001}
        return Result(opponent="random", share=share, fair=0.5, games=10**6, **bounds)

    spread = pooled([result(0.49), result(0.5), result(0.51)])
    assert spread.high - 0.5 == pytest.approx(4.303 * 0.01 / 3**0.5, rel=0.01)
    agreed = pooled([result(0.5)] * 3)
    assert agreed.high - 0.5 > 0.001 / 3**0.5


def test_selfplay_meets_its_league_rates_its_snapshots_and_resumes(tmp_path):
    settings = SMALL | {"rating_games": 20, "rated_snapshots": 2, "opponents": "heuristic"}
    training.selfplay(GAME, out=tmp_path, **settings | {"steps": 1024, "checkpoints": 1})
    summary = training.selfplay(GAME, out=tmp_path, resume=True, steps=8192)
    record = read_record(tmp_path)
    assert {"self", "heuristic", "step 0"} <= set(record.league)
    assert record.cross_table.labels == ["step 1024", "step 8192", "random", "heuristic"]
    assert record.cross_table.ratings[2] == pytest.approx(0)
    assert [each.opponent for each in summary.results] == ["random", "heuristic", "step 1024"]
    assert {"ratings.png", "cross_table.png"} <= {path.name for path in tmp_path.iterdir()}


@pytest.mark.parametrize("game", envs.GAMES)
def test_each_games_defaults_are_valid(game):
    algos = typing.get_args(settings.Algo)
    for command, algo in [("selfplay", "ppo"), *itertools.product(["train", "exploit"], algos)]:
        defaults = tuned_defaults(game, command, algo)
        envs.make(game, **defaults.pop("options"))
        assert checked_settings(command, defaults | {"algo": algo}).algo == algo


def test_no_tuned_default_is_skipped_by_every_learner():
    tables = tomllib.loads(Path(settings.__file__).with_name("defaults.toml").read_text())
    named = {name for scope in tables.values() for section in scope.values() for name in section}
    kinds = settings.SelfPlaySettings, settings.DQNSettings, settings.LookaheadSettings
    assert named - {name for kind in kinds for name in kind.model_fields} == {"options"}


@pytest.mark.parametrize("game", envs.GAMES)
def test_an_exploiter_has_the_widths_of_pretrained(game):
    env, defaults = envs.make(game), tuned_defaults(game, "exploit", "ppo")
    del defaults["options"]
    wiring = checked_settings("exploit", defaults).wiring(env.game_spec)
    assert wiring == agents.load("pretrained", env).network.wiring


def test_a_stored_run_is_still_read():
    folder = Path(__file__).with_name("sample_run")
    summary = summary_of(folder, [read_record(folder)])
    assert (summary.label, summary.steps) == ("PPO", 2048)
