"""Self-play: a run whose opponents are the current policy, its snapshots and any other agents."""

import itertools
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import with_warm_start
from vexzoo.benchmarks import versus
from vexzoo.benchmarks.arenas.cross_table import draw_cross_table
from vexzoo.benchmarks.stats.ratings import ratings_from_cross_table
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.runs.charts import draw_ratings
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import CrossTable, Result, checkpoint_path
from vexzoo.training.runs.run import Report, Run
from vexzoo.training.settings import LeagueSettings
from vexzoo.training.wrappers.pools import baselines_of

_RECENT_GAMES = 500  # over which the learner's share against a member is averaged
_UPDATES_A_DRAW = 8


def priorities(shares: Array, fair: float, sampling: str, weights: Array | None = None) -> Array:
    """How often to meet each member, given the learner's share of the wins against it."""
    # Never zero: only games against a member can show that the learner has forgotten it.
    hardness = np.maximum(0.1, 1 - shares / (2 * fair))
    odds: Array = hardness**2 if sampling == "hard" else np.ones(len(shares))
    odds *= 1 if weights is None else weights
    odds /= odds.sum()
    return odds


class LeagueRun(Run):
    """Its pool is the other agents, then the learner itself, and then its snapshots."""

    settings: LeagueSettings

    def __init__(self, plan: Plan, report: Report, callback: Any = None) -> None:
        super().__init__(plan, report, callback)
        games = self.env.games
        self._fair, self._weights = 1 / self.game_spec.num_players, games.odds
        self._rng = np.random.default_rng(self.seed_for(f"league from {self.record.steps}"))
        self._updates = 0
        games.learner = len(games.agents)
        games.admit(self.rollout.player)
        if self.settings.warmup:  # in place of the snapshots from before its end
            seed = self.seed_for(f"warm-up from {self.record.steps}")
            games.admit(load("random", self.game_spec, seed))
        for point in self.record.curve[self.settings.warmup :]:
            games.admit(self._snapshot(point.steps, self.learner.league_temperature))
        self._draw_members()

    @property
    def _is_warming_up(self) -> bool:
        """The checkpoint at step 0 does not count."""
        return len(self.record.curve[1:]) < self.settings.warmup

    def _snapshot(self, steps: int, temperature: float) -> Agent:
        _, weights = read_policy(checkpoint_path(self.folder, steps, ".safetensors"))
        seed = self.seed_for(f"snapshot {steps} from {self.record.steps}")
        label = with_warm_start(f"step {steps}", self.record.warm_start)
        network = self.learner.network.frozen(weights)
        return PolicyAgent(self.game_spec, label, seed, network, temperature)

    def add_checkpoint(self, callback: BaseCallback) -> bool:
        goes_on = super().add_checkpoint(callback)
        if not self._is_warming_up:
            steps = self.record.curve[-1].steps
            self.env.games.admit(self._snapshot(steps, self.learner.league_temperature))
        self._draw_members()
        return goes_on

    def _between_updates(self, callback: BaseCallback) -> bool:
        self._updates += 1
        if self._updates % _UPDATES_A_DRAW == 0:
            self._draw_members()
        return super()._between_updates(callback)

    def _draw_members(self) -> None:
        """Set the odds for new games. One snapshot is drawn at a time, to keep batches large."""
        settings, games, own = self.settings, self.env.games, self.env.games.learner
        shares = np.array([self.record.league.get(each.label, self._fair) for each in games.agents])
        warming_up = self._is_warming_up
        self.rollout.gamma = settings.warmup_gamma if warming_up else settings.gamma
        odds = np.zeros(len(shares))
        odds[own] = 0.0 if warming_up else settings.self_share
        rest = 1 - odds[own]
        if own > 0 and not warming_up:
            others = rest * settings.opponents_share
            odds[:own] = others * priorities(
                shares[:own], self._fair, settings.sampling, self._weights
            )
            rest -= others
        anchor = own + 1 + bool(settings.warmup)
        if anchor < len(shares):
            odds[anchor] = rest * settings.anchor_share
            rest -= odds[anchor]
        if own + 1 < len(shares):
            snapshots = priorities(shares[own + 1 :], self._fair, settings.sampling)
            odds[own + 1 + self._rng.choice(len(snapshots), p=snapshots)] += rest
        else:
            odds[own] += rest
        games.odds = odds

    def on_games_ended(self, infos: list[dict[str, Any]]) -> None:
        super().on_games_ended(infos)
        league = self.record.league
        for info in infos:
            before = league.get(info["opponent"], self._fair)
            league[info["opponent"]] = before + (info["share"] - before) / _RECENT_GAMES

    def final_results(self) -> list[Result]:
        """The baselines, and last the snapshot from a tenth of the way in."""
        steps = self._rated_steps()
        self.record.cross_table = table = self._cross_table(steps)
        shares = np.array(table.shares, np.float64)
        title = with_warm_start(f"{self.game_spec.game.title}: self-play", self.record.warm_start)
        draw_cross_table(
            self.folder / "cross_table.png", table.labels, shares, self._fair, title=title
        )
        draw_ratings(self.folder / "ratings.png", table, title)
        opponents = [
            *self.evaluation_opponents(),
            self._snapshot(steps[0], self.settings.temperature),
        ]
        return self.evaluate(opponents, self.settings.final_games, "final")

    def _rated_steps(self) -> list[int]:
        """The snapshots nearest to evenly spaced points from a tenth of the way to the end."""
        steps = np.array([point.steps for point in self.record.curve])
        wanted = steps[-1] * np.linspace(0.1, 1, self.settings.rated_snapshots)
        return sorted({int(steps[np.abs(steps - each).argmin()]) for each in wanted})

    def _cross_table(self, steps: list[int]) -> CrossTable:
        seed, games = self.seed_for("ratings"), self.settings.rating_games
        baselines = baselines_of(self.game_spec.game)
        agents = [
            *(self._snapshot(each, self.settings.temperature) for each in steps),
            *(load(each, self.game_spec, seed) for each in baselines),
        ]
        shares = np.full((len(agents), len(agents)), np.nan)
        pairs = list(itertools.permutations(range(len(agents)), 2))
        for done, (alone, table) in enumerate(pairs):
            self.report("rating the snapshots", done, len(pairs))
            if (
                self.game_spec.num_players == 2 and table < alone
            ):  # these very games were just played
                shares[alone, table] = 1 - shares[table, alone]
                continue
            won = versus(self.game_spec, agents[alone], agents[table], games=games, seed=seed)
            shares[alone, table] = won.share
        ratings = ratings_from_cross_table(
            shares, games, self.game_spec.num_players, anchor=len(steps)
        )
        return CrossTable(
            labels=[*(f"step {each}" for each in steps), *baselines],
            steps=steps,
            shares=np.where(np.isnan(shares), np.array(None), shares).tolist(),
            games=games,
            ratings=ratings.tolist(),
        )
