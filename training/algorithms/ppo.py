"""PPO on each seat's own transitions, with two optional pulls for self-play.

Policy gradients circle round a mixed equilibrium, and lose any action whose probability comes near
0, as its gradient does too. A pull towards the policy's own moving average, the *magnet*, damps the
circling and vanishes at rest. A log barrier keeps every legal action in play.
"""

from typing import Any

import torch
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import FloatSchedule, explained_variance
from torch import Tensor

from vexzoo.agents.policy.modules import copied
from vexzoo.agents.policy.network import listed_actions
from vexzoo.envs.common.validation import require
from vexzoo.training.algorithms.base import OnPolicySeatAlgorithm
from vexzoo.training.algorithms.policies import learning_rates
from vexzoo.training.networks.trainable import Minibatch, TrainableNetwork
from vexzoo.training.settings import PPOSettings, default_settings

_DEFAULTS = default_settings(PPOSettings)


class SeatPPO(OnPolicySeatAlgorithm):
    """PPO with action masks, which learns from each seat's own transitions.

    Use it as `SeatPPO("RowsPolicy", make_vec(game)).learn(steps)`.
    It takes `MaskablePPO`'s arguments. `vexzoo train --help` explains the others.
    """

    defaults = _DEFAULTS
    magnet: TrainableNetwork | None = None  # it starts as a copy, in a resumed run too

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: float | Schedule = learning_rates(_DEFAULTS),  # noqa: B008
        n_steps: int = _DEFAULTS.n_steps,
        batch_size: int = _DEFAULTS.batch_size,
        n_epochs: int = 1,
        gamma: float = _DEFAULTS.gamma,
        gae_lambda: float = _DEFAULTS.gae_lambda,
        clip_range: float | Schedule = 0.2,
        clip_range_vf: float | Schedule | None = None,
        normalize_advantage: bool = True,
        target_kl: float | None = None,
        vf_coef: float = _DEFAULTS.vf_coef,
        ent_coef: float = _DEFAULTS.ent_coef,
        final_ent_coef: float | None = None,
        magnet_coef: float = 0.0,
        magnet_steps: int = _DEFAULTS.magnet_steps,
        barrier_coef: float = 0.0,
        final_barrier_coef: float | None = None,
        **arguments: Any,
    ) -> None:
        for name, value in ("clip_range", clip_range), ("clip_range_vf", clip_range_vf):
            require(not isinstance(value, int | float) or value > 0, f"{name} must be above 0")
        self.final_ent_coef = final_ent_coef
        self.magnet_coef, self.magnet_steps = magnet_coef, magnet_steps
        self.barrier_coef, self.final_barrier_coef = barrier_coef, final_barrier_coef
        sizes = learning_rate, n_steps, batch_size, n_epochs, gamma, gae_lambda
        clipping = clip_range, clip_range_vf, normalize_advantage
        super().__init__(
            policy, env, *sizes, *clipping, ent_coef, vf_coef, target_kl=target_kl, **arguments
        )

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "magnet"]

    def train(self) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        if self.magnet_coef and self.magnet is None:
            self.magnet = copied(self.network)
        decisions, closed = self.decisions, self.decisions.closed()
        for batch in (each for _ in range(self.n_epochs) for each in self.minibatches(closed)):
            loss, kl = self.loss(batch)
            if self.target_kl is not None and self.workers.gather(kl).mean() > 1.5 * self.target_kl:
                break
            self.descend(loss)
        self._n_updates += self.n_epochs
        if len(closed):
            explained = explained_variance(decisions.values[closed], decisions.returns[closed])
            self.logger.record("train/explained_variance", explained)
        if self.magnet is not None:
            part = min(1.0, self.n_steps * self.n_envs * self.workers.count / self.magnet_steps)
            for mean, now in zip(self.magnet.parameters(), self.network.parameters(), strict=True):
                mean.detach().lerp_(now.detach(), part)

    def loss(self, batch: Minibatch) -> tuple[Tensor, float]:
        """A minibatch's loss, and the KL divergence from the policy that played it."""
        decisions, tensor, rows = self.decisions, self.network.tensor, batch.indices
        left = max(0.0, self._current_progress_remaining)
        logits, values = self.network.score(batch)
        log_probs = logits.log_softmax(dim=1)  # [decision, legal action]

        advantages = decisions.advantages[rows]
        if self.normalize_advantage and len(rows) > 1:
            advantages = (advantages - advantages.mean()) / (advantages.std(ddof=1) + 1e-8)
        chosen = log_probs.gather(1, tensor(decisions.choices[rows, None]))[:, 0]
        log_ratios = chosen - tensor(decisions.log_probs[rows])
        ratios, clip = log_ratios.exp(), FloatSchedule(self.clip_range)(left)
        gains = [tensor(advantages) * each for each in (ratios, ratios.clamp(1 - clip, 1 + clip))]
        policy_loss = -torch.minimum(*gains).mean()

        if self.clip_range_vf is not None:
            before, most = tensor(decisions.values[rows]), FloatSchedule(self.clip_range_vf)(left)
            values = before + (values - before).clamp(-most, most)
        value_loss = self.value_loss(values, decisions.returns[rows])

        entropy = -(log_probs.exp() * log_probs).sum(dim=1).mean()
        ent_coef = _towards(self.ent_coef, self.final_ent_coef, left)
        loss = policy_loss + self.vf_coef * value_loss - ent_coef * entropy

        if barrier_coef := _towards(self.barrier_coef, self.final_barrier_coef, left**2):
            is_legal = tensor(listed_actions(batch.legal_actions)[1])
            loss = loss - barrier_coef * (log_probs * is_legal).sum(dim=1).mean()
        if self.magnet is not None:
            with torch.no_grad():
                average = self.magnet.score(batch)[0].softmax(dim=1)
            loss = loss - self.magnet_coef * (average * log_probs).sum(dim=1).mean()

        kl = (ratios - 1 - log_ratios).mean().item()
        self.logger.record_mean("train/approx_kl", kl)
        self.logger.record_mean("train/policy_gradient_loss", policy_loss.item())
        self.logger.record_mean("train/value_loss", value_loss.item())
        self.logger.record_mean("train/entropy_loss", -entropy.item())
        return loss, kl


def _towards(first: float, last: float | None, left: float) -> float:
    return first if last is None else last + left * (first - last)
