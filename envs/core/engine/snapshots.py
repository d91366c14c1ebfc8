"""Snapshots: games put aside, for a batch to go on from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.engine.sealing import Sealed, sealed, unsealed
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.words import counted
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, as_bytes


class _NoSuchGameError(InputError, IndexError):
    """An `IndexError` too, as that is what ends a loop over a snapshot."""


class Snapshot:
    """Some games as they stood. Index it like an array. To store a game, use its position."""

    _game_spec: GameSpec
    _states: Array  # rows of bytes

    def __init__(self, *arguments: object, **keywords: object) -> None:
        # Compiled code trusts a snapshot's bytes, so they come only from the engine's own games.
        raise InputError("get a Snapshot from the snapshot() of an env or a batch")

    def __repr__(self) -> str:
        return f"<Snapshot of {counted(len(self), 'game')} of {self._game_spec.game.name}>"

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: int | slice | Sequence[int] | Array) -> "Snapshot":
        # With each game as one opaque item, no index can reach inside it.
        games = self._states.view(f"V{self._states.shape[1]}")[:, 0]
        try:
            chosen = np.ascontiguousarray(games[index])
        except (IndexError, OverflowError, TypeError, ValueError):
            chosen = None
        if chosen is None or chosen.ndim != 1:
            raise _NoSuchGameError(f"{quoted(index)} is no index of these {len(self)} games")
        return _snapshot(self._game_spec, as_bytes(chosen))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._game_spec, sealed(self._game_spec, self._states))


def _snapshot(game_spec: GameSpec, states: Array) -> Snapshot:
    snapshot = object.__new__(Snapshot)
    snapshot._game_spec, snapshot._states = game_spec, states
    return snapshot


def _unpickled(game_spec: GameSpec, parcel: Sealed) -> Snapshot:
    return _snapshot(game_spec, unsealed(game_spec, parcel))


def snapshot_of(games: StateBatch, rows: Array | None = None) -> Snapshot:
    """These games as they stand, or all of them."""
    return _snapshot(games.game_spec, as_bytes(games.states)[games.rows if rows is None else rows])


def states_for(game_spec: GameSpec, snapshots: Snapshot | Sequence[Snapshot]) -> Array:
    """The snapshots' states in one array, if they fit a batch with this spec."""
    listed = snapshots if isinstance(snapshots, Sequence) else [snapshots]
    require(
        listed and all(isinstance(each, Snapshot) for each in listed),
        "restore takes what snapshot() returned, or a list of those",
    )
    for other in {each._game_spec for each in listed} - {game_spec}:
        game_spec.require_rules(other.identity(), "the snapshot")
        require(
            other.game.state is game_spec.game.state,
            f"the snapshot is of another game that is also called {other.game.name}",
        )
        require(
            other.options.max_steps == game_spec.options.max_steps,
            f"the snapshot is for max_steps={other.options.max_steps}, "
            f"not {game_spec.options.max_steps}",
        )
    return listed[0]._states if len(listed) == 1 else np.concatenate([s._states for s in listed])
