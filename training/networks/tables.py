"""Binding a network's weights to several tables at once, with gradients."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from vexzoo.agents.policy.network import Block, NetworkSpec
from vexzoo.agents.policy.pooling import RowIndex, row_index
from vexzoo.agents.policy.rows import action_rows
from vexzoo.envs.core.spec.records import NOTHING, Array
from vexzoo.envs.sweeps import Sweep
from vexzoo.training.networks.sparse import Sparse, sparse_product


def _firsts(sizes: Sequence[int]) -> Array:
    return np.cumsum([0, *sizes[:-1]], dtype=np.int64)


class Tables:
    """Tables side by side, as if they were one wide table. So one minibatch can mix them."""

    def __init__(self, specs: Mapping[int, NetworkSpec], sweep: Sweep | None = None) -> None:
        self.numbers, self.specs, self._sweep = list(specs), list(specs.values()), sweep
        self.first_floats = _firsts([spec.observation_size for spec in self.specs])
        self.first_actions = _firsts([spec.num_actions for spec in self.specs])
        self._sparse: dict[str, Sparse] = {}
        self._dense: dict[str, Array] = {}  # a tensor would be kept from a trace too

    def with_all(self, sweep: Sweep, numbers: Array) -> "Tables":
        """These tables of a sweep. An update's minibatches mostly have the same ones."""
        wanted = np.unique(numbers).tolist()
        known = dict(zip(self.numbers, self.specs, strict=True)) if sweep is self._sweep else {}
        if known.keys() >= set(wanted):
            return self
        return Tables({n: known.get(n) or self.specs[0].at(sweep.table(n)) for n in wanted}, sweep)

    @functools.cached_property
    def each(self) -> list["Tables"]:
        return [Tables({0: spec}) for spec in self.specs]

    @functools.cached_property
    def row_index(self) -> RowIndex:
        parts = [row_index(spec) for spec in self.specs]
        first_rows = _firsts([len(each.field_of_row) for each in parts])
        first_columns = _firsts([len(each.field_of_column) for each in parts])
        for each, first_row, first_column in zip(parts, first_rows, first_columns, strict=True):
            each.column_of_float[each.row_of_float != NOTHING] += first_column
            each.row_of_float[each.row_of_float != NOTHING] += first_row
        return RowIndex(*map(np.concatenate, zip(*parts, strict=True)))

    @functools.cached_property
    def action_rows(self) -> Array:
        parts = [action_rows(spec) for spec in self.specs]
        first_inputs = _firsts([sum(kind.width for kind in spec.kinds) for spec in self.specs])
        for each, first in zip(parts, first_inputs, strict=True):
            each[..., 0] += first
        most = max(each.shape[1] for each in parts)
        return np.vstack([np.pad(x, ((0, 0), (0, most - x.shape[1]), (0, 0))) for x in parts])

    def sparse(self, part: str, matrix: Tensor) -> Tensor:
        """As `NetworkSpec.bound`, for one table after another. It needs float32 on the CPU."""
        if part not in self._sparse:
            if not (maps := [each.binding.maps[part] for each in self.specs if each.binding]):
                return matrix
            stack = scipy.sparse.vstack(maps, "csr")
            indices = stack.indptr.astype(np.int64), stack.indices.astype(np.int32)
            self._sparse[part] = Sparse(*indices, stack.data)
        return sparse_product(self._sparse[part], matrix)

    def dense(self, part: str, matrix: Tensor) -> Tensor:
        """The same for the first table, in plain torch."""
        if (binding := self.specs[0].binding) is None:
            return matrix
        if part not in self._dense:
            self._dense[part] = binding.maps[part].toarray()
        return torch.as_tensor(self._dense[part]).to(matrix) @ matrix


class Constants:
    """Spreads a bias for each block over its rows: with traits, to the constant feature alone."""

    def __init__(self, spec: NetworkSpec, blocks: Sequence[Block]) -> None:
        numbers, rows = np.arange(len(blocks)), [each.rows for each in blocks]
        self._of_column = np.repeat(numbers, [each.columns for each in blocks])
        self._of_row = np.repeat(numbers, rows)
        self._takes = (np.diff(self._of_row, prepend=-1) > 0) | (spec.vocabulary is None)

    def __call__(self, biases: Tensor, of_columns: Tensor) -> Tensor:
        """[row, unit], from [block, unit] and what each [column, unit] adds to its block's."""
        arrays = self._of_column, self._of_row, self._takes[:, None]
        of_column, of_row, takes = (torch.as_tensor(x, device=biases.device) for x in arrays)
        return biases.index_add(0, of_column, of_columns).index_select(0, of_row) * takes
