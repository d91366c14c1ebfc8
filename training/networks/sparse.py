"""A sparse matrix times a dense one, for autograd on the CPU.

Nine in ten floats of an observation are zero. torch's own sparse products sort their indices for
each gradient, which takes longer than the dense product does.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.compiler.memory import prefetch_half
from vexzoo.envs.core.compiler.vectors import WIDTH_STEP, add_outer, add_rows, list_nonzero, padded
from vexzoo.envs.core.spec.records import Array


class Sparse(NamedTuple):
    """Compressed rows (CSR)."""

    starts: Array
    columns: Array
    values: Array


def _room_for(rows: int, most_a_row: int) -> Sparse:
    room = rows * most_a_row + WIDTH_STEP
    return Sparse(
        np.zeros(rows + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    )


def sparse_observations(store: Array, indices: Array, first_floats: Array) -> Sparse:
    """`first_floats` is added to each observation's columns."""
    out = _room_for(len(indices), store.shape[1])
    _list_observations(store, indices, first_floats, out)
    return out


@entry
def _list_observations(store: Array, indices: Array, first_floats: Array, out: Sparse) -> None:
    end, size = 0, store.shape[1]
    for row in range(len(indices)):
        # The store is larger than the caches, and a minibatch reads it in a random order.
        floats, following = store[indices[row]], indices[min(row + 1, len(indices) - 1)]
        for half in range(2):
            prefetch_half(store, following, half)
            start, stop = half * size // 2, (half + 1) * size // 2
            first = first_floats[row] + start
            end += list_nonzero(
                floats[start:stop], -np.inf, first, out.columns[end:], out.values[end:]
            )
        out.starts[row + 1] = end


def sparse_actions(
    store: Array, indices: Array, lists: Array, firsts: Array, action_rows: Array, row_inputs: int
) -> Sparse:
    """A row for each listed action: its floats, then its id and its decision, both one-hot.

    `firsts` is added to each decision's actions.
    """
    out = _room_for(int(lists[:, 0].sum()), 2 + int(action_rows[..., 2].sum(axis=1).max()))
    _list_actions(store, indices, lists, firsts, action_rows, row_inputs, out)
    return out


@entry
def _list_actions(
    store: Array,
    indices: Array,
    lists: Array,
    firsts: Array,
    action_rows: Array,
    row_inputs: int,
    out: Sparse,
) -> None:
    row, end = 0, 0
    for decision in range(len(indices)):
        observation = store[indices[decision]]
        for listed in range(lists[decision, 0]):
            action = firsts[decision] + lists[decision, 1 + listed]
            for field in range(action_rows.shape[1]):
                where = action_rows[action, field]
                floats = observation[where[1] :][: where[2]]
                end += list_nonzero(floats, -np.inf, where[0], out.columns[end:], out.values[end:])
            out.columns[end] = row_inputs + action
            out.columns[end + 1] = row_inputs + len(action_rows) + decision
            out.values[end] = out.values[end + 1] = 1.0
            row, end = row + 1, end + 2
            out.starts[row] = end


@entry
def _multiply(sparse: Sparse, matrix: Array, out: Array) -> None:
    for row in range(len(out)):
        start, end = sparse.starts[row], sparse.starts[row + 1]
        add_rows(out[row], matrix, out.shape[1], sparse.columns[start:end], sparse.values[start:])


@entry
def _multiply_transposed(sparse: Sparse, rows: Array, out: Array) -> None:
    for row in range(len(rows)):
        start, end = sparse.starts[row], sparse.starts[row + 1]
        add_outer(out, rows[row], rows.shape[1], sparse.columns[start:end], sparse.values[start:])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Tensor, sparse: Sparse) -> Tensor:
        context.sparse, context.shape = sparse, matrix.shape
        out = torch.zeros(len(sparse.starts) - 1, matrix.shape[1])
        _multiply(sparse, matrix.detach().contiguous().numpy().ravel(), out.numpy())
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        out = torch.zeros(context.shape)
        _multiply_transposed(context.sparse, gradient.contiguous().numpy(), out.numpy().ravel())
        return out, None


def sparse_product(sparse: Sparse, matrix: Tensor) -> Tensor:
    width = matrix.shape[1]
    if width != padded(width):
        return sparse_product(sparse, functional.pad(matrix, (0, padded(width) - width)))[:, :width]
    product: Tensor = _Product.apply(matrix, sparse)  # type: ignore[no-untyped-call]
    return product
