"""The optimiser SOAP (arXiv 2409.11321): Adam in the eigenbasis of a layer's gradient covariances.

An observation's columns are strongly correlated, and Adam is slow along their small differences.
Our layers are small, so the rotations cost less than playing the games does.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_LONGEST_AXIS = 2048  # a longer one is not rotated, as that costs the square of its length
# An axis beyond this, such as an observation's, gets its covariance and basis less often.
_LONG_AXIS, _LONG_DELAY = 256, 4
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
            if weights := [each for each in group["params"] if each.grad is not None]:
                states = [self.state[each] for each in weights]
                directions = _directions([each.grad for each in weights], states)
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_sub_(weights, directions, alpha=group["lr"])


def _directions(gradients: list[Tensor], states: list[dict[str, Any]]) -> list[Tensor]:
    """`mean` and `square` are Adam's moments, in the bases."""
    rotated = [_rotated(*pair) for pair in zip(gradients, states, strict=True)]
    means, squares = ([state[name] for state in states] for name in ("mean", "square"))
    torch._foreach_lerp_(means, rotated, _MEAN_RATE)
    rate = max(_SQUARE_RATE, 1 / min(state["count"] for state in states))
    torch._foreach_lerp_(squares, torch._foreach_mul(rotated, rotated), rate)
    roots = torch._foreach_sqrt(squares)
    torch._foreach_add_(roots, _EPSILON)
    pairs = zip(states, torch._foreach_div(means, roots), strict=True)
    return [_out_of(state["bases"], step) for state, step in pairs]


def _rotated(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    """The gradient in the bases, which it first brings up to date."""
    if not state:
        axes = enumerate(gradient.shape if gradient.ndim == 2 else ())
        sizes = {axis: size for axis, size in axes if 1 < size <= _LONGEST_AXIS}
        state["covariances"] = {axis: gradient.new_zeros(n, n) for axis, n in sizes.items()}
        state["bases"] = {axis: gradient.new_ones(n).diag() for axis, n in sizes.items()}
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        state["count"] = 0
    count = state["count"]
    for axis, covariance in state["covariances"].items():
        delay = _LONG_DELAY if len(covariance) > _LONG_AXIS and count > 2 * _STEPS_A_BASIS else 1
        if count % delay == 0:
            rows = gradient.T if axis else gradient
            covariance.addmm_(rows, rows.T, beta=1 - _SQUARE_RATE, alpha=_SQUARE_RATE)
        if count % (delay * _STEPS_A_BASIS) == 0:
            _refresh_basis(state, axis)
    state["count"] += 1
    return _into(state["bases"], gradient)


def _refresh_basis(state: dict[str, Any], axis: int) -> None:
    """One step of power iteration, with the axes kept in the order of their eigenvalues."""
    basis = state["bases"][axis]
    product = state["covariances"][axis] @ basis
    order = (basis * product).sum(dim=0).argsort(descending=True, stable=True)
    state["square"] = state["square"].index_select(axis, order)
    state["bases"][axis] = new = torch.linalg.qr(product[:, order]).Q
    state["mean"] = _into({axis: new}, _out_of({axis: basis}, state["mean"]))


def _into(bases: dict[int, Tensor], matrix: Tensor) -> Tensor:
    for axis, basis in bases.items():
        matrix = matrix @ basis if axis else basis.T @ matrix
    return matrix


def _out_of(bases: dict[int, Tensor], matrix: Tensor) -> Tensor:
    return _into({axis: basis.T for axis, basis in bases.items()}, matrix)
