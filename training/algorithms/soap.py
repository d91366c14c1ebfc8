"""The optimiser SOAP (arXiv 2409.11321): Adam in the eigenbasis of a layer's gradient covariances.

An observation's columns are strongly correlated, and Adam is slow along their small differences.
Our layers are small, so the rotations cost little beside playing the games.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_LONGEST_AXIS = 400  # a longer one is not rotated, as that costs the square of its length
_STEPS_A_BASIS = 20
_MEAN_RATE, _SQUARE_RATE = 0.1, 0.01  # of the moving averages
_EPSILON = 1e-7


class Soap(torch.optim.Optimizer):
    """Its weight decay is decoupled, as AdamW's."""

    def __init__(self, params: Iterable[Tensor], lr: float, weight_decay: float = 0.0) -> None:
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    state = self.state[weights]
                    direction = _direction(weights.grad, state)
                    weights.mul_(1 - group["lr"] * group["weight_decay"])
                    weights.sub_(direction, alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    """`mean` and `square` are Adam's moments, in the bases."""
    if not state:
        axes = enumerate(gradient.shape if gradient.ndim == 2 else ())
        sizes = {axis: size for axis, size in axes if 1 < size <= _LONGEST_AXIS}
        state["covariances"] = {axis: gradient.new_zeros(n, n) for axis, n in sizes.items()}
        state["bases"] = {axis: gradient.new_ones(n).diag() for axis, n in sizes.items()}
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        state["count"] = 0
    for axis, covariance in state["covariances"].items():
        rows = gradient.T if axis else gradient
        covariance.addmm_(rows, rows.T, beta=1 - _SQUARE_RATE, alpha=_SQUARE_RATE)
    if state["count"] % _STEPS_A_BASIS == 0:
        _refresh_bases(state)
    state["count"] += 1
    rotated = _into(state["bases"], gradient)
    state["mean"].lerp_(rotated, _MEAN_RATE)
    state["square"].lerp_(rotated.square(), max(_SQUARE_RATE, 1 / state["count"]))
    return _out_of(state["bases"], state["mean"] / state["square"].sqrt().add_(_EPSILON))


def _refresh_bases(state: dict[str, Any]) -> None:
    """One step of power iteration, with the axes kept in the order of their eigenvalues."""
    bases = state["bases"]
    mean = _out_of(bases, state["mean"])
    for axis, covariance in state["covariances"].items():
        product = covariance @ bases[axis]
        order = (bases[axis] * product).sum(dim=0).argsort(descending=True, stable=True)
        state["square"] = state["square"].index_select(axis, order)
        bases[axis] = torch.linalg.qr(product[:, order]).Q
    state["mean"] = _into(bases, mean)


def _into(bases: dict[int, Tensor], matrix: Tensor) -> Tensor:
    for axis, basis in bases.items():
        matrix = matrix @ basis if axis else basis.T @ matrix
    return matrix


def _out_of(bases: dict[int, Tensor], matrix: Tensor) -> Tensor:
    return _into({axis: basis.T for axis, basis in bases.items()}, matrix)
