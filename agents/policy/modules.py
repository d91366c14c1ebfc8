"""Any torch module as a policy's network. Of all the agents' code, only this needs torch."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from vexzoo.agents.policy.network import NetworkSpec, Outputs, listed_actions, masks_of
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

_PROBES = 5  # observations that a new module is tried on

Module = TypeVar("Module", bound=nn.Module)


def copied(module: Module) -> Module:
    """A deep copy, also of layers that keep a computed tensor, as `spectral_norm` does."""
    held = [each for layer in module.modules() for each in vars(layer).values()]
    computed = [each for each in held if isinstance(each, Tensor) and not each.is_leaf]
    return copy.deepcopy(module, {id(each): each.detach().clone() for each in computed})


def has_memory(module: nn.Module) -> bool:
    return hasattr(module, "initial_state")


def initial_state(module: Any, count: int) -> Tensor:
    state: Tensor = module.initial_state(count) if has_memory(module) else torch.zeros(count, 0)
    return state


def run_module(
    module: nn.Module, observations: Tensor, masks: Tensor, state: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The logits, the values and the next state, whether or not the module has one."""
    if has_memory(module):
        logits, values, state = module(observations, masks, state)
    else:
        logits, values = module(observations, masks)
    return logits, values, state


def masks_for_module(legal_actions: Array) -> Array:
    """Where only a value is wanted, all actions are allowed: a mean over none would be NaN."""
    masks: Array = masks_of(legal_actions) | (legal_actions[:, :1] == 0)
    return masks


def built_module(kind: Any, spec: NetworkSpec, name: str) -> nn.Module:
    """An instance of the class `kind` that has answered in the right shapes."""
    is_module = isinstance(kind, type) and issubclass(kind, nn.Module)
    require(is_module, f"the network {name} must be a subclass of torch.nn.Module")
    inputs = [torch.zeros(_PROBES, spec.observation_size)]
    inputs.append(torch.ones(_PROBES, spec.num_actions, dtype=torch.bool))
    wanted = {"logits": [_PROBES, spec.num_actions], "values": [_PROBES]}
    with _blaming(name):
        module: nn.Module = kind(spec).eval()  # so that trying it leaves no trace
        state = initial_state(module, _PROBES)
    if has_memory(module):
        wanted["state"] = [_PROBES, *getattr(state, "shape", ())[1:]]
        _require_shape(state, wanted["state"], f"initial_state({_PROBES}) of the network {name}")
        inputs.append(state)
    with _blaming(name), torch.no_grad():
        answer = module(*inputs)
        weights_of(copied(module))  # as each snapshot will
    require(
        isinstance(answer, tuple | list) and len(answer) == len(wanted),
        f"the network {name} must return ({', '.join(wanted)})",
    )
    for (what, shape), tensor in zip(wanted.items(), answer, strict=True):
        _require_shape(
            tensor, shape, f"the {what} of the network {name} for {_PROBES} observations"
        )
    return module.train()


def require_learnable(module: nn.Module, spec: NetworkSpec, name: str) -> None:
    """Try on a copy what a run does: two updates, each over two steps and with a snapshot."""
    module, seen = copied(module), torch.rand(_PROBES, spec.observation_size)
    learnt = [each for each in module.parameters() if each.requires_grad]
    require(learnt, f"the network {name} has no parameters to learn")
    masks = torch.ones(_PROBES, spec.num_actions, dtype=torch.bool)
    with _blaming(f"{name}, in a trial update,"):
        optimizer = torch.optim.Adam(learnt)
        for _ in range(2):
            _, first, state = run_module(module, seen, masks, initial_state(module, _PROBES))
            logits, second, _ = run_module(module, seen[:2], masks[:2], state[:2])
            torch.autograd.backward(first.sum() + second.sum() + logits.sum())
            optimizer.step()
            load_weights(copied(module), weights_of(module), "a snapshot")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        problem = " ".join(str(error).split())
        raise InputError(f"the network {name} raised {type(error).__name__}: {problem}") from error


def _require_shape(tensor: Any, shape: list[int], what: str) -> None:
    problem = f"{what} must be one float32 tensor of shape {shape}"
    require(isinstance(tensor, Tensor), f"{problem}, not a {type(tensor).__name__}")
    require(
        list(tensor.shape) == shape and tensor.dtype == torch.float32,
        f"{problem}, not {tensor.dtype} of shape {list(tensor.shape)}",
    )


def restored_module(
    kind: Any, spec: NetworkSpec, name: str, weights: Mapping[str, Array], source: str
) -> "FrozenModule":
    with torch.random.fork_rng(devices=[]):  # first weights must not use up the caller's draws
        module = built_module(kind, spec, name)
    load_weights(module, weights, source)
    return FrozenModule(name, spec, module.eval())


def weights_of(module: nn.Module) -> dict[str, Array]:
    return {name: each.cpu().numpy().copy() for name, each in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Mapping[str, Array], source: str) -> None:
    try:
        module.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
    except RuntimeError as error:
        problem = " ".join(str(error).split())
        raise InputError(f"the weights in {source} do not fit: {problem}") from error


@dataclass(frozen=True, eq=False)
class FrozenModule:
    """A module that nothing else holds, in evaluation mode."""

    name: str
    spec: NetworkSpec
    module: nn.Module
    device: str = "cpu"

    @property
    def weights(self) -> dict[str, Array]:
        return weights_of(self.module)

    def at(self, game_spec: GameSpec) -> "FrozenModule":
        return self

    @torch.no_grad()
    def initial_memory(self, count: int) -> Array:
        return initial_state(self.module, count).cpu().numpy().copy()

    @torch.no_grad()
    def outputs(self, observations: Array, legal_actions: Array, memory: Array) -> Outputs:
        if len(observations) == 0:  # which few modules expect
            return Outputs(np.zeros((0, 1), np.float32), np.zeros(0, np.float32), memory)
        inputs = observations, masks_for_module(legal_actions), memory
        answer = run_module(self.module, *(torch.tensor(x, device=self.device) for x in inputs))
        logits, values, memory = (each.cpu().numpy() for each in answer)
        actions, filled = listed_actions(legal_actions)
        listed = np.take_along_axis(logits, actions, axis=1)
        require(
            not np.isnan(listed[filled]).any(),
            f"the network {self.name} gave a logit of NaN: it has diverged, or has a fault",
        )
        return Outputs(np.where(filled, listed, np.float32(-np.inf)), values, memory)
