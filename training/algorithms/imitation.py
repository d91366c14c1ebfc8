"""A warm start from an agent's play."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.learner import Learner, descend
from vexzoo.training.algorithms.rollout import Rollout, places_in_lists
from vexzoo.training.networks.trainable import Minibatch, TrainableNetwork

_LEARNING_RATE = 4e-3
_BATCH_SIZE = 512
_STEPS_A_ROUND = 16
_LAMBDA = 0.8
_SMOOTHING = 0.02  # of each label, spread over all legal actions, so that learning can try them


def imitate(
    learner: Learner, teacher: Agent, steps: int, seed: int, report: Callable[[int, int], None]
) -> None:
    """Learn the teacher's choices, and the values of playing so. `report` hears of the steps.

    The network plays and the teacher labels (DAgger), so it also learns what follows its own
    mistakes. A teacher that is a network of the same shape is simply copied.
    """
    network, env = learner.network, learner.rollout.env
    if isinstance(teacher, PolicyAgent) and _shape(teacher.network) == _shape(network.frozen()):
        network.copy_from(teacher.network)
        return
    rollout = Rollout(env, network.frozen(), _STEPS_A_ROUND, learner.rollout.gamma, seed)
    labels = rollout.column(np.int64)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    network.train()
    rollout.restart()
    for done in range(0, steps, _STEPS_A_ROUND * env.num_envs):
        report(done, steps)
        rollout.player.network = network.frozen()
        for _ in range(_STEPS_A_ROUND):
            decisions = rollout.next_decisions()
            legal = decisions.legal_actions
            if len(legal):
                with teacher.lock:
                    taught = teacher.choose(env.games.state_batch, decisions.rows)
                labels[decisions.places] = places_in_lists(legal, taught)
            rollout.play(decisions, legal[np.arange(len(legal)), 1 + decisions.logits.argmax(1)])
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - done / steps)
        closed, returns = rollout.closed(), rollout.returns(_LAMBDA)
        for batch in rollout.minibatches(closed, _BATCH_SIZE):
            descend(_loss(network, batch, labels, returns), optimizer, max_grad_norm=1.0)
        rollout.drop(closed)


def _shape(network: Network) -> tuple[str, dict[str, tuple[int, ...]]]:
    return network.name, {name: each.shape for name, each in network.weights.items()}


def _loss(network: TrainableNetwork, batch: Minibatch, labels: Array, returns: Array) -> Tensor:
    logits, values = network.score(batch)
    slots, counts = np.arange(logits.shape[1]), batch.legal_actions[:, :1]
    wanted = _SMOOTHING * (slots < counts) / counts
    wanted += (1 - _SMOOTHING) * (slots == labels[batch.places, None])
    loss = functional.cross_entropy(logits, network.tensor(wanted.astype(np.float32)))
    return loss + functional.mse_loss(values, network.tensor(returns[batch.places]))
