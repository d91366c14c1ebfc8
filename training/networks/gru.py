"""`--network gru`: the rows network, with a GRU between its torso and its heads."""

import dataclasses
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from vexzoo.agents.policy.modules import FrozenModule, copied, load_weights
from vexzoo.agents.policy.network import Network, NetworkSpec
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.rows import TorsoAndHeads
from vexzoo.training.networks.trainable import Sequences


class GruNetwork(TorsoAndHeads):
    """The memory is added to the torso's output, so the present need not pass through the gates."""

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__("gru", spec)
        self.cell = nn.GRUCell(spec.torso[-1], spec.torso[-1])

    def initial_state(self, n: int) -> Tensor:
        return self.cell.weight_hh.new_zeros(n, self.cell.hidden_size)

    def forward(
        self, observation: Tensor, action_mask: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        features = self.torso(observation)
        state = self.cell(features, state)
        return *self.heads(features + state, observation, action_mask), state

    def with_memory(self, features: Tensor, sequences: Sequences | None) -> Tensor:
        assert sequences is not None
        states = [self.first_state(sequences)]
        for step in torch.split(features, sequences.batch_sizes):
            states.append(self.cell(step, states[-1][: len(step)]))
        return features + torch.cat(states[1:])

    def frozen(self, weights: Mapping[str, Array] | None = None) -> Network:
        """A policy file has no `logit_scale`, so its weights include that."""
        module = copied(self).eval()
        module.spec = dataclasses.replace(self.spec, logit_scale=1.0)
        module._scale_logits(self.spec.logit_scale)
        if weights is not None:
            load_weights(module, weights, "a checkpoint")
        return FrozenModule(self.name, module.spec, module, str(self.device))

    def copy_from(self, network: Network) -> None:
        super().copy_from(network)
        self._scale_logits(1 / self.spec.logit_scale)

    def _scale_logits(self, factor: float) -> None:
        for name in "score.weight", "score.bias":
            self._learnt(name).detach().mul_(factor)
