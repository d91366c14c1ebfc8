"""One-seat envs and learners. Importing this registers the games with Gymnasium."""

from typing import TYPE_CHECKING, Any

from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.importing import import_object
from vexzoo.training.envs.making import make_gym, make_vec
from vexzoo.training.envs.text import make_text
from vexzoo.training.runs.exploiting import Exploitation, exploit
from vexzoo.training.runs.jobs import selfplay, train
from vexzoo.training.runs.summary import Summary

if TYPE_CHECKING:
    from vexzoo.training.algorithms.base import save_policy
    from vexzoo.training.algorithms.dqn import MaskedDQN
    from vexzoo.training.algorithms.lookahead import Lookahead
    from vexzoo.training.algorithms.ppo import SeatPPO

__all__ = [
    "Exploitation",
    "Lookahead",
    "MaskedDQN",
    "NetworkSpec",
    "SeatPPO",
    "Summary",
    "exploit",
    "make_gym",
    "make_text",
    "make_vec",
    "save_policy",
    "selfplay",
    "train",
]

# These import torch, and so only when they are asked for.
_MODULES = {"Lookahead": "lookahead", "SeatPPO": "ppo", "MaskedDQN": "dqn", "save_policy": "base"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import_extra("sb3_contrib", "train", f"training.{name}")
    return import_object(f"{__name__}.algorithms.{_MODULES[name]}:{name}", "name")
