"""Muon (Jordan and others, 2024) for weight matrices, and Adam for the other parameters.

torch's own Muon takes only matrices and works in bfloat16, which most CPUs are slow at.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
_MOMENTUM = 0.9
_ADAM_SIZE = 0.2  # the usual root mean square of Adam's steps, so that one learning rate suits both
_NARROWEST = 4


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought close to 1."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-12)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(4):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.T if is_tall else wide


class Muon(torch.optim.Adam):
    def __init__(self, parameters: Iterable[Tensor], lr: float = 1e-3, **arguments: Any) -> None:
        super().__init__(parameters, lr, **arguments)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is not None and weight.ndim == 2 and min(weight.shape) >= _NARROWEST:
                state = self.state[weight]
                if not state:
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
                state["step"] += 1
                ahead = weight.grad.lerp_(state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)
                size = group["lr"] * _ADAM_SIZE * max(weight.shape) ** 0.5
                weight.sub_(_orthogonalised(ahead), alpha=size)
                weight.grad = None  # so that Adam passes it by
        return super().step(closure)


OPTIMIZERS = {"muon": Muon, "adam": torch.optim.Adam}
