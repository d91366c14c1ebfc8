"""A network of your own: attention over the rows of the observation, for any game.

cd examples
vexzoo selfplay verflixxt --network attention_network:RowAttention --out attention
vexzoo arena verflixxt attention,network=attention_network:RowAttention heuristic
"""

import torch
from torch import Tensor, nn

from vexzoo import training

WIDTH, HEADS = 32, 2


class Rows(nn.Module):
    """One field of the observation: a token for each row, and logits for the rows' actions."""

    actions: Tensor

    def __init__(self, spec: training.NetworkSpec, name: str) -> None:
        super().__init__()
        self.field = field = spec.layout[name]
        kinds = [actions for actions in field.actions.values() if actions]
        self.count = len(kinds[0]) if kinds else field.shape[0] if len(field.shape) > 1 else 1
        self.embed = nn.Linear(field.size // self.count, WIDTH)
        self.positions = nn.Parameter(0.1 * torch.randn(self.count, WIDTH))
        self.pointers = nn.Parameter(torch.zeros(len(kinds), WIDTH))
        self.register_buffer("actions", torch.tensor(kinds, dtype=torch.long).flatten())

    def tokens(self, observation: Tensor) -> Tensor:
        rows = self.field.read(observation).reshape(len(observation), self.count, -1)
        tokens: Tensor = self.embed(rows) + self.positions
        return tokens

    def add_logits(self, logits: Tensor, tokens: Tensor) -> Tensor:
        return logits.index_add(1, self.actions, (self.pointers @ tokens.mT).flatten(1))


class RowAttention(nn.Module):
    def __init__(self, spec: training.NetworkSpec) -> None:
        super().__init__()
        self.fields = [Rows(spec, name) for name, field in spec.layout.items() if field.size]
        self.embeddings = nn.ModuleList(self.fields)  # so that torch finds their parameters
        self.attention = nn.TransformerEncoderLayer(
            WIDTH, HEADS, 2 * WIDTH, dropout=0.0, batch_first=True, norm_first=True
        )
        self.policy = nn.Linear(WIDTH, spec.num_actions)  # some actions have no row
        self.value = nn.Linear(WIDTH, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values. Illegal actions are masked for us."""
        tokens = self.attention(torch.cat([rows.tokens(observation) for rows in self.fields], 1))
        summary = tokens.mean(dim=1)
        logits = self.policy(summary)
        by_field = tokens.split([rows.count for rows in self.fields], dim=1)
        for rows, own in zip(self.fields, by_field, strict=True):
            logits = rows.add_logits(logits, own)
        return logits, self.value(summary)[:, 0]
