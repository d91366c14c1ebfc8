"""The network of `agents/policy/rows.py` as a torch module."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vexzoo.agents.policy.network import MoveKind, Network, NetworkSpec, listed_actions
from vexzoo.agents.policy.rows import ROWS, RowsWeights, action_rows, weight_shapes
from vexzoo.envs import Batch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.pooling import RowPooling
from vexzoo.training.networks.sparse import sparse_actions, sparse_observations, sparse_product
from vexzoo.training.networks.trainable import (
    ILLEGAL,
    Minibatch,
    Sequences,
    TrainableNetwork,
    masked,
)

# An input is multiplied by gain / sqrt(its variance + floor). The floor keeps rare inputs small.
# The whole observation has a lower gain, or its many inputs would drown an action's own few.
_TORSO_GAIN, _TORSO_FLOOR = 0.3, 0.05
_ROWS_GAIN, _ROWS_FLOOR = 1.0, 0.01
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
        self._kinds = spec.kinds if spec.policy_head else ()
        self._input_layers = [_TORSO_INPUT, *(f"rows.{k.name}" for k in self._kinds if k.width)]
        for index, layer in enumerate(self._input_layers):
            inputs = shapes[f"{layer}.weight"][1]
            self.register_buffer(f"mean_{index}", torch.zeros(inputs))
            self.register_buffer(f"scale_{index}", torch.ones(inputs))
        self._action_rows = action_rows(spec)
        kinds = np.arange(len(spec.kinds))
        self._kind_of_input = np.repeat(kinds, [kind.width for kind in spec.kinds])
        self._kind_of_action = np.repeat(kinds, [len(kind.actions) for kind in spec.kinds])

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
        """The first layer for raw observations: its matrix [float, unit] and its biases."""
        layer, mean, scale = self._standards()[0]
        weight = self._learnt(f"{layer}.weight") * scale
        return weight.T, torch.addmv(self._learnt(f"{layer}.bias"), weight, mean, alpha=-1)

    def _head_input(self) -> tuple[Tensor, Tensor]:
        """The matrix for the raw rows of all kinds, one after another, and each action's biases."""
        names = [f"rows.{kind.name}" for kind in self._kinds]
        matrix = torch.cat([self._learnt(f"{name}.weight") for name in names], dim=1).T
        biases = torch.stack([self._learnt(f"{name}.bias") for name in names])
        if standards := self._standards()[1:]:
            _, means, scales = zip(*standards, strict=True)
            matrix = matrix * torch.cat(scales)[:, None]
            shifts = matrix * -torch.cat(means)[:, None]
            biases = biases.index_add(0, self.tensor(self._kind_of_input), shifts)
        of_actions = biases.index_select(0, self.tensor(self._kind_of_action))
        return matrix, self._learnt("actions") + of_actions

    def _by_kind(self, matrix: Tensor) -> list[tuple[MoveKind, Tensor]]:
        parts = torch.split(matrix, [kind.width for kind in self._kinds])
        return list(zip(self._kinds, parts, strict=True))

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

    def _with_pooled(self, observations: Tensor) -> Tensor:
        if self.pooling is None:
            return observations
        return torch.cat([observations, self.pooling(observations)], dim=1)

    def torso(self, observations: Tensor) -> Tensor:
        matrix, biases = self._torso_input()
        return self._after_first_layer(self._with_pooled(observations) @ matrix + biases)

    def _sparse_torso(self, batch: Minibatch) -> Tensor:
        size, (matrix, biases) = self.spec.observation_size, self._torso_input()
        observations = sparse_observations(batch.store, batch.indices, size)
        if self.pooling is not None:
            matrix, of_pooled = torch.split(matrix, [size, len(matrix) - size])
            biases = torch.addmm(biases, self.pooling.of_sparse(observations), of_pooled)
        return self._after_first_layer(sparse_product(observations, matrix) + biases)

    def heads(self, features: Tensor, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of all actions, and the values."""
        if self._kinds:
            matrix, biases = self._head_input()
            pairs = self._by_kind(matrix)
            own = torch.cat([_rows_of(kind, observations) @ part for kind, part in pairs], dim=1)
            logits = self._logits(own + biases + self._linear("scorer.0", features)[:, None])
        else:
            logits = self._last_layer(features)
        return masked(logits, masks != 0), self._values(features)

    def with_memory(self, features: Tensor, sequences: Sequences | None) -> Tensor:
        return features

    def score(self, batch: Minibatch) -> tuple[Tensor, Tensor]:
        """On the CPU it skips the observations' zeros, and the actions that are not scored."""
        if self.device.type != "cpu":
            return super().score(batch)
        features = self.with_memory(self._sparse_torso(batch), batch.sequences)
        actions, filled = map(self.tensor, listed_actions(batch.scored_actions))
        if self._kinds:
            matrix, biases = self._head_input()
            rows = batch.store, batch.indices, batch.scored_actions, self._action_rows, len(matrix)
            stacked = torch.cat([matrix, biases, self._linear("scorer.0", features)])
            listed = self._logits(sparse_product(sparse_actions(*rows), stacked))
            logits = torch.full(filled.shape, ILLEGAL).masked_scatter(filled, listed)
        else:
            logits = masked(self._last_layer(features).gather(1, actions), filled)
        return logits, self._values(features)

    @torch.no_grad()
    def calibrate(self, game_spec: GameSpec, seed: int) -> None:
        """Measure each input's mean and spread in random play."""
        super().calibrate(game_spec, seed)
        observations, masks = map(torch.from_numpy, _random_play(game_spec, seed))
        if self.pooling is not None:
            self.pooling.calibrate(observations)
        inputs = {_TORSO_INPUT: (self._with_pooled(observations), _TORSO_GAIN, _TORSO_FLOOR)}
        for kind in self._kinds:
            legal = _rows_of(kind, observations)[masks[:, kind.actions] != 0]
            inputs[f"rows.{kind.name}"] = legal, _ROWS_GAIN, _ROWS_FLOOR
        for layer, mean, scale in self._standards():
            sample, gain, floor = inputs[layer]
            if len(sample):
                mean.copy_(sample.mean(dim=0))
                scale.copy_(gain / (sample.var(dim=0, correction=0) + floor).sqrt())
        self._favour_pooled_inputs(self._standards()[0][2])

    def _favour_pooled_inputs(self, scale: Tensor) -> None:
        """Weights for single rows of a long field see few samples, so they mostly learn noise."""
        scale[self.spec.observation_size :] *= _POOLED_GAIN
        for field in self.spec.pooled_fields:
            rows = field.size // field.shape[-1]
            scale[field.offset : field.offset + field.size] *= min(1, math.sqrt(_FEW_ROWS / rows))


class RowsNetwork(TorsoAndHeads):
    """`--network rows`, and `mlp` if the spec has no policy head."""

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__(ROWS, spec)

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
            for kind, part in self._by_kind(matrix):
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


def _random_play(game_spec: GameSpec, seed: int) -> tuple[Array, Array]:
    batch = Batch(game_spec, 64, skip_forced=True)
    batch.reset(seed)
    observations, masks = [], []
    for _ in range(100):
        for _ in range(5):
            step = batch.step(batch.random_actions())
        observations.append(step.observation.copy())
        masks.append(step.action_mask.copy())
    return np.concatenate(observations), np.concatenate(masks)
