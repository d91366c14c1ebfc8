"""Users' own agents: the view that they get, and the adapter that checks what they answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.envs import Batch
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.engine.snapshots import Snapshot
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import seeds_for
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOTHING, Array, as_bytes

_IDS_A_TABLE = 2**40


class AgentError(InputError):
    """A user's agent raised an error or answered with an illegal action."""

    def __init__(self, message: str, rows: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.rows = list(rows)  # the games at fault, by their place in the batch


@dataclass(frozen=True, eq=False)
class View:
    """What the seats to act know, with one row for each game. It is valid only inside `act`."""

    game_id: Array
    seat: Array
    observation: Array
    action_mask: Array
    _history: Callable[[], list[Array]] = field(repr=False)
    _redeal: Callable[[Any], Batch] = field(repr=False)

    def __len__(self) -> int:
        return len(self.seat)

    def history(self) -> list[Array]:
        """For each game, the events that the seat saw."""
        return self._history()

    def redeal(self, seed: int | Sequence[int] | Array | None = None) -> Batch:
        """A batch, without auto-reset, of games that the seats cannot tell from the true ones."""
        return self._redeal(seed)


@runtime_checkable
class Player(Protocol):
    """A user's agent. One with memory also has `start(game_ids)`, to hear of new games."""

    def act(self, view: View) -> Sequence[int] | Array: ...


@contextmanager
def _viewing(state_batch: StateBatch, rows: Array, game_ids: Array) -> Iterator[View]:
    seats = state_batch.players[rows].astype(np.int64)
    lent = [state_batch]

    def games() -> StateBatch:
        require(lent, "this view is out of date: use it only inside act()")
        return lent[0]

    def history() -> list[Array]:
        return [games().history(row, seat) for row, seat in zip(rows, seats, strict=True)]

    def redeal(seed: Any) -> Batch:
        batch = Batch(games().game_spec, len(rows), auto_reset=False)
        seeds = seeds_for(seed, len(rows))
        batch.reset(seeds)  # so that the seed decides its `random_actions` too
        batch.restore(Snapshot(batch.game_spec, as_bytes(games().states)[rows]))
        batch.redeal(seats, seeds)
        return batch

    try:
        yield View(game_ids, seats.copy(), *state_batch.observe(rows), history, redeal)
    finally:
        lent.clear()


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
        try:
            with _viewing(state_batch, rows, self._announced_ids(state_batch, rows)) as view:
                actions = np.asarray(self.player.act(view))
        except Exception as error:
            problem = f"the agent {self.label} raised {type(error).__name__}: {error}"
            raise AgentError(problem, rows.tolist()) from error
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            raise AgentError(
                f"the agent {self.label} must return {len(rows)} integers, "
                f"not {actions.dtype} of shape {actions.shape}",
                rows.tolist(),
            )
        actions = actions.astype(np.int64)
        if (place := state_batch.first_refused(rows, actions)) is not None:
            illegal = state_batch.illegal(int(rows[place]), int(actions[place]))
            raise AgentError(f"the agent {self.label}: {illegal}", [int(rows[place])])
        return actions

    def _announced_ids(self, state_batch: StateBatch, rows: Array) -> Array:
        """Ids that no game of another env or batch shares. The agent hears of the new ones."""
        if state_batch not in self._met:
            self._met[state_batch] = self._next_first_id, np.full(len(state_batch), NOTHING)
            self._next_first_id += _IDS_A_TABLE
        first_id, announced = self._met[state_batch]
        ids: Array = first_id + state_batch.game_ids[rows]
        new = ids[announced[rows] != ids]
        announced[rows] = ids
        if len(new) and hasattr(self.player, "start"):
            self.player.start(new)
        return ids
