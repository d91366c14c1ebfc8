"""Run folders: what they hold, resuming, seeds and bad input."""

import dataclasses
import errno
import json
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.optim.optimizer import register_optimizer_step_post_hook

from tests.tiny.game import GAME, WITHOUT_HEURISTIC
from tests.training.runs import (
    RATINGS,
    SMALL,
    TWO_BATCHES_A_ROLLOUT,
    OnStep,
    contents,
    logged_steps,
    optimiser_steps,
    small,
    train,
    weights_of,
)
from vexzoo import agents, benchmarks, envs, training
from vexzoo.agents.policy.files import checksum_of
from vexzoo.envs import InputError
from vexzoo.envs.common.outputs import locked
from vexzoo.training.runs.plan import new_plans
from vexzoo.training.runs.record import Result, read_record
from vexzoo.training.runs.request import Request
from vexzoo.training.runs.run import Run
from vexzoo.training.runs.summary import pooled, summary_of
from vexzoo.training.settings import LEARNERS
from vexzoo.training.speed_paths import training_speed_paths


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a run"
    train(folder, seed=3)
    return folder


@pytest.fixture
def run(finished, tmp_path, no_pictures):
    return shutil.copytree(finished, tmp_path / "run")


def ctrl_c_at(steps, number=signal.SIGINT):
    def press(callback):
        if callback.num_timesteps == steps and callback.locals["evaluation"] is None:
            signal.raise_signal(number)

    return OnStep(press)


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


@pytest.mark.parametrize(
    ("name", "beside"),
    [("model.zip", "policy.safetensors"), ("checkpoints/step_0.zip", "step_0.safetensors")],
)
def test_sb3s_own_file_as_an_agent_points_to_the_policy_beside_it(finished, name, beside):
    with pytest.raises(InputError, match=f"SB3's file.*{beside}"):
        agents.load(finished / name, envs.make(GAME))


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
    summaries = [train(None), train(None), train(None, algo="lookahead")]
    summaries += [training.train(GAME, resume=True), training.train(GAME, resume=True, algo="ppo")]
    names = [Path(each.folder).name.removeprefix("tiny-") for each in summaries]
    assert names == ["ppo", "ppo-2", "lookahead", "lookahead", "ppo-2"]


def test_ctrl_c_saves_and_resuming_keeps_the_optimiser_and_logs(tmp_path, no_pictures):
    with pytest.raises(KeyboardInterrupt, match="saved step 1,024"):
        train(tmp_path, steps=4096, callback=ctrl_c_at(640), **TWO_BATCHES_A_ROLLOUT)
    assert optimiser_steps(tmp_path) == 2
    with pytest.raises(KeyboardInterrupt, match="saved step 4,096"):
        training.train(GAME, out=tmp_path, resume=True, callback=ctrl_c_at(4096))
    assert training.train(GAME, out=tmp_path, resume=True).steps == 4096
    assert optimiser_steps(tmp_path) == 4 * 2
    assert logged_steps(tmp_path) == [0, 1024, 2048, 3072, 4096]


def test_no_other_process_can_train_a_run_that_is_being_loaded(run, monkeypatch):
    load = Run.__init__

    def loading_slowly(*arguments):
        monkeypatch.setattr(Run, "__init__", load)
        with pytest.raises(InputError, match="another process"):
            train(run, resume=True, steps=8192)
        load(*arguments)

    monkeypatch.setattr(Run, "__init__", loading_slowly)
    assert train(run, resume=True, steps=3072).steps == read_record(run).steps == 3072


def test_a_seed_is_locked_by_itself_and_by_its_folder_of_seeds(finished, tmp_path, no_pictures):
    for name in ("seed_3", "seed_4"):
        shutil.copytree(finished, tmp_path / name)
    with locked(tmp_path / "seed_3"):
        for refused in (tmp_path, tmp_path / "seed_3"):
            with pytest.raises(InputError, match="another process"):
                train(refused, resume=True)
        assert train(tmp_path / "seed_4", resume=True).steps == 2048


def test_a_run_that_diverges_stops_and_keeps_its_last_checkpoint(run):
    def poison(callback):
        next(callback.model.policy.parameters()).data.fill_(torch.nan)

    before = weights_of(run)
    with pytest.raises(InputError, match="diverged by step 3,072; step 2,048 is kept"):
        train(run, resume=True, steps=4096, callback=OnStep(poison))
    assert (read_record(run).steps, weights_of(run)) == (2048, before)
    assert training.train(GAME, out=run, resume=True).steps == 4096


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
        patch.setattr("vexzoo.training.callbacks.checkpoints.save_policy", fail)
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
        ({"config": "full"}, "is no full run"),
    ],
)
def test_resuming_refuses_other_settings(run, changes, problem):
    with pytest.raises(InputError, match=problem):
        train(run, resume=True, **changes)


@pytest.mark.parametrize(
    ("name", "damage", "problem"),
    [
        ("run.json", lambda text: text[:100], "cut short"),
        ("run.json", lambda text: text.replace(b'_version": 3', b'_version": 4'), "upgrade"),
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
        ({"algo": "sac"}, "valid: lookahead, ppo, dqn"),
        ({"algo": "dqn", "ent_coef": 0.1}, "unknown setting of train with dqn"),
        ({"opponents": ["heuristik"]}, "unknown agent"),
        ({"imitate": "nobody"}, "unknown agent"),
        ({"sb3": {"target_k": 0.1}}, "did you mean 'target_kl'"),
        ({"sb3": {"gamma": 0.1}}, "its own setting"),
        ({"sb3": {"clip_range_vf": -1}}, "clip_range_vf must be above 0"),
        ({"algo": "lookahead", "sb3": {"target_kl": 0.1}}, "unknown argument of lookahead"),
        ({"sb3": {"max_grad_norm": 0}}, "nothing is learnt"),
        ({"sb3": {"n_epochs": 0}}, "n_epochs must be"),
        ({"algo": "dqn", "sb3": {"gradient_steps": 0}}, "gradient_steps must be"),
        ({"algo": "pathlib:Path"}, "must be a subclass of Lookahead"),
        ({"workers": 3, "num_envs": 2}, "3 workers need num_envs"),
        ({"sb3": {"target_kl": "abc"}}, "target_kl should be a valid number"),
        ({"sb3": {"stats_window_size": -1}}, "stats_window_size must be"),
        ({"sb3": {"clip_range_vf": print}}, "not a valid JSON value"),
        ({"opponents": {"random": -1}}, "the weight of 'random'"),
        ({"opponents": []}, "at least one opponent"),
        ({"callback": print}, "takes an SB3 callback"),
        ({"device": "abacus"}, "cannot use the device 'abacus'"),
        ({"device": "cuda:99"}, "cannot use the device 'cuda:99'"),
        ({"resume": "no"}, "True or False"),
        ({"seeds": 0}, "seeds must be"),
        ({"resume": True}, "no run to resume"),
    ],
)
def test_bad_settings_write_nothing(tmp_path, settings, problem):
    with pytest.raises(InputError, match=problem):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"num_envs": 10**6}, "num_envs: should be from 1 to 65536"),
        ({"seeds": 10**8}, "seeds must be at most 1,000"),
        ({"context": [10**6]}, "context"),
        ({"scorer": [8] * 1000}, "at most 32"),
        ({"eval_games": 10**9}, "eval_games"),
        ({"final_games": 10**10}, "final_games"),
        ({"opponents": ["random"] * 10**6}, "at most 1,000 opponents"),
        ({"algo": "lookahead", "trials": 10**6}, "trials"),
        ({"num_envs": 65_536, "n_steps": 10**6}, "GB of memory"),
        ({"context": [8192] * 32}, "GB of memory"),
        ({"algo": "dqn", "buffer_size": 10**12}, "GB of memory"),
        ({"algo": "dqn", "batch_size": 10**7, "context": [8192]}, "GB of memory"),
    ],
)
def test_sizes_are_refused_before_torch_is_imported(tmp_path, monkeypatch, settings, problem):
    monkeypatch.delattr("vexzoo.training.runs.jobs.import_extra")
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=32e9))
    with pytest.raises(InputError, match=problem):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_a_lone_last_step_of_a_rollout_joins_another_minibatch(tmp_path, no_pictures):
    train(tmp_path, steps=64, num_envs=1, n_steps=4, batch_size=2, checkpoints=1)
    assert optimiser_steps(tmp_path) > 0  # and the weights are finite, or it would have stopped


def test_several_seeds_give_one_table_and_resume_where_they_stopped(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, seeds=2, seed=5, callback=ctrl_c_at(640))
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


@pytest.mark.parametrize("algo", LEARNERS)
def test_a_game_without_a_heuristic_is_trained_and_evaluated_against_random(
    algo, tmp_path, no_pictures
):
    brief = small(algo=algo, steps=1024, checkpoints=1)
    summary = training.train(WITHOUT_HEURISTIC, out=tmp_path, **brief)
    assert read_record(tmp_path).settings["opponents"] == ["random"]
    assert [each.opponent for each in summary.results] == ["random"]


def test_selfplay_without_a_heuristic_rates_against_random(tmp_path, no_pictures):
    training.selfplay(WITHOUT_HEURISTIC, out=tmp_path, **SMALL | RATINGS)
    assert read_record(tmp_path).cross_table.labels == ["step 0", "step 2048", "random"]


def test_sigterm_saves_and_exits_as_a_shell_expects(tmp_path, no_pictures, capsys):
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit) as stop:
        train(tmp_path / "a b", checkpoints=1, callback=ctrl_c_at(640, signal.SIGTERM))
    assert (stop.value.code, read_record(tmp_path / "a b").steps) == (143, 1024)
    assert f"--resume '{tmp_path}/a b'" in capsys.readouterr().err
    assert signal.getsignal(signal.SIGTERM) == handler


@pytest.mark.parametrize("algo", LEARNERS)
def test_a_small_learning_rate_only_falls(algo, tmp_path, no_pictures):
    rates, early = set(), {"learning_starts": 64} if algo == "dqn" else {}
    with register_optimizer_step_post_hook(lambda x, *_: rates.add(x.param_groups[0]["lr"])):
        train(tmp_path, algo=algo, learning_rate=1e-5, **early)
    assert max(rates) <= 1e-5
    assert min(rates) == pytest.approx(1e-7)


def test_a_resumed_run_meets_the_pretrained_that_it_began_with(tmp_path, monkeypatch, no_pictures):
    brief, met = small(steps=64, num_envs=4, eval_games=1, final_games=1, checkpoints=1), set()
    with monkeypatch.context() as patch:
        patch.setattr("vexzoo.agents.policy.loading.newest_pretrained", lambda _: 1)
        training.train("havic", out=tmp_path, opponents="pretrained", **brief)
    watching = OnStep(lambda callback: met.add(callback.training_env.tables[0].agents[0].network))
    training.train("havic", out=tmp_path, resume=True, steps=128, callback=watching)
    first = agents.load("pretrained,version=1", envs.make("havic")).network
    assert [checksum_of(each.weights) for each in met] == [checksum_of(first.weights)]


def test_an_opponent_whose_weights_have_changed_is_refused_on_resuming(run, tmp_path):
    train(tmp_path / "pupil", opponents=run)
    train(run, resume=True, steps=3072)
    with pytest.raises(InputError, match="has other weights than when"):
        training.train(GAME, out=tmp_path / "pupil", resume=True, steps=4096)


def test_seeds_that_were_trained_apart_are_pooled_only_if_they_are_alike(tmp_path, no_pictures):
    for seed, algo in enumerate(["ppo", "ppo", "dqn"]):
        train(tmp_path / f"seed_{seed}", seed=seed, algo=algo, steps=1024, checkpoints=1)
    with pytest.raises(InputError, match="seed_2 has algo='dqn', unlike the first seed"):
        training.train(GAME, out=tmp_path, resume=True)
    shutil.rmtree(tmp_path / "seed_2")
    assert training.train(GAME, out=tmp_path, resume=True).seeds == [0, 1]
    training.train(GAME, out=tmp_path / "seed_1", resume=True, steps=2048)
    with pytest.raises(InputError, match="seed_1 has steps=2048, unlike the first seed"):
        training.train(GAME, out=tmp_path, resume=True)


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize("agent", ["pretrained", "pretrained,version=1"])
def test_an_exploiter_has_the_widths_of_pretrained(game, agent, tmp_path):
    request = Request.of("exploit", game, None, None, {"opponents": [agent]})
    (plan,) = new_plans(request, tmp_path, seeds=None, cores=False)
    theirs = agents.load(agent, plan.game_spec).network.spec
    spec = plan.settings.network_spec(plan.sweep, theirs.vocabulary)
    assert dataclasses.replace(spec, logit_scale=1.0) == theirs


def test_the_speed_of_training_is_measured_on_updates_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    updates = []
    for make in training_speed_paths("tests.tiny.game:GAME", seed=0).values():
        workload = make()
        with register_optimizer_step_post_hook(lambda *_: updates.append(1)):
            assert workload.run() in (512 * 16, 512 * 32)
        assert updates.pop()
        updates.clear()
    assert not list(tmp_path.iterdir())


def test_a_run_in_format_1_is_still_read():
    folder = Path(__file__).with_name("sample_run")
    summary = summary_of(folder, [read_record(folder)])
    assert (summary.label, summary.steps) == ("PPO", 2048)


def test_seeds_in_format_2_give_the_same_summary_and_still_play(tmp_path, monkeypatch, no_pictures):
    shutil.copytree(Path(__file__).with_name("format_2"), tmp_path / "format_2")
    monkeypatch.chdir(tmp_path)
    stored = json.loads(Path("format_2/summary.json").read_text())
    summary = training.train(GAME, out="format_2", resume=True).model_dump()
    assert stored["format_version"] == read_record(Path("format_2/seed_0")).format_version == 2
    for key in ("label", "seeds", "steps", "results_by_seed"):
        assert summary[key] == stored[key]
    assert summary["results"][0] == pytest.approx(stored["results"][0])
    for policy in ("seed_0", "gru.safetensors"):
        assert (
            benchmarks.versus(envs.make(GAME), f"format_2/{policy}", "random", games=2000).low > 0.5
        )
