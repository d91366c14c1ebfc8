"""The layer of `agents/policy/pooling.py` as a torch module."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.pooling import (
    Pool,
    RowIndex,
    add_gradients,
    add_pooled,
    pool_of,
    row_index,
)
from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.compiler.vectors import padded
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.sparse import Sparse

_FLOOR = 0.01  # added to a column's variance, which keeps rare inputs small


class RowPooling(nn.Module):
    """It learns on standardised columns, and gives [observation, field × unit]."""

    mean: Tensor
    scale: Tensor

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        self._fields, self._index = spec.pooled_fields, row_index(spec)
        widths = [field.shape[-1] for field in self._fields]
        first = [torch.randn(width, spec.pooled) / width**0.5 for width in widths]
        self.matrix = nn.Parameter(torch.cat(first))
        self.field_biases = nn.Parameter(torch.zeros(len(widths), spec.pooled))
        self.row_biases = nn.Parameter(torch.zeros(len(self._index.field_of_row), spec.pooled))
        self.register_buffer("mean", torch.zeros(sum(widths), 1))
        self.register_buffer("scale", torch.ones(sum(widths), 1))

    def _rows(self, observations: Tensor) -> list[Tensor]:
        """For each field: [observation, row, column]."""
        return [field.read(observations).flatten(1, -2) for field in self._fields]

    def _of_rows(self, biases: Tensor, matrix: Tensor) -> Tensor:
        """The fields' biases for each of their rows, with the columns' means taken out."""
        of_row, of_column = (torch.as_tensor(x, device=biases.device) for x in self._index[2:])
        return biases.index_add(0, of_column, matrix * -self.mean).index_select(0, of_row)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The matrix for raw columns, and each row's biases."""
        matrix = self.matrix * self.scale
        return matrix, self.row_biases + self._of_rows(self.field_biases, matrix)

    def forward(self, observations: Tensor) -> Tensor:
        fields, (matrix, biases) = self._rows(observations), self.folded()
        matrices = torch.split(matrix, [rows.shape[2] for rows in fields])
        row_biases = torch.split(biases, [rows.shape[1] for rows in fields])
        sums = [
            ((rows @ weights + bias).relu() * (rows != 0).any(dim=2, keepdim=True)).sum(dim=1)
            for rows, weights, bias in zip(fields, matrices, row_biases, strict=True)
        ]
        return torch.cat(sums, dim=1)

    def of_sparse(self, observations: Sparse) -> Tensor:
        width = self.matrix.shape[1]
        weights = (functional.pad(each, (0, padded(width) - width)) for each in self.folded())
        pooled: Tensor = _Pooled.apply(*weights, self._index, observations)  # type: ignore[no-untyped-call]
        return pooled[:, :, :width].flatten(1)

    @torch.no_grad()
    def calibrate(self, observations: Tensor) -> None:
        fields = [rows[(rows != 0).any(dim=2)] for rows in self._rows(observations)]
        widths = [rows.shape[1] for rows in fields]
        standards = torch.split(self.mean[:, 0], widths), torch.split(self.scale[:, 0], widths)
        for rows, mean, scale in zip(fields, *standards, strict=True):
            if len(rows):
                mean.copy_(rows.mean(dim=0))
                scale.copy_((rows.var(dim=0, correction=0) + _FLOOR).rsqrt())

    @torch.no_grad()
    def copy_from(self, weights: Mapping[str, Tensor]) -> None:
        matrix = weights["pool.matrix"]
        self.matrix.copy_(matrix / self.scale)
        self.row_biases.copy_(weights["pool.biases"] - self._of_rows(self.field_biases, matrix))


@entry
def _pool_all(pool: Pool, sparse: Sparse, out: Array) -> None:
    for row in range(len(out)):
        start, end = sparse.starts[row], sparse.starts[row + 1]
        add_pooled(pool, sparse.columns[start:end], sparse.values[start:], out[row])


@entry
def _add_all_gradients(
    pool: Pool, sparse: Sparse, of_out: Array, of_matrix: Array, of_biases: Array
) -> None:
    for row in range(len(of_out)):
        start, end = sparse.starts[row], sparse.starts[row + 1]
        places, values = sparse.columns[start:end], sparse.values[start:]
        add_gradients(pool, places, values, of_out[row], of_matrix, of_biases)


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, matrix: Tensor, biases: Tensor, index: RowIndex, sparse: Sparse
    ) -> Tensor:
        flat = (each.detach().contiguous().numpy().ravel() for each in (matrix, biases))
        context.pool, context.sparse = pool_of(index, matrix.shape[1], *flat), sparse
        context.shapes = matrix.shape, biases.shape
        out = torch.zeros(len(sparse.starts) - 1, index.field_of_row[-1] + 1, matrix.shape[1])
        _pool_all(context.pool, sparse, out.flatten(1).numpy())
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [torch.zeros(shape) for shape in context.shapes]
        flat = (each.numpy().ravel() for each in gradients)
        of_out = gradient.flatten(1).contiguous().numpy()
        _add_all_gradients(context.pool, context.sparse, of_out, *flat)
        return *gradients, None, None
