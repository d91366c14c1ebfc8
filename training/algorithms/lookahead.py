"""Rollout policy iteration: it tries several actions in a position, where PPO tries one.

The trials of a position share their random numbers, so their differences are far less noisy than
PPO's advantages. The logits are fitted to those differences, and the values to the games' returns.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from torch import Tensor

from vexzoo.benchmarks.arenas.matches import need_history
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.learner import Task, descend
from vexzoo.training.algorithms.ppo import actor_critic
from vexzoo.training.algorithms.rollout import Decisions
from vexzoo.training.algorithms.trials import Trials, pick_trials
from vexzoo.training.networks.trainable import Minibatch
from vexzoo.training.settings import LookaheadSettings

_VALUE_ONLY_SHARE = 0.5  # of the positions without trials; neighbours in a game tell much the same


class Lookahead:
    """It keeps its network in PPO's model, so `MaskablePPO.load` reads its `model.zip`."""

    league_temperature = 0.0  # sampling would pull the trials of a position apart

    def __init__(self, task: Task, settings: LookaheadSettings) -> None:
        self.settings, games = settings, task.env.games
        self.model, self.network, self.rollout = actor_critic(task, settings)
        rollout, spec = self.rollout, self.network.spec
        require(
            not need_history(games.agents) and not any(map(_remembers, games.agents)),
            "lookahead plays copies of its games, which would mislead an agent that remembers: "
            "its opponents must be built-in agents or policies without a memory",
        )
        require(not rollout.has_memory, "lookahead takes no network with a memory: use ppo")
        share = -(-len(games.rows) // settings.threads)
        self._trials = [
            Trials(games, settings.trials * share, [task.seed, thread])
            for thread in range(settings.threads)
        ]
        self._threads = ThreadPoolExecutor(settings.threads)
        self._tried = rollout.column(np.int16, 1 + settings.trials)  # a count, and the actions
        self._q_estimates = rollout.column(np.float32, settings.trials)
        # Trials with an odd number of legs stop on others' turns, which need values too.
        self._learns_afterstates = settings.legs % 2 == 1
        self._afterstates = rollout.column(
            np.float32, spec.observation_size * self._learns_afterstates
        )
        self._paid_before = rollout.column(np.float32)  # the afterstate; NaN where there is none

    def start(self) -> None:
        pass

    def choose(self, decisions: Decisions) -> Array:
        settings, rng, places = self.settings, self.rollout.rng, decisions.places
        picked = pick_trials(decisions.logits, settings.trials, settings.reach, rng)
        picked[rng.random(len(picked)) >= settings.trial_share] = -1
        tried = np.take_along_axis(decisions.legal_actions, 1 + picked, axis=1).astype(np.int64)
        actions = self.rollout.player.sample(decisions.legal_actions, decisions.logits)
        self._tried[places, 0] = (picked >= 0).sum(axis=1)
        self._tried[places, 1 : 1 + tried.shape[1]] = tried
        self._paid_before[places] = np.nan

        def study(trials: Trials, part: Array) -> None:
            games, slots = np.nonzero(picked[part] >= 0)
            games = part[games]
            estimates = self._estimate(trials, decisions.rows[games], tried[games, slots])
            self._q_estimates[places.start + games, slots] = estimates
            if self._learns_afterstates:
                after = trials.play(decisions.rows[part], actions[part], network, legs=0)
                self._afterstates[places.start + part] = after.observations
                self._paid_before[places.start + part[after.waiting]] = after.rewards[after.waiting]

        network = self.rollout.player.network
        parts = np.array_split(np.arange(len(actions)), settings.threads)
        each_thread = self._threads.map if settings.threads > 1 else map
        list(each_thread(study, self._trials, parts))
        return actions

    def _estimate(self, trials: Trials, rows: Array, actions: Array) -> Array:
        """Each action's Q: the rewards of its trial, and the value of where that stops."""
        if len(rows) == 0:
            return np.zeros(0)
        network = self.rollout.player.network
        leaves = trials.play(rows, actions, network, self.settings.legs)
        no_actions = np.zeros((len(rows), 1 + network.spec.num_actions), np.int16)
        outputs = network.outputs(
            leaves.observations, no_actions, network.initial_memory(len(rows))
        )
        estimates: Array = leaves.rewards + self.rollout.gamma * outputs.values * leaves.undecided
        return estimates

    def update(self) -> None:
        settings, rollout, model = self.settings, self.rollout, self.model
        model._update_learning_rate(model.policy.optimizer)
        model.policy.set_training_mode(True)
        closed, returns = rollout.closed(), rollout.returns(settings.gae_lambda)
        for _ in range(settings.n_epochs):
            drawn = rollout.rng.random(len(closed)) < _VALUE_ONLY_SHARE
            places = closed[(self._tried[closed, 0] > 0) | drawn]
            waiting = rollout.rng.permutation(closed[~np.isnan(self._paid_before[closed])])
            batches = list(rollout.minibatches(places, settings.batch_size))
            for number, batch in enumerate(batches):
                loss = self._loss(batch, waiting[number :: len(batches)], returns)
                descend(loss, model.policy.optimizer, settings.max_grad_norm)
        if len(closed):
            model.logger.record("train/trials_a_step", self._tried[closed, 0].mean())
        rollout.drop(closed)

    def _loss(self, batch: Minibatch, waiting: Array, returns: Array) -> Tensor:
        places, network = batch.places, self.network
        store, rows, legal, tried = batch.store, places, batch.legal_actions, self._tried[places]
        targets = returns[places]
        if len(waiting):
            store = np.concatenate([store[places], self._afterstates[waiting]])
            rows = np.arange(len(store))
            legal, tried = (np.pad(each, ((0, len(waiting)), (0, 0))) for each in (legal, tried))
            targets = np.concatenate([targets, returns[waiting] - self._paid_before[waiting]])
        logits, values = network.score(Minibatch(store, rows, legal, tried))
        value_loss = (values - network.tensor(targets)).square().mean()
        self.model.logger.record("train/value_loss", value_loss.item())
        return value_loss + self._policy_loss(logits[: len(places)], places) / len(rows)

    def _policy_loss(self, logits: Tensor, places: Array) -> Tensor:
        """Within a position, the logits should differ as the trials' Q estimates do."""
        unit, slots = self.settings.score_unit, logits.shape[1]
        counts = self._tried[places, :1]
        tried = self.network.tensor(np.arange(slots) < counts)
        errors = (unit * logits - self.network.tensor(self._q_estimates[places, :slots])) * tried
        means = errors.sum(dim=1, keepdim=True) / self.network.tensor(counts).clamp(min=1)
        squares = ((errors - means) * tried).square().sum()
        noise = (squares.detach() / max(1, int(counts.sum()))).sqrt().clamp(min=unit)
        self.model.logger.record("train/trial_noise", noise.item())
        loss: Tensor = self.settings.policy_weight * squares / (unit * noise)
        return loss


def _remembers(agent: object) -> bool:
    network = getattr(agent, "network", None)
    return network is not None and bool(network.initial_memory(1).size)
