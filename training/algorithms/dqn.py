"""SB3's DQN with masks in exploration, in the greedy choice and in the target.

The mask rides at the end of the observation, so SB3's replay buffers keep it as they are. The
Q-network gives illegal actions a huge negative value, which masks every maximum that SB3 takes.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from vexzoo.agents.policy.network import Wiring
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.rows import ILLEGAL, TrainableNetwork
from vexzoo.training.wrappers.vec_env import SeatVecEnv

# Actions differ by far less than outcomes do. At this scale the scores also serve as logits.
_VALUE_OF_A_SCORE = 0.05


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


class MaskedQNetwork(QNetwork):
    """A duelling network: the value of the position, plus each legal action's advantage."""

    def __init__(self, wiring: Wiring, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.q_net = nn.Sequential()  # in place of SB3's MLP
        self.network = TrainableNetwork(wiring)

    def forward(self, obs: Any) -> Tensor:
        size = self.network.wiring.observation_size
        legal = obs[:, size:] > 0
        scores, values = self.network(obs[:, :size], legal.numpy())
        choices = legal.sum(dim=1, keepdim=True)
        scores = scores * legal
        advantages = scores - scores.sum(dim=1, keepdim=True) / choices.clamp(min=1)
        # A truncated game has no legal action, and its target is the value of its position.
        q_values: Tensor = values + _VALUE_OF_A_SCORE * advantages
        return q_values.masked_fill(~legal & (choices > 0), ILLEGAL)


class MaskedQPolicy(DQNPolicy):
    q_net: MaskedQNetwork

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: "spaces.Discrete[np.int64]",
        lr_schedule: Schedule,
        wiring: Wiring,
        **arguments: Any,
    ) -> None:
        self.wiring = wiring
        super().__init__(observation_space, action_space, lr_schedule, **arguments)

    @property
    def network(self) -> TrainableNetwork:
        return self.q_net.network

    def make_q_net(self) -> QNetwork:
        return MaskedQNetwork(self.wiring, **self._update_features_extractor(self.net_args))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"wiring": self.wiring}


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
        masks = np.asarray(observation)[..., self.policy.wiring.observation_size :]
        random_actions = (masks * (1 + np.random.random(masks.shape))).argmax(axis=-1)
        explores = np.random.random(actions.shape) < self.exploration_rate
        return np.where(explores, random_actions, actions), state

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[Array, Array]:
        # SB3's own warm-up samples the whole action space.
        self.exploration_rate = self.exploration_schedule(self._current_progress_remaining)
        actions, _ = self.predict(self._last_obs)
        return actions, actions
