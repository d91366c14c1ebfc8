"""Where chunks are played: in this process, on this machine's cores, or on a Ray cluster."""

import itertools
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path

import loky

from vexzoo.benchmarks.arenas.contests import Chunk
from vexzoo.benchmarks.arenas.playing import Played, play_chunk
from vexzoo.envs.common.errors import InputError, import_extra

# Plays chunks, and yields each with its result as soon as it has one.
Crew = Callable[[Iterator[Chunk]], Iterator[tuple[Chunk, Played]]]

_RAY_RETRIES = 3


class WorkerError(InputError):
    """A worker process died."""


def all_cores() -> int:
    """The cores that this process may use, within its affinity and a container's quota."""
    return int(loky.cpu_count())


def _as_they_finish(
    chunks: Iterator[Chunk], submit: Callable[[Chunk], "Future[Played]"], cores: Callable[[], int]
) -> Iterator[tuple[Chunk, Played]]:
    """Keep two chunks a core under way, so that memory does not grow with the arena."""
    running: dict[Future[Played], Chunk] = {}
    while True:
        for chunk in itertools.islice(chunks, max(0, 2 * cores() - len(running))):
            running[submit(chunk)] = chunk
        if not running:
            return
        done, _ = wait(running, return_when=FIRST_COMPLETED)
        # Failures last, so that what finished beside them is stored.
        for future in sorted(done, key=lambda f: bool(f.exception() or f.result().failure)):
            yield running.pop(future), future.result()


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    sys.stdout = sys.stderr  # an agent's prints must not spoil --json

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def local_crew(workers: int, record: bool) -> Iterator[Crew]:
    if workers == 1:
        yield lambda chunks: ((chunk, play_chunk(chunk, record)) for chunk in chunks)
        return
    # Unlike multiprocessing, loky neither forks nor runs the user's script again.
    pool = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    try:
        yield lambda chunks: _as_they_finish(
            chunks, lambda chunk: pool.submit(play_chunk, chunk, record), lambda: workers
        )
    except BrokenExecutor as error:
        raise WorkerError("a worker process died, perhaps for lack of memory") from error
    finally:
        pool.shutdown(kill_workers=True)


def _play_on_ray(chunk: Chunk, record: bool, folder: Path) -> Played:
    with suppress(OSError):  # where the nodes share it, agents are found from the same folder
        os.chdir(folder)
    return play_chunk(chunk, record)


@contextmanager
def ray_crew(address: str, record: bool) -> Iterator[Crew]:
    """Use the Ray that this process is connected to, or else connect to a running cluster."""
    ray = import_extra("ray", "ray", "an arena on Ray")
    connects = not ray.is_initialized()
    if connects:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            problem = f"no Ray cluster answers at {address!r}: start one with ray start --head"
            raise InputError(problem) from error
    task = ray.remote(num_cpus=1, max_retries=_RAY_RETRIES)(_play_on_ray)
    try:
        yield lambda chunks: _as_they_finish(
            chunks,
            lambda chunk: task.remote(chunk, record, Path.cwd()).future(),
            lambda: max(1, int(ray.cluster_resources().get("CPU", 0))),
        )
    except ray.exceptions.RayTaskError as error:
        raise WorkerError(f"on a Ray worker: {error.cause}") from error
    except ray.exceptions.RayError as error:
        raise WorkerError(f"Ray gave up on a chunk: {type(error).__name__}") from error
    finally:
        if connects:
            ray.shutdown()
