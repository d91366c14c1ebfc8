"""The classes that a `model.zip` of format 1 names, in modules that have since changed."""

import sys
from typing import Any

from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

from vexzoo.agents.policy.network import MoveKind, NetworkSpec
from vexzoo.training.algorithms import policies

_RENAMED = {"pieces": "fields", "context": "torso", "scorer": "policy_head"}
LeanRolloutBuffer = MaskableRolloutBuffer


class _Renaming:
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({_RENAMED.get(name, name): value for name, value in state.items()})


class Kind(_Renaming, MoveKind):
    pass


class Wiring(_Renaming, NetworkSpec):
    layout: Any = {}  # noqa: RUF012


class _WithWiring:
    def __init__(self, *spaces: Any, wiring: Any = None, **arguments: Any) -> None:
        super().__init__(*spaces, **{"spec": wiring} | arguments)


class ScoringPolicy(_WithWiring, policies.ActorCriticPolicy):
    pass


class MaskedQPolicy(_WithWiring, policies.MaskedQPolicy):
    pass


# Such a file names its policy's class first, so this module is imported before that name is met.
sys.modules["vexzoo.agents.network"] = sys.modules[__name__]
