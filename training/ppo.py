"""The classes that the `model.zip` of a PPO or lookahead run of release 0.1.0 names."""

from typing import Any

from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

from vexzoo.training.algorithms.policies import ActorCriticPolicy

LeanRolloutBuffer = MaskableRolloutBuffer


class ScoringPolicy(ActorCriticPolicy):
    def __init__(self, *spaces: Any, wiring: Any = None, **arguments: Any) -> None:
        super().__init__(*spaces, **{"spec": wiring} | arguments)
