"""The view: all that a user's agent gets to know of its games."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from vexzoo.envs import Batch
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import checked_count
from vexzoo.envs.core.engine.snapshots import snapshot_of
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import seeds_for
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

# Each lasts as long as its true games, so that an agent with memory meets the same games again.
_mirrors: WeakKeyDictionary[StateBatch, StateBatch] = WeakKeyDictionary()


class _Loan:
    """The true games behind a view. It shares no array with the view, which a user may change."""

    def __init__(self, state_batch: StateBatch, rows: Array) -> None:
        self.game_spec, self.rows = state_batch.game_spec, rows
        self.seats = state_batch.players[rows].astype(np.int64)
        self._games: StateBatch | None = state_batch

    @property
    def games(self) -> StateBatch:
        if self._games is None:
            raise InputError("this view is out of date: use it only inside act() or evaluate()")
        return self._games

    def rows_and_seats(self) -> Iterator[tuple[int, int]]:
        return zip(self.rows.tolist(), self.seats.tolist(), strict=True)

    def end(self) -> None:
        self._games = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_games": None}  # a copy of a view must not take the secrets along


@dataclass(frozen=True, eq=False)
class View:
    """What the seats to act know, with one row for each game.

    Its methods work only until the `act` or `evaluate` that it was given to returns.
    """

    game_id: Array  # int64 [games]: unique among this agent's games
    seat: Array  # int64 [games]: the seat to act
    observation: Array  # float32 [games, floats]: what that seat sees
    action_mask: Array  # int8 [games, actions]: 1 where an action is legal
    _loan: _Loan = field(repr=False)

    def __len__(self) -> int:
        return len(self.seat)

    @property
    def game_spec(self) -> GameSpec:
        """The game, set and options, so that `agents.load` takes a view in place of an env."""
        return self._loan.game_spec

    def history(self) -> list[Array]:
        """For each game, int32 `[events, 6]`: the events that the seat saw."""
        return [self._loan.games.history(row, seat) for row, seat in self._loan.rows_and_seats()]

    def recent_events(self, k: int) -> Array:
        """int32 `[games, k, 6]`: the last `k` events, oldest first, padded with −1.

        Seats are counted from the seat to act.
        """
        return self._loan.games.recent_events(self._loan.rows, self._loan.seats, k)

    def text(self) -> list[str]:
        """For each game, the table in words, as the seat sees it."""
        states, spec = self._loan.games.states, self.game_spec
        return [
            spec.game.text_view(states[row], spec.config, spec.cards, seat)
            for row, seat in self._loan.rows_and_seats()
        ]

    def action_names(self) -> list[dict[int, str]]:
        """For each game, the legal actions in rising order, each with its meaning in words."""
        games = self._loan.games
        return [
            {
                action: self.game_spec.action_name(games.states[row], action)
                for action in sorted_actions(games.legal_actions[row])
            }
            for row in self._loan.rows
        ]

    def history_text(self, last: int | None = None) -> list[str]:
        """For each game, the events that the seat saw, or the `last` of them, a line each."""
        first = 0 if last is None else -checked_count("last", last)
        return ["\n".join(map(self.game_spec.event_text, each[first:])) for each in self.history()]

    def redeal(self, seed: int | Sequence[int] | Array | None = None) -> Batch:
        """Draw a determinization of each game: one that its seat cannot tell from the true one.

        Args:
            seed: One seed, or one for each game. With `None`, each call draws others.

        Returns:
            A batch of these games, without auto-reset.
        """
        loan = self._loan
        snapshot, seeds = snapshot_of(loan.games, loan.rows), seeds_for(seed, len(loan.rows))
        batch = Batch(loan.game_spec, len(loan.rows), auto_reset=False)
        batch.reset(seeds)  # so that the seed decides its `random_actions` too
        batch.restore(snapshot)
        batch.redeal(loan.seats, seeds)
        return batch


@contextmanager
def viewing(state_batch: StateBatch, rows: Array, game_ids: Array) -> Iterator[View]:
    """A view of these running games, for as long as the block lasts."""
    loan = _Loan(state_batch, rows)
    try:
        yield View(game_ids, loan.seats.copy(), *state_batch.observe(rows), loan)
    finally:
        loan.end()


def true_games(view: View) -> tuple[StateBatch, Array]:
    """The games behind a view and their rows. Only for making another view of them."""
    return view._loan.games, view._loan.rows


@contextmanager
def redealt_games(view: View) -> Iterator[tuple[StateBatch, Array]]:
    """Redeals of a view's games, in the same rows and under the same ids.

    An agent that reads no secret chooses here as in the true games, and one that tries finds none.
    """
    games, rows = true_games(view)
    if games not in _mirrors:
        _mirrors[games] = StateBatch(games.game_spec, len(games))
    mirror = _mirrors[games]
    with mirror.lock:
        mirror.mirror(games, rows)
        yield mirror, rows.copy()
