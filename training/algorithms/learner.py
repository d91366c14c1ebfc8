"""What a run asks of a learner, and the SB3 model that each one keeps its network in."""

import inspect
import typing
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import pydantic
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import checked_count, quoted, require, unknown
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.rollout import Decisions, Rollout
from vexzoo.training.algorithms.soap import Soap
from vexzoo.training.networks.trainable import TrainableNetwork
from vexzoo.training.settings import Settings
from vexzoo.training.wrappers.vec_env import SeatVecEnv

Algorithm = TypeVar("Algorithm", bound=BaseAlgorithm)

_OPTIMIZERS: dict[str, tuple[type, dict[str, Any]]] = {
    "adam": (torch.optim.AdamW, {"eps": 1e-6, "fused": True}),
    "soap": (Soap, {}),
}


@dataclass(frozen=True)
class Task:
    """What a learner is made from, beside its settings."""

    env: SeatVecEnv
    seed: int
    network_class: type | None  # a user's


class Learner(Protocol):
    """A run has the learner `choose` for each step of its rollout, and then `update`.

    A new one needs a class like this, made from a `Task` and its settings, and those settings in
    `training/settings.py`.
    """

    @property
    def model(self) -> BaseAlgorithm:
        """It holds the optimiser, the step count and the logger, and is stored as `model.zip`."""

    @property
    def network(self) -> TrainableNetwork: ...

    @property
    def rollout(self) -> Rollout: ...

    @property
    def league_temperature(self) -> float:
        """How its snapshots play in a league."""

    def start(self) -> None:
        """The network has its first weights, or the model those of a checkpoint."""

    def choose(self, decisions: Decisions) -> Array:
        """An action for each decision."""

    def update(self) -> None:
        """Learn from the rollout, and drop what is used up."""


def sb3_model(
    kind: type[Algorithm], task: Task, settings: Settings, usual: dict[str, Any], **fixed: Any
) -> Algorithm:
    """Settings with the name of one of SB3's arguments are passed on. `sb3` replaces `usual`."""
    optimizer, its_arguments = _OPTIMIZERS[settings.optimizer]
    fixed |= {
        "learning_rate": LinearSchedule(settings.learning_rate, settings.final_learning_rate, 1.0),
        "policy_kwargs": {
            "spec": settings.network_spec(task.env.game_spec),
            "network_name": settings.network,
            "network_class": task.network_class,
            "optimizer_class": optimizer,
            "optimizer_kwargs": {**its_arguments, "weight_decay": settings.weight_decay},
        },
        "seed": task.seed % 2**32,
        "device": _checked_device(settings.device),
        "tensorboard_log": None,
        "rollout_buffer_class": None,
    }
    names = [name for name in inspect.signature(kind).parameters if not name.startswith("_")]
    arguments = {name: value for name, value in (dict(settings) | fixed).items() if name in names}
    hints = typing.get_type_hints(kind.__init__)
    chosen: dict[str, Any] = {"stats_window_size": 1000} | usual
    for name, value in settings.sb3.items():
        require(name not in arguments, f"sb3: {name} is set by the run or by its own setting")
        if name not in names:
            raise unknown("argument of SB3", name, sorted(set(names) - set(arguments)))
        chosen[name] = _checked_argument(name, value, hints[name])
    checked_count("sb3: stats_window_size", chosen["stats_window_size"], least=0)
    try:
        return kind(**chosen, **arguments)
    except InputError:
        raise
    except (AssertionError, TypeError, ValueError, MemoryError) as error:
        raise InputError(f"SB3 refuses the settings: {error}") from error


def _checked_argument(name: str, value: Any, hint: Any) -> Any:
    """SB3 checks few of its arguments, and would fail on a wrong one in the middle of the run."""
    config = pydantic.ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    try:
        return pydantic.TypeAdapter(hint, config=config).validate_python(value)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ")
        raise InputError(f"sb3: {name} {problem}, not {quoted(value)}") from None


def _checked_device(name: str) -> torch.device:
    """SB3 would take the CPU in silence where a GPU is missing."""
    try:
        torch.zeros(1, device=name).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"torch cannot use the device {quoted(name)} here: {problem}") from None
    return torch.device(name)


def descend(loss: torch.Tensor, optimizer: torch.optim.Optimizer, max_grad_norm: float) -> None:
    """One step of the optimiser down the clipped gradient."""
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], max_grad_norm)
    optimizer.step()
