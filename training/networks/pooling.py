"""The layer of `agents/policy/pooling.py` as a torch module."""

from collections.abc import Iterator, Mapping, Sequence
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
)
from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.compiler.vectors import padded
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.sparse import Sparse
from vexzoo.training.networks.tables import Constants, Tables

_FLOOR = 0.01  # added to a column's variance, which keeps rare inputs small


class RowPooling(nn.Module):
    """It learns on standardised columns, and gives [observation, field × unit]."""

    mean: Tensor
    scale: Tensor

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        fields = spec.sizes.pooled_fields
        self._widths, self._biases = [each.columns for each in fields], Constants(spec, fields)
        first = [torch.randn(width, spec.pooled) / width**0.5 for width in self._widths]
        self.matrix = nn.Parameter(torch.cat(first))
        self.field_biases = nn.Parameter(torch.zeros(len(fields), spec.pooled))
        self.row_biases = nn.Parameter(torch.zeros(sum(each.rows for each in fields), spec.pooled))
        self.register_buffer("mean", torch.zeros(sum(self._widths), 1))
        self.register_buffer("scale", torch.ones(sum(self._widths), 1))

    def folded(self) -> tuple[Tensor, Tensor]:
        """The matrix for raw columns, and each row's biases."""
        matrix = self.matrix * self.scale
        return matrix, self.row_biases + self._biases(self.field_biases, matrix * -self.mean)

    def forward(self, observations: Tensor, table: Tables) -> Tensor:
        fields, (matrix, biases) = _rows(observations, table.specs[0]), self.folded()
        matrices = torch.split(table.dense("columns", matrix), [rows.shape[2] for rows in fields])
        row_biases = torch.split(table.dense("rows", biases), [rows.shape[1] for rows in fields])
        sums = [
            ((rows @ weights + bias).relu() * (rows != 0).any(dim=2, keepdim=True)).sum(dim=1)
            for rows, weights, bias in zip(fields, matrices, row_biases, strict=True)
        ]
        return torch.cat(sums, dim=1)

    def of_sparse(self, observations: Sparse, tables: Tables) -> Tensor:
        width, (matrix, biases) = self.matrix.shape[1], self.folded()
        bound = tables.sparse("columns", matrix), tables.sparse("rows", biases)
        weights = (functional.pad(each, (0, padded(width) - width)) for each in bound)
        arguments = *weights, tables.row_index, observations, len(self._widths)
        pooled: Tensor = _Pooled.apply(*arguments)  # type: ignore[no-untyped-call]
        return pooled[:, :, :width].flatten(1)

    @torch.no_grad()
    def calibrate(self, samples: Sequence[tuple[NetworkSpec, Tensor]]) -> None:
        """From the observations of some tables."""
        means, scales = (torch.split(each[:, 0], self._widths) for each in (self.mean, self.scale))
        by_field = zip(*(_filled_rows(seen, spec) for spec, seen in samples), strict=True)
        for parts, mean, scale in zip(by_field, means, scales, strict=True):
            if filled := [rows for rows in parts if len(rows)]:
                mean.copy_(torch.cat(filled).mean(dim=0))
                scale.copy_((torch.cat(filled).var(dim=0, correction=0) + _FLOOR).rsqrt())

    @torch.no_grad()
    def copy_from(self, weights: Mapping[str, Tensor]) -> None:
        matrix = weights["pool.matrix"]
        self.matrix.copy_(matrix / self.scale)
        shifts = self._biases(self.field_biases, matrix * -self.mean)
        self.row_biases.copy_(weights["pool.biases"] - shifts)


def _rows(observations: Tensor, spec: NetworkSpec) -> list[Tensor]:
    """For each pooled field: [observation, row, column]."""
    return [
        observations.narrow(1, offset, rows * columns).reshape(observations.shape[0], rows, columns)
        for _, offset, rows, columns in spec.pooled_fields
    ]


def _filled_rows(observations: Tensor, spec: NetworkSpec) -> Iterator[Tensor]:
    """For each pooled field: [row that is not empty, stored column]."""
    for field, rows in zip(spec.pooled_fields, _rows(observations, spec), strict=True):
        filled = rows[(rows != 0).any(dim=2)]
        if spec.binding is not None and len(filled):
            filled = filled @ torch.from_numpy(spec.binding.fields[field.name][1])
        yield filled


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
        indices, values = sparse.columns[start:end], sparse.values[start:]
        add_gradients(pool, indices, values, of_out[row], of_matrix, of_biases)


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, matrix: Tensor, biases: Tensor, index: RowIndex, sparse: Sparse, fields: int
    ) -> Tensor:
        flat = (each.detach().contiguous().numpy().ravel() for each in (matrix, biases))
        context.pool, context.sparse = pool_of(index, matrix.shape[1], *flat), sparse
        context.shapes = matrix.shape, biases.shape
        out = torch.zeros(len(sparse.starts) - 1, fields, matrix.shape[1])
        _pool_all(context.pool, sparse, out.flatten(1).numpy())
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [torch.zeros(shape) for shape in context.shapes]
        flat = (each.numpy().ravel() for each in gradients)
        of_out = gradient.flatten(1).contiguous().numpy()
        _add_all_gradients(context.pool, context.sparse, of_out, *flat)
        return *gradients, None, None, None
