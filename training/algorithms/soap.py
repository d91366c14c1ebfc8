"""The optimiser SOAP (arXiv 2409.11321): Adam in the eigenbasis of a layer's gradient covariances.

An observation's columns are strongly correlated, and Adam is slow along their small differences.
Our layers are small, so the rotations cost less than playing the games does.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# Rotating an axis costs the square of its length. So a long one, such as an observation's, is cut
# into blocks, which are rotated apart. Correlated inputs are mostly neighbours.
_LONG_AXIS, _BLOCK = 256, 96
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
    steps = zip(states, torch._foreach_div(means, roots), gradients, strict=True)
    return [_joined(_out_of(state["bases"], step), like) for state, step, like in steps]


def _cut(matrix: Tensor) -> Tensor:
    """[block, short axis, part of the long axis]"""
    wide = matrix.T if len(matrix) > matrix.shape[1] else matrix
    blocks = functional.pad(wide, (0, -wide.shape[1] % _BLOCK)).view(len(wide), -1, _BLOCK)
    return blocks.transpose(0, 1).contiguous()


def _joined(step: Tensor, like: Tensor) -> Tensor:
    if step.ndim == like.ndim:
        return step
    wide = step.transpose(0, 1).flatten(1)[:, : max(like.shape)]
    return wide.T if len(like) > like.shape[1] else wide


def _rotated(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    """The gradient in the bases, which it first brings up to date."""
    is_matrix = gradient.ndim == 2
    # A state that was stored before there were blocks stays without them.
    if is_matrix and (state["mean"].ndim == 3 if state else max(gradient.shape) > _LONG_AXIS):
        gradient = _cut(gradient)
    if not state:
        axes, blocks = enumerate(gradient.shape[-2:] if is_matrix else ()), gradient.shape[:-2]
        sizes = {axis: size for axis, size in axes if 1 < size <= _LONG_AXIS}
        state["covariances"] = {
            axis: gradient.new_zeros(*blocks, n, n) for axis, n in sizes.items()
        }
        state["bases"] = {
            axis: gradient.new_ones(*blocks, n).diag_embed() for axis, n in sizes.items()
        }
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        state["count"] = 0
    for axis, covariance in state["covariances"].items():
        rows = gradient.mT if axis else gradient
        add = covariance.baddbmm_ if rows.ndim == 3 else covariance.addmm_
        add(rows, rows.mT, beta=1 - _SQUARE_RATE, alpha=_SQUARE_RATE)
        if state["count"] % _STEPS_A_BASIS == 0:
            _refresh_basis(state, axis)
    state["count"] += 1
    return _into(state["bases"], gradient)


def _refresh_basis(state: dict[str, Any], axis: int) -> None:
    """One step of power iteration, with the axes kept in the order of their eigenvalues."""
    basis = state["bases"][axis]
    product = state["covariances"][axis] @ basis
    order = (basis * product).sum(dim=-2, keepdim=True).argsort(descending=True, stable=True)
    state["square"] = state["square"].take_along_dim(order if axis else order.mT, axis - 2)
    state["bases"][axis] = new = torch.linalg.qr(product.take_along_dim(order, -1)).Q
    state["mean"] = _into({axis: new}, _out_of({axis: basis}, state["mean"]))


def _into(bases: dict[int, Tensor], matrix: Tensor) -> Tensor:
    for axis, basis in bases.items():
        matrix = matrix @ basis if axis else basis.mT @ matrix
    return matrix


def _out_of(bases: dict[int, Tensor], matrix: Tensor) -> Tensor:
    return _into({axis: basis.mT for axis, basis in bases.items()}, matrix)
