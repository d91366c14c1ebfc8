"""The network of `agents/policy/rows.py` as a torch module."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vexzoo.agents.policy.network import MoveKind, Network, NetworkSpec, listed_actions
from vexzoo.agents.policy.rows import ROWS, TRAITS, RowsWeights, weight_shapes
from vexzoo.envs import Batch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.pooling import RowPooling
from vexzoo.training.networks.sparse import sparse_actions, sparse_observations, sparse_product
from vexzoo.training.networks.tables import Constants, Tables
from vexzoo.training.networks.trainable import (
    ILLEGAL,
    Minibatch,
    Sequences,
    TrainableNetwork,
    masked,
)

# An input is multiplied by gain / sqrt(its variance + floor). The floor keeps rare inputs small.
# The whole observation has a lower gain, or its many inputs would drown an action's own few.
_OF_TORSO, _OF_ROWS = (0.3, 0.05), (1.0, 0.01)
_RANDOM_GAMES = 64  # over all tables
_POOLED_GAIN, _FEW_ROWS = 2.0, 4
_TORSO_INPUT = "context.0"


def _first_weights(name: str, shape: tuple[int, ...]) -> Tensor:
    if len(shape) == 1 or name == "actions" or 0 in shape:
        return torch.zeros(shape)
    gain = {"score.weight": 0.01, "value.weight": 0.1, "scorer.0.weight": 0.3}.get(name, 1.0)
    return torch.randn(shape) * gain / math.sqrt(shape[1])


def _rows_of(kind: MoveKind, observations: Tensor) -> Tensor:
    """[observation, action of this kind, float]"""
    count = len(kind.actions)
    rows = [torch.unflatten(observations[:, floats], 1, (count, -1)) for floats in kind.fields]
    return torch.cat([observations.new_zeros(observations.shape[0], count, 0), *rows], dim=2)


class TorsoAndHeads(TrainableNetwork):
    """It learns on standardised inputs. That is folded into the weights, so zeros stay zeros."""

    def __init__(self, name: str, spec: NetworkSpec) -> None:
        super().__init__(name, spec)
        shapes = {k: v for k, v in weight_shapes(spec).items() if not k.startswith("pool.")}
        self._indices = {name: index for index, name in enumerate(shapes)}
        self.learnt = nn.ParameterList(_first_weights(*each) for each in shapes.items())
        self.pooling = RowPooling(spec) if spec.pooled_fields else None
        self._sizes = spec.sizes
        self._kinds = self._sizes.kinds if spec.policy_head else []
        self._input_layers = [_TORSO_INPUT, *(f"rows.{k.name}" for k in self._kinds if k.columns)]
        for index, layer in enumerate(self._input_layers):
            inputs = shapes[f"{layer}.weight"][1]
            self.register_buffer(f"mean_{index}", torch.zeros(inputs))
            self.register_buffer(f"scale_{index}", torch.ones(inputs))
        self._action_biases = Constants(spec, self._kinds)
        self._table = self._live = Tables({0: spec})

    def move_to(self, game_spec: GameSpec) -> None:
        if self.spec.vocabulary is not None:
            self.spec = self.spec.at(game_spec)
            self._table = self._live = Tables({0: self.spec})

    def _learnt(self, name: str) -> Tensor:
        parameter: Tensor = self.learnt[self._indices[name]]
        return parameter

    def _linear(self, layer: str, inputs: Tensor) -> Tensor:
        return functional.linear(
            inputs, *(self._learnt(f"{layer}.{x}") for x in ("weight", "bias"))
        )

    def _standards(self) -> list[tuple[str, Tensor, Tensor]]:
        return [
            (layer, getattr(self, f"mean_{index}"), getattr(self, f"scale_{index}"))
            for index, layer in enumerate(self._input_layers)
        ]

    def _torso_input(self) -> tuple[Tensor, Tensor]:
        """The first layer for raw inputs: its matrix [input, unit] and its biases."""
        layer, mean, scale = self._standards()[0]
        weight = self._learnt(f"{layer}.weight") * scale
        return weight.T, torch.addmv(self._learnt(f"{layer}.bias"), weight, mean, alpha=-1)

    def _head_input(self) -> tuple[Tensor, Tensor]:
        """The matrix for the raw rows of all kinds, one after another, and each action's biases."""
        names = [f"rows.{kind.name}" for kind in self._kinds]
        matrix = shifts = torch.cat([self._learnt(f"{name}.weight") for name in names], dim=1).T
        biases = torch.stack([self._learnt(f"{name}.bias") for name in names])
        if standards := self._standards()[1:]:
            _, means, scales = zip(*standards, strict=True)
            matrix = matrix * torch.cat(scales)[:, None]
            shifts = matrix * -torch.cat(means)[:, None]
        return matrix, self._learnt("actions") + self._action_biases(biases, shifts)

    def _after_first_layer(self, hidden: Tensor) -> Tensor:
        for depth in range(1, len(self.spec.torso)):
            hidden = self._linear(f"context.{depth}", hidden.relu())
        return hidden.relu()

    def _logits(self, hidden: Tensor) -> Tensor:
        for depth in range(1, len(self.spec.policy_head)):
            hidden = self._linear(f"scorer.{depth}", hidden.relu_())
        return self._last_layer(hidden.relu_()).squeeze(-1)

    def _last_layer(self, hidden: Tensor) -> Tensor:
        return self.spec.logit_scale * self._linear("score", hidden)

    def _values(self, features: Tensor) -> Tensor:
        return self.value_scale * self._linear("value", features)[:, 0]

    def _split(self, matrix: Tensor) -> tuple[Tensor, Tensor]:
        """The first layer's rows for the observation, and those for the pooled fields."""
        own, pooled = torch.split(matrix, [self._sizes.inputs, len(matrix) - self._sizes.inputs])
        return own, pooled

    def torso(self, observations: Tensor, table: Tables | None = None) -> Tensor:
        table, (matrix, biases) = table or self._table, self._torso_input()
        matrix, of_pooled = self._split(matrix)
        if self.pooling is not None:
            biases = biases + self.pooling(observations, table) @ of_pooled
        return self._after_first_layer(observations @ table.dense("floats", matrix) + biases)

    def heads(
        self, features: Tensor, observations: Tensor, masks: Tensor, table: Tables | None = None
    ) -> tuple[Tensor, Tensor]:
        """The logits of all actions, and the values."""
        if self._kinds:
            table, (matrix, biases) = table or self._table, self._head_input()
            kinds = table.specs[0].kinds
            parts = torch.split(table.dense("inputs", matrix), [kind.width for kind in kinds])
            own = [_rows_of(k, observations) @ part for k, part in zip(kinds, parts, strict=True)]
            shared = table.dense("actions", biases) + self._linear("scorer.0", features)[:, None]
            logits = self._logits(torch.cat(own, dim=1) + shared)
        else:
            logits = self._last_layer(features)
        return masked(logits, masks != 0), self._values(features)

    def with_memory(self, features: Tensor, sequences: Sequences | None) -> Tensor:
        return features

    def _tables_of(self, batch: Minibatch) -> tuple[Tables, Array]:
        """The minibatch's tables, and for each decision the index of its own among them."""
        if self.spec.vocabulary is None or batch.sweep is None:
            return self._table, np.zeros(len(batch.indices), np.int64)
        self._live = self._live.with_all(batch.sweep, batch.tables)
        return self._live, np.searchsorted(self._live.numbers, batch.tables)

    def score(self, batch: Minibatch) -> tuple[Tensor, Tensor]:
        """On the CPU it skips the observations' zeros, and the actions that are not scored."""
        tables, own = self._tables_of(batch)
        if self.device.type != "cpu":
            is_one = tables is self._table
            return super().score(batch) if is_one else self._score_densely(batch, tables, own)
        matrix, biases = self._torso_input()
        matrix, of_pooled = self._split(matrix)
        seen = sparse_observations(batch.store, batch.indices, tables.first_floats[own])
        if self.pooling is not None:
            biases = torch.addmm(biases, self.pooling.of_sparse(seen, tables), of_pooled)
        hidden = sparse_product(seen, tables.sparse("floats", matrix)) + biases
        features = self.with_memory(self._after_first_layer(hidden), batch.sequences)
        actions, filled = map(self.tensor, listed_actions(batch.scored_actions))
        if self._kinds:
            matrix, biases = self._head_input()
            matrix, biases = tables.sparse("inputs", matrix), tables.sparse("actions", biases)
            lists = batch.scored_actions, tables.first_actions[own]
            rows = sparse_actions(
                batch.store, batch.indices, *lists, tables.action_rows, len(matrix)
            )
            stacked = torch.cat([matrix, biases, self._linear("scorer.0", features)])
            listed = self._logits(sparse_product(rows, stacked))
            logits = torch.full(filled.shape, ILLEGAL).masked_scatter(filled, listed)
        else:
            logits = masked(self._last_layer(features).gather(1, actions), filled)
        return logits, self._values(features)

    def _score_densely(self, batch: Minibatch, tables: Tables, own: Array) -> tuple[Tensor, Tensor]:
        actions, filled = map(self.tensor, listed_actions(batch.scored_actions))
        logits, values = (
            self.value_scale.new_zeros(filled.shape),
            self.value_scale.new_zeros(len(own)),
        )
        for index in np.unique(own).tolist():
            table, rows = tables.each[index], np.flatnonzero(own == index)
            seen = self.tensor(batch.store[batch.indices[rows], : table.specs[0].observation_size])
            scores, values[rows] = self.heads(
                self.torso(seen, table), seen, seen.new_ones(1), table
            )
            logits[rows] = scores.gather(1, actions[rows])
        return masked(logits, filled), values

    @torch.no_grad()
    def calibrate(self, game_specs: Sequence[GameSpec], seed: int) -> None:
        """Measure each input's mean and spread in random play."""
        super().calibrate(game_specs, seed)
        games = -(-_RANDOM_GAMES // len(game_specs))
        played = [(self.spec.at(each), *_random_play(each, games, seed)) for each in game_specs]
        if self.pooling is not None:
            self.pooling.calibrate([(spec, seen) for spec, seen, _ in played])
        inputs = [self._inputs(*each) for each in played]
        for layer, mean, scale in self._standards():
            gain, floor = _OF_TORSO if layer == _TORSO_INPUT else _OF_ROWS
            if samples := [each[layer] for each in inputs if len(each.get(layer, ()))]:
                variance = torch.cat(samples).var(dim=0, correction=0)
                mean.copy_(torch.cat(samples).mean(dim=0))
                scale.copy_(gain / (variance + floor).sqrt())
                # Or an input that only other tables have would be noise there.
                self._learnt(f"{layer}.weight")[:, variance == 0] = 0.0
        self._favour_pooled_inputs(self._standards()[0][2])

    def _inputs(self, spec: NetworkSpec, seen: Tensor, masks: Tensor) -> dict[str, Tensor]:
        """What the stored weights of each input layer multiply, in these positions."""
        binding = spec.binding
        own = seen if binding is None else torch.from_numpy(seen.numpy() @ binding.maps["floats"])
        pooled = [] if self.pooling is None else [self.pooling(seen, Tables({0: spec}))]
        inputs = {_TORSO_INPUT: torch.cat([own, *pooled], dim=1)}
        for kind in spec.kinds:
            legal = _rows_of(kind, seen)[masks[:, kind.actions] != 0]
            if binding is not None and kind.name in binding.kinds:
                legal = legal @ torch.from_numpy(binding.kinds[kind.name][1])
            inputs[f"rows.{kind.name}"] = legal
        return inputs

    def _favour_pooled_inputs(self, scale: Tensor) -> None:
        """Weights for single rows of a long field see few samples, so they mostly learn noise."""
        scale[self._sizes.inputs :] *= _POOLED_GAIN
        for _, offset, rows, columns in self._sizes.pooled_fields:
            scale[offset : offset + rows * columns] *= min(1, math.sqrt(_FEW_ROWS / rows))


class RowsNetwork(TorsoAndHeads):
    """`traits` if the spec has a vocabulary, `mlp` if it has no policy head, or else `rows`."""

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__(ROWS if spec.vocabulary is None else TRAITS, spec)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(self.torso(observation), observation, action_mask)

    def _factors(self) -> dict[str, float]:
        """What the last layers are multiplied by while they learn. Stored weights include it."""
        layers = {"score": self.spec.logit_scale, "value": self.value_scale.item()}
        return {
            f"{name}.{x}": factor for name, factor in layers.items() for x in ("weight", "bias")
        }

    @torch.no_grad()
    def frozen(self, weights: Mapping[str, Array] | None = None) -> Network:
        if weights is not None:
            return RowsWeights(self.spec, weights)
        folded = {name: self._learnt(name) for name in self._indices}
        folded |= {name: factor * folded[name] for name, factor in self._factors().items()}
        matrix, folded[f"{_TORSO_INPUT}.bias"] = self._torso_input()
        folded[f"{_TORSO_INPUT}.weight"] = matrix.T
        if self._kinds:
            matrix, folded["actions"] = self._head_input()
            parts = torch.split(matrix, [kind.columns for kind in self._kinds])
            for kind, part in zip(self._kinds, parts, strict=True):
                folded[f"rows.{kind.name}.weight"] = part.T
                folded[f"rows.{kind.name}.bias"] = torch.zeros(part.shape[1])  # it is in `actions`
        if self.pooling is not None:
            folded["pool.matrix"], folded["pool.biases"] = self.pooling.folded()
        arrays = {name: each.detach().float().cpu().numpy().copy() for name, each in folded.items()}
        return RowsWeights(self.spec, arrays)

    @torch.no_grad()
    def copy_from(self, network: Network) -> None:
        weights = {name: self.tensor(each.copy()) for name, each in network.weights.items()}
        for layer, mean, scale in self._standards():
            weights[f"{layer}.bias"] += weights[f"{layer}.weight"] @ mean
            weights[f"{layer}.weight"] /= scale
        weights |= {name: weights[name] / factor for name, factor in self._factors().items()}
        for name in self._indices:
            self._learnt(name).copy_(weights[name])
        if self.pooling is not None:
            self.pooling.copy_from(weights)


def _random_play(game_spec: GameSpec, games: int, seed: int) -> tuple[Tensor, Tensor]:
    batch = Batch(game_spec, games, skip_forced=True)
    batch.reset(seed)
    observations, masks = [], []
    for _ in range(100):
        for _ in range(5):
            step = batch.step(batch.random_actions())
        observations.append(step.observation.copy())
        masks.append(step.action_mask.copy())
    return torch.from_numpy(np.concatenate(observations)), torch.from_numpy(np.concatenate(masks))
