"""The weights of our own network, which plays in compiled code.

The *torso*, a small MLP, reads the whole observation, and its pooled rows if the spec has those
(see `pooling.py`). The *policy head* then gives each legal action a logit from the torso's output
and from that action's own rows of the observation, with weights that all actions of a kind share.
Without a policy head, the logits are linear in the torso's output. Stored weights call the torso
`context`, and the policy head `scorer`.

The network `traits` stores its weights by features that fit every table (see `traits.py`), and
`rows` stores them for one table's floats and actions.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from vexzoo.agents.policy.loops import HIDDEN_ROWS, Packed, write_outputs
from vexzoo.agents.policy.network import NetworkSpec, Outputs
from vexzoo.agents.policy.pooling import RowIndex, pool_of, row_index
from vexzoo.envs.core.compiler.vectors import WIDTH_STEP, aligned_zeros, padded
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

TRAITS, ROWS = "traits", "rows"


def weight_shapes(spec: NetworkSpec) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    for name, inputs, outputs in _layers(spec):
        shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    if spec.policy_head:
        shapes["actions"] = spec.sizes.actions, spec.policy_head[0]
    if fields := spec.sizes.pooled_fields:
        shapes["pool.matrix"] = sum(each.columns for each in fields), spec.pooled
        shapes["pool.biases"] = sum(each.rows for each in fields), spec.pooled
    return shapes


def _layers(spec: NetworkSpec) -> Iterator[tuple[str, int, int]]:
    torso, head = spec.torso, spec.policy_head
    inputs = spec.sizes.inputs + len(spec.pooled_fields) * spec.pooled
    for depth, sizes in enumerate(pairwise((inputs, *torso))):
        yield f"context.{depth}", *sizes
    yield "value", torso[-1], 1
    if not head:
        yield "score", torso[-1], spec.num_actions
        return
    yield "scorer.0", torso[-1], head[0]
    for kind in spec.sizes.kinds:
        yield f"rows.{kind.name}", kind.columns, head[0]
    for depth, sizes in enumerate(pairwise(head), start=1):
        yield f"scorer.{depth}", *sizes
    yield "score", head[-1], 1


def action_rows(spec: NetworkSpec) -> Array:
    """[action, field, 3]: a row's first input among those of all kinds, first float and floats."""
    most_fields = max(len(kind.fields) for kind in spec.kinds)
    table, first_input = np.zeros((spec.num_actions, most_fields, 3), np.int64), 0
    for kind in spec.kinds:
        for index, floats in enumerate(kind.fields):
            width = (floats.stop - floats.start) // len(kind.actions)
            starts = np.arange(floats.start, floats.stop, width or 1)[: len(kind.actions)]
            if width:
                columns = np.broadcast_arrays(first_input, starts, width)
                table[kind.actions, index] = np.column_stack(columns)
            first_input += width
    return table


@dataclass(frozen=True, eq=False)
class RowsWeights:
    spec: NetworkSpec
    weights: Mapping[str, Array]  # float32, as in `weight_shapes`

    @property
    def name(self) -> str:
        return ROWS if self.spec.vocabulary is None else TRAITS

    def __reduce__(self) -> tuple[Any, ...]:
        return RowsWeights, (self.spec, self.weights)  # packed afresh, and so aligned

    def __deepcopy__(self, memo: dict[int, Any]) -> "RowsWeights":
        return self

    def at(self, game_spec: GameSpec) -> "RowsWeights":
        return self if self.name == ROWS else RowsWeights(self.spec.at(game_spec), self.weights)

    def initial_memory(self, count: int) -> Array:
        return np.zeros((count, 0), np.float32)

    def outputs(self, observations: Array, legal_actions: Array, memory: Array) -> Outputs:
        shape = len(observations), legal_actions[:, 0].max(initial=1)
        logits, values = np.full(shape, -np.inf, np.float32), np.empty(shape[0], np.float32)
        write_outputs(self.packed(), observations, legal_actions, logits, values)
        return Outputs(logits, values, memory)

    def packed(self) -> Packed:
        """The network for compiled code, with working memory that no other call shares."""
        spec = self.spec
        widest = padded(max(*spec.torso, *(spec.policy_head or [spec.num_actions])))
        pooled = aligned_zeros(len(spec.pooled_fields) * padded(spec.pooled))
        room = max(widest, spec.observation_size + len(pooled)) + WIDTH_STEP
        return Packed(
            **self._tables,
            pool=pool_of(*self._pool),
            pooled=pooled,
            observation=np.zeros(spec.observation_size, np.float32),
            logits=np.zeros(spec.num_actions, np.float32),
            hidden=aligned_zeros(HIDDEN_ROWS * widest).reshape(HIDDEN_ROWS, widest),
            places=np.empty(room, np.int32),
            values=np.empty(room, np.float32),
        )

    @functools.cached_property
    def _pool(self) -> tuple[RowIndex, int, Array, Array]:
        matrix, biases = (
            _aligned([self.spec.bound(part, self.weights.get(name, np.zeros((0, 0))))])
            for part, name in (("columns", "pool.matrix"), ("rows", "pool.biases"))
        )
        return row_index(self.spec), padded(self.spec.pooled), matrix, biases

    def _first_layer(self) -> Array:
        """[input, unit], with a zero weight for each unit that a pooled field is padded with."""
        spec = self.spec
        own, pooled = np.split(self.weights["context.0.weight"].T, [spec.sizes.inputs])
        ends = spec.pooled * (1 + np.arange(len(spec.pooled_fields)))
        pooled = np.insert(pooled, np.repeat(ends, padded(spec.pooled) - spec.pooled), 0, axis=0)
        return np.vstack([spec.bound("floats", own), pooled])

    @functools.cached_property
    def _tables(self) -> dict[str, Array]:
        spec, weights = self.spec, {**self.weights, "context.0.weight": self._first_layer().T}
        matrices: list[Array] = []
        size = 0

        def store(matrix: Array) -> int:
            nonlocal size
            start, size = size, size + len(matrix) * padded(matrix.shape[1])
            matrices.append(matrix)
            return start

        def layer(name: str) -> tuple[int, int, int]:
            start, matrix = store(weights[f"{name}.bias"][None]), weights[f"{name}.weight"].T
            store(matrix)
            return start, len(matrix), padded(matrix.shape[1])

        head = [f"scorer.{depth}" for depth in range(len(spec.policy_head))]
        tables = {
            "torso": np.array([layer(f"context.{depth}") for depth in range(len(spec.torso))]),
            "value_head": np.array(layer("value")),
            "policy_head": np.array([layer(name) for name in (*head, "score")]),
            "action_rows": action_rows(spec),
            "action_biases": np.zeros(0, np.int64),
        }
        if spec.policy_head:
            width, biases = padded(spec.policy_head[0]), weights["actions"].copy()
            for kind in spec.kinds if self.name == ROWS else ():  # the traits' are in `actions`
                biases[kind.actions] += weights[f"rows.{kind.name}.bias"]
            biases = spec.bound("actions", biases)
            tables["action_biases"] = store(biases) + width * np.arange(spec.num_actions)
            by_kind = [weights[f"rows.{kind.name}.weight"].T for kind in spec.sizes.kinds]
            first = store(spec.bound("inputs", np.vstack(by_kind)))
            tables["action_rows"][..., 0] = first + width * tables["action_rows"][..., 0]
        return tables | {"weights": _aligned(matrices)}


def _aligned(matrices: list[Array]) -> Array:
    """The matrices one after another, with each row padded to whole cache lines."""
    shapes = [(len(matrix), padded(matrix.shape[1])) for matrix in matrices]
    flat, start = aligned_zeros(sum(rows * width for rows, width in shapes)), 0
    for matrix, (rows, width) in zip(matrices, shapes, strict=True):
        flat[start : start + rows * width].reshape(rows, width)[:, : matrix.shape[1]] = matrix
        start += rows * width
    return flat
