"""Users' own agents: the view that they get, and the adapter that checks what they answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.envs import Batch
from vexzoo.envs.core.chance import seeds_for
from vexzoo.envs.core.errors import InputError
from vexzoo.envs.core.records import NOTHING, Array, as_bytes
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.snapshots import Snapshot
from vexzoo.envs.core.table import Table
from vexzoo.envs.core.validation import require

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
def _viewing(table: Table, rows: Array, game_ids: Array) -> Iterator[View]:
    seats = table.players[rows].astype(np.int64)
    lent = [table]

    def games() -> Table:
        require(lent, "this view is out of date: use it only inside act()")
        return lent[0]

    def history() -> list[Array]:
        return [games().history(row, seat) for row, seat in zip(rows, seats, strict=True)]

    def redeal(seed: Any) -> Batch:
        batch = Batch(games().setup, len(rows), auto_reset=False)
        seeds = seeds_for(seed, len(rows))
        batch.reset(seeds)  # so that the seed decides its `random_actions` too
        batch.restore(Snapshot(batch.setup, as_bytes(games().states)[rows]))
        batch.redeal(seats, seeds)
        return batch

    try:
        yield View(game_ids, seats.copy(), *table.observe(rows), history, redeal)
    finally:
        lent.clear()


class CustomAgent(Agent):
    """Plays a user's agent."""

    def __init__(self, setup: Setup, label: str, player: Player) -> None:
        super().__init__(setup, label)
        self.player = player
        # For each env or batch: where its game ids start, and by row the game last announced.
        self._met: WeakKeyDictionary[Table, tuple[int, Array]] = WeakKeyDictionary()
        self._next_first_id = 0

    def __reduce__(self) -> tuple[type, tuple[Setup, str, Player]]:
        return CustomAgent, (self.setup, self.label, self.player)

    def choose(self, table: Table, rows: Array) -> Array:
        try:
            with _viewing(table, rows, self._announced_ids(table, rows)) as view:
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
        if (place := table.first_refused(rows, actions)) is not None:
            illegal = table.illegal(int(rows[place]), int(actions[place]))
            raise AgentError(f"the agent {self.label}: {illegal}", [int(rows[place])])
        return actions

    def _announced_ids(self, table: Table, rows: Array) -> Array:
        """Ids that no game of another env or batch shares. The agent hears of the new ones."""
        if table not in self._met:
            self._met[table] = self._next_first_id, np.full(len(table), NOTHING)
            self._next_first_id += _IDS_A_TABLE
        first_id, announced = self._met[table]
        ids: Array = first_id + table.game_ids[rows]
        new = ids[announced[rows] != ids]
        announced[rows] = ids
        if len(new) and hasattr(self.player, "start"):
            self.player.start(new)
        return ids
