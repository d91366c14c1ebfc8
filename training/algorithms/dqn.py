"""Duelling DQN with n-step targets. Masks apply in exploration, in the choice and in the target."""

from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import (
    ReplayBufferSamples,
    RolloutReturn,
    Schedule,
    TrainFreq,
)
from stable_baselines3.common.utils import LinearSchedule, polyak_update
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor
from torch.nn import functional

from vexzoo.envs.common.validation import checked_count, require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.base import SeatAlgorithm
from vexzoo.training.algorithms.buffers import ENDED, OPEN, Decisions
from vexzoo.training.algorithms.policies import MaskedQPolicy, learning_rates, q_values
from vexzoo.training.networks.trainable import Minibatch, TrainableNetwork
from vexzoo.training.settings import DQNSettings, default_settings

_DEFAULTS = default_settings(DQNSettings)


class SeatReplayBuffer(ReplayBuffer):
    """All seats' transitions in one column, with their legal actions."""

    def __init__(self, model: "MaskedDQN") -> None:
        super().__init__(
            model.buffer_size, model.observation_space, model.action_space, model.device
        )
        shape = 2, self.buffer_size, 1 + model.seat_env.num_actions
        self.legal_actions, self.next_legal_actions = np.zeros(shape, np.int16)
        self.choices, self.tables = np.zeros((2, self.buffer_size), np.int64)
        self.sweep, self._discount = model.decisions.sweep, model.gamma**model.n_steps

    def _get_samples(self, batch_inds: Array, env: Any = None) -> ReplayBufferSamples:
        samples = super()._get_samples(batch_inds, env)
        return samples._replace(discounts=torch.full_like(samples.rewards, self._discount))

    def take_from(self, decisions: Decisions, n: int, gamma: float) -> None:
        """Move in the decisions whose next `n` rewards are known.

        Each leads to its seat's decision `n` later, and has the discounted rewards in between.
        """
        reached = decisions.indices.copy()
        rewards = np.zeros(len(reached), np.float32)
        for step in range(n):
            going = reached >= 0
            rewards[going] += gamma**step * decisions.rewards[reached[going]]
            reached[going] = decisions.following[reached[going]]
        known = reached != OPEN
        taken, ended = decisions.indices[known], reached[known] == ENDED
        later = np.where(ended, taken, reached[known])
        rows = (self.pos + np.arange(len(taken))) % self.buffer_size
        self.observations[rows, 0] = decisions.observations[taken]
        self.next_observations[rows, 0] = decisions.observations[later]
        self.legal_actions[rows] = decisions.legal_actions[taken]
        self.next_legal_actions[rows] = decisions.legal_actions[later]
        self.actions[rows, 0, 0] = decisions.actions[taken]
        self.choices[rows], self.tables[rows] = decisions.choices[taken], decisions.tables[taken]
        self._discount = gamma**n
        self.rewards[rows, 0], self.dones[rows, 0] = rewards[known], ended
        self.full |= self.pos + len(taken) >= self.buffer_size
        self.pos = (self.pos + len(taken)) % self.buffer_size
        decisions.drop(taken)

    def minibatch(self, rows: Array, following: bool = False) -> Minibatch:
        seen = (self.next_observations if following else self.observations)[:, 0]
        legal = (self.next_legal_actions if following else self.legal_actions)[rows]
        return Minibatch(seen, rows, legal, legal, None, self.sweep, self.tables[rows])


class MaskedDQN(SeatAlgorithm, DQN):
    """Duelling DQN with action masks. It takes the arguments of SB3's `DQN`.

    Use it as `MaskedDQN("RowsPolicy", make_vec(game)).learn(steps)`.
    """

    defaults = _DEFAULTS
    policy_aliases = {"RowsPolicy": MaskedQPolicy}  # noqa: RUF012
    policy: MaskedQPolicy
    replay_buffer: SeatReplayBuffer

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: float | Schedule = learning_rates(_DEFAULTS),  # noqa: B008
        buffer_size: int = _DEFAULTS.buffer_size,
        learning_starts: int = _DEFAULTS.learning_starts,
        batch_size: int = _DEFAULTS.batch_size,
        tau: float = 1.0,
        gamma: float = _DEFAULTS.gamma,
        train_freq: int = 1,
        gradient_steps: int = 1,
        n_steps: int = _DEFAULTS.n_steps,
        target_update_interval: int = 10_000,
        exploration_fraction: float = 0.2,
        exploration_initial_eps: float = 1.0,
        exploration_final_eps: float = 0.05,
        **arguments: Any,
    ) -> None:
        checked_count("train_freq", train_freq, most=10**6)
        require(exploration_fraction > 0, "exploration_fraction must be above 0")
        arguments = {"max_grad_norm": 0.5} | arguments
        arguments |= {"n_steps": n_steps, "target_update_interval": target_update_interval}
        arguments["exploration_fraction"] = exploration_fraction
        arguments["exploration_initial_eps"] = exploration_initial_eps
        arguments["exploration_final_eps"] = exploration_final_eps
        sizes = learning_rate, buffer_size, learning_starts, batch_size, tau, gamma
        super().__init__(policy, env, *sizes, train_freq, gradient_steps, **arguments)

    def _setup_model(self) -> None:
        self._convert_train_freq()
        super()._setup_model()
        self._create_aliases()
        rates = self.exploration_initial_eps, self.exploration_final_eps
        self.exploration_schedule = LinearSchedule(*rates, self.exploration_fraction)

    def _setup_buffers(self) -> None:
        assert isinstance(self.train_freq, TrainFreq)
        steps = self.train_freq.frequency
        self.decisions = Decisions(self.seat_env, self.frozen(), steps, self.n_steps)
        require(not self.decisions.memories.size, "dqn takes no network with a memory: use ppo")
        self.replay_buffer = SeatReplayBuffer(self)

    def choose(self, new: slice, logits: Array) -> Array:
        self._on_step()
        explores = self.rng.random(len(logits)) < self.exploration_rate
        at_random = self.rng.integers(self.decisions.legal_actions[new, 0])
        return np.where(explores, at_random, logits.argmax(axis=1))

    def _on_step(self) -> None:
        self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
        if self.num_timesteps % self.target_update_interval < self.n_envs * self.workers.count:
            tau = self.tau if self.num_timesteps else 1.0
            polyak_update(self.q_net.parameters(), self.q_net_target.parameters(), tau)
            for now, target in zip(self.q_net.buffers(), self.q_net_target.buffers(), strict=True):
                target.copy_(now)
        self.exploration_rate = self.exploration_schedule(self._current_progress_remaining)
        self.logger.record("rollout/exploration_rate", self.exploration_rate)

    def collect_rollouts(  # type: ignore[override]
        self, env: VecEnv, callback: BaseCallback, train_freq: TrainFreq, **arguments: Any
    ) -> RolloutReturn:
        episodes, interval = self._episode_num, arguments.get("log_interval")
        goes_on = self.play_steps(env, callback, train_freq.frequency)
        self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
        self.replay_buffer.take_from(self.decisions, self.n_steps, self.gamma)
        if interval and self._episode_num // interval > episodes // interval:
            self.dump_logs()
        if goes_on:
            callback.on_rollout_end()
        steps = train_freq.frequency * env.num_envs
        return RolloutReturn(steps, self._episode_num - episodes, goes_on)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        replay, tensor = self.replay_buffer, self.network.tensor
        if not self.workers.gather(replay.size()).all():
            return
        for _ in range(gradient_steps):
            rows = self.rng.integers(replay.size(), size=-(-batch_size // self.workers.count))
            with torch.no_grad():
                later = replay.minibatch(rows, following=True)
                best = _listed_q(self.policy.q_net_target.network, later).max(dim=1).values
                discounts = tensor(self.gamma**self.n_steps * (1 - replay.dones[rows, 0]))
                targets = tensor(replay.rewards[rows, 0]) + discounts * best
            listed = _listed_q(self.network, replay.minibatch(rows))
            played, scale = (
                listed.gather(1, tensor(replay.choices[rows, None])),
                self.network.value_scale,
            )
            loss = functional.smooth_l1_loss(played[:, 0] / scale, targets / scale)
            self.descend(loss)
            self.logger.record_mean("train/loss", loss.item())
        self._n_updates += gradient_steps

    def predict(
        self,
        observation: Any,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...] | None]:
        """The masks are passed as to `MaskablePPO`, or appended to the observations."""
        self._require_one_table()
        seen, size = np.asarray(observation, np.float32), self.network.spec.observation_size
        if action_masks is not None:
            masks = np.reshape(action_masks, (*seen.shape[:-1], -1))
            seen = np.concatenate([seen[..., :size], masks], axis=-1, dtype=np.float32)
        require(
            seen.shape[-1] > size, "pass action_masks=, or append the masks to the observations"
        )
        self.policy.set_training_mode(False)
        with torch.no_grad():
            q = self.q_net(self.network.tensor(np.atleast_2d(seen)))
        actions = q.argmax(dim=1).cpu().numpy().reshape(seen.shape[:-1])
        at_random = (seen[..., size:] * (1 + self.rng.random(seen[..., size:].shape))).argmax(-1)
        explores = self.rng.random(actions.shape) < self.exploration_rate * (not deterministic)
        return np.where(explores, at_random, actions), state


def _listed_q(network: TrainableNetwork, batch: Minibatch) -> Tensor:
    """[transition, legal action]"""
    logits, values = network.score(batch)
    is_legal = network.tensor(np.arange(logits.shape[1]) < batch.legal_actions[:, :1])
    return q_values(logits, values, is_legal, network.value_scale)
