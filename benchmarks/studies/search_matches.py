"""Play the matches of the search that a policy guides, and fill in their table in docs/agents.md.

python -m benchmarks.studies.search_matches

Each match is stored in search_matches.json as it ends. Delete it there to play it again.
"""

import dataclasses
import itertools
import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.studies.pages import DOCS, TITLES, with_parts
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.agent import Agent
from vexzoo.envs.common.files import write_bytes, write_json
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.envs.core.spec.records import Array

PAGE = DOCS / "agents.md"
_GUIDED = "search:200,policy=pretrained,version=2"
_OPPONENTS = "pretrained,version=2", "search:1000"
_GAMES_PER_MATCH = 400
_PATH = Path(__file__).with_suffix(".json")


class _Timed(Agent):
    """An agent, and the CPU time of its decisions that were not forced."""

    def __init__(self, name: str, env: envs.GameEnv, seed: int) -> None:
        super().__init__(env.game_spec, name)
        self._agent = agents.load(name, env, seed)
        self._agent.evaluate(env)  # compiles it, off the clock
        self._seconds, self._decisions = 0.0, 0

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        start = time.process_time()
        actions = self._agent.choose(state_batch, rows)
        self._seconds += time.process_time() - start
        self._decisions += int((state_batch.legal_actions[rows, 0] > 1).sum())
        return actions

    @property
    def seconds_a_decision(self) -> float:
        return self._seconds / self._decisions


def _read() -> dict[str, dict[str, Any]]:
    stored: dict[str, dict[str, Any]] = json.loads(_PATH.read_text(encoding="utf-8"))
    return stored


def _play(game: str, opponent: str) -> dict[str, Any]:
    env = envs.make(game)
    env.reset(seed=0)
    sides = [_Timed(name, env, seed) for seed, name in enumerate((_GUIDED, opponent))]
    won = benchmarks.versus(env, *sides, games=_GAMES_PER_MATCH)
    seconds = [side.seconds_a_decision for side in sides]
    return {**dataclasses.asdict(won), "seconds_a_decision": seconds}


def _rows() -> Iterator[list[str]]:
    def cells(opponent: str, text_of: Callable[[dict[str, Any]], str]) -> list[str]:
        matches = (_read().get(game, {}).get(opponent) for game in envs.GAMES)
        return [text_of(match) if match else "–" for match in matches]

    def share(match: dict[str, Any]) -> str:
        return "{:.1f} ({:.1f}–{:.1f})".format(*(100 * match[k] for k in ("share", "low", "high")))

    def milliseconds(side: int, match: dict[str, Any]) -> str:
        return f"{1000 * match['seconds_a_decision'][side]:.0f}"

    yield ["the fair share, %", *cells(_OPPONENTS[0], lambda match: f"{100 * match['fair']:.0f}")]
    for opponent in _OPPONENTS:
        yield [f"its share against `{opponent}`, %", *cells(opponent, share)]
    for side, label in enumerate(("its CPU ms per decision", "those of `search:1000`")):
        yield [label, *cells(_OPPONENTS[1], partial(milliseconds, side))]


def filled_in() -> str:
    """The page, with its table as the stored matches have it."""
    table = markdown_table([f"`{_GUIDED}`", *TITLES], list(_rows()), is_markdown=True)
    return with_parts(PAGE, lambda _: table)


def main() -> None:
    for game, opponent in itertools.product(envs.GAMES, _OPPONENTS):
        if opponent not in (stored := _read()).setdefault(game, {}):
            stored[game][opponent] = _play(game, opponent)
            write_json(_PATH, stored)
    write_bytes(PAGE, filled_in().encode())


if __name__ == "__main__":
    main()
