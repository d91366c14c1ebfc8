"""DQN: SB3's update, with masks in exploration, in the greedy choice and in the target."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper

from vexzoo.agents.policy.network import masks_of
from vexzoo.envs.common.validation import checked_count, require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.learner import Task, sb3_model
from vexzoo.training.algorithms.policies import MaskedQPolicy
from vexzoo.training.algorithms.rollout import ENDED, OPEN, Decisions, Rollout
from vexzoo.training.settings import DQNSettings
from vexzoo.training.wrappers.vec_env import SeatVecEnv


class QLearning:
    league_temperature = 1.0

    def __init__(self, task: Task, settings: DQNSettings) -> None:
        self.settings, env = settings, WithMasks(task.env)
        floats = int(np.prod(env.observation_space.shape or ()))
        self._replay = _Replay(settings.buffer_size, floats, task.seed, settings.device)
        usual = {"train_freq": 1}
        self.model = sb3_model(MaskedDQN, task, settings, usual, policy=MaskedQPolicy, env=env)
        self.model.replay_buffer = self._replay  # type: ignore[assignment]
        self.network = self.model.policy.network
        steps = checked_count("sb3: train_freq", settings.sb3.get("train_freq", 1), most=10**6)
        self.rollout = Rollout(
            task.env, self.network.frozen(), steps, settings.gamma, task.seed, settings.n_steps
        )
        require(not self.rollout.has_memory, "dqn takes no network with a memory: use ppo")
        self.model.policy.q_net.in_a_run = self.model.policy.q_net_target.in_a_run = True

    def start(self) -> None:
        model = self.model
        if model.num_timesteps == 0:
            model.q_net_target.load_state_dict(model.q_net.state_dict())
        model.learning_starts += model.num_timesteps  # the replay buffer is not kept

    def choose(self, decisions: Decisions) -> Array:
        self.model._on_step()  # the target network and the rate of exploration
        rng, legal = self.rollout.rng, decisions.legal_actions
        explores = rng.random(len(legal)) < self.model.exploration_rate
        choices = np.where(explores, rng.integers(legal[:, 0]), decisions.logits.argmax(axis=1))
        actions: Array = legal[np.arange(len(legal)), 1 + choices].astype(np.int64)
        return actions

    def update(self) -> None:
        self._store_transitions()
        if self.model.num_timesteps > self.model.learning_starts and self._replay.size:
            self.model.train(self.settings.gradient_steps, self.settings.batch_size)

    def _store_transitions(self) -> None:
        """Move the decisions whose next `n_steps` rewards are known to the replay buffer."""
        rollout = self.rollout
        places, later, rewards, discounts = n_step_transitions(rollout, self.settings.n_steps)
        seen, seen_later = (
            np.hstack([rollout.observations[each], masks_of(rollout.legal_actions[each])])
            for each in (places, later)
        )
        self._replay.add(seen, rollout.actions[places], seen_later, rewards, discounts)
        rollout.drop(places)


def n_step_transitions(rollout: Rollout, n: int) -> tuple[Array, Array, Array, Array]:
    """The decisions whose next `n` rewards are known, and for each the one `n` later in its seat,
    the sum of the discounted rewards between, and the discount of the later one's value.

    Where the game ends first, the discount is 0 and the later decision is the same one.
    """
    reached, rewards = np.arange(rollout.size), np.zeros(rollout.size, np.float32)
    for step in range(n):
        going = reached >= 0
        rewards[going] += rollout.gamma**step * rollout.rewards[reached[going]]
        reached[going] = rollout.following[reached[going]]
    places = np.flatnonzero(reached != OPEN)
    ended = reached[places] == ENDED
    later = np.where(ended, places, reached[places])
    return places, later, rewards[places], rollout.gamma**n * ~ended


class _Replay:
    """SB3's own buffer needs each seat's steps in a column of their own."""

    def __init__(self, capacity: int, floats: int, seed: int, device: str) -> None:
        seen, seen_later = np.zeros((2, capacity, floats), np.float32)
        rewards, discounts = np.zeros((2, capacity, 1), np.float32)
        actions = np.zeros((capacity, 1), np.int64)
        self._columns: list[Array] = [seen, actions, seen_later, rewards, discounts]
        self._added, self.size = 0, 0
        self._rng, self._device = np.random.default_rng([seed, 1]), device

    def add(self, *transitions: Array) -> None:
        count, capacity = len(transitions[0]), len(self._columns[0])
        places = (self._added + np.arange(count)) % capacity
        for column, new in zip(self._columns, transitions, strict=True):
            column[places] = new.reshape(count, column.shape[1])
        self._added += count
        self.size = min(self._added, capacity)

    def sample(self, batch_size: int, env: Any = None) -> ReplayBufferSamples:
        places = self._rng.integers(self.size, size=batch_size)
        seen, actions, seen_later, rewards, discounts = (
            torch.as_tensor(column[places], device=self._device) for column in self._columns
        )
        dones = torch.zeros_like(rewards)  # a game's end has a discount of 0
        return ReplayBufferSamples(seen, actions, seen_later, dones, rewards, discounts)


class WithMasks(VecEnvWrapper):
    """Appends the action mask to each observation."""

    def __init__(self, env: SeatVecEnv) -> None:
        box = env.game_spec.layout.box(env.game_spec.layout.observation_size)
        self._no_actions = none = np.zeros(env.game_spec.num_actions, np.float32)
        self._masks = env.action_masks
        super().__init__(env, spaces.Box(np.append(box.low, none), np.append(box.high, none + 1)))

    def _joined(self, observations: Any) -> Array:
        return np.concatenate([observations, self._masks()], axis=1, dtype=np.float32)

    def reset(self) -> Array:
        return self._joined(self.venv.reset())

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.venv.step_wait()
        for row in np.flatnonzero(ended):
            last = infos[row]["terminal_observation"]
            infos[row]["terminal_observation"] = np.append(last, self._no_actions)
        return self._joined(observations), rewards, ended, infos


class MaskedDQN(DQN):
    """Its observations are those of `WithMasks`."""

    policy: MaskedQPolicy

    def predict(
        self,
        observation: Any,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
    ) -> tuple[Array, tuple[Array, ...] | None]:
        """Each game explores by itself, among its legal actions."""
        actions, state = self.policy.predict(observation, state, episode_start)
        if deterministic:
            return actions, state
        masks = np.asarray(observation)[..., self.policy.spec.observation_size :]
        random_actions = (masks * (1 + np.random.random(masks.shape))).argmax(axis=-1)
        explores = np.random.random(actions.shape) < self.exploration_rate
        return np.where(explores, random_actions, actions), state

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[Array, Array]:
        # For those who call `learn` on a loaded model: SB3's warm-up samples all actions.
        self.exploration_rate = self.exploration_schedule(self._current_progress_remaining)
        actions, _ = self.predict(self._last_obs)
        return actions, actions
