"""Measure the figures of docs/difficulty.md, store them in difficulty.json, and fill in the page.

python -m benchmarks.studies.difficulty [PART...]    (with no part, it only fills in the page)
"""

import argparse
import json
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.studies.pages import DOCS, with_parts
from vexzoo import benchmarks, envs
from vexzoo.agents.agent import Agent, play_seats
from vexzoo.agents.baselines import HeuristicAgent, RandomAgent
from vexzoo.agents.search.agent import SearchAgent
from vexzoo.agents.search.root import Race, redeal_secrets
from vexzoo.envs.authoring import GameConfig, compiled
from vexzoo.envs.common.files import write_json
from vexzoo.envs.core.compiler.jit import implement
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, GameState
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.state import Phase
from vexzoo.envs.registry import make_game_spec

PAGE = DOCS / "difficulty.md"
STORE = Path(__file__).with_suffix(".json")

_GAMES, _SEARCH_GAMES, _DUELS = 2000, 400, 12_000
_REPLAYS, _SLIPS = 4, 0.05
_Z = 1.96
_NOT_MEASURED = "not measured"

Figures = dict[str, Any]


class Setting(NamedTuple):
    title: str
    game: str
    options: Mapping[str, Any] = {}
    deals: int = 1000  # that are replayed
    simulations: int = 16


SETTINGS = {
    "verflixxt": Setting("Verflixxt", "verflixxt"),
    "nochmal": Setting("Verflixxt, `nochmal`", "verflixxt", {"nochmal": True}),
    "hex_effects": Setting("Hex Effects", "hex_effects"),
    "havic": Setting("Havic", "havic", deals=10_000, simulations=64),
    "finals": Setting(
        "Havic, `finals`", "havic", {"card_set": "finals"}, deals=10_000, simulations=64
    ),
    "vudu": Setting("Vudù", "vudu"),
    "all_schools": Setting("Vudù, `all_schools`", "vudu", {"card_set": "all_schools"}),
}


class AllSeeingRace(Race):
    """It leaves the secrets where they are."""


@compiled
def _keep_secrets(race: Race, state: GameState, config: GameConfig) -> None:
    pass


implement(redeal_secrets, AllSeeingRace, _keep_secrets)


class AllSeeingSearch(SearchAgent):
    """Sees every hand and the order of every pile, but no dice or shuffles to come."""

    def _race(self) -> Race:
        return AllSeeingRace(*super()._race())


class NeverBlocking(HeuristicAgent):
    play = Agent.play  # one decision at a time, through `choose`

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        blocking = state_batch.states["phase"][rows] == Phase.BLOCK
        no_blocker = self.game_spec.action_ranges[Move.PASS].start
        return np.where(blocking, no_blocker, super().choose(state_batch, rows))


def _dealt(game_spec: GameSpec, deals: int, copies: int = 1) -> StateBatch:
    games = StateBatch(game_spec, deals * copies)
    games.seed(spread_seed(0, deals, "difficulty").repeat(copies))
    games.deal(games.rows)
    return games


def _play_out(games: StateBatch, slips: float = 0.0) -> Array:
    """Play heuristics, with this share of random moves. Count the steps by their legal actions."""
    heuristic, random = HeuristicAgent(games.game_spec, ""), RandomAgent(games.game_spec, "", 0)
    rng, counts = np.random.default_rng(0), np.zeros(1 + games.game_spec.num_actions, np.int64)
    while len(rows := np.flatnonzero(games.running)):
        counts += np.bincount(games.legal_actions[rows, 0], minlength=len(counts))
        slipping = rng.random(len(rows)) < slips
        actions = np.where(slipping, random.choose(games, rows), heuristic.choose(games, rows))
        games.play(rows, actions)
    return counts


def _mean(values: Array) -> list[float]:
    """With the half-width of its 95% interval."""
    return [float(values.mean()), float(_Z * values.std(ddof=1) / np.sqrt(len(values)))]


def deal_share(shares: Array) -> list[float]:
    """Of `[deal, replay, seat]`: 1 − the variance within a deal over that among all games."""
    within = shares.var(axis=1, ddof=1).mean(axis=1)
    mean, margin = _mean(within / shares.var(axis=(0, 1), ddof=1).mean())
    return [1 - mean, margin]


def _search_shares(agent: SearchAgent) -> Array:
    """By deal: the agent's mean share over all seats, against heuristics."""
    seats = agent.game_spec.num_players
    deals = _SEARCH_GAMES // seats
    games, is_mine = (
        _dealt(agent.game_spec, deals, seats),
        np.tile(np.eye(seats, dtype=bool), (deals, 1)),
    )
    play_seats(games, [HeuristicAgent(agent.game_spec, ""), agent], is_mine.astype(int), games.rows)
    shares: Array = games.results(games.rows)["shares"][is_mine].reshape(deals, seats).mean(axis=1)
    return shares


def _measure_setting(setting: Setting) -> Figures:
    game_spec = make_game_spec(setting.game, **setting.options)
    counts = _play_out(_dealt(game_spec, _GAMES))
    replays = _dealt(game_spec, setting.deals, _REPLAYS)
    _play_out(replays, _SLIPS)
    shares = replays.results(replays.rows)["shares"].reshape(setting.deals, _REPLAYS, -1)
    return {
        "rules": game_spec.identity(),
        "steps": counts.sum() / _GAMES,
        "decisions": counts[2:].sum() / _GAMES,
        "choices": np.average(np.arange(2, len(counts)), weights=counts[2:]),
        "deal": deal_share(shares),
    }


def _measure_secrets(setting: Setting) -> Figures:
    game_spec = make_game_spec(setting.game, **setting.options)
    fair, seeing = (
        _search_shares(kind(game_spec, "", 0, setting.simulations))
        for kind in (SearchAgent, AllSeeingSearch)
    )
    return {
        "rules": game_spec.identity(),
        "simulations": setting.simulations,
        "search": _mean(fair),
        "seeing_adds": _mean(seeing - fair),
    }


def _versus(env: envs.GameEnv, agent: str | Agent, opponent: str, games: int) -> list[float]:
    found = benchmarks.versus(env, agent, opponent, games=games)
    return [found.share, (found.high - found.low) / 2]


def _never_blocking(env: envs.GameEnv) -> list[float]:
    return _versus(env, NeverBlocking(env.game_spec, ""), "heuristic", _DUELS)


def _measure_duels() -> Figures:
    env = envs.make("havic", card_set="finals")
    games = _dealt(env.game_spec, _DUELS)
    _play_out(games)
    results, decks = games.results(games.rows), games.states["sides"]["deck"]
    names = env.game_spec.cards.deck_names  # type: ignore[attr-defined]
    return {
        "rules": env.game_spec.identity(),
        "random": _versus(env, "heuristic", "random", _DUELS),
        "never_blocking": _never_blocking(env),
        "never_blocking_by_default": _never_blocking(envs.make("havic")),
        "first": _mean(results["shares"][games.rows, games.first_players]),
        "empty_deck": _mean(results["ending"] == "empty_deck"),
        "decks": {
            f"`{names[one]}` against `{names[other]}`": _mean(
                results["shares"][(decks == one) & (decks[:, ::-1] == other)]
            )
            for one, other in combinations(range(len(names)), 2)
        },
    }


def _measure_long_search() -> Figures:
    env = envs.make("havic", card_set="finals")
    share = _versus(env, "search:1000", "heuristic", _SEARCH_GAMES)
    return {"rules": env.game_spec.identity(), "share": share}


MEASURES: dict[str, Callable[[], Figures]] = {
    **{name: partial(_measure_setting, setting) for name, setting in SETTINGS.items()},
    **{f"{name}-secrets": partial(_measure_secrets, setting) for name, setting in SETTINGS.items()},
    "finals-duels": _measure_duels,
    "finals-search": _measure_long_search,
}


def _percent(figure: list[float] | None, sign: str = "") -> str:
    if figure is None:
        return _NOT_MEASURED
    return f"{100 * figure[0]:{sign}.1f} ±{100 * figure[1]:.1f}".replace("-", "−")


def _settings_table(stored: Figures) -> str:
    header = ["game", "seats", "steps", "decisions", "legal actions", "decided by the deal, %"]
    header += ["simulations", "search wins, %", "gain from seeing all, points"]
    rows = []
    for name, setting in SETTINGS.items():
        play, secrets = stored[name], stored.get(f"{name}-secrets")
        row = [setting.title, play["rules"]["options"]["num_players"]]
        row += [f"{play['steps']:,.0f}", f"{play['decisions']:,.0f}", f"{play['choices']:.1f}"]
        row += [_percent(play["deal"])]
        if secrets is None:
            row += [_NOT_MEASURED] * 3
        else:
            row += [secrets["simulations"], _percent(secrets["search"])]
            row += [_percent(secrets["seeing_adds"], "+")]
        rows.append(row)
    return markdown_table(header, rows, is_markdown=True)


def _finals_table(stored: Figures) -> str:
    duels = stored["finals-duels"]
    figures = {
        "`search:1000` against `heuristic`": stored.get("finals-search", {}).get("share"),
        "`heuristic` against `random`": duels["random"],
        "the heuristic, but never blocking, against `heuristic`": duels["never_blocking"],
        "the same, with the default set": duels["never_blocking_by_default"],
        **duels["decks"],
        "wins of the first player": duels["first"],
        "games that end on an empty deck": duels["empty_deck"],
    }
    rows = [[meaning, _percent(figure)] for meaning, figure in figures.items()]
    return markdown_table(["with `finals`", "%"], rows, is_markdown=True)


def read_figures() -> Figures:
    stored: Figures = json.loads(STORE.read_text(encoding="utf-8"))
    return stored


def filled_in() -> str:
    stored, tables = read_figures(), {"settings": _settings_table, "finals": _finals_table}
    return with_parts(PAGE, lambda name: tables[name](stored))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all, {', '.join(MEASURES)}")
    parts = parser.parse_args().parts
    if unknown := set(parts) - {"all", *MEASURES}:
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    for part in MEASURES if "all" in parts else parts:
        figures = MEASURES[part]()
        write_json(STORE, read_figures() | {part: figures})
    PAGE.write_text(filled_in(), encoding="utf-8")


if __name__ == "__main__":
    main()
