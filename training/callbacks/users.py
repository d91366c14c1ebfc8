"""The user's own callbacks, which also hear of each evaluation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList

from vexzoo.envs.common.validation import quoted, require
from vexzoo.training.runs.record import Point


class UsersCallbacks(CallbackList):
    """An evaluation comes in the locals of the next step, so that every step's data is real."""

    def __init__(self, callback: Any) -> None:
        listed = [*callback] if isinstance(callback, list | tuple) else [callback]
        require(
            callback is None or all(isinstance(each, BaseCallback) for each in listed),
            f"callback takes an SB3 callback or a list of them, not {quoted(callback)}",
        )
        super().__init__([] if callback is None else listed)
        self.evaluation: Point | None = None
        self.has_stopped = False
        self._as_given = [(each, dict(vars(each))) for each in _with_children(self)]

    def rewind(self) -> None:
        """Put every attribute back, so that one seed's counters do not stop or silence the next."""
        for callback, attributes in self._as_given:
            vars(callback).update(attributes)

    def _on_step(self) -> bool:
        self.update_locals({"evaluation": self.evaluation})
        self.has_stopped = not super()._on_step()
        if not self.has_stopped:
            self.evaluation = None
        return not self.has_stopped

    def tell_of_last(self, evaluation: Point) -> None:
        """No step follows it, so it comes with the last one's actions, and no rewards or ends."""
        count, self.evaluation = self.training_env.num_envs, evaluation
        nothing = {"rewards": np.zeros(count, np.float32), "dones": np.zeros(count, np.bool_)}
        self.update_locals(nothing | {"infos": [{} for _ in range(count)]})
        was_stopped = self.has_stopped
        self.has_stopped = not self.on_step() or was_stopped


def _with_children(callback: BaseCallback) -> Iterator[BaseCallback]:
    yield callback
    for name, value in vars(callback).items():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, BaseCallback) and name != "parent":
                yield from _with_children(each)
