"""sb3-contrib's MaskablePPO, with our network as its policy."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from vexzoo.agents.policy.network import Wiring
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.rows import ILLEGAL, TrainableNetwork


class ScoringPolicy(MaskableActorCriticPolicy):
    """It scores only the legal actions, and builds no torch distribution while it learns."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        wiring: Wiring,
        **arguments: Any,
    ) -> None:
        self.wiring = wiring
        super().__init__(observation_space, action_space, lr_schedule, **arguments)

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = TrainableNetwork(self.wiring)
        arguments: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"wiring": self.wiring}

    def _log_odds(self, obs: Any, masks: Any) -> tuple[Tensor, Tensor]:
        shape = len(obs), self.wiring.num_actions
        masks = np.ones(shape, np.bool_) if masks is None else np.asarray(masks).reshape(shape)
        scores, values = self.network(obs, masks)
        return scores.log_softmax(dim=1), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Array | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_odds, values = self._log_odds(obs, action_masks)
        actions = log_odds.argmax(dim=1) if deterministic else _sample(log_odds)
        return actions, values, log_odds.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_odds, values = self._log_odds(obs, action_masks)
        entropy = -(log_odds.softmax(dim=1) * log_odds).sum(dim=1)
        return values, log_odds.gather(1, actions[:, None])[:, 0], entropy

    def get_distribution(self, obs: Any, action_masks: Array | None = None) -> MaskableDistribution:
        log_odds, _ = self._log_odds(obs, action_masks)
        return self.action_dist.proba_distribution(action_logits=log_odds.clamp(min=ILLEGAL))

    def predict_values(self, obs: Any) -> Tensor:
        return self._log_odds(obs, np.zeros((len(obs), self.wiring.num_actions), np.bool_))[1]


def _sample(log_odds: Tensor) -> Tensor:
    """One action a row, from one random number: the first whose running total reaches it."""
    totals = log_odds.softmax(dim=1).cumsum(dim=1)
    # Above 0 and at most the last total, so it never lands on an action without odds.
    draws = (1 - torch.rand(len(totals), 1)) * totals[:, -1:]
    return torch.searchsorted(totals, draws)[:, 0]


class LeanRolloutBuffer(MaskableRolloutBuffer):
    """SB3's buffer without the copies of all observations that it makes for each rollout."""

    _kept: Array | None = None

    def reset(self) -> None:
        super().reset()
        if self._kept is None:
            self._kept = self.observations
        self.observations = self._kept
        self.action_masks = np.ones(self.action_masks.shape, np.bool_)

    @staticmethod
    def swap_and_flatten(arr: Array) -> Array:
        # Minibatches are shuffled, so the order of the steps does not matter.
        return arr.reshape(arr.shape[0] * arr.shape[1], -1)

    def to_torch(self, array: Array, copy: bool = True) -> Tensor:
        return torch.from_numpy(array)  # indexing has made a copy already
