"""Snapshots: copies of games from which a batch can continue."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.engine.sealing import Sealed, sealed, unsealed
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.words import counted
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOTHING, Array, as_bytes


class _NoSuchGameError(InputError, IndexError):
    """An `IndexError` too, as that is what ends a loop over a snapshot."""


class Snapshot:
    """Copies of some games, from the `snapshot()` of an env or a batch. Index it like an array.

    To store a game in a file, use its position.
    """

    _game_spec: GameSpec
    _states: Array  # rows of bytes
    _memories: dict[str, Array]  # see `StateBatch.memories`

    def __init__(self, *arguments: object, **keywords: object) -> None:
        # Compiled code trusts a snapshot's bytes, so they come only from the engine's own games.
        raise InputError("get a Snapshot from the snapshot() of an env or a batch")

    def __repr__(self) -> str:
        return f"<Snapshot of {counted(len(self), 'game')} of {self._game_spec.game.name}>"

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: int | slice | Sequence[int] | Array) -> "Snapshot":
        try:
            rows = np.atleast_1d(np.arange(len(self))[index])
        except (IndexError, OverflowError, TypeError, ValueError):
            rows = None
        if rows is None or rows.ndim != 1:
            raise _NoSuchGameError(f"{quoted(index)} is not an index of these {len(self)} games")
        memories = {key: records[rows] for key, records in self._memories.items()}
        return _snapshot(self._game_spec, self._states[rows], memories)

    def __reduce__(self) -> tuple[Any, ...]:
        parcel = sealed(self._game_spec, (self._states, self._memories))
        return _unpickled, (self._game_spec, parcel)


def _snapshot(game_spec: GameSpec, states: Array, memories: dict[str, Array]) -> Snapshot:
    snapshot = object.__new__(Snapshot)
    snapshot._game_spec, snapshot._states, snapshot._memories = game_spec, states, memories
    return snapshot


def _unpickled(game_spec: GameSpec, parcel: Sealed) -> Snapshot:
    return _snapshot(game_spec, *unsealed(game_spec, parcel))


def snapshot_of(games: StateBatch, rows: Array | None = None) -> Snapshot:
    """These games as they stand, or all of them."""
    rows = games.rows if rows is None else rows
    return _snapshot(games.game_spec, as_bytes(games.states)[rows], games.memories_in(rows))


def restore(games: StateBatch, rows: Array, snapshot: Snapshot, indices: Array) -> None:
    """Continue these games from `snapshot[indices]`."""
    games.put(rows, snapshot._states[indices])
    games.put_memories(rows, {key: each[indices] for key, each in snapshot._memories.items()})


def joined(game_spec: GameSpec, snapshots: Snapshot | Sequence[Snapshot]) -> Snapshot:
    """The snapshots as one, if they fit a batch with this spec."""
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
    if len(listed) == 1:
        return listed[0]
    states, first = np.concatenate([each._states for each in listed]), 0
    memories: dict[str, Array] = {}
    for each in listed:
        for key, records in each._memories.items():
            if key not in memories:
                memories[key] = np.zeros((len(states), game_spec.num_players), records.dtype)
                memories[key]["game_id"] = NOTHING
            memories[key][first : first + len(each)] = records
        first += len(each)
    return _snapshot(game_spec, states, memories)
