"""What every loaded agent is, and how several of them play a table's games."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import overload

import numpy as np

from vexzoo.envs import Batch, GameEnv
from vexzoo.envs.core.errors import InputError
from vexzoo.envs.core.moves import LEAVE
from vexzoo.envs.core.records import Array, Status
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.table import Table
from vexzoo.envs.core.validation import quoted, require

CALLER = -1  # in a seating: a seat that no agent plays


class Agent(ABC):
    """An agent for one game, set and options. Make it with `agents.load`."""

    def __init__(self, setup: Setup, label: str) -> None:
        self.setup = setup
        self.label = label

    @overload
    def act(self, games: GameEnv) -> int: ...
    @overload
    def act(self, games: Batch) -> Array: ...
    def act(self, games: GameEnv | Batch) -> int | Array:
        """The action for the seat to act: of an env, or of each game of a batch (−1 if over)."""
        games = getattr(games, "unwrapped", games)
        if not isinstance(games, GameEnv | Batch):
            raise InputError(f"act takes a vexzoo env or batch, not {quoted(games)}")
        table = games.table
        if table.setup is not self.setup:
            table.setup.require_rules(self.setup.identity(), f"the agent {self.label}")
            self.setup = table.setup  # the same rules, so later calls need no check
        rows = np.flatnonzero(table.endings == Status.RUNNING)
        if isinstance(games, GameEnv):
            require(len(rows), "the game is over: step with None")
            return int(self.choose(table, rows)[0])
        # A batch offers action 0 in a game that ended before its first step.
        actions = np.where(table.offers[:, 0] > 0, 0, LEAVE)
        if len(rows):
            actions[rows] = self.choose(table, rows)
        return actions

    @abstractmethod
    def choose(self, table: Table, rows: Array) -> Array:
        """A legal int64 action for each of these running games. It changes no game."""

    def play(self, table: Table, rows: Array, seats: Array) -> None:
        """Play at least the next decision in each game, and all forced ones after it.

        `seats` is this agent's set of seats in each game. It may go on while one is to act.
        """
        table.play(rows, self.choose(table, rows), skip_forced=True)


def play_seats(table: Table, agents: Sequence[Agent], seating: Array, rows: Array) -> None:
    """Play these games until each is over, or a `CALLER` seat has a choice to make.

    `seating[row, seat]` is a place in `agents`, or `CALLER`.
    """
    table.skip_forced(rows)
    bits = 1 << np.arange(seating.shape[1])
    while True:
        rows = rows[table.endings[rows] == Status.RUNNING]
        to_act = seating[rows, table.players[rows]]
        rows, to_act = rows[to_act != CALLER], to_act[to_act != CALLER]
        if len(rows) == 0:
            return
        for place in np.flatnonzero(np.bincount(to_act)).tolist():
            theirs = rows[to_act == place]
            agents[place].play(table, theirs, (seating[theirs] == place) @ bits)
