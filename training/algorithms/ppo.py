"""PPO: the update of sb3-contrib's MaskablePPO, on our rollouts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from vexzoo.agents.policy.network import log_softmax
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.learner import Task, sb3_model
from vexzoo.training.algorithms.magnet import Magnet
from vexzoo.training.algorithms.policies import ActorCriticPolicy
from vexzoo.training.algorithms.rollout import Decisions, Rollout, places_in_lists
from vexzoo.training.networks.trainable import TrainableNetwork
from vexzoo.training.settings import OnPolicySettings, PPOSettings


def actor_critic(
    task: Task, settings: OnPolicySettings
) -> tuple[MaskablePPO, TrainableNetwork, Rollout]:
    model = sb3_model(MaskablePPO, task, settings, {}, policy=ActorCriticPolicy, env=task.env)
    network: TrainableNetwork = model.policy.network  # type: ignore[assignment]
    rollout = Rollout(task.env, network.frozen(), settings.n_steps, settings.gamma, task.seed)
    return model, network, rollout


class PPO:
    league_temperature = 1.0

    def __init__(self, task: Task, settings: PPOSettings) -> None:
        self.settings = settings
        self.model, self.network, self.rollout = actor_critic(task, settings)
        self._choices = self.rollout.column(np.int64)  # each action's place among the logits
        self._log_probabilities = self.rollout.column(np.float32)
        self._magnet: Magnet | None = None

    def start(self) -> None:
        settings = self.settings
        if settings.magnet_coef or settings.barrier_coef or settings.final_barrier_coef:
            self._magnet = Magnet(self.network, settings)

    @property
    def done(self) -> float:
        """The share of the run that lies behind."""
        return min(1.0, self.model.num_timesteps / self.settings.steps)

    def choose(self, decisions: Decisions) -> Array:
        actions = self.rollout.player.sample(decisions.legal_actions, decisions.logits)
        choices = places_in_lists(decisions.legal_actions, actions)
        log_probabilities = log_softmax(decisions.logits)[np.arange(len(choices)), choices]
        self._choices[decisions.places] = choices
        self._log_probabilities[decisions.places] = log_probabilities
        return actions

    def update(self) -> None:
        settings, rollout, done = self.settings, self.rollout, self.done
        if settings.final_ent_coef is not None:
            self.model.ent_coef = (1 - done) * settings.ent_coef + done * settings.final_ent_coef
        samples = _Samples(self, rollout.closed())
        if len(samples.places) > 1:
            self.model.rollout_buffer = samples  # type: ignore[assignment]
            self.model.train()
        if self._magnet is not None:
            self._magnet.follow(len(samples.places))
        rollout.drop(samples.places)


class _Samples:
    """The rollout, as SB3's update reads a buffer."""

    def __init__(self, ppo: PPO, places: Array) -> None:
        self._ppo, self.places = ppo, places
        self._returns = ppo.rollout.returns(ppo.settings.gae_lambda)
        self.values, self.returns = ppo.rollout.values[places], self._returns[places]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        ppo, tensor = self._ppo, self._ppo.network.tensor
        batches = list(ppo.rollout.minibatches(self.places, max(batch_size, 3)))
        # SB3 divides by the spread of a minibatch's advantages, which one step does not have.
        for batch in [each for each in batches if len(each.places) > 1]:
            values, returns = ppo.rollout.values[batch.places], self._returns[batch.places]
            if ppo._magnet is not None:
                batch = replace(batch, pulls=ppo._magnet.pulls(batch, ppo.done))
            yield MaskableRolloutBufferSamples(
                observations=batch,  # type: ignore[arg-type]
                actions=tensor(ppo._choices[batch.places]),
                old_values=tensor(values),
                old_log_prob=tensor(ppo._log_probabilities[batch.places]),
                advantages=tensor(returns - values),
                returns=tensor(returns),
                action_masks=None,  # type: ignore[arg-type]
            )
