"""Measure the newest `pretrained` at every table, and write the figures into generalisation.md.

python -m benchmarks.studies.every_table [GAME...]

Without a game, it only rewrites the page from the stored figures.
"""

import dataclasses
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.studies.pages import DOCS, TITLES, percent, with_parts
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.agent import play_seats
from vexzoo.benchmarks.stats.intervals import over_seeds
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.envs.registry import find_game
from vexzoo.envs.sweeps import Sweep

PAGE, FIGURES = DOCS / "generalisation.md", Path(__file__).with_suffix(".json")
NEW, OLD = "pretrained,version=3", "pretrained,version=2"
GAMES, SEED = 2000, 3
_TIMED_GAMES, _TIMED_STEPS = 1024, 100
_LENGTH_GAMES = 400

_UP_TO_6, _UP_TO_8 = [2, 3, 4, 5, 6], [2, 3, 4, 5, 6, 7, 8]
SHIPPED: dict[str, list[dict[str, Any]]] = {
    "verflixxt": [
        {"edition": ["hoch2", "base"], "num_players": _UP_TO_6},
        {"edition": ["hoch2", "base"], "nochmal": [True], "num_players": _UP_TO_8},
        {"attack": [False]},
        {"edition": ["base"], "course": ["standard"]},
    ],
    "hex_effects": [
        {"card_set": ["default", "sprint"], "num_players": _UP_TO_8},
        {"deals": [False]},
    ],
    "havic": [{"card_set": ["default", "finals"]}],
    "vudu": [
        {"card_set": ["default", "all_schools"], "num_players": _UP_TO_8[1:]},
        {"edition": ["base"], "num_players": _UP_TO_6[1:]},
    ],
}


def on_sets(game: str, agent: str, sets: list[str], games: int = GAMES) -> dict[str, Any]:
    """The share against heuristics. Its interval takes the sets as a sample, as it does seeds."""
    each, tables = games // len(sets), (envs.make(game, card_set=name) for name in sets)
    shares = [
        benchmarks.versus(env, agent, "heuristic", games=each, seed=SEED + number)
        for number, env in enumerate(tables)
    ]
    return dataclasses.asdict(over_seeds(shares))


def _steps_a_game(game: str, agent: str, **options: Any) -> float:
    batch = envs.make_batch(game, _LENGTH_GAMES, **options)
    batch.reset(seed=SEED)
    games, seating = batch.state_batch, np.zeros((_LENGTH_GAMES, batch.game_spec.num_players), int)
    play_seats(games, [agents.load(agent, batch, SEED)], seating, games.rows)
    return float(games.steps.mean())


def _microseconds(game: str) -> list[float]:
    """For a decision of each version, in turn and in the same positions."""
    batch, seconds = envs.make_batch(game, _TIMED_GAMES, skip_forced=True), np.zeros(2)
    batch.reset(seed=SEED)
    policies, heuristic = (
        [agents.load(x, batch) for x in (NEW, OLD)],
        agents.load("heuristic", batch),
    )
    for step in range(1 + _TIMED_STEPS):
        for index, policy in enumerate(policies):
            start = time.process_time()
            policy.act(batch)
            seconds[index] += (time.process_time() - start) * bool(step)
        batch.step(heuristic.act(batch))
    return [1e6 * each / (_TIMED_GAMES * _TIMED_STEPS) for each in seconds.tolist()]


def measure(game: str) -> dict[str, Any]:
    def share(table: Any, agent: str, opponent: str) -> dict[str, Any]:
        return dataclasses.asdict(benchmarks.versus(table, agent, opponent, games=GAMES, seed=SEED))

    sweep, env = Sweep(find_game(game), {}, SHIPPED[game]), envs.make(game)
    sets = [None, *({"sprint"} & {*find_game(game).sets})]
    return {
        "tables": {sweep.name(n): share(t, NEW, "heuristic") for n, t in sweep.shapes.items()},
        "test": on_sets(game, NEW, envs.generated_sets(game, "test")),
        "old on test": on_sets(game, f"{OLD},transfer=true", envs.generated_sets(game, "test")),
        "against old": share(env, NEW, OLD),
        "steps": {
            name or "default": [_steps_a_game(game, x, card_set=name) for x in (NEW, "heuristic")]
            for name in sets
        },
        "microseconds": _microseconds(game),
    }


def _summary(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    tables = found["tables"].values()
    clear = sum(each["low"] > each["fair"] for each in tables)
    yield "shipped tables where it is clearly above the fair share", f"{clear} of {len(tables)}"
    ratios = [each["share"] / each["fair"] for each in tables]
    yield "its share there, in fair shares", f"{min(ratios):.2f} to {max(ratios):.2f}"
    yield "share on the test sets, %", percent(found["test"])
    yield "the same for version 2 with `transfer=true`, %", percent(found["old on test"])
    yield "share against a table of version 2, %", percent(found["against old"])
    lengths = [
        f"{ours:,.0f} ({theirs:,.0f})" + f" with `{name}`" * (name != "default")
        for name, (ours, theirs) in found["steps"].items()
    ]
    yield "steps per game at its own table (at the heuristic's)", "; ".join(lengths)
    yield "µs per decision (version 2)", "{:.1f} ({:.1f})".format(*found["microseconds"])


def filled_in() -> str:
    figures = json.loads(FIGURES.read_text(encoding="utf-8"))
    columns = [dict(_summary(figures[game])) for game in envs.GAMES]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    return with_parts(PAGE, lambda _: markdown_table(["", *TITLES], rows, is_markdown=True))


if __name__ == "__main__":
    stored = json.loads(FIGURES.read_text(encoding="utf-8")) if FIGURES.exists() else {}
    for name in sys.argv[1:]:
        stored[name] = measure(name)
        FIGURES.write_text(json.dumps(stored) + "\n", encoding="utf-8")
        print(name, dict(_summary(stored[name])), flush=True)
    PAGE.write_text(filled_in(), encoding="utf-8")
