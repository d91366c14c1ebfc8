"""Several processes that train one run. They meet on the loopback interface."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
import torch

from tests.tiny.game import GAME
from tests.training.own import Weighing
from tests.training.runs import OnStep, optimiser_steps, selfplay, train, weights_of
from vexzoo import agents, envs, training
from vexzoo.training.algorithms.distributed import Workers
from vexzoo.training.runs import workers
from vexzoo.training.settings import LookaheadSettings

pytestmark = pytest.mark.usefixtures("no_pictures")


def other_workers():
    return [
        each for each in psutil.Process().children() if "serve_here" in " ".join(each.cmdline())
    ]


def test_gradients_are_averaged_and_a_missing_one_counts_as_zero(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])
    store, found = torch.distributed.HashStore(), {}

    def work(rank):
        team = Workers(torch.distributed.ProcessGroupGloo(store, rank, 2))
        weights = [torch.zeros(2, requires_grad=True) for _ in range(2)]
        (weights[0].sum() * (1 + 2 * rank) + (weights[1].sum() if rank else 0)).backward()
        team.average_gradients(weights)
        found[rank] = [each.grad.tolist() for each in weights], team.broadcast(f"from {rank}")

    threads = [threading.Thread(target=work, args=[rank]) for rank in range(2)]
    [each.start() for each in threads], [each.join() for each in threads]
    assert found[0] == found[1] == ([[2, 2], [0.5, 0.5]], "from 0")


@pytest.mark.slow
def test_two_workers_keep_one_model_in_a_league_over_seeds_and_one_resumes_it(tmp_path):
    class Checking(training.Lookahead):
        def train(self):
            super().train()
            total = sum(each.sum().item() for each in self.network.parameters())
            seen = self.workers.gather([total, self.decisions.observations.sum(), self.n_envs])
            assert seen[0, 0] == seen[1, 0] and seen[0, 1] != seen[1, 1] and seen[1, 2] == 32

    settings = {"steps": 12_288, "imitate": "random", "imitate_steps": 64, "final_games": 3000}
    summary = selfplay(tmp_path, algo=Checking, workers=2, seeds=2, **settings)
    assert (summary.steps, other_workers()) == (12_288, [])
    assert all(results[0].low > 0.52 for results in summary.results_by_seed)
    run = tmp_path / "seed_1"
    before = optimiser_steps(run)
    training.selfplay(
        GAME, out=run, resume=True, steps=14_000, algo="tests.training.test_workers:Same"
    )
    assert optimiser_steps(run) > before


class Same(training.Lookahead):
    pass


@pytest.mark.slow
def test_a_dead_worker_ends_the_run_with_its_last_checkpoint_and_it_resumes(tmp_path):
    def kill(callback):
        if callback.num_timesteps == 1280:
            other_workers()[0].kill()

    settings = {"opponents": [Weighing(1)], "sb3": {"target_kl": 0.01, "n_epochs": 2}}
    with pytest.raises(ConnectionError, match=r"a worker has died.*step 1,024 is kept"):
        train(tmp_path, workers=2, callback=OnStep(kill), **settings)
    assert weights_of(tmp_path) == weights_of(tmp_path / "checkpoints/step_1024.safetensors")
    stopping = OnStep(lambda callback: callback.num_timesteps != 1024 + 3 * 66)
    summary = train(tmp_path, workers=3, resume=True, callback=stopping, **settings)
    assert (summary.stopped, summary.steps, other_workers()) == (True, 1024 + 3 * 66, [])
    agents.load(tmp_path, envs.make(GAME))


def test_an_object_that_cannot_be_sent_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(envs.InputError, match="other workers need copies"):
        train(tmp_path / "run", workers=2, opponents=[Weighing(threading.Lock())])
    assert (list(tmp_path.iterdir()), other_workers()) == ([], [])


@pytest.mark.parametrize(
    ("cores", "settings", "count"),
    [(6, {}, 6), (64, {}, 16), (6, {"num_envs": 8}, 1), (6, {"device": "cuda"}, 1)],
)
def test_the_command_takes_the_cores_that_it_may_use(cores, settings, count, monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: cores)
    monkeypatch.setattr(workers, "usable_memory", lambda: 10**12)
    assert workers.worker_count(LookaheadSettings(**settings), False, cores=True) == count


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it names the loopback interface")
def test_under_torchrun_the_command_writes_one_run_and_sigterm_saves_it(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port} "
        "-m vexzoo train tests.tiny.game:GAME --algo dqn --steps 1e9 --num-envs 16 "
        "--learning-starts 64 --eval-games 2 --checkpoints 1000000"
    )
    command = [sys.executable, *words.split(), "--out", str(tmp_path)]
    variables = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    root = Path(__file__).parents[2]
    with subprocess.Popen(
        command, env=variables, cwd=root, stderr=subprocess.PIPE, text=True
    ) as job:
        next(line for line in job.stderr if "at step 1,008" in line)
        job.send_signal(signal.SIGTERM)
        said = job.stderr.read()
    record = json.loads((tmp_path / "run.json").read_text())
    assert said.count(f"vexzoo: saved step {record['steps']:,}") == 1
    assert (record["settings"]["workers"], record["steps"] >= 1008) == (2, True)
    assert optimiser_steps(tmp_path) == (record["steps"] - 64) // 16
