"""A warm start from an agent's play. The network plays, and so learns from its own mistakes."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule
from torch import Tensor
from torch.nn import functional

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Network, log_softmax
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.base import OnPolicySeatAlgorithm, SeatAlgorithm
from vexzoo.training.networks.trainable import Minibatch

_LEARNING_RATE = 4e-3
_SMOOTHING = 0.02  # of each label, spread over all legal actions, so that learning can try them
_TEMPERATURE = 4.0  # at which logits are compared, so that the poor actions count too
_VALUE_WEIGHT = (
    20.0  # a teacher's values have no noise, and lookahead needs their small differences
)


class _Imitation(OnPolicySeatAlgorithm):
    """DAgger: it learns the teacher's choices, and the returns of its own games."""

    def __init__(self, pupil: SeatAlgorithm, teacher: Agent, **optimizer: Any) -> None:
        self.teacher, self.workers, env = teacher, pupil.workers, pupil.seat_env
        super().__init__(
            "RowsPolicy",
            env.at_first_table() if len(env.sweep) > 1 else env,  # a teacher is for one table
            LinearSchedule(_LEARNING_RATE, 0, 1),
            n_steps=16,
            batch_size=512,
            gamma=pupil.gamma,
            gae_lambda=0.8,
            max_grad_norm=1.0,
            policy_kwargs=pupil.policy_kwargs | optimizer,
            seed=int(pupil.rng.integers(2**32)),
            device=pupil.device,
        )
        self.network.load_state_dict(pupil.network.state_dict())
        self.labels = self.decisions.column(np.float32, self.seat_env.num_actions)  # probabilities
        self.set_logger(Logger(None, []))

    def choose(self, new: slice, logits: Array) -> Array:
        self.label(new)
        return np.asarray(logits.argmax(axis=1))

    def label(self, new: slice) -> None:
        games, legal = self.seat_env.tables[0].state_batch, self.decisions.legal_actions[new]
        taught, slots = np.zeros(len(legal), np.int64), np.arange(self.labels.shape[1])
        if len(rows := np.flatnonzero(games.running)):
            with self.teacher.lock:
                taught[rows] = self.teacher.choose(games, rows)
        chosen = slots == (legal[:, 1:] == taught[:, None]).argmax(axis=1)[:, None]
        even = (slots < legal[:, :1]) / legal[:, :1]
        self.labels[new] = (1 - _SMOOTHING) * chosen + _SMOOTHING * even

    def train(self) -> None:
        self.policy.set_training_mode(True)
        # SB3 has counted this rollout as done, which would leave the last one a rate of 0.
        self._current_progress_remaining += (
            self.n_steps * self.n_envs * self.workers.count / self._total_timesteps
        )
        self._update_learning_rate(self.policy.optimizer)
        for batch in self.minibatches(self.decisions.closed()):
            self.descend(self.loss(batch))

    def loss(self, batch: Minibatch) -> Tensor:
        logits, values = self.network.score(batch)
        returns = self.decisions.returns[batch.indices]
        return self.cross_entropy(logits, batch) + self.value_loss(values, returns)

    def cross_entropy(self, logits: Tensor, batch: Minibatch) -> Tensor:
        wanted = self.labels[batch.indices, : logits.shape[1]]
        return functional.cross_entropy(logits, self.network.tensor(wanted))


class _Distillation(_Imitation):
    """From a network, it learns the logits and the values."""

    teacher: PolicyAgent

    def __init__(self, pupil: SeatAlgorithm, teacher: PolicyAgent) -> None:
        super().__init__(pupil, teacher)
        # Also as the seat before sees the game, since a trial may stop on another's turn.
        self.waiting = self.decisions.column(np.float32, self.decisions.observations.shape[1])
        self.taught_values = self.decisions.column(np.float32, 2)

    def label(self, new: slice) -> None:
        env, network = self.seat_env, self.teacher.network
        games, memory = env.tables[0].state_batch, network.initial_memory(env.num_envs)
        logits, values, _ = network.outputs(env.observations, env.legal_actions, memory)
        self.labels[new] = 0.0
        self.labels[new, : logits.shape[1]] = np.exp(log_softmax(logits / _TEMPERATURE))
        self.waiting[new] = seen = games.observe(games.rows, (env.acting - 1) % env.most_seats)[0]
        waiting = network.outputs(seen, np.zeros_like(env.legal_actions), memory).values
        self.taught_values[new] = np.column_stack([values, waiting])

    def loss(self, batch: Minibatch) -> Tensor:
        rows, count = batch.indices, len(batch.indices)
        store = np.concatenate([batch.store[rows], self.waiting[rows]])
        legal = np.pad(batch.legal_actions, ((0, count), (0, 0)))
        logits, values = self.network.score(Minibatch(store, np.arange(2 * count), legal, legal))
        value_loss = self.value_loss(values, self.taught_values[rows].T.ravel())
        return self.cross_entropy(logits[:count] / _TEMPERATURE, batch) + _VALUE_WEIGHT * value_loss


def imitate(pupil: SeatAlgorithm, teacher: Agent, steps: int, callback: BaseCallback) -> None:
    """Learn to play as the teacher does. A network of the same shape is simply copied."""
    learner: _Imitation
    if isinstance(teacher, PolicyAgent) and _shape(teacher.network) == _shape(pupil.frozen()):
        pupil.network.copy_from(teacher.network)
        return
    if isinstance(teacher, PolicyAgent) and _can_distil(pupil, teacher):
        learner = _Distillation(pupil, teacher)
    else:
        learner = _Imitation(pupil, teacher, optimizer_class=torch.optim.Adam, optimizer_kwargs={})
    pupil.network.load_state_dict(learner.learn(steps, callback).network.state_dict())


def _can_distil(pupil: SeatAlgorithm, teacher: PolicyAgent) -> bool:
    has_memory = teacher.has_memory or pupil.decisions.memories.size
    return not has_memory and teacher.trained_reward == pupil.seat_env.game_spec.options.reward


def _shape(network: Network) -> tuple[Any, ...]:
    shapes = {name: each.shape for name, each in network.weights.items()}
    return network.name, network.spec.vocabulary, shapes
