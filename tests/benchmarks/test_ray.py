import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import Future
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from tests.agents.players import fused
from tests.benchmarks.arenas import PLAYERS, arena, figures
from tests.tiny.game import GAME
from vexzoo import benchmarks, envs

pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def address():
    """A local Ray that listens on loopback alone, and contacts nothing else."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        # Otherwise Ray finds its address by a socket to 8.8.8.8, and listens on that interface.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
        ray = pytest.importorskip("ray")
        assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
        # Even with the dashboard and the statistics off, this server asks cloud metadata hosts.
        patch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
        context = ray.init(
            "local",
            num_cpus=2,
            num_gpus=0,
            resources={"TPU": 0},  # nor does it then ask one about TPUs
            include_dashboard=False,
            object_store_memory=100 * 2**20,
        )
        try:
            assert context.address_info["gcs_address"].startswith("127.0.0.1:")
            yield context.address_info["gcs_address"]
        finally:
            ray.shutdown()


@pytest.mark.slow
def test_ray_gives_the_same_files_although_a_worker_dies(address, tmp_path):
    entrants = [fused(tmp_path / "fuses", 10, "die"), "search:8"]
    settings = {"games": 48, "record": True}
    on_ray = benchmarks.arena(GAME, entrants, out=tmp_path / "ray", ray=True, **settings)
    assert not list((tmp_path / "fuses").iterdir())  # so a worker did die
    here = benchmarks.arena(GAME, entrants, out=tmp_path / "here", workers=1, **settings)
    assert on_ray | {"timing": None} == here | {"timing": None}
    for name in ("games.csv", "replays/0-0-23-1.json"):
        assert (tmp_path / "ray" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


@pytest.mark.slow
def test_the_command_connects_to_a_running_cluster(address):
    words = ["arena", "verflixxt", "heuristic", "random", "--games", "8", "--json"]
    command = [sys.executable, "-m", "vexzoo", *words, "--ray", address]
    results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    here = benchmarks.arena("verflixxt", ["heuristic", "random"], games=8, workers=1)
    assert results["matches"] == here["matches"]


def test_without_ray_it_says_what_to_install(monkeypatch, temporary):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(envs.MissingExtraError, match=r"\.\[ray\]"):
        benchmarks.arena(GAME, ["heuristic", "random"], ray=True)
    assert not list(temporary.iterdir())


@pytest.fixture
def mock_ray(monkeypatch):
    """Stands for the module, so that no address is ever contacted."""
    errors = {name: type(name, (Exception,), {}) for name in ("RayError", "RayTaskError")}
    ray = Mock(exceptions=SimpleNamespace(**errors))
    ray.is_initialized.return_value = False
    ray.cluster_resources.return_value = {"CPU": 1}
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    return ray


@pytest.mark.parametrize("kind", [ValueError, ConnectionError, RuntimeError])
def test_rays_own_reason_is_passed_on(mock_ray, kind):
    mock_ray.init.side_effect = kind("install\n  ray[client]")
    with pytest.raises(envs.InputError, match=rf"{kind.__name__}: install ray\[client\]"):
        arena(ray="ray://127.0.0.1:10001", workers=None)


def test_no_cluster_is_ever_started(mock_ray, monkeypatch):
    with pytest.raises(envs.InputError, match="starts no Ray cluster"):
        arena(ray="local", workers=None)
    monkeypatch.setenv("RAY_ADDRESS", "local")
    with pytest.raises(envs.InputError, match="starts no Ray cluster"):
        arena(ray=True, workers=None)
    mock_ray.init.assert_not_called()


def test_a_task_leaves_its_process_as_it_was(mock_ray, monkeypatch, tmp_path):
    def run_elsewhere(*arguments):
        (task,) = mock_ray.remote.return_value.call_args.args
        with chdir(tmp_path), monkeypatch.context() as patch:
            patch.setattr(sys, "path", [])  # the agent's module is imported already
            (future := Future()).set_result(task(*arguments))
            assert (Path.cwd(), sys.path) == (tmp_path, [])
        return SimpleNamespace(future=lambda: future)

    mock_ray.remote.return_value.return_value.remote = run_elsewhere
    entrants = [f"{PLAYERS}:Lowest", "random"]
    assert figures(arena(entrants, ray=True, workers=None)) == figures(arena(entrants))
    mock_ray.shutdown.assert_called_once()
