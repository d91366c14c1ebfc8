"""Processes that learn one model together, as in DD-PPO (arXiv 1911.00357).

Each worker plays its own games, and all apply the mean of their gradients. Every method here is
collective: all workers must call it at the same point, or they wait for each other.
"""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import cloudpickle
import numpy as np
import torch
from torch import Tensor

from vexzoo.envs.core.spec.records import Array


class WorkerLostError(ConnectionError):
    """Another worker has ended, or cannot be reached."""


class Workers:
    """One worker's view of a gloo process group. Without a group, it is the only worker."""

    def __init__(self, group: Any = None) -> None:
        self._group = group
        self.rank: int = 0 if group is None else group.rank()
        self.count: int = 1 if group is None else group.size()

    def gather(self, values: Any) -> Array:
        """[worker, ...]: the numbers that each worker passed."""
        table = np.zeros((self.count, *np.shape(values)))
        table[self.rank] = values
        self._wait(lambda: self._group.allreduce([torch.from_numpy(table)]))
        return table

    def broadcast(self, thing: Any = None) -> Any:
        """The first worker's `thing`."""
        if self.count == 1:
            return thing
        pickled = b"" if self.rank else cloudpickle.dumps(thing)
        content = bytearray(pickled.ljust(int(self.gather(len(pickled))[0])))
        self._wait(lambda: self._group.broadcast([torch.frombuffer(content, dtype=torch.uint8)]))
        return pickle.loads(content) if self.rank else thing

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        if self.count == 1:
            return
        learnt = [each for each in parameters if each.requires_grad]
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in learnt]
        flat = torch.cat([each.flatten() for each in gradients]).cpu()
        self._wait(lambda: self._group.allreduce([flat]))
        means = flat.div_(self.count).to(learnt[0].device).split([each.numel() for each in learnt])  # type: ignore[no-untyped-call]
        for each, mean in zip(learnt, means, strict=True):
            each.grad = mean.view_as(each)

    def _wait(self, start: Callable[[], Any]) -> None:
        try:
            if self.count > 1:
                start().wait()
        except RuntimeError as error:
            raise WorkerLostError("a worker has died, or cannot be reached") from error
