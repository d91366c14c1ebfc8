"""RLlib's PPO learns by self-play, with one network for all seats.

`config.build_algo()` starts a Ray cluster even without workers. This drives the same env
runner and learner in one process.
"""

import os

# Ray reads these on import: start no cluster, use only the loopback address, report nothing.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

from typing import Any

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.rllib.utils.metrics import NUM_ENV_STEPS_SAMPLED_LIFETIME
from ray.tune import register_env
from task import GAME, OPTIONS, against_random, network, require_learning

from vexzoo import envs

STEPS, ROLLOUT = 12_288, 1024


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """RLlib's default module takes no mask."""

    def setup(self) -> None:
        inputs = self.observation_space["observation"].shape[0]
        self.scores, self.value = network(inputs, self.action_space.n), network(inputs, 1)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits = self.scores(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.value(batch[Columns.OBS]["observation"]).squeeze(-1)


def main() -> None:
    register_env("vexzoo", lambda options: PettingZooEnv(envs.make(GAME, **options)))
    config = (
        PPOConfig()
        # RLlib's check of an env plays actions without regard to the mask.
        .environment("vexzoo", env_config=OPTIONS, disable_env_checking=True)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(lr=2e-3, lambda_=0.8, clip_param=0.2, use_kl_loss=False, entropy_coeff=0.01)
        .debugging(seed=0)
    )
    runner = MultiAgentEnvRunner(config)
    learner = config.build_learner(spaces=runner.get_spaces())
    scores = learner.module["shared"].scores
    before = against_random(scores)
    for steps in range(0, STEPS, ROLLOUT):
        runner.module.set_state(learner.module.get_state())
        learner.update(
            episodes=runner.sample(num_timesteps=ROLLOUT),
            timesteps={NUM_ENV_STEPS_SAMPLED_LIFETIME: steps + ROLLOUT},
            num_epochs=4,
            minibatch_size=256,
            shuffle_batch_per_epoch=True,
        )
    require_learning(before, against_random(scores))


if __name__ == "__main__":
    main()
