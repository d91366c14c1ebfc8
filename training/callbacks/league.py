"""Self-play: the opponents are the current policy, its snapshots and any other agents."""

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from vexzoo.agents.loading import load
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.base import SeatAlgorithm
from vexzoo.training.runs.evaluating import snapshot
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import checkpoint_path
from vexzoo.training.settings import LeagueSettings

_RECENT_GAMES = 500  # over which the learner's share against a member is averaged
_UPDATES_A_DRAW = 8


def priorities(shares: Array, fair: float, sampling: str, weights: Array | None = None) -> Array:
    """How often to meet each member, given the learner's share of the wins against it."""
    # Never zero: only games against a member can show that the learner has forgotten it.
    hardness = np.maximum(0.1, 1 - shares / (2 * fair))
    probabilities: Array = hardness**2 if sampling == "hard" else np.ones(len(shares))
    probabilities *= 1 if weights is None else weights
    probabilities /= probabilities.sum()
    return probabilities


class League(BaseCallback):
    """The env's pool is the other agents, then `random` if there is a warm-up, then snapshots.

    It comes after `Checkpoints`. Each worker keeps a league of its own, with the same members.
    """

    model: SeatAlgorithm

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        assert isinstance(plan.settings, LeagueSettings)
        self._plan, self._settings, self._fair = plan, plan.settings, 1 / plan.game_spec.num_players
        if plan.record.warmup_steps is None:  # stored, so that more steps do not move it
            part = min(1, plan.settings.warmup / plan.settings.checkpoints)
            plan.record.warmup_steps = int(np.ceil(part * plan.settings.steps))
        self._warmup_steps = plan.record.warmup_steps
        self._points, self._updates = len(plan.record.curve), 0

    def _on_training_start(self) -> None:
        plan, model = self._plan, self.model
        self._games = model.seat_env.games
        self._weights = self._games.probabilities[:-1]
        if self._settings.warmup:  # in place of the snapshots from before its end
            self._games.admit(load("random", plan.game_spec, int(model.rng.integers(2**63))))
        for steps in (point.steps for point in plan.record.curve):
            path = checkpoint_path(plan.folder, steps, ".safetensors")
            weights = model.workers.broadcast(None if model.workers.rank else read_policy(path)[1])
            self._admit(steps, model.network.frozen(weights))
        self._draw_members()
        self.training_env.reset()  # with these members

    def _admit(self, steps: int, network: Network) -> None:
        if steps >= self._warmup_steps:
            seed, temperature = int(self.model.rng.integers(2**63)), self.model.snapshot_temperature
            self._games.admit(snapshot(self._plan, steps, network, temperature, seed))

    def _on_rollout_start(self) -> None:
        curve, self._updates = self._plan.record.curve, self._updates + 1
        if has_grown := len(curve) > self._points:
            self._admit(curve[-1].steps, self.model.frozen())
            self._points = len(curve)
        has_warmed_up = self._warming_up and self.model.num_timesteps >= self._warmup_steps
        if has_grown or has_warmed_up or self._updates % _UPDATES_A_DRAW == 0:
            self._draw_members()

    def _on_step(self) -> bool:
        league, infos = self._plan.record.league, self.locals["infos"]
        for info in (infos[row] for row in np.flatnonzero(self.locals["dones"])):
            before = league.get(info["opponent"], self._fair)
            league[info["opponent"]] = before + (info["share"] - before) / _RECENT_GAMES
        return True

    def _draw_members(self) -> None:
        """Choose whom new games meet. One snapshot is drawn at a time, to keep batches large."""
        settings, league, others = self._settings, self._plan.record.league, len(self._weights)
        shares = np.array([league.get(each.label, self._fair) for each in self._games.agents])
        self._warming_up = warming_up = self.model.num_timesteps < self._warmup_steps
        self.model.gamma = settings.warmup_gamma if warming_up else settings.gamma
        probabilities, rest = np.zeros(len(shares)), 1.0 if warming_up else 1 - settings.self_share
        if others and not warming_up:
            among = priorities(shares[:others], self._fair, settings.sampling, self._weights)
            probabilities[:others] = rest * settings.opponents_share * among
            rest *= 1 - settings.opponents_share
        if (anchor := others + bool(settings.warmup)) < len(shares):
            probabilities[anchor] = rest * settings.anchor_share
            rest *= 1 - settings.anchor_share
        if others < len(shares):
            among = priorities(shares[others:], self._fair, settings.sampling)
            probabilities[others + self.model.rng.choice(len(among), p=among)] += rest
        self._games.draw_by(probabilities, self_share=max(0.0, 1 - probabilities.sum()))
