"""The two compiled baselines: `random` and `heuristic`."""

import importlib

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.loops import choose_by_rules, choose_randomly, play_by_rules, play_randomly
from vexzoo.agents.rules_of_thumb import HEURISTIC_VERSIONS
from vexzoo.envs import GAMES
from vexzoo.envs.core.chance import spread_seed
from vexzoo.envs.core.records import Array
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.table import Table, streams_from
from vexzoo.envs.core.validation import require


def heuristic_version(setup: Setup) -> int:
    """Load the game's heuristic, and return the version that results carry for it."""
    if setup.game.name in GAMES:
        importlib.import_module(f"vexzoo.agents.heuristics.{setup.game.name}")
    require(setup.game.state in HEURISTIC_VERSIONS, f"{setup.game.name} has no heuristic")
    return HEURISTIC_VERSIONS[setup.game.state]


class RandomAgent(Agent):
    """Picks evenly among the legal actions."""

    def __init__(self, setup: Setup, label: str, seed: int | None) -> None:
        super().__init__(setup, label)
        self._stream = streams_from(spread_seed(seed, 1, "choices"))

    def choose(self, table: Table, rows: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        choose_randomly(table.offers, rows, self._stream, actions)
        return actions

    def play(self, table: Table, rows: Array, seats: Array) -> None:
        play_randomly(*table.in_play, rows, seats, self._stream)


class HeuristicAgent(Agent):
    """Plays by the game's rules of thumb. The same view always gets the same action."""

    def __init__(self, setup: Setup, label: str) -> None:
        super().__init__(setup, label)
        heuristic_version(setup)

    def __reduce__(self) -> tuple[type, tuple[Setup, str]]:
        return HeuristicAgent, (self.setup, self.label)  # a new process must load the heuristic

    def choose(self, table: Table, rows: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        choose_by_rules(table.states, table.setup.configs, table.offers, rows, actions)
        return actions

    def play(self, table: Table, rows: Array, seats: Array) -> None:
        play_by_rules(*table.in_play, rows, seats)
