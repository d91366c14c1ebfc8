"""Where chunks are played: in this process, on this machine's cores, or on a Ray cluster."""

import itertools
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import loky
import psutil  # type: ignore[import-untyped, unused-ignore]

from vexzoo.benchmarks.arenas.contests import Chunk
from vexzoo.benchmarks.arenas.playing import Played
from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.engine.limits import usable_cores

Play = Callable[[Chunk], Played]
# Plays chunks, and yields each with its result as soon as it has one.
Workers = Callable[[Iterator[Chunk]], Iterator[tuple[Chunk, Played]]]

MOST_WORKERS = 1024
_RAY_RETRIES = 3


class WorkerError(InputError):
    """A worker process died."""


def _as_they_finish(
    chunks: Iterator[Chunk], submit: Callable[[Chunk], "Future[Played]"], cores: Callable[[], int]
) -> Iterator[tuple[Chunk, Played]]:
    """Keep two chunks per core under way, so that memory does not grow with the arena."""
    running: dict[Future[Played], Chunk] = {}
    while True:
        for chunk in itertools.islice(chunks, max(0, 2 * cores() - len(running))):
            running[submit(chunk)] = chunk
        if not running:
            return
        done, _ = wait(running, return_when=FIRST_COMPLETED)
        # Failures last, so that what finished beside them is stored.
        for future in sorted(done, key=lambda f: bool(f.exception() or not f.result().is_finished)):
            yield running.pop(future), future.result()


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    sys.stdout = sys.stderr  # an agent's prints must not spoil --json

    def leave_with_parent() -> None:
        # Not `os.getppid()`, which on Windows goes on naming a dead parent.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _launch(pool: Any) -> None:
    """Start the processes while Ctrl-C is ignored: they inherit that, and import undisturbed."""
    with ExitStack() as after:
        if threading.current_thread() is threading.main_thread():
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            after.callback(signal.signal, signal.SIGINT, handler)
        pool.submit(int)


@contextmanager
def local_workers(play: Play, wanted: int | None, chunks: int) -> Iterator[Workers]:
    """So many processes, or one for each core that this process may use."""
    count = min(wanted or usable_cores(), chunks)
    # A worker of `multiprocessing.Pool` is a daemon, and those may start no process.
    if count == 1 or multiprocessing.current_process().daemon:
        yield lambda chunks: ((chunk, play(chunk)) for chunk in chunks)
        return
    # Unlike multiprocessing, loky neither forks nor runs the user's script again.
    pool = loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),))
    try:
        _launch(pool)
        yield lambda chunks: _as_they_finish(
            chunks, lambda chunk: pool.submit(play, chunk), lambda: count
        )
    except BrokenExecutor as error:
        raise WorkerError("a worker process died, perhaps for lack of memory") from error
    finally:
        pool.shutdown(kill_workers=True)


def _play_on_ray(play: Play, chunk: Chunk, folder: Path) -> Played:
    """Ray uses its processes again for the caller's own tasks, so this leaves them as they were."""
    import_path = sys.path.copy()  # loading an agent adds the working folder
    try:
        with ExitStack() as stack:
            with suppress(OSError):  # the nodes need not share the caller's folder
                stack.enter_context(chdir(folder))
            return play(chunk)
    finally:
        sys.path[:] = import_path


def _reason(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _connect(ray: Any, address: str) -> None:
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address  # as Ray itself does
    advice = "start one with ray start --head"
    require(address != "local", f"the arena starts no Ray cluster, as 'local' would: {advice}")
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # of many classes, for an address, a version or a token
        problem = f"cannot use the Ray cluster at {quoted(address)} ({_reason(error)})"
        raise InputError(f"{problem}; if none runs, {advice}") from error


@contextmanager
def ray_workers(play: Play, address: str) -> Iterator[Workers]:
    """Use the Ray that this process is connected to, or else connect to a running cluster."""
    ray = import_extra("ray", "ray", "an arena on Ray")
    connects = not ray.is_initialized()
    if connects:
        _connect(ray, address)
    try:
        task = ray.remote(num_cpus=1, max_retries=_RAY_RETRIES)(_play_on_ray)
        yield lambda chunks: _as_they_finish(
            chunks,
            lambda chunk: task.remote(play, chunk, Path.cwd()).future(),
            lambda: max(1, int(ray.cluster_resources().get("CPU", 0))),
        )
    except ray.exceptions.RayTaskError as error:
        raise WorkerError(f"on a Ray worker: {error.cause}") from error
    except ray.exceptions.RayError as error:
        raise WorkerError(f"Ray gave up on a chunk ({_reason(error)})") from error
    finally:
        if connects:
            ray.shutdown()
