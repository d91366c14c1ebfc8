"""`MaskedDQN`, which loads a DQN run's `model.zip`, and the policy that release 0.1.0's names."""

from typing import Any

from vexzoo.training.algorithms import policies
from vexzoo.training.algorithms.dqn import MaskedDQN, WithMasks

__all__ = ["MaskedDQN", "WithMasks"]


class MaskedQPolicy(policies.MaskedQPolicy):
    def __init__(self, *spaces: Any, wiring: Any = None, **arguments: Any) -> None:
        super().__init__(*spaces, **{"spec": wiring} | arguments)
