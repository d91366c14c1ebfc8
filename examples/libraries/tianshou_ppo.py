"""Tianshou's PPO learns one seat against fixed opponents.

Its multi-agent algorithms drop the rewards that arrive on other agents' turns, so
`OneAgentEnv` moves the opponents inside the learner's steps.
"""

from typing import Any

import numpy as np
import torch
from task import GAME, OPTIONS, against_random, network, require_learning
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOnPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OnPolicyTrainerParams
from torch import Tensor, nn

from vexzoo import envs, training

STEPS, ROLLOUT, GAMES = 12_288, 1024, 16


class Actor(nn.Module):
    """Tianshou's PPO does not read the mask, so the network applies it."""

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.scores = network(inputs, actions)

    def forward(self, obs: Any, state: None = None, info: Any = None) -> tuple[Tensor, None]:
        logits = self.scores(torch.as_tensor(obs.obs))
        return logits.masked_fill(~torch.as_tensor(obs.mask), -1e9), None


class Critic(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.value = network(inputs, 1)

    def forward(self, obs: Any) -> Any:
        return self.value(torch.as_tensor(obs.obs))


def make_env() -> PettingZooEnv:
    return PettingZooEnv(envs.OneAgentEnv(training.make_gym(GAME, opponents="random", **OPTIONS)))


def main() -> None:
    torch.manual_seed(0)
    np.random.seed(0)  # Tianshou shuffles with NumPy's global generator
    env, games = make_env(), DummyVectorEnv([make_env] * GAMES)
    games.seed(0)
    inputs = env.observation_space["observation"].shape[0]
    actor = Actor(inputs, env.action_space.n)
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=env.action_space),
        critic=Critic(inputs),
        optim=AdamOptimizerFactory(lr=2e-3),
        gae_lambda=0.8,
    )
    algorithm = MultiAgentOnPolicyAlgorithm(algorithms=[ppo], env=env)
    before = against_random(actor.scores)
    algorithm.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(algorithm, games, VectorReplayBuffer(ROLLOUT, GAMES)),
            max_epochs=1,
            epoch_num_steps=STEPS,
            collection_step_num_env_steps=ROLLOUT,
            batch_size=256,
            update_step_num_repetitions=4,
            show_progress=False,
        )
    )
    require_learning(before, against_random(actor.scores))


if __name__ == "__main__":
    main()
