import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.agents.players import fused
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


def test_ray_gives_the_same_files_although_a_worker_dies(address, tmp_path):
    entrants = [fused(tmp_path / "fuses", 10, "die"), "search:8"]
    settings = {"games": 48, "record": True}
    on_ray = benchmarks.arena(GAME, entrants, out=tmp_path / "ray", ray=True, **settings)
    assert not list((tmp_path / "fuses").iterdir())  # so a worker did die
    here = benchmarks.arena(GAME, entrants, out=tmp_path / "here", workers=1, **settings)
    assert on_ray | {"timing": None} == here | {"timing": None}
    for name in ("games.csv", "replays/0-0-23-1.json"):
        assert (tmp_path / "ray" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


def test_the_command_connects_to_a_running_cluster(address):
    words = ["arena", "verflixxt", "heuristic", "random", "--games", "8", "--json"]
    command = [sys.executable, "-m", "vexzoo", *words, "--ray", address]
    results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    here = benchmarks.arena("verflixxt", ["heuristic", "random"], games=8, workers=1)
    assert results["matches"] == here["matches"]


def test_without_ray_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(envs.MissingExtraError, match=r"\.\[ray\]"):
        benchmarks.arena(GAME, ["heuristic", "random"], ray=True)
    assert not list(tmp_path.iterdir())
