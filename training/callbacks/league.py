"""Self-play: the opponents are the current policy, its snapshots, its exploiters and any others.

An exploiter is a best response to a table of the policy, as AlphaStar's main exploiters are. In the
league it takes one seat, and the learner all others: that is where the policy was found wanting.
"""

import dataclasses
from pathlib import Path

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.logger import Logger

from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.base import SeatAlgorithm
from vexzoo.training.callbacks.checkpoints import save_checkpoint_policy
from vexzoo.training.callbacks.signals import Signals
from vexzoo.training.envs.pools import Opponent
from vexzoo.training.envs.seat import Snapshot, seated
from vexzoo.training.runs.evaluating import Report, evaluate, snapshot
from vexzoo.training.runs.models import new_model
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import Point, checkpoint_path, exploiter_path
from vexzoo.training.settings import LeagueSettings

_RECENT_GAMES = 500  # over which the learner's share against a member is averaged
_UPDATES_A_DRAW = 8
# Parts of the run's steps: after which an exploiter is due, and which each learns for. An earlier
# one would only find what the learner is about to learn anyway.
_EXPLOITERS_DUE, _EXPLOITER_STEPS = (0.4, 0.6, 0.8), 0.05
_EXPLOITER_RATE = 0.5  # of the run's learning rate, as it starts from a copy


def priorities(shares: Array, fair: float, sampling: str, weights: Array | None = None) -> Array:
    """How often to meet each member, given the learner's share of the wins against it."""
    # Never zero: only games against a member can show that the learner has forgotten it.
    hardness = np.maximum(0.1, 1 - shares / (2 * fair))
    probabilities: Array = hardness**2 if sampling == "hard" else np.ones(len(shares))
    probabilities *= 1 if weights is None else weights
    probabilities /= probabilities.sum()
    return probabilities


class League(BaseCallback):
    """The env's pool is the other agents, then `random` if there is a warm-up, then our own.

    It comes after `Checkpoints`. Each worker keeps a league of its own, with the same members.
    """

    model: SeatAlgorithm

    def __init__(self, plan: Plan, signals: Signals, report: Report) -> None:
        super().__init__()
        assert isinstance(plan.settings, LeagueSettings)
        self._plan, self._settings, self._fair = plan, plan.settings, 1 / plan.game_spec.num_players
        self._signals, self._report = signals, report
        if plan.record.warmup_steps is None:  # stored, so that more steps do not move it
            part = min(1, plan.settings.warmup / plan.settings.checkpoints)
            plan.record.warmup_steps = int(np.ceil(part * plan.settings.steps))
        self._warmup_steps = plan.record.warmup_steps
        self._points, self._updates = len(plan.record.curve), 0

    def _on_training_start(self) -> None:
        plan, self._env = self._plan, self.model.seat_env
        self._weights = self._env.pool.probabilities[:-1]
        if self._settings.warmup:  # in place of the snapshots from before its end
            self._env.admit("random")
        for steps in (point.steps for point in plan.record.curve):
            self._admit(steps, self._read(checkpoint_path(plan.folder, steps, ".safetensors")))
        for steps in (point.steps for point in plan.record.exploiters):
            self._admit_exploiter(steps, self._read(exploiter_path(plan.folder, steps)))
        self._draw_members()
        self.training_env.reset()  # with these members

    def _read(self, path: Path) -> Network:
        workers = self.model.workers
        weights = workers.broadcast(None if workers.rank else read_policy(path)[1])
        return self.model.network.frozen(weights)

    def _admit(self, steps: int, network: Network) -> None:
        if steps >= self._warmup_steps:
            self._env.admit(snapshot(self._plan, steps, network, self.model.snapshot_temperature))

    def _admit_exploiter(self, steps: int, network: Network) -> None:
        member = Snapshot(f"exploiter of step {steps}", network, self.model.snapshot_temperature)
        self._env.admit(member, sits_alone=True)

    def _on_rollout_start(self) -> None:
        curve, self._updates = self._plan.record.curve, self._updates + 1
        if has_grown := len(curve) > self._points:
            self._admit(curve[-1].steps, self.model.frozen())
            self._points = len(curve)
        if is_due := self._is_exploiter_due():
            self._train_exploiter()
        has_warmed_up = self._warming_up and self.model.num_timesteps >= self._warmup_steps
        if has_grown or is_due or has_warmed_up or self._updates % _UPDATES_A_DRAW == 0:
            self._draw_members()

    def _is_exploiter_due(self) -> bool:
        settings, steps = self._settings, self.model.num_timesteps
        last = max((point.steps for point in self._plan.record.exploiters), default=0)
        is_wanted = settings.exploiter_share > 0 and settings.self_share < 1
        is_time = any(last < part * settings.steps <= steps for part in _EXPLOITERS_DUE)
        return is_wanted and is_time and steps >= self._warmup_steps

    def _train_exploiter(self) -> None:
        plan, settings, model, steps = (
            self._plan,
            self._settings,
            self.model,
            self.model.num_timesteps,
        )
        target = snapshot(plan, steps, model.frozen(), settings.temperature)
        slower = {
            "learning_rate": _EXPLOITER_RATE * settings.learning_rate,
            "final_learning_rate": None,
        }
        its_plan = dataclasses.replace(plan, settings=settings.model_copy(update=slower))
        purpose = f"of the exploiter of {steps}, in worker {model.workers.rank}"
        exploiter = new_model(its_plan, [Opponent(target)], model.network.spec.vocabulary, purpose)
        exploiter.policy.load_state_dict(model.policy.state_dict())
        exploiter.workers = model.workers
        exploiter.set_logger(Logger(None, []))

        def goes_on(*_: object) -> bool:
            self._report("training an exploiter", steps, settings.steps)
            return not self._signals.is_pending

        exploiter.learn(int(np.ceil(_EXPLOITER_STEPS * settings.steps)), ConvertCallback(goes_on))
        self._signals.obey()  # a resumed run trains this one again
        network, results = exploiter.frozen(), []
        if model.workers.rank == 0:
            save_checkpoint_policy(plan, network, steps, exploiter_path(plan.folder, steps))
            table = seated(target, plan.game_spec, plan.seed_for(purpose))
            results = evaluate(plan, network, [table], settings.eval_games, purpose)
        plan.record.exploiters.append(Point(steps=steps, results=results))
        self._admit_exploiter(steps, network)

    def _on_step(self) -> bool:
        league, infos = self._plan.record.league, self.locals["infos"]
        for info in (infos[row] for row in np.flatnonzero(self.locals["dones"])):
            before = league.get(info["opponent"], self._fair)
            share = (
                info["share"] * len(info["results"]["shares"]) * self._fair
            )  # at the first table
            league[info["opponent"]] = before + (share - before) / _RECENT_GAMES
        return True

    def _draw_members(self) -> None:
        """Choose whom new games meet: one snapshot and one exploiter, to keep batches large."""
        settings, league, others = self._settings, self._plan.record.league, len(self._weights)
        agents = next(iter(self._env.tables.values())).agents
        shares = np.array([league.get(each.label, self._fair) for each in agents])
        self._warming_up = warming_up = self.model.num_timesteps < self._warmup_steps
        self.model.gamma = settings.warmup_gamma if warming_up else settings.gamma
        probabilities, rest = np.zeros(len(shares)), 1.0 if warming_up else 1 - settings.self_share
        is_exploiter = self._env.pool.sits_alone[:-1]
        snapshots = others + np.flatnonzero(~is_exploiter[others:])
        if others and not warming_up:
            among = priorities(shares[:others], self._fair, settings.sampling, self._weights)
            probabilities[:others] = rest * settings.opponents_share * among
            rest *= 1 - settings.opponents_share
        if (anchor := int(bool(settings.warmup))) < len(snapshots):
            probabilities[snapshots[anchor]] = rest * settings.anchor_share
            rest *= 1 - settings.anchor_share
        if len(snapshots):
            probabilities[self._one_of(snapshots, shares)] += rest
        if len(exploiters := np.flatnonzero(is_exploiter)):
            probabilities *= 1 - settings.exploiter_share
            probabilities[self._one_of(exploiters, shares)] = settings.exploiter_share
        self._env.pool.draw_by(probabilities, self_share=max(0.0, 1 - probabilities.sum()))

    def _one_of(self, members: Array, shares: Array) -> int:
        among = priorities(shares[members], self._fair, self._settings.sampling)
        return int(self.model.rng.choice(members, p=among))
