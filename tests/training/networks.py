"""Users' own networks. They are in a module, to be named by it."""

import torch
from torch import nn


class Plain(nn.Module):
    """It has much that a module may have: a lazy layer, dropout and a buffer of infinities."""

    def __init__(self, spec):
        super().__init__()
        self.torso = nn.Sequential(nn.LazyLinear(16), nn.Dropout(0.01), nn.Tanh())
        self.head = nn.Linear(16, spec.num_actions + 1)
        self.register_buffer("floor", torch.tensor(-torch.inf))

    def forward(self, observation, action_mask):
        outputs = self.head(self.torso(observation)).maximum(self.floor)
        # A value that is NaN without a legal action.
        return outputs[:, 1:], outputs[:, 0] + 0 / action_mask.sum(dim=1)


class Remembering(nn.Module):
    """An LSTM, whose two states are stacked, and whose first state is learnt."""

    def __init__(self, spec):
        super().__init__()
        self.cell = nn.LSTMCell(spec.observation_size, 8)
        self.head = nn.Linear(8, spec.num_actions + 1)
        self.first = nn.Parameter(torch.randn(2, 8))

    def initial_state(self, n):
        return self.first.expand(n, 2, 8)

    def forward(self, observation, action_mask, state):
        hidden, cell = self.cell(observation, state.unbind(1))
        outputs = self.head(hidden)
        return outputs[:, 1:], outputs[:, 0], torch.stack([hidden, cell], dim=1)
