"""What every loaded agent is, and how several of them play a table's games."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import overload

import numpy as np

from vexzoo.envs import Batch, GameEnv
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.actions import LEAVE
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, Status

CALLER = -1  # in a seating: a seat that no agent plays


class Agent(ABC):
    """An agent for one game, set and options. Make it with `agents.load`."""

    def __init__(self, game_spec: GameSpec, label: str) -> None:
        self.game_spec = game_spec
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
        state_batch = games.state_batch
        if state_batch.game_spec is not self.game_spec:
            state_batch.game_spec.require_rules(
                self.game_spec.identity(), f"the agent {self.label}"
            )
            self.game_spec = state_batch.game_spec  # the same rules, so later calls need no check
        rows = np.flatnonzero(state_batch.endings == Status.RUNNING)
        if isinstance(games, GameEnv):
            require(len(rows), "the game is over: step with None")
            return int(self.choose(state_batch, rows)[0])
        # A batch offers action 0 in a game that ended before its first step.
        actions = np.where(state_batch.legal_actions[:, 0] > 0, 0, LEAVE)
        if len(rows):
            actions[rows] = self.choose(state_batch, rows)
        return actions

    @abstractmethod
    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        """A legal int64 action for each of these running games. It changes no game."""

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        """Play at least the next decision in each game, and all forced ones after it.

        `seats` is this agent's set of seats in each game. It may go on while one is to act.
        """
        state_batch.play(rows, self.choose(state_batch, rows), skip_forced=True)


def play_seats(
    state_batch: StateBatch, agents: Sequence[Agent], seating: Array, rows: Array
) -> None:
    """Play these games until each is over, or a `CALLER` seat has a choice to make.

    `seating[row, seat]` is a place in `agents`, or `CALLER`.
    """
    state_batch.skip_forced(rows)
    bits = 1 << np.arange(seating.shape[1])
    while True:
        rows = rows[state_batch.endings[rows] == Status.RUNNING]
        to_act = seating[rows, state_batch.players[rows]]
        rows, to_act = rows[to_act != CALLER], to_act[to_act != CALLER]
        if len(rows) == 0:
            return
        for place in np.flatnonzero(np.bincount(to_act)).tolist():
            theirs = rows[to_act == place]
            agents[place].play(state_batch, theirs, (seating[theirs] == place) @ bits)
