import subprocess
import sys

import pytest

from vexzoo import envs
from vexzoo.envs.core.engine import limits


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 10**9}),  # Docker
        ("0::/slurm/job/step", {"slurm/job/memory.max": 10**9, "slurm/job/step/memory.max": "max"}),
        ("3:cpu:/\n4:memory:/slurm/job", {"memory/slurm/job/memory.limit_in_bytes": 10**9}),
    ],
)
def test_a_batch_beyond_the_cgroups_memory_is_refused(membership, files, tmp_path, monkeypatch):
    for name, content in {"own": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUP_ROOT", tmp_path)
    with pytest.raises(envs.InputError, match=r"this process has 1\.0 GB"):
        envs.make_batch("havic", 200_000)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_a_batch_beyond_the_address_space_is_refused():
    program = (
        "import psutil, resource; from vexzoo import envs; envs.make('havic');"
        "most = psutil.Process().memory_info().vms + 3 * 10**8;"
        "resource.setrlimit(resource.RLIMIT_AS, (most, most)); envs.make_batch('havic', 200_000)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "and this process has 0.3 GB" in done.stderr.splitlines()[-1]
