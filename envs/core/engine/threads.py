"""Sharing out a batch's games among threads.

Each thread begins with its own share, which its cache knows, and then helps with the others'.
So a thread that wakes late, or runs on a slower core, holds nobody up.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from vexzoo.envs.core.compiler.integers import fetch_add
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.spec.records import Array

_GAMES_A_CLAIM = 16
_NEXT, _END = 0, 1
_SHARE_WIDTH = 8  # int64s, so that no two shares' counters lie in one cache line


class ThreadPool:
    """The caller's thread, and helpers that start when they are first needed."""

    def __init__(self, games: int, threads: int) -> None:
        self._threads = threads
        bounds = np.arange(threads + 1) * games // threads
        self._shares = np.zeros((threads, _SHARE_WIDTH), np.int64)
        self._shares[:, _NEXT], self._shares[:, _END] = bounds[:-1], bounds[1:]
        self._helpers: ThreadPoolExecutor | None = None
        self._process = os.getpid()

    def run(self, work: Callable[..., None], *arguments: Any) -> None:
        """Have each thread call `work(*arguments, shares, thread)`, which is to `claim` games."""
        shares = self._shares.copy()
        if self._threads == 1:
            work(*arguments, shares, 0)
            return
        helpers = self._living_helpers() or ThreadPoolExecutor(self._threads - 1)
        self._helpers = helpers
        helping: list[Future[None]] = []
        try:
            for thread in range(1, self._threads):
                helping.append(helpers.submit(work, *arguments, shares, thread))
            work(*arguments, shares, 0)
            for each in helping:
                if not each.cancel():  # a helper that has not begun has nothing left to do
                    each.result()
        except BaseException:
            # After Ctrl-C too, no helper may still be playing when the caller goes on.
            wait([each for each in helping if not each.cancel()])
            raise

    def _living_helpers(self) -> ThreadPoolExecutor | None:
        if self._process != os.getpid():  # a forked child has the executor, but not its threads
            self._process, self._helpers = os.getpid(), None
        return self._helpers

    def close(self) -> None:
        if helpers := self._living_helpers():
            helpers.shutdown()
        self._helpers = None


@compiled
def claim(shares: Array, thread: int) -> tuple[int, int]:
    """The start and the end of some games that are this thread's alone; equal if none is left."""
    for further in range(len(shares)):
        share = shares[(thread + further) % len(shares)]
        start = fetch_add(share, _NEXT, _GAMES_A_CLAIM)
        if start < share[_END]:
            return start, min(start + _GAMES_A_CLAIM, share[_END])
    return 0, 0
