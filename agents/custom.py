"""Users' own agents: the adapter that gives them views and checks what they answer."""

import copy
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Protocol, runtime_checkable
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from vexzoo.agents.agent import Agent, CopyableLock
from vexzoo.agents.agent import AgentError as AgentError
from vexzoo.agents.evaluation import Evaluation, checked_evaluation, one_hot
from vexzoo.agents.view import View, true_games, viewing
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import checked_integers
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.actions import QUIT
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOTHING, Array

_IDS_PER_BATCH = 2**40


@runtime_checkable
class Player(Protocol):
    """What an agent of your own must have: a method `act`.

    One with a memory also has `start(game_ids)`, which gets the int64 ids of new games. One that
    gives hints or guides a search also has `evaluate(view)`, which returns an `Evaluation` or its
    probabilities alone.
    """

    def act(self, view: View) -> Sequence[int] | Array:
        """Return a legal action for each game of the view, as integers of shape `[games]`."""


def _copy_of(player: Player) -> Player:
    """A copy to ask, as `act` may change the memory or the RNG state of the agent itself."""
    try:
        return copy.deepcopy(player)
    except TypeError as error:
        raise InputError(f"it needs a method evaluate(view), as it has no copy: {error}") from None


class _GamesMet:
    """The games that one object of a user's has heard of, however often it was loaded."""

    def __init__(self) -> None:
        self.lock = CopyableLock()
        # For each env or batch: where its game ids start, and by row the game last announced.
        self._met: WeakKeyDictionary[StateBatch, tuple[int, Array]] = WeakKeyDictionary()
        self._next_first_id = 0

    def announced_ids(self, player: Player, state_batch: StateBatch, rows: Array) -> Array:
        """Ids that no game of another env or batch shares. The player hears of the new ones."""
        if state_batch not in self._met:
            self._met[state_batch] = self._next_first_id, np.full(len(state_batch), NOTHING)
            self._next_first_id += _IDS_PER_BATCH
        first_id, announced = self._met[state_batch]
        ids: Array = first_id + state_batch.game_ids[rows]
        new = ids[announced[rows] != ids]
        if len(new) and hasattr(player, "start"):
            player.start(new)
        announced[rows] = ids
        return ids


_games_met: WeakValueDictionary[int, _GamesMet] = WeakValueDictionary()  # by the player's `id`


class CustomAgent(Agent):
    """Plays a user's agent."""

    runs_users_code = needs_history = True

    def __init__(self, game_spec: GameSpec, label: str, player: Player) -> None:
        super().__init__(game_spec, label)
        self.player = player
        self._met = _games_met.setdefault(id(player), fresh := _GamesMet())
        self.lock = self._met.lock
        if self._met is fresh:
            with suppress(TypeError):  # with `__slots__`, it lasts while the player is loaded
                weakref.finalize(player, id, fresh)  # holds it for as long as the player lives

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
            if (actions == QUIT).any():
                raise AgentError(f"the agent {self.label} forfeits", rows.tolist())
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
            ids = self._met.announced_ids(self.player, state_batch, rows)
            with viewing(state_batch, rows, ids) as view:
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
        # A text agent may give up a game, by answering `QUIT`.
        moves = (actions != QUIT) | (not getattr(self.player, "may_forfeit", False))
        if state_batch.first_refused(rows[moves], actions[moves]) is not None:
            problems = {
                row: f"the agent {self.label}: {state_batch.illegal(row, action)}"
                for row, action in zip(rows[moves].tolist(), actions[moves].tolist(), strict=True)
                if state_batch.first_refused(np.array([row]), np.array([action])) is not None
            }
            first, *_ = messages = list(problems.values())
            raise AgentError(first, list(problems), messages, actions)
        return actions
