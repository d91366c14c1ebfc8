"""Snapshots: games put aside, for a batch to go on from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vexzoo.envs.common.validation import require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, as_bytes


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Some games as they stood. Index it like an array. To store a game, use its position."""

    _game_spec: GameSpec
    _states: Array  # rows of bytes

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: int | slice | Sequence[int] | Array) -> "Snapshot":
        return Snapshot(self._game_spec, np.atleast_2d(self._states[index]))


def snapshot_of(state_batch: StateBatch) -> Snapshot:
    return Snapshot(state_batch.game_spec, as_bytes(state_batch.states).copy())


def states_for(game_spec: GameSpec, snapshots: Snapshot | Sequence[Snapshot]) -> Array:
    """The snapshots' states in one array, if they fit a table with this setup."""
    listed = snapshots if isinstance(snapshots, Sequence) else [snapshots]
    require(
        listed and all(isinstance(each, Snapshot) for each in listed),
        "restore takes what snapshot() returned, or a list of those",
    )
    for other in {each._game_spec for each in listed} - {game_spec}:
        game_spec.require_rules(other.identity(), "the snapshot")
        require(
            other.options.max_steps == game_spec.options.max_steps,
            f"the snapshot is for max_steps={other.options.max_steps}, "
            f"not {game_spec.options.max_steps}",
        )
    return listed[0]._states if len(listed) == 1 else np.concatenate([s._states for s in listed])
