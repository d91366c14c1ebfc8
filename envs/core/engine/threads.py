"""Sharing out a batch's games among threads.

Each thread begins with its own share, which its cache knows, and then helps with the others'.
So a thread that wakes late, or runs on a slower core, holds nobody up.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numba.core import cgutils, types

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.memory import compile_as
from vexzoo.envs.core.spec.records import Array

_GAMES_A_CLAIM = 16
_NEXT, _END = 0, 1
_SHARE_WIDTH = 8  # int64s, so that no two shares' counters lie in one cache line
_without_jit = threading.Lock()


class ThreadPool:
    """The caller's thread, and helpers that start when they are first needed."""

    def __init__(self, games: int, threads: int) -> None:
        bounds = np.arange(threads + 1) * games // threads
        self._shares = np.zeros((threads, _SHARE_WIDTH), np.int64)
        self._shares[:, _NEXT], self._shares[:, _END] = bounds[:-1], bounds[1:]
        self._helpers: ThreadPoolExecutor | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_helpers": None}

    def run(self, work: Callable[..., None], *arguments: Any) -> None:
        """Have each thread call `work(*arguments, shares, thread)`, which is to `claim` games."""
        shares, helping = self._shares.copy(), []
        for thread in range(1, len(shares)):
            self._helpers = self._helpers or ThreadPoolExecutor(len(shares) - 1)
            helping.append(self._helpers.submit(work, *arguments, shares, thread))
        work(*arguments, shares, 0)
        for each in helping:
            if not each.cancel():  # a helper that has not begun has nothing left to do
                each.result()

    def close(self) -> None:
        if self._helpers is not None:
            self._helpers.shutdown()
            self._helpers = None


@compiled
def claim(shares: Array, thread: int) -> tuple[int, int]:
    """The start and the end of some games that are this thread's alone; equal if none is left."""
    for further in range(len(shares)):
        share = shares[(thread + further) % len(shares)]
        start = _advance(share, _GAMES_A_CLAIM)
        if start < share[_END]:
            return start, min(start + _GAMES_A_CLAIM, share[_END])
    return 0, 0


def _advance(share: Array, games: int) -> int:
    """Add to a share's next game atomically, and return what it was."""
    with _without_jit:
        share[_NEXT] += games
        return int(share[_NEXT]) - games


@compile_as(_advance, lambda share, games: types.int64, types.Array, types.Integer)
def _lower_advance(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    share = context.make_array(signature.args[0])(context, builder, arguments[0])
    counter = builder.gep(share.data, [cgutils.intp_t(_NEXT)])
    return builder.atomic_rmw("add", counter, arguments[1], "monotonic")
