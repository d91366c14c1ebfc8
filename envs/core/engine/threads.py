"""Sharing out a batch's games among threads.

Each thread begins with its own share, which its cache knows, and then helps with the others'.
So a thread that wakes late, or runs on a slower core, holds nobody up.

Waking a thread, or handing it the GIL, takes as long as a hundred games' steps. So threads wait
for each other by spinning in compiled code for a moment, and sleep only if that was in vain.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np

from vexzoo.envs.core.compiler.integers import exchange, fetch_add
from vexzoo.envs.core.compiler.jit import JIT_ENABLED, compiled
from vexzoo.envs.core.spec.records import Array

CALLER = 0  # the thread that calls `run`; the others are helpers

_GAMES_A_CLAIM = 16
_SPINS = 50_000  # some tenths of a millisecond

# The columns of a thread's share.
_START, _END = 0, 1
_NEXT = 2  # the first game that is not claimed; from `_END` on between steps
_PLAYED = 3  # the games that this thread has finished in this step, of any share
_AWAKE = 4  # whether this helper is in compiled code, or on its way there
_PATIENCE = 5  # how often this thread spins
_SHARE_WIDTH = 16  # int64s, so that no two shares lie in one cache line

# (shares, thread): calls `open_step`, plays what it can `claim`, and returns `close_step`.
Work = Callable[[Array, int], bool]


class ThreadPool:
    """The caller's thread, and helpers that start when they are first needed.

    A helper may stay in one call of `work` for many steps, so `work` is the same for all of them.
    """

    def __init__(self, games: int, threads: int, work: Work) -> None:
        self._threads, self._work = threads, work
        bounds = np.arange(threads + 1) * games // threads
        self._shares = shares = np.zeros((threads, _SHARE_WIDTH), np.int64)
        shares[:, _START], shares[:, _END], shares[:, _NEXT] = bounds[:-1], bounds[1:], bounds[1:]
        shares[:, _PATIENCE] = _SPINS if _spinning_pays(threads) else 0
        self._helpers: ThreadPoolExecutor | None = None
        self._helping: dict[int, Future[bool]] = {}  # by thread: its latest call of `work`
        self._process = os.getpid()

    def run(self) -> None:
        """Play each game once."""
        try:
            if self._threads > 1:
                self._wake_helpers()
            if not self._work(self._shares, CALLER):
                for each in self._helping.values():
                    each.result()
        except BaseException:
            # After Ctrl-C too, no helper may still be playing when the caller goes on.
            self._shares[:, _NEXT] = self._shares[:, _END]
            wait(self._helping.values())
            self._forget_calls()
            raise

    def _wake_helpers(self) -> None:
        self._helpers = self._living_helpers() or ThreadPoolExecutor(self._threads - 1)
        for thread in range(1, self._threads):
            if not self._shares[thread, _AWAKE]:
                self._shares[thread, _AWAKE] = True
                self._helping[thread] = self._helpers.submit(self._work, self._shares, thread)

    def _living_helpers(self) -> ThreadPoolExecutor | None:
        if self._process != os.getpid():  # a forked child has the executor, but not its threads
            self._process, self._helpers = os.getpid(), None
            self._forget_calls()
        return self._helpers

    def _forget_calls(self) -> None:
        self._helping.clear()
        self._shares[:, _AWAKE] = False

    def close(self) -> None:
        if helpers := self._living_helpers():
            helpers.shutdown()
        self._helpers = None


def _spinning_pays(threads: int) -> bool:
    """Spinning does not pay if the awaited thread needs this one's core, or the GIL."""
    if threads == 1 or not JIT_ENABLED:
        return False
    import loky  # only now, as it would slow every start

    return bool(threads <= loky.cpu_count())


@compiled
def open_step(shares: Array, thread: int) -> None:
    if thread == CALLER:
        for each in range(len(shares)):
            exchange(shares[each], _PLAYED, 0)
        for each in range(len(shares)):
            exchange(shares[each], _NEXT, shares[each, _START])


@compiled
def claim(shares: Array, thread: int, just_played: int) -> tuple[int, int]:
    """The start and the end of some games that are this thread's alone; equal if none is left."""
    fetch_add(shares[thread], _PLAYED, just_played)
    while True:
        for further in range(len(shares)):
            share = shares[(thread + further) % len(shares)]
            start = fetch_add(share, _NEXT, _GAMES_A_CLAIM)
            if start < share[_END]:
                return start, min(start + _GAMES_A_CLAIM, share[_END])
        if thread == CALLER or not _opens_soon(shares[thread]):
            return 0, 0


@compiled
def _opens_soon(share: Array) -> bool:
    for _ in range(share[_PATIENCE]):
        if fetch_add(share, _NEXT, 0) < share[_END]:
            return True
    return False


@compiled
def close_step(shares: Array, thread: int) -> bool:
    """For the caller: whether every game is played. If not, it has to wait for the helpers."""
    if thread != CALLER:
        exchange(shares[thread], _AWAKE, 0)
        return False
    for _ in range(1 + shares[CALLER, _PATIENCE] // len(shares)):
        played = 0
        for each in range(len(shares)):
            played += fetch_add(shares[each], _PLAYED, 0)
        if played == shares[len(shares) - 1, _END]:
            return True
    return False
