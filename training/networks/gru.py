"""`--network gru`: the rows network, with a GRU between its torso and its heads."""

import torch
from torch import Tensor, nn

from vexzoo.agents.policy.network import NetworkSpec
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
