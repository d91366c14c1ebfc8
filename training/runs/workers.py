"""Starting a job's processes and joining them: on this machine, or those of `torchrun`."""

import itertools
import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.engine.limits import require_memory, usable_cores, usable_memory
from vexzoo.training.settings import Settings

if TYPE_CHECKING:
    from vexzoo.training.algorithms.distributed import Workers

_FEWEST_GAMES = 32  # of a worker, by default; with fewer, its time goes to Python's overhead
_BYTES_A_WORKER = 500 * 10**6  # for torch and the compiled game
_INTERFACE = "GLOO_SOCKET_IFNAME"
_PATIENCE = timedelta(days=1)  # the others wait while the first worker evaluates
_jobs_under_torchrun = itertools.count()


def torchrun_rank() -> int | None:
    return int(os.environ["RANK"]) if "TORCHELASTIC_RUN_ID" in os.environ else None


def worker_count(settings: Settings, is_given: bool, cores: bool) -> int:
    count = settings.workers if is_given else 1
    if torchrun_rank() is not None:
        count = int(os.environ["WORLD_SIZE"])
        require(
            not is_given or settings.workers == count,
            f"torchrun has started {count} workers: leave out workers={settings.workers}",
        )
    elif is_given:
        require_memory(count * _BYTES_A_WORKER, f"{count:,} workers")
    elif cores and settings.device == "cpu":
        room = usable_memory() // (2 * _BYTES_A_WORKER)
        count = max(1, min(usable_cores(), settings.num_envs // _FEWEST_GAMES, room))
    require(count <= settings.num_envs, f"{count} workers need num_envs of at least {count}")
    return count


def _torch_distributed() -> Any:
    return import_extra("torch.distributed", "train", "training")


def joined_under_torchrun() -> "Workers":
    store, rank, count = next(_torch_distributed().rendezvous("env://"))
    prefix = f"vexzoo {os.environ.get('TORCHELASTIC_RESTART_COUNT')} {next(_jobs_under_torchrun)}"
    return _joined(_torch_distributed().PrefixStore(prefix, store), rank, count)


def _joined(store: Any, rank: int, count: int) -> "Workers":
    from vexzoo.training.algorithms.distributed import Workers

    return Workers(_torch_distributed().ProcessGroupGloo(store, rank, count, _PATIENCE))


def _joined_here(path: str, rank: int, count: int) -> "Workers":
    # By default gloo would listen on the machine's network. The first interface is the loopback.
    before, os.environ[_INTERFACE] = os.environ.get(_INTERFACE), socket.if_nameindex()[0][1]
    try:
        return _joined(_torch_distributed().FileStore(path, count), rank, count)
    finally:
        del os.environ[_INTERFACE]
        os.environ.update({_INTERFACE: before} if before else {})


class LocalWorkers(ExitStack):
    """They import torch while the first worker checks the job, and they end with this block."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._processes: list[subprocess.Popen[str]] = []
        self._count = count

    def start(self) -> None:
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        for _ in range(1, self._count):
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve_here()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=variables | {"OMP_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for the first worker
            )
            self._processes.append(self.enter_context(process))
            self.callback(process.kill)

    def join(self) -> "Workers":
        from vexzoo.training.algorithms.distributed import WorkerLostError, Workers

        if not self._processes:
            return Workers()
        path = os.path.join(self.enter_context(tempfile.TemporaryDirectory()), "store")  # noqa: PTH118
        if not all(each.stdout and each.stdout.readline() for each in self._processes):
            raise WorkerLostError("a worker has died as it started")
        for rank, process in enumerate(self._processes, start=1):
            print(json.dumps([path, rank, self._count]), file=process.stdin, flush=True)
        return _joined_here(path, 0, self._count)


def serve_here() -> None:
    from vexzoo.training.algorithms.distributed import WorkerLostError
    from vexzoo.training.runs.run import serve

    print("ready", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe from here on
    with suppress(WorkerLostError, KeyboardInterrupt):  # the first worker tells the user
        if line := sys.stdin.readline():
            serve(_joined_here(*json.loads(line)))
