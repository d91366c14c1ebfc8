"""Users' own agents: the adapter that gives them views and checks what they answer."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.evaluation import Evaluation, checked_evaluation, one_hot
from vexzoo.agents.view import View, true_games, viewing
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import checked_integers
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOTHING, Array

_IDS_A_BATCH = 2**40


class AgentError(InputError):
    """A user's agent raised an error or answered with an illegal action."""

    def __init__(
        self,
        message: str,
        rows: Sequence[int] = (),
        problems: Sequence[str] = (),
        actions: Array | None = None,
    ) -> None:
        super().__init__(message)
        self.rows = list(rows)  # the games at fault, by their place in the batch
        self.problems = list(problems) or [message] * len(self.rows)  # a message for each
        self.actions = actions  # if only some were illegal: the answers in all the games asked


@runtime_checkable
class Player(Protocol):
    """A user's agent.

    One with memory also has `start(game_ids)`, to hear of new games. One that gives hints also has
    `evaluate(view)`, which returns an `Evaluation` or its probabilities alone.
    """

    def act(self, view: View) -> Sequence[int] | Array: ...


def _copy_of(player: Player) -> Player:
    """A copy to ask, as `act` may change the memory or the RNG state of the agent itself."""
    try:
        return copy.deepcopy(player)
    except TypeError as error:
        raise InputError(f"it needs a method evaluate(view), as it has no copy: {error}") from None


class CustomAgent(Agent):
    """Plays a user's agent."""

    def __init__(self, game_spec: GameSpec, label: str, player: Player) -> None:
        super().__init__(game_spec, label)
        self.player = player
        # For each env or batch: where its game ids start, and by row the game last announced.
        self._met: WeakKeyDictionary[StateBatch, tuple[int, Array]] = WeakKeyDictionary()
        self._next_first_id = 0

    def __reduce__(self) -> tuple[type, tuple[GameSpec, str, Player]]:
        return CustomAgent, (self.game_spec, self.label, self.player)

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        with self._asking(state_batch, rows) as view:
            actions = np.array(self.player.act(view))
        return self._checked_actions(state_batch, rows, actions)

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        if not hasattr(self.player, "evaluate"):
            with self._asking(state_batch, rows) as view:
                actions = np.array(_copy_of(self.player).act(view))
            actions = self._checked_actions(state_batch, rows, actions)
            return Evaluation(one_hot(actions, self.game_spec.num_actions))
        with self._asking(state_batch, rows) as view:
            answer = self.player.evaluate(view)
        try:
            return checked_evaluation(answer, state_batch.observe(rows)[1])
        except InputError as error:
            raise AgentError(f"the agent {self.label}: {error}", rows.tolist()) from None

    def _games_of(self, view: View) -> AbstractContextManager[tuple[StateBatch, Array]]:
        return nullcontext(true_games(view))  # its player gets only a view, with the history

    @contextmanager
    def _asking(self, state_batch: StateBatch, rows: Array) -> Iterator[View]:
        """Lend a view to the user's code, and put the blame for any error on it."""
        try:
            with viewing(state_batch, rows, self._announced_ids(state_batch, rows)) as view:
                yield view
        except (Exception, SystemExit) as error:
            problem = f"the agent {self.label} raised {type(error).__name__}: {error}"
            raise AgentError(problem, rows.tolist()) from error

    def _checked_actions(self, state_batch: StateBatch, rows: Array, actions: Array) -> Array:
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            raise AgentError(
                f"the agent {self.label} must return {len(rows)} integers, "
                f"not {actions.dtype} of shape {actions.shape}",
                rows.tolist(),
            )
        actions = checked_integers("actions", actions, len(rows))
        if state_batch.first_refused(rows, actions) is not None:
            problems = {
                row: f"the agent {self.label}: {state_batch.illegal(row, action)}"
                for row, action in zip(rows.tolist(), actions.tolist(), strict=True)
                if state_batch.first_refused(np.array([row]), np.array([action])) is not None
            }
            first, *_ = messages = list(problems.values())
            raise AgentError(first, list(problems), messages, actions)
        return actions

    def _announced_ids(self, state_batch: StateBatch, rows: Array) -> Array:
        """Ids that no game of another env or batch shares. The agent hears of the new ones."""
        if state_batch not in self._met:
            self._met[state_batch] = self._next_first_id, np.full(len(state_batch), NOTHING)
            self._next_first_id += _IDS_A_BATCH
        first_id, announced = self._met[state_batch]
        ids: Array = first_id + state_batch.game_ids[rows]
        new = ids[announced[rows] != ids]
        if len(new) and hasattr(self.player, "start"):
            self.player.start(new)
        announced[rows] = ids
        return ids
