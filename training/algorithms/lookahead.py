"""A learner that tries several actions in each position, where PPO tries one.

The trials of a position share their luck, so their differences are far less noisy than PPO's
advantages. The scores are fitted to those differences, and the values to the games' returns.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch import Tensor

from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.benchmarks.arenas.matches import need_history
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.ppo import ScoringPolicy
from vexzoo.training.algorithms.trials import Leaves, Trials, pick_trials
from vexzoo.training.runs.settings import LookaheadSettings
from vexzoo.training.wrappers.vec_env import SeatVecEnv

_SCORE_WEIGHT = 0.05  # of the scores' loss beside the values', once its noise is divided out
_VALUE_ONLY_SHARE = 0.5  # of the positions without trials; neighbours in a game tell much the same


@dataclass(frozen=True)
class _Lesson:
    """Some positions of one step of the games."""

    step: int
    rows: Array
    observations: Array
    paid: Array  # of that step's reward, before the position
    worths: Array  # [position, action]: what its trial brought; NaN without one


class Lookahead(MaskablePPO):
    """It keeps PPO's policy, loop and files, so `MaskablePPO.load` reads its model."""

    policy: ScoringPolicy

    def set_up(self, env: SeatVecEnv, settings: LookaheadSettings, seed: int) -> None:
        require(
            not need_history(env.games.agents),
            "lookahead plays copies of its games, which would mislead an agent that remembers: "
            "its opponents must be built-in agents or policies",
        )
        self._seat_env, self._settings, self._chance = env, settings, np.random.default_rng(seed)
        self._trials = Trials(env.games, settings.trials, self._chance)
        self._player = PolicyAgent(env.game_spec, "learner", 0, self.policy.network.export())
        self._lessons: list[_Lesson] = []

    def _excluded_save_params(self) -> list[str]:
        ours = ["_seat_env", "_settings", "_chance", "_trials", "_player", "_lessons", "_returns"]
        return super()._excluded_save_params() + ours

    @torch.no_grad()
    def collect_rollouts(self, env: Any, callback: Any, *_: Any, **__: Any) -> bool:
        callback.on_rollout_start()
        self._player.adopt(self.policy.network.export())
        self._lessons = []
        values, rewards, goes_on = np.zeros((3, self.n_steps + 1, self.n_envs), np.float32)
        observations = np.asarray(self._last_obs)
        for step in range(self.n_steps):
            actions, values[step] = self._study(step, observations)
            observations, rewards[step], ended, infos = env.step(actions)
            goes_on[step] = self.gamma * ~ended
            finished = np.flatnonzero(ended)
            for row in (row for row in finished if infos[row]["TimeLimit.truncated"]):
                last = infos[row]["terminal_observation"][None]
                rewards[step, row] += self.gamma * self._values(last)[0]
            self._update_info_buffer([infos[row] for row in finished])
        self._last_obs = observations
        self.num_timesteps += self.n_steps * self.n_envs
        self._returns = values.copy()
        self._returns[-1] = values[-1] = self._values(observations)
        for step in reversed(range(self.n_steps)):
            later = values[step + 1] + self.gae_lambda * (
                self._returns[step + 1] - values[step + 1]
            )
            self._returns[step] = rewards[step] + goes_on[step] * later
        return True

    def _values(self, observations: Array) -> Array:
        return self.policy.predict_values(torch.from_numpy(observations))[:, 0].numpy()

    def _worths(self, leaves: Leaves) -> Array:
        later = self.gamma * self._values(leaves.observations) * leaves.undecided
        worths: Array = leaves.rewards + later
        return worths

    def _study(self, step: int, observations: Array) -> tuple[Array, Array]:
        """Note what there is to learn here. Return the actions to play, and the values."""
        settings, masks = self._settings, self._seat_env.action_masks()
        scores, values = (
            each.numpy() for each in self.policy.network(torch.from_numpy(observations), masks)
        )
        rows, tried = pick_trials(scores, masks, settings.trials, settings.reach, self._chance)
        worths = np.full(masks.shape, np.nan, np.float32)
        worths[rows, tried] = self._worths(
            self._trials.play(rows, tried, self._player, settings.legs)
        )
        drawn = self._chance.random(self.n_envs) < _VALUE_ONLY_SHARE
        kept = np.union1d(rows, np.flatnonzero(drawn))
        unpaid = np.zeros(len(kept))
        self._lessons.append(_Lesson(step, kept, observations[kept], unpaid, worths[kept]))
        scores[masks] += self._chance.gumbel(size=np.count_nonzero(masks))  # samples the softmax
        actions = scores.argmax(axis=1)
        if settings.legs % 2 == 1:
            self._study_waiting(step, actions)
        return actions, values[:, 0]

    def _study_waiting(self, step: int, actions: Array) -> None:
        """Trials with an odd number of legs stop on others' turns, which need values too."""
        after = self._trials.play(self._seat_env.games.rows, actions, self._player, legs=0)
        rows = np.flatnonzero(after.waiting)
        untried = np.full((len(rows), self.policy.wiring.num_actions), np.nan, np.float32)
        lesson = _Lesson(step, rows, after.observations[rows], after.rewards[rows], untried)
        self._lessons.append(lesson)

    def train(self) -> None:
        self._update_learning_rate(self.policy.optimizer)
        lessons, network = self._lessons, self.policy.network
        observations = np.concatenate([each.observations for each in lessons])
        worths = np.concatenate([each.worths for each in lessons])
        targets = np.concatenate([self._returns[e.step, e.rows] - e.paid for e in lessons])
        parts = -(-len(targets) // self._settings.batch_size)
        for _ in range(self.n_epochs if parts else 0):
            for part in np.array_split(self._chance.permutation(len(targets)), parts):
                tried = ~np.isnan(worths[part])
                scores, values = network(torch.from_numpy(observations[part]), tried)
                value_loss = (values[:, 0] - torch.from_numpy(targets[part])).square().mean()
                score_loss = self._score_loss(scores, worths[part], tried)
                self.policy.optimizer.zero_grad()
                torch.autograd.backward(value_loss + score_loss)
                torch.nn.utils.clip_grad_norm_(network.parameters(), self.max_grad_norm)
                self.policy.optimizer.step()
            self.logger.record("train/value_loss", value_loss.item())
        trials = np.count_nonzero(~np.isnan(worths))
        self.logger.record("train/trials_a_step", trials / (self.n_steps * self.n_envs))

    def _score_loss(self, scores: Tensor, worths: Array, tried: Array) -> Tensor:
        """Within a position, the scores should differ as the trials' worths do."""
        places, unit = np.flatnonzero(tried), self._settings.score_unit
        rows = torch.from_numpy(places // tried.shape[1])
        errors = unit * scores.view(-1).index_select(0, torch.from_numpy(places))
        errors = errors - torch.from_numpy(worths.ravel()[places])
        sums = torch.zeros(len(tried)).index_add(0, rows, errors)
        errors = errors - (sums / rows.bincount(minlength=len(tried)).clamp(min=1))[rows]
        squares = errors.square().sum()
        noise = (squares.detach() / max(1, len(places))).sqrt().clamp(min=unit)
        return _SCORE_WEIGHT * squares / (len(tried) * unit * noise)
