"""The network of `agents/network.py` as a torch module."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from vexzoo.agents.policy.network import Kind, Network, Wiring
from vexzoo.envs import Batch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

ILLEGAL = -1e8  # the score of an illegal action; finite, so that 0 × it is 0

# An input is multiplied by gain / sqrt(its variance + floor). The floor keeps rare inputs small.
# The whole observation has a lower gain, or its many inputs would drown an action's own few.
_CONTEXT_GAIN, _CONTEXT_FLOOR = 0.3, 0.05
_ROWS_GAIN, _ROWS_FLOOR = 1.0, 0.01


class _Candidates:
    """The legal actions of a batch as pairs of a game and an action, in the order of actions."""

    def __init__(self, masks: Array) -> None:
        games, actions = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
        order = np.argsort(actions.astype(np.int16), kind="stable")
        self.games: Array = games[order]
        self.actions: Array = actions[order]

    def rows_by_kind(self, wiring: Wiring, observations: Array) -> Iterator[tuple[Kind, Array]]:
        ends = np.searchsorted(self.actions, [kind.actions.stop for kind in wiring.kinds]).tolist()
        for kind, (start, end) in zip(wiring.kinds, pairwise([0, *ends]), strict=True):
            if start < end:
                yield (
                    kind,
                    _rows_of(kind, observations, self.games[start:end], self.actions[start:end]),
                )


def _rows_of(kind: Kind, observations: Array, games: Array, actions: Array) -> Array:
    shape, places = (len(observations), len(kind.actions), -1), actions - kind.actions.start
    rows: list[Array] = [observations[:, at].reshape(shape)[games, places] for at in kind.pieces]
    if len(rows) == 1:
        return rows[0]
    return np.concatenate([np.empty((len(games), 0), np.float32), *rows], axis=1)


def _linear(weights: dict[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    return nn.functional.linear(inputs, weights[f"{name}.weight"], weights[f"{name}.bias"])


def _first_weights(name: str, shape: tuple[int, ...]) -> Tensor:
    if len(shape) == 1 or name == "actions" or 0 in shape:
        return torch.zeros(shape)
    gain = {"score.weight": 0.01, "value.weight": 0.1, "scorer.0.weight": 0.3}.get(name, 1.0)
    return torch.randn(shape) * gain / math.sqrt(shape[1])


class TrainableNetwork(nn.Module):
    """It learns on standardised inputs. That is folded into the weights, so it costs no time."""

    def __init__(self, wiring: Wiring) -> None:
        super().__init__()
        self.wiring = wiring
        shapes = wiring.shapes()
        self._names = list(shapes)
        self.learnt = nn.ParameterList(_first_weights(*each) for each in shapes.items())
        rows = [f"rows.{kind.name}" for kind in wiring.kinds if kind.width and wiring.scorer]
        self._input_layers = ["context.0", *rows]
        for place, layer in enumerate(self._input_layers):
            inputs = shapes[f"{layer}.weight"][1]
            self.register_buffer(f"mean_{place}", torch.zeros(inputs))
            self.register_buffer(f"scale_{place}", torch.ones(inputs))

    def _standards(self) -> list[tuple[str, Tensor, Tensor]]:
        return [
            (layer, getattr(self, f"mean_{place}"), getattr(self, f"scale_{place}"))
            for place, layer in enumerate(self._input_layers)
        ]

    def _folded(self) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = dict(zip(self._names, self.parameters(), strict=True))
        for layer, mean, scale in self._standards():
            weight = weights[f"{layer}.weight"] = weights[f"{layer}.weight"] * scale
            weights[f"{layer}.bias"] = torch.addmv(weights[f"{layer}.bias"], weight, mean, alpha=-1)
        return weights

    def forward(self, observations: Tensor, masks: Array) -> tuple[Tensor, Tensor]:
        """The scores [games, actions], `ILLEGAL` where the mask is 0, and the values [games, 1]."""
        weights, legal = self._folded(), _Candidates(masks)
        context = observations = observations.float()
        for depth in range(len(self.wiring.context)):
            context = _linear(weights, f"context.{depth}", context).relu_()
        scores = torch.full((masks.size,), ILLEGAL)
        if len(legal.games):
            places = torch.from_numpy(legal.games * masks.shape[1] + legal.actions)
            if self.wiring.scorer:
                found = self._score_by_rows(weights, observations.numpy(), context, legal)
            else:
                found = _linear(weights, "score", context).view(-1).index_select(0, places)
            scores.index_copy_(0, places, found)
        return scores.view(masks.shape), _linear(weights, "value", context)

    def _score_by_rows(
        self, weights: dict[str, Tensor], observations: Array, context: Tensor, legal: _Candidates
    ) -> Tensor:
        kinds = legal.rows_by_kind(self.wiring, observations)
        hidden = torch.cat(
            [_linear(weights, f"rows.{kind.name}", torch.from_numpy(rows)) for kind, rows in kinds]
        )
        hidden += _linear(weights, "scorer.0", context).index_select(
            0, torch.from_numpy(legal.games)
        )
        hidden += weights["actions"].index_select(0, torch.from_numpy(legal.actions))
        for depth in range(1, len(self.wiring.scorer)):
            hidden = _linear(weights, f"scorer.{depth}", hidden.relu_())
        return _linear(weights, "score", hidden.relu_()).view(-1)

    @torch.no_grad()
    def export(self) -> Network:
        """A copy that plays without torch."""
        weights = {name: each.detach().numpy().copy() for name, each in self._folded().items()}
        return Network(self.wiring, weights)

    @torch.no_grad()
    def copy_from(self, network: Network) -> None:
        """Become the same function as a network of the same wiring."""
        weights = {name: torch.tensor(each) for name, each in network.weights.items()}
        for layer, mean, scale in self._standards():
            weights[f"{layer}.bias"] += weights[f"{layer}.weight"] @ mean
            weights[f"{layer}.weight"] /= scale
        for name, parameter in zip(self._names, self.parameters(), strict=True):
            parameter.copy_(weights[name])

    def calibrate(self, game_spec: GameSpec, seed: int) -> None:
        """Measure each input's mean and spread in random play. Call it before any learning."""
        observations, masks = _random_play(game_spec, seed)
        rows = _Candidates(masks).rows_by_kind(self.wiring, observations)
        inputs = {f"rows.{kind.name}": (each, _ROWS_GAIN, _ROWS_FLOOR) for kind, each in rows}
        inputs["context.0"] = observations, _CONTEXT_GAIN, _CONTEXT_FLOOR
        for layer, mean, scale in self._standards():
            if layer in inputs:
                sample, gain, floor = inputs[layer]
                mean.copy_(torch.from_numpy(sample.mean(axis=0)))
                scale.copy_(torch.from_numpy(gain / np.sqrt(sample.var(axis=0) + floor)))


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
