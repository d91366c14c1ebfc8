"""A warm start from an agent's play."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.envs.core.spec.records import Array, Status
from vexzoo.training.algorithms.ppo import LeanRolloutBuffer
from vexzoo.training.networks.rows import TrainableNetwork
from vexzoo.training.runs.settings import Settings
from vexzoo.training.wrappers.vec_env import SeatVecEnv

_LEARNING_RATE = 4e-3
_BATCH_SIZE = 512
_STEPS_A_ROUND = 16
_LAMBDA = 0.8
_DOUBT = 0.02  # of each label, spread over all legal actions, so that learning can still try them


def imitate(
    network: TrainableNetwork,
    env: SeatVecEnv,
    teacher: Agent,
    settings: Settings,
    report: Callable[[int], None],
) -> None:
    """Learn the teacher's choices, and the values of playing so. `report` hears of the steps.

    The network plays and the teacher labels (DAgger), so it also learns what follows its own
    mistakes. A teacher that is a network of the same shape is simply copied.
    """
    if isinstance(teacher, PolicyAgent) and teacher.network.wiring == network.wiring:
        network.copy_from(teacher.network)
        return
    spaces = env.observation_space, env.action_space
    buffer = LeanRolloutBuffer(
        _STEPS_A_ROUND, *spaces, "cpu", _LAMBDA, settings.gamma, env.num_envs
    )
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    observations = env.reset()
    for done in range(0, settings.imitate_steps, _STEPS_A_ROUND * env.num_envs):
        report(done)
        observations = _play_a_round(network, env, teacher, buffer, observations)
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - done / settings.imitate_steps)
        for batch in buffer.get(_BATCH_SIZE):
            scores, values = network(batch.observations, batch.action_masks.numpy())
            legal = batch.action_masks.float()
            labels = _DOUBT * legal / legal.sum(dim=1, keepdim=True)
            labels += (1 - _DOUBT) * functional.one_hot(batch.actions[:, 0].long(), legal.shape[1])
            loss = functional.cross_entropy(scores, labels)
            loss += functional.mse_loss(values[:, 0], batch.returns)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()


@torch.no_grad()
def _play_a_round(
    network: TrainableNetwork,
    env: SeatVecEnv,
    teacher: Agent,
    buffer: LeanRolloutBuffer,
    observations: Array,
) -> Array:
    state_batch, ended = env.games.state_batch, np.zeros(env.num_envs, np.bool_)
    buffer.reset()
    while not buffer.full:
        masks, labels = env.action_masks(), np.zeros(env.num_envs, np.int64)
        rows = np.flatnonzero(state_batch.endings == Status.RUNNING)
        if len(rows):
            labels[rows] = teacher.choose(state_batch, rows)
        scores, values = network(torch.from_numpy(observations), masks)
        following, rewards, now_ended, _ = env.step(scores.argmax(dim=1).numpy())
        no_odds = torch.zeros(env.num_envs)
        buffer.add(observations, labels, rewards, ended, values, no_odds, action_masks=masks)
        observations, ended = np.asarray(following), now_ended
    _, values = network(torch.from_numpy(observations), env.action_masks())
    buffer.compute_returns_and_advantage(values, ended)
    return observations
