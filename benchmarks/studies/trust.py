"""Print a table of docs/trust.md. The part `coverage` needs examples/leduc installed.

python -m benchmarks.studies.trust {stalling,luck,coverage,differences,open_spiel}
"""

import argparse
import csv
import importlib
import itertools
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo import agents, benchmarks, envs
from vexzoo.agents.agent import play_seats
from vexzoo.benchmarks.stats.intervals import Sample, wilson
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.records import Array

_POLICY = "pretrained,version=1"
_STALLERS_STEPS = 400
_SMALL_TABLES: dict[str, dict[str, Any]] = {
    "verflixxt": {"num_players": 2},
    "hex_effects": {"num_players": 2, "deals": False, "max_steps": 200},
    "havic": {},
    "vudu": {"num_players": 3},
}


class Unknown:
    """A built-in agent as a user's own, so that the playouts need a stand-in for it."""

    def __init__(self, agent: str) -> None:
        self._description = agent
        self._agent: agents.Agent | None = None

    def act(self, view: agents.View) -> Array:
        self._agent = self._agent or agents.load(self._description, view)
        return self._agent.act(view)


class Careless(Unknown):
    """The heuristic, but a quarter of its moves are random."""

    def __init__(self, seed: int) -> None:
        super().__init__("heuristic")
        self._rng = np.random.default_rng(seed)

    def act(self, view: agents.View) -> Array:
        any_move = ((1 + self._rng.random(view.action_mask.shape)) * view.action_mask).argmax(1)
        return np.where(self._rng.random(len(view)) < 0.25, any_move, super().act(view))


def _match(game: str, agent: Any, opponent: str, games: int, **settings: Any) -> dict[str, Any]:
    """One agent against a table of another, and not the other way round."""
    seats = envs.make(game, **{k: v for k, v in settings.items() if k == "num_players"})
    table = {"agent": agent} | {f"rival {n}": opponent for n in range(1, seats.max_num_agents)}
    results = benchmarks.arena(game, table, lineup=True, games=games, workers=1, **settings)
    row: dict[str, Any] = results["matches"][0]
    return row


def stalling(games: int = 64) -> None:
    def played(staller: str, max_steps: int) -> tuple[Array, Array, Array]:
        """For each game: the staller's share, its lead in points, and whether it was truncated."""
        with tempfile.TemporaryDirectory() as out:
            agent, options = f"benchmarks.studies.stallers:Staller,{staller}", {"num_players": 2}
            _match("verflixxt", agent, "heuristic", games, max_steps=max_steps, out=out, **options)
            rows = list(csv.DictReader(Path(out, "games.csv").read_text("utf-8").splitlines()))
        seats = [int(row["rotation"]) for row in rows]
        shares, own, other = np.array(
            [
                [row[f"share_{seat}"], row[f"score_{seat}"], row[f"score_{1 - seat}"]]
                for row, seat in zip(rows, seats, strict=True)
            ],
            float,
        ).T
        return shares, own - other, np.array([row["ending"] == "truncated" for row in rows])

    for when in "behind", "ahead":
        shares, leads, cut = played(f"when={when}", _STALLERS_STEPS)
        played_out = played(f"when={when},until={_STALLERS_STEPS}", 3000)[0]
        rules = {
            "as draws": np.where(cut, 0.5, shares),
            "by the score": np.where(cut, (1 + np.sign(leads)) / 2, shares),
            "adjudicated": shares,
            "played out": played_out,
        }
        figures = ", ".join(f"{rule} {each.mean():.1%}" for rule, each in rules.items())
        print(f"{when}: {cut.sum()} of {games} truncated; {figures}")


def luck() -> None:
    for game, games_if_unknown in zip(envs.GAMES, (120, 120, 240, 160), strict=True):
        _luck(game, 240, None)
        _luck(game, games_if_unknown, "heuristic")


def _luck(game: str, games: int, stand_in: str | None) -> None:
    """Against the heuristic. With a `stand_in`, the policy counts as unknown."""
    entrant, seconds = _POLICY if stand_in is None else Unknown(_POLICY), []
    _match(game, entrant, "heuristic", 1, reduce_variance=stand_in or True, playouts=1)  # compiles
    for reduce_variance in False, stand_in or True:
        start = time.process_time()
        row = _match(game, entrant, "heuristic", games, reduce_variance=reduce_variance)
        seconds.append((time.process_time() - start) / games)
    for kind in "plain_", "":
        share, low, high = (100 * row[kind + key] for key in ("share", "low", "high"))
        print(f"{game} {kind}share: {share:.1f} ({low:.1f}–{high:.1f})")
    print(f"{row['variance_reduction']:.2f} times less variance over {games} games")
    print(f"seconds per game: {seconds[0]:.3f} plain, {seconds[1]:.3f} with the playouts")


def coverage() -> None:
    match = "leduc.game:GAME", "benchmarks.studies.trust:Careless", "random"
    truth = benchmarks.versus(envs.make(match[0]), *match[1:], games=40_000)
    print(f"plain share of {truth.games:,} games: {truth.percent()}")
    for stand_in, playouts in ("heuristic", 64), ("random", 1):
        print(f"{stand_in} stands in, with {playouts} playouts:")
        _coverage(match, truth, reduce_variance=stand_in, playouts=playouts)


def _coverage(match: tuple[str, str, str], truth: benchmarks.WinShare, **settings: Any) -> None:
    rows = [_match(*match, 48, seed=seed, **settings) for seed in range(200)]
    for kind in "plain_", "":
        shares, lows, highs = (
            np.array([row[kind + key] for row in rows]) for key in ("share", "low", "high")
        )
        covered = np.count_nonzero((lows <= truth.share) & (truth.share <= highs))
        print(
            f"{kind}share: {covered} of {len(rows)} cover; mean {shares.mean():.4f}, "
            f"deviation {shares.std(ddof=1):.4f}, mean width {(highs - lows).mean():.3f}"
        )


def covered_differences(studies: int, seeds: int, games: int, deviation: float) -> int:
    """Simulated studies of two methods, whose seeds win 55% and 50% with this deviation."""
    rng, covered = np.random.default_rng(0), 0
    rules = {"game": "simulated", "version": 1, "set_hash": "", "options": {}}
    for _ in range(studies):
        with tempfile.TemporaryDirectory() as folder:
            for (method, mean), seed in itertools.product([("a", 0.55), ("b", 0.5)], range(seeds)):
                won = rng.binomial(2, rng.normal(mean, deviation), games // 2) / 2
                sample = Sample([(0, 0), (0, 1)], [1, 1], games_per_deal=2)
                sample.add(np.c_[won, 1 - won])
                results = [vars(sample.win_share(0, 0.5)) | {"opponent": "any"}]
                record = {"rules": rules, "settings": {}, "curve": [], "results": results}
                (run := Path(folder, method, f"seed_{seed}")).mkdir(parents=True)
                (run / "run.json").write_text(json.dumps(record))
            (row,) = benchmarks.compare([Path(folder, "a"), Path(folder, "b")])["differences"]
        covered += row["low"] <= 0.05 <= row["high"]
    return covered


def differences(studies: int = 200) -> None:
    for seeds, deviation in (1, 0.0), *itertools.product((3, 5), (0.0, 0.03, 0.08)):
        covered = covered_differences(studies, seeds, 400, deviation)
        print(f"{seeds} seeds with a deviation of {deviation}: {covered} of {studies} cover")


class _RandomPlayouts:
    """An evaluator for OpenSpiel's search, like its own but compiled: that takes too long."""

    def __init__(self, game: Any, playouts: int = 16) -> None:
        self._games = StateBatch(game.game_spec, playouts)
        self._random, self._rng = agents.load("random", game, seed=0), np.random.default_rng(0)
        self._seating = np.zeros((playouts, game.num_players()), np.int64)

    def prior(self, state: Any) -> list[tuple[int, float]]:
        return [(action, 1 / len(state.legal_actions())) for action in state.legal_actions()]

    def evaluate(self, state: Any) -> Array:
        games, seats = self._games, state.num_players()
        rows = games.branch_from(state.env.state_batch, 0 * games.rows)
        games.reseed_chance(rows, self._rng.integers(2**63, size=len(rows), dtype=np.uint64))
        play_seats(games, [self._random], self._seating, rows)
        returns: Array = (seats * games.adjudicated_shares(rows).mean(axis=0) - 1) / (seats - 1)
        return returns


def _open_spiel_game(name: str, options: dict[str, Any]) -> Any:
    import pyspiel

    importlib.import_module("vexzoo.envs.open_spiel")
    return pyspiel.load_game(f"vexzoo_{name}", options)


def _is_mcts(name: str, games: int = 12, simulations: int = 16) -> None:
    from open_spiel.python.algorithms import evaluate_bots, ismcts
    from open_spiel.python.bots import uniform_random

    game, rng = _open_spiel_game(name, _SMALL_TABLES[name]), np.random.RandomState(0)
    search = ismcts.ISMCTSBot(game, _RandomPlayouts(game), 0.5, simulations, random_state=rng)
    search.restart_at = lambda state: None
    search.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.uniform))
    seats, shares = game.num_players(), []
    for own in np.arange(games) % seats:
        bots = [uniform_random.UniformRandomBot(seat, rng) for seat in range(seats)]
        bots[own] = search
        returns = evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)
        shares.append((returns[own] * (seats - 1) + 1) / seats)
    low, high = wilson(float(np.mean(shares)), games, 1.96)
    print(f"{name}: {sum(shares):g} of {games} ({low:.0%}–{high:.0%}); fair {1 / seats:.0%}")


def _simulations(name: str, games: int = 2) -> None:
    """OpenSpiel's own checks, and some games of its advantage actor-critic."""
    import pyspiel
    from open_spiel.python import rl_environment
    from open_spiel.python.pytorch import policy_gradient

    game = _open_spiel_game(name, {"max_steps": 200})
    pyspiel.random_sim_test(game, num_sims=games, serialize=False, verbose=False)
    env = rl_environment.Environment(game)
    sizes = game.observation_tensor_size(), game.num_distinct_actions()
    learners = [
        policy_gradient.PolicyGradient(seat, *sizes, batch_size=8, num_critic_before_pi=1)
        for seat in range(game.num_players())
    ]
    for _ in range(games):
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.current_player()].step(step).action])
        for learner in learners:
            learner.step(step)
    print(f"{name}: the checks pass, and the losses are {[each.loss for each in learners]}")


def open_spiel() -> None:
    for game in envs.GAMES:
        _simulations(game)
        _is_mcts(game)


if __name__ == "__main__":
    tables: list[Callable[[], None]] = [stalling, luck, coverage, differences, open_spiel]
    parts = {each.__name__: each for each in tables}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
