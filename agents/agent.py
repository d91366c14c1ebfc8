"""What every loaded agent is, and how several of them play the games of a state batch."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, overload

import numpy as np

from vexzoo.agents.evaluation import Evaluation, one_hot
from vexzoo.agents.view import View, redealt_games
from vexzoo.envs import Batch, GameEnv
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.actions import QUIT
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, Status

CALLER = -1  # in a seating: a seat that no agent plays
TRANSFER = "transfer"  # the note on a policy that plays under other rules than it was trained for


def labelled(label: str, notes: Iterable[str]) -> str:
    """The label for tables, which always tell of a warm start or a transfer."""
    return label + "".join(f" ({note})" for note in notes if f"({note})" not in label)


class AgentError(InputError):
    """Your agent raised an error, or answered with an illegal action."""

    def __init__(
        self,
        message: str,
        rows: Sequence[int] = (),
        problems: Sequence[str] = (),
        actions: Array | None = None,
    ) -> None:
        super().__init__(message)
        self.rows = list(rows)  # the games at fault, by their index in the batch
        self.problems = list(problems) or [message] * len(self.rows)  # a message for each
        self.actions = actions  # if only some were illegal: the answers in all the games asked


class CopyableLock:
    """A re-entrant lock that can be pickled and copied: the copy is a new one."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return CopyableLock, ()


class Agent(ABC):
    """An agent for one game, set and options. Make it with `agents.load`.

    Attributes:
        label: Its name in tables, with a note of any warm start or transfer.
    """

    needs_history = False  # whether its games must keep one

    def __init__(self, game_spec: GameSpec, label: str) -> None:
        self.game_spec = game_spec
        self.label = self.own_label = label
        self.notes: tuple[str, ...] = ()
        self.lock = CopyableLock()  # threads take turns with its RNG state and its working memory

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Under pickle protocol 5, arrays may arrive as read-only views of another's buffers.
        vars(self).update(copy.deepcopy(state, {id(self): self}))

    def add_notes(self, *notes: str) -> None:
        self.notes += notes
        self.label = labelled(self.own_label, self.notes)

    @property
    def has_memory(self) -> bool:
        """Whether it keeps a memory with its games."""
        return False

    @property
    def runs_users_code(self) -> bool:
        """Such an agent may carry what it saw from one game into another."""
        return not type(self).__module__.startswith("vexzoo.")

    @overload
    def act(self, games: GameEnv) -> int: ...
    @overload
    def act(self, games: Batch | View) -> Array: ...
    def act(self, games: GameEnv | Batch | View) -> int | Array:
        """Choose the action of the seat to act.

        Args:
            games: An env, a batch or a view, with the rules that the agent was loaded for.

        Returns:
            One action for an env, or else int64 `[games]`, with −1 where a game is over.
        """
        games = _unwrapped(games, "act")
        with self._deciding(games) as (state_batch, rows):
            chosen = self.choose(state_batch, rows) if len(rows) else rows
            if len(lost := rows[chosen == QUIT]):
                raise AgentError(f"the agent {self.label} forfeits", lost.tolist())
            if not isinstance(games, Batch):
                return chosen if isinstance(games, View) else int(chosen[0])
            actions = state_batch.last_steps()
            actions[rows] = chosen
            return actions

    def evaluate(self, games: GameEnv | Batch | View) -> Evaluation:
        """Ask what the agent thinks of each game's decision. It changes no later choice.

        Args:
            games: An env, which counts as one game, a batch or a view.

        Returns:
            One row for each game. Where a game is over, the values are NaN.
        """
        games = _unwrapped(games, "evaluate")
        with self._deciding(games) as (state_batch, rows):
            if not isinstance(games, Batch):
                return self.assess(state_batch, rows)
            probabilities = one_hot(state_batch.last_steps(), self.game_spec.num_actions)
            if len(rows) == 0:
                unknown = np.full(probabilities.shape, np.nan)
                return Evaluation(probabilities, unknown[:, 0].copy(), unknown)
            found = self.assess(state_batch, rows)
        probabilities[rows] = found.probabilities
        values = (
            _padded(each, rows, games.num_envs) for each in (found.values, found.action_values)
        )
        return Evaluation(probabilities, *values)

    def require_fit(self, game_spec: GameSpec) -> None:
        """Refuse games with other rules or another observation than this agent was made for."""
        made_for, source = self.game_spec.identity(), f"the agent {self.label}"
        game_spec.require_rules(made_for, source)
        game_spec.require_observation(made_for, source)

    @contextmanager
    def _deciding(self, games: GameEnv | Batch | View) -> Iterator[tuple[StateBatch, Array]]:
        """The running games, once no other thread is at work on them or on this agent."""
        if games.game_spec is not self.game_spec:
            self.require_fit(games.game_spec)
            self.game_spec = games.game_spec  # the same rules, so later calls need no check
        if isinstance(games, View):
            with self._games_of(games) as lent, self.lock:
                yield lent
            return
        state_batch = games.state_batch
        with state_batch.lock, self.lock:
            rows = np.flatnonzero(state_batch.running)
            require(len(rows) or isinstance(games, Batch), "the game is over: step with None")
            yield state_batch, rows

    def _games_of(self, view: View) -> AbstractContextManager[tuple[StateBatch, Array]]:
        return redealt_games(view)

    @abstractmethod
    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        """A legal int64 action, or `QUIT`, for each of these running games. It changes no game."""

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        """The evaluation of these running games. It changes no game and no later choice."""
        actions = copy.deepcopy(self).choose(state_batch, rows)
        return Evaluation(one_hot(actions, self.game_spec.num_actions))

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        """Play at least the next decision in each game, and all forced ones after it.

        `seats` is this agent's set of seats in each game. It may go on while one is to act.
        """
        state_batch.play(rows, self.choose(state_batch, rows), skip_forced=True)


def _unwrapped(games: Any, method: str) -> GameEnv | Batch | View:
    games = getattr(games, "unwrapped", games)
    if not isinstance(games, GameEnv | Batch | View):
        raise InputError(f"{method} takes a vexzoo env, batch or view, not {quoted(games)}")
    return games


def _padded(values: Array | None, rows: Array, size: int) -> Array | None:
    if values is None:
        return None
    padded = np.full((size, *values.shape[1:]), np.nan)
    padded[rows] = values
    return padded


def play_seats(
    state_batch: StateBatch, agents: Sequence[Agent], seating: Array, rows: Array
) -> None:
    """Play these games until each is over, or a `CALLER` seat has a choice to make.

    `seating[row, seat]` is an index of `agents`, or `CALLER`.
    """
    state_batch.skip_forced(rows)
    bits = 1 << np.arange(seating.shape[1])
    while True:
        rows = rows[state_batch.endings[rows] == Status.RUNNING]
        to_act = seating[rows, state_batch.players[rows]]
        rows, to_act = rows[to_act != CALLER], to_act[to_act != CALLER]
        if len(rows) == 0:
            return
        for index in np.flatnonzero(np.bincount(to_act)).tolist():
            theirs = rows[to_act == index]
            with agents[index].lock:
                agents[index].play(state_batch, theirs, (seating[theirs] == index) @ bits)
