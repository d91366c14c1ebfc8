"""Any torch module as a policy's network. Of all the agents' code, only this needs torch."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vexzoo.agents.policy.network import NetworkSpec, Outputs, listed_actions, masks_of
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.spec.records import Array

_PROBES = 3  # observations that a new module is tried on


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


def built_module(kind: Any, spec: NetworkSpec, name: str) -> nn.Module:
    """An instance of the class `kind` that has answered in the right shapes."""
    is_module = isinstance(kind, type) and issubclass(kind, nn.Module)
    require(is_module, f"the network {name} must be a subclass of torch.nn.Module")
    try:
        module: nn.Module = kind(spec)
        probe = copy.deepcopy(module).eval()  # so that trying it leaves no trace
        given = [torch.zeros(_PROBES, spec.observation_size)]
        given.append(torch.ones(_PROBES, spec.num_actions, dtype=torch.bool))
        given += [initial_state(probe, _PROBES)] * has_memory(probe)
        answer = probe(*given)
        weights_of(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"the network {name} raised {type(error).__name__}: {error}") from error
    wanted = {"logits": (_PROBES, spec.num_actions), "values": (_PROBES,)}
    if has_memory(module):
        wanted["state"] = (_PROBES, *given[2].shape[1:])
        require(given[2].shape[:1] == (_PROBES,), f"{name}.initial_state(n) must give n rows")
    require(
        isinstance(answer, tuple | list) and len(answer) == len(wanted),
        f"the network {name} must return ({', '.join(wanted)})",
    )
    for (what, shape), tensor in zip(wanted.items(), answer, strict=True):
        is_tensor = isinstance(tensor, Tensor)
        found = f"{tensor.dtype} of shape {list(tensor.shape)}" if is_tensor else quoted(tensor)
        require(
            is_tensor and tensor.shape == shape and tensor.dtype == torch.float32,
            f"for {_PROBES} observations, the {what} of the network {name} must be float32 "
            f"of shape {list(shape)}, not {found}",
        )
    return module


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

    @torch.no_grad()
    def initial_memory(self, count: int) -> Array:
        return initial_state(self.module, count).cpu().numpy().copy()

    @torch.no_grad()
    def outputs(self, observations: Array, legal_actions: Array, memory: Array) -> Outputs:
        inputs = observations, masks_of(legal_actions), memory
        answer = run_module(self.module, *(torch.tensor(x, device=self.device) for x in inputs))
        logits, values, memory = (each.cpu().numpy() for each in answer)
        actions, filled = listed_actions(legal_actions)
        listed = np.take_along_axis(logits, actions, axis=1)
        require(not np.isnan(listed[filled]).any(), f"the network {self.name} gave a logit of NaN")
        return Outputs(np.where(filled, listed, np.float32(-np.inf)), values, memory)
