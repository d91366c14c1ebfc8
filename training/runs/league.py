"""Self-play: a run whose opponents are the current policy, its snapshots and any other agents."""

import itertools

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike, load
from vexzoo.agents.policy.agent import PolicyAgent, load_policy, with_warm_start
from vexzoo.benchmarks.arenas.cross_table import draw_cross_table
from vexzoo.benchmarks.arenas.matches import versus
from vexzoo.benchmarks.stats.ratings import ratings_from_cross_table
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.runs.charts import draw_ratings
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import CrossTable, Result, checkpoint_path
from vexzoo.training.runs.run import BASELINES, Report, Run
from vexzoo.training.runs.settings import SelfPlaySettings
from vexzoo.training.networks.rows import TrainableNetwork

_MEMORY = 500  # games over which the learner's share against a member is averaged
_UPDATES_A_DRAW = 8


def odds_of(shares: Array, fair: float, sampling: str) -> Array:
    """How often to meet each member, given the learner's share of the wins against it."""
    # Never zero: only games against a member can show that the learner has forgotten it.
    hardness = np.maximum(0.1, 1 - shares / (2 * fair))
    odds: Array = hardness**2 if sampling == "hard" else np.ones(len(shares))
    odds /= odds.sum()
    return odds


class LeagueRun(Run):
    settings: SelfPlaySettings

    def __init__(self, plan: Plan, report: Report) -> None:
        seed = plan.settings.seed ^ (plan.record.steps or 0)
        unlearnt = TrainableNetwork(plan.settings.wiring(plan.game_spec)).export()
        self._current = PolicyAgent(plan.game_spec, "self", seed, unlearnt, 1.0)
        super().__init__(plan, report)
        self._current.adopt(self.network.export())
        self._fair = 1 / self.game_spec.num_players
        self._chance = np.random.default_rng(self.seed_for(f"league from {self.record.steps}"))
        self._updates = 0
        self._first_snapshot = len(self.env.games.agents)
        for point in self.record.curve:
            self.env.games.admit(self._snapshot(point.steps, temperature=1.0))

    def pool(self) -> list[AgentLike]:
        return [self._current, *super().pool()]

    def _snapshot(self, steps: int, temperature: float = 0.0) -> Agent:
        path = checkpoint_path(self.folder, steps, ".safetensors")
        seed = self.seed_for(f"snapshot {steps} from {self.record.steps}")
        return load_policy(self.game_spec, f"step {steps}", seed, path, temperature=temperature)

    def on_imitation_round(self, done: int) -> None:
        super().on_imitation_round(done)
        self._current.adopt(self.network.export())

    def add_checkpoint(self, steps: int) -> None:
        super().add_checkpoint(steps)
        self.env.games.admit(self._snapshot(steps, temperature=1.0))
        self._draw_members()

    def _on_rollout_start(self) -> None:
        super()._on_rollout_start()
        self._current.adopt(self.network.export())
        if self._updates % _UPDATES_A_DRAW == 0:
            self._draw_members()
        self._updates += 1

    def _draw_members(self) -> None:
        """Set the odds for new games. One snapshot plays at a time, which keeps batches large."""
        settings, games, first = self.settings, self.env.games, self._first_snapshot
        shares = np.array([self.record.league.get(each.label, self._fair) for each in games.agents])
        odds, rest = np.zeros(len(shares)), 1 - settings.self_share
        odds[0] = settings.self_share
        if first > 1:
            others = rest * settings.opponents_share
            odds[1:first] = others * odds_of(shares[1:first], self._fair, settings.sampling)
            rest -= others
        snapshots = odds_of(shares[first:], self._fair, settings.sampling)
        odds[first + self._chance.choice(len(snapshots), p=snapshots)] = rest
        games.odds = odds

    def _on_step(self) -> bool:
        league = self.record.league
        for row in np.flatnonzero(self.locals["dones"]).tolist():
            info = self.locals["infos"][row]
            if not info["TimeLimit.truncated"]:
                before = league.get(info["opponent"], self._fair)
                won = info["results"]["shares"][info["seat"]]
                league[info["opponent"]] = before + (won - before) / _MEMORY
        return True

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
        opponents = [*self.yardsticks(), self._snapshot(steps[0])]
        return self.evaluate(opponents, self.settings.final_games, "final")

    def _rated_steps(self) -> list[int]:
        """The snapshots nearest to evenly spaced points from a tenth of the way to the end."""
        steps = np.array([point.steps for point in self.record.curve])
        wanted = steps[-1] * np.linspace(0.1, 1, self.settings.rated_snapshots)
        return sorted({int(steps[np.abs(steps - each).argmin()]) for each in wanted})

    def _cross_table(self, steps: list[int]) -> CrossTable:
        seed, games = self.seed_for("ratings"), self.settings.rating_games
        agents = [
            *map(self._snapshot, steps),
            *(load(each, self.game_spec, seed) for each in BASELINES),
        ]
        shares = np.full((len(agents), len(agents)), np.nan)
        pairs = list(itertools.permutations(range(len(agents)), 2))
        for done, (alone, table) in enumerate(pairs):
            self.report("rating the snapshots", done, len(pairs))
            if self.game_spec.num_players == 2 and table < alone:  # these very games were just played
                shares[alone, table] = 1 - shares[table, alone]
                continue
            won = versus(self.game_spec, agents[alone], agents[table], games=games, seed=seed)
            shares[alone, table] = won.share
        ratings = ratings_from_cross_table(shares, games, self.game_spec.num_players, anchor=len(steps))
        return CrossTable(
            labels=[*(f"step {each}" for each in steps), *BASELINES],
            steps=steps,
            shares=np.where(np.isnan(shares), np.array(None), shares).tolist(),
            games=games,
            ratings=ratings.tolist(),
        )
