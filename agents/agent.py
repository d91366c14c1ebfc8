"""What every loaded agent is, and how several of them play the games of a state batch."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import overload

import numpy as np

from vexzoo.agents.evaluation import Evaluation, one_hot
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

    def __init__(self, setup: GameSpec, label: str) -> None:
        self.game_spec = setup
        self.label = label

    @overload
    def act(self, games: GameEnv) -> int: ...
    @overload
    def act(self, games: Batch) -> Array: ...
    def act(self, games: GameEnv | Batch) -> int | Array:
        """The action for the seat to act: of an env, or of each game of a batch (−1 if over)."""
        state_batch, rows = self._running(games, "act")
        if isinstance(getattr(games, "unwrapped", games), GameEnv):
            return int(self.choose(state_batch, rows)[0])
        actions = _idle_actions(state_batch)
        if len(rows):
            actions[rows] = self.choose(state_batch, rows)
        return actions

    def evaluate(self, games: GameEnv | Batch) -> Evaluation:
        """What the agent thinks of each game's decision. Asking changes none of its later choices.

        An env counts as one game. In a game that is over, the values are NaN.
        """
        state_batch, rows = self._running(games, "evaluate")
        probabilities = one_hot(_idle_actions(state_batch), self.game_spec.num_actions)
        if len(rows) == 0:
            unknown = np.full(probabilities.shape, np.nan)
            return Evaluation(probabilities, unknown[:, 0], unknown)

        def for_all_games(values: Array | None) -> Array | None:
            if values is None:
                return None
            padded = np.full((len(state_batch), *values.shape[1:]), np.nan)
            padded[rows] = values
            return padded

        found = self.assess(state_batch, rows)
        probabilities[rows] = found.probabilities
        return Evaluation(
            probabilities, for_all_games(found.values), for_all_games(found.action_values)
        )

    def _running(self, games: GameEnv | Batch, method: str) -> tuple[StateBatch, Array]:
        games = getattr(games, "unwrapped", games)
        if not isinstance(games, GameEnv | Batch):
            raise InputError(f"{method} takes a vexzoo env or batch, not {quoted(games)}")
        state_batch = games.state_batch
        if state_batch.game_spec is not self.game_spec:
            state_batch.game_spec.require_rules(
                self.game_spec.identity(), f"the agent {self.label}"
            )
            self.game_spec = state_batch.game_spec  # the same rules, so later calls need no check
        rows = np.flatnonzero(state_batch.running)
        require(len(rows) or isinstance(games, Batch), "the game is over: step with None")
        return state_batch, rows

    @abstractmethod
    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        """A legal int64 action for each of these running games. It changes no game."""

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        """The evaluation of these running games. It changes no game and no later choice."""
        actions = copy.deepcopy(self).choose(state_batch, rows)
        return Evaluation(one_hot(actions, self.game_spec.num_actions))

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        """Play at least the next decision in each game, and all forced ones after it.

        `seats` is this agent's set of seats in each game. It may go on while one is to act.
        """
        state_batch.play(rows, self.choose(state_batch, rows), skip_forced=True)


def _idle_actions(state_batch: StateBatch) -> Array:
    """For games that are over. One that ended before its first step still takes action 0."""
    return np.where(state_batch.legal_actions[:, 0] > 0, 0, LEAVE)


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
