"""A warm start from an agent's play."""

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule
from torch.nn import functional

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.base import OnPolicySeatAlgorithm, SeatAlgorithm

_LEARNING_RATE = 4e-3
_SMOOTHING = 0.02  # of each label, spread over all legal actions, so that learning can try them


class _Imitation(OnPolicySeatAlgorithm):
    """The network plays and the teacher labels (DAgger), so it learns from its own mistakes."""

    def __init__(self, pupil: SeatAlgorithm, teacher: Agent) -> None:
        self.teacher, self.workers = teacher, pupil.workers
        super().__init__(
            "RowsPolicy",
            pupil.env,  # type: ignore[arg-type]
            LinearSchedule(_LEARNING_RATE, 0, 1),
            n_steps=16,
            batch_size=512,
            gamma=pupil.gamma,
            gae_lambda=0.8,
            max_grad_norm=1.0,
            policy_kwargs=pupil.policy_kwargs
            | {"optimizer_class": torch.optim.Adam, "optimizer_kwargs": {}},
            seed=int(pupil.rng.integers(2**32)),
            device=pupil.device,
        )
        self.network.load_state_dict(pupil.network.state_dict())
        self.labels = self.decisions.column(np.int64)
        self.set_logger(Logger(None, []))

    def choose(self, new: slice, logits: Array) -> Array:
        games, taught = self.seat_env.games.state_batch, np.zeros(len(logits), np.int64)
        if len(rows := np.flatnonzero(games.running)):
            with self.teacher.lock:
                taught[rows] = self.teacher.choose(games, rows)
        self.labels[new] = (self.decisions.legal_actions[new, 1:] == taught[:, None]).argmax(axis=1)
        return np.asarray(logits.argmax(axis=1))

    def train(self) -> None:
        self.policy.set_training_mode(True)
        # SB3 has counted this rollout as done, which would leave the last one a rate of 0.
        self._current_progress_remaining += (
            self.n_steps * self.n_envs * self.workers.count / self._total_timesteps
        )
        self._update_learning_rate(self.policy.optimizer)
        for batch in self.minibatches(self.decisions.closed()):
            logits, values = self.network.score(batch)
            slots, counts = np.arange(logits.shape[1]), batch.legal_actions[:, :1]
            wanted = _SMOOTHING * (slots < counts) / counts
            wanted += (1 - _SMOOTHING) * (slots == self.labels[batch.indices, None])
            loss = functional.cross_entropy(logits, self.network.tensor(wanted.astype(np.float32)))
            self.descend(loss + self.value_loss(values, self.decisions.returns[batch.indices]))


def imitate(pupil: SeatAlgorithm, teacher: Agent, steps: int, callback: BaseCallback) -> None:
    """Learn the teacher's choices, and the values of playing so.

    A teacher that is a network of the same shape is simply copied.
    """
    if isinstance(teacher, PolicyAgent) and _shape(teacher.network) == _shape(pupil.frozen()):
        pupil.network.copy_from(teacher.network)
    else:
        learnt = _Imitation(pupil, teacher).learn(steps, callback)
        pupil.network.load_state_dict(learnt.network.state_dict())


def _shape(network: Network) -> tuple[str, dict[str, tuple[int, ...]]]:
    return network.name, {name: each.shape for name, each in network.weights.items()}
