"""Stopping a run at a checkpoint on Ctrl-C, or on the SIGTERM that a scheduler sends."""

import shlex
import signal
import sys
import threading
from typing import Any, Self

from stable_baselines3.common.callbacks import BaseCallback

from vexzoo.training.callbacks.checkpoints import Checkpoints


class Signals(BaseCallback):
    """In its `with` block a signal is only noted, so that an update stays whole.

    A second Ctrl-C stops at once. A second SIGTERM does not, as Slurm and torchrun each send one.
    """

    def __init__(self, checkpoints: Checkpoints) -> None:
        super().__init__()
        self._checkpoints, self._received = checkpoints, 0
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            numbers = signal.SIGINT, signal.SIGTERM
            self._handlers = {number: signal.signal(number, self._note) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        self._received = number
        signal.signal(signal.SIGINT, signal.default_int_handler)

    @property
    def is_pending(self) -> bool:
        return bool(self._received)

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        self.obey()

    def obey(self) -> None:
        """If any worker has had a signal, save the run and end it."""
        workers = self._checkpoints.model.workers
        if not (number := int(workers.gather(self._received).max())):
            return
        self._checkpoints.save()
        workers.gather(0)  # torchrun would kill the first worker soon after another had ended
        folder = shlex.quote(str(self._checkpoints.plan.folder))
        message = f"saved step {self.model.num_timesteps:,}: go on with --resume {folder}"
        if number == signal.SIGINT:
            raise KeyboardInterrupt(message)
        if workers.rank == 0:
            print(f"vexzoo: {message}", file=sys.stderr, flush=True)
        raise SystemExit(128 + number)

    def _on_training_end(self) -> None:
        self.obey()
