"""Rollout policy iteration: it tries several actions in a position, where PPO tries one.

The trials of a position share their random numbers, so their differences are far less noisy than
PPO's advantages. The logits are fitted to those differences, and the values to the games' returns.
"""

from typing import Any

import numpy as np
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.base import OnPolicySeatAlgorithm
from vexzoo.training.algorithms.policies import learning_rates
from vexzoo.training.algorithms.trials import Trials, pick_trials
from vexzoo.training.envs.pools import may_remember
from vexzoo.training.envs.seat import SeatGames
from vexzoo.training.networks.trainable import Minibatch
from vexzoo.training.settings import LookaheadSettings, default_settings

_DEFAULTS = default_settings(LookaheadSettings)
_PPO_ONLY = ("clip_range", "clip_range_vf", "normalize_advantage", "ent_coef", "target_kl")
_VALUE_ONLY_SHARE = 0.5  # of the positions without trials; neighbours in a game tell much the same
# Of the positions, where all legal actions count as equal. An action that looked bad while the
# policy was still poor would otherwise never be tried again.
_EXPLORED_SHARE = 0.02
# A logit of 1 stands for this part of the mean distance of a trial from its position's mean.
_UNIT_PER_SPREAD = 0.11
# Of a win. A table that stalls has little spread, and a sharper policy would keep that habit.
_LEAST_UNIT = 0.004
_UNIT_RATE = 0.2  # of its moving average, for each rollout


class Lookahead(OnPolicySeatAlgorithm):
    """Rollout policy iteration as an SB3 algorithm. It is the default learner.

    Use it as `Lookahead("RowsPolicy", make_vec(game)).learn(steps)`.
    `vexzoo train --help` explains the arguments. It also takes those that all SB3 algorithms have.
    """

    defaults = _DEFAULTS
    snapshot_temperature = 0.0  # sampling would pull the trials of a position apart
    unit = 0.0  # the return that a logit of 1 stands for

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
        trials: int = _DEFAULTS.trials,
        legs: int = _DEFAULTS.legs,
        reach: float = _DEFAULTS.reach,
        score_unit: float | None = None,
        policy_weight: float = _DEFAULTS.policy_weight,
        **arguments: Any,
    ) -> None:
        for name in (*_PPO_ONLY, "vf_coef"):
            require(name not in arguments, f"{name} would have no effect: it is PPO's")
        self.trials, self.legs, self.reach = trials, legs, reach
        self.score_unit, self.policy_weight = score_unit, policy_weight
        sizes = learning_rate, n_steps, batch_size, n_epochs, gamma, gae_lambda
        super().__init__(policy, env, *sizes, **arguments)

    def _setup_buffers(self) -> None:
        super()._setup_buffers()
        env, column = self.seat_env, self.decisions.column
        require(
            not any(may_remember(each) for games in env.tables.values() for each in games.agents),
            "lookahead plays copies of its games, which would mislead an agent that remembers: "
            "its opponents must be built-in agents or policies without a memory",
        )
        require(
            not self.decisions.memories.size, "lookahead takes no network with a memory: use ppo"
        )
        self.copies: dict[SeatGames, Trials] = {}
        self.tried = column(np.int16, 1 + self.trials)  # a count, and the actions
        self.q_estimates = column(np.float32, self.trials)
        # Trials with an odd number of legs stop on others' turns, which need values too.
        self.afterstates = column(
            np.float32, self.decisions.observations.shape[1] * (self.legs % 2)
        )
        self.afterstate_rewards = column(np.float32)  # paid before it; NaN where there is none

    def _excluded_save_params(self) -> list[str]:
        own = ["copies", "tried", "q_estimates", "afterstates", "afterstate_rewards"]
        return [*super()._excluded_save_params(), *own]

    def choose(self, new: slice, logits: Array) -> Array:
        """Sample an action, and try it and its rivals out in copies of the game."""
        legal, explored = self.decisions.legal_actions[new], self.rng.random(len(logits))
        logits = np.where((explored < _EXPLORED_SHARE)[:, None] & np.isfinite(logits), 0, logits)
        picked = pick_trials(logits, self.trials, self.reach, self.rng)
        tried = np.take_along_axis(legal, 1 + picked, axis=1)
        self.tried[new, 0] = (picked >= 0).sum(axis=1)
        self.tried[new, 1 : 1 + tried.shape[1]] = tried
        choices, earlier, self.copies = super().choose(new, logits), self.copies, {}
        self.afterstate_rewards[new] = np.nan
        for table, games in self.seat_env.in_play():
            copies = earlier.get(games) or Trials(games, self.trials * self.n_envs, self.rng)
            self.copies[games], network = copies, self.player.at(table)
            rows, slots = np.nonzero((picked >= 0) & games.dealt[:, None])
            if len(rows):
                leaves = copies.play(rows, tried[rows, slots], network, self.legs)
                none, memory = np.zeros_like(legal[rows]), network.initial_memory(len(rows))
                values = network.outputs(leaves.observations, none, memory).values
                estimates = leaves.rewards + self.gamma * values * leaves.undecided
                self.q_estimates[new.start + rows, slots] = estimates
            if self.afterstates.size:
                rows = games.rows
                after = copies.play(rows, legal[rows, 1 + choices[rows]], network, legs=0)
                own, floats = new.start + rows, after.observations.shape[1]
                self.afterstates[own, :floats], self.afterstates[own, floats:] = (
                    after.observations,
                    0,
                )
                self.afterstate_rewards[own] = np.where(after.waiting, after.rewards, np.nan)
        return choices

    def train(self) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        closed = self.decisions.closed()
        self._update_unit(closed)
        for _ in range(self.n_epochs):
            drawn = self.rng.random(len(closed)) < _VALUE_ONLY_SHARE
            batches = self.minibatches(closed[(self.tried[closed, 0] > 0) | drawn])
            waiting = self.rng.permutation(closed[~np.isnan(self.afterstate_rewards[closed])])
            for number, batch in enumerate(batches):
                self.descend(self.loss(batch, waiting[number :: len(batches)]))
        self._n_updates += self.n_epochs

    def _update_unit(self, closed: Array) -> None:
        """Follow the spread of the trials, so that nothing depends on the scale of the rewards."""
        counts, estimates = self.tried[closed, :1], self.q_estimates[closed]
        is_tried = np.arange(self.trials) < counts
        means = (estimates * is_tried).sum(axis=1, keepdims=True) / np.maximum(counts, 1)
        mine = np.abs(estimates - means)[is_tried].sum(), is_tried.sum(), len(closed)
        distance, trials, steps = self.workers.gather(mine).sum(axis=0).tolist()
        win = self.network.value_scale.item()
        derived = max(_LEAST_UNIT * win, _UNIT_PER_SPREAD * distance / max(trials, 1))
        now = self.score_unit * win if self.score_unit else derived
        self.unit += (now - self.unit) * (_UNIT_RATE if self.unit else 1)
        self.logger.record("train/score_unit", self.unit)
        self.logger.record("train/trials_a_step", trials / max(steps, 1))

    def loss(self, batch: Minibatch, waiting: Array) -> Tensor:
        """The loss of a minibatch, and of the afterstates of the decisions in `waiting`."""
        indices, returns, tensor = batch.indices, self.decisions.returns, self.network.tensor
        store, rows, legal, tried = batch.store, indices, batch.legal_actions, self.tried[indices]
        targets, tables = returns[indices], self.decisions.tables[np.append(indices, waiting)]
        if len(waiting):
            store = np.concatenate([store[indices], self.afterstates[waiting]])
            rows = np.arange(len(store))
            legal, tried = (np.pad(each, ((0, len(waiting)), (0, 0))) for each in (legal, tried))
            targets = np.concatenate([targets, returns[waiting] - self.afterstate_rewards[waiting]])
        logits, values = self.network.score(
            Minibatch(store, rows, legal, tried, None, batch.sweep, tables)
        )
        value_loss = self.value_loss(values, targets)

        # Within a position, the logits should differ as the trials' Q estimates do.
        counts, slots = self.tried[indices, :1], logits.shape[1]
        is_tried = tensor(np.arange(slots) < counts)
        wanted = tensor(self.q_estimates[indices, :slots] / self.unit)
        errors = (logits[: len(indices)] - wanted) * is_tried
        means = errors.sum(dim=1, keepdim=True) / tensor(np.maximum(counts, 1))
        squares = ((errors - means) * is_tried).square().sum()
        noise = (squares.detach() / max(1, int(counts.sum()))).sqrt().clamp(min=1)
        policy_loss = squares / (noise * len(rows))

        self.logger.record_mean("train/value_loss", value_loss.item())
        self.logger.record_mean("train/trial_noise", self.unit * noise.item())
        return value_loss + self.policy_weight * policy_loss
