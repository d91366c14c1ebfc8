"""Snapshots: games put aside, for a batch to go on from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vexzoo.envs.core.records import Array, as_bytes
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.table import Table
from vexzoo.envs.core.validation import require


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Some games as they stood. Index it like an array. To store a game, use its position."""

    _setup: Setup
    _states: Array  # rows of bytes

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: int | slice | Sequence[int] | Array) -> "Snapshot":
        return Snapshot(self._setup, np.atleast_2d(self._states[index]))


def snapshot_of(table: Table) -> Snapshot:
    return Snapshot(table.setup, as_bytes(table.states).copy())


def states_for(setup: Setup, snapshots: Snapshot | Sequence[Snapshot]) -> Array:
    """The snapshots' states in one array, if they fit a table with this setup."""
    listed = snapshots if isinstance(snapshots, Sequence) else [snapshots]
    require(
        listed and all(isinstance(each, Snapshot) for each in listed),
        "restore takes what snapshot() returned, or a list of those",
    )
    for other in {each._setup for each in listed} - {setup}:
        setup.require_rules(other.identity(), "the snapshot")
        require(
            other.options.max_steps == setup.options.max_steps,
            f"the snapshot is for max_steps={other.options.max_steps}, "
            f"not {setup.options.max_steps}",
        )
    return listed[0]._states if len(listed) == 1 else np.concatenate([s._states for s in listed])
