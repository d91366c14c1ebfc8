"""A moment of a game as one seat sees it: all that a picture or a page is made from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.envs.core import drivers
from vexzoo.envs.core.events import Happening, events_reported, new_log
from vexzoo.envs.core.flow import begin
from vexzoo.envs.core.moves import offered
from vexzoo.envs.core.records import Array, Status, as_bytes
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.table import Table


@dataclass(frozen=True, eq=False)
class Scene:
    table: Table  # of this one game
    seat: int | None  # whose view it is; None with all hands open
    events: Array  # the seat's history
    last_move: Array  # its last rows: those of the latest run of decisions by one seat

    @property
    def setup(self) -> Setup:
        return self.table.setup

    @property
    def state(self) -> Any:
        return self.table.states[0]

    @property
    def config(self) -> Any:
        return self.setup.config

    @property
    def cards(self) -> Any:
        return self.setup.cards

    @property
    def to_act(self) -> int | None:
        """None once the game is over."""
        return int(self.state.player) if self.state.ending == Status.RUNNING else None

    @property
    def legal(self) -> list[int]:
        """The legal actions, if the viewer may know them."""
        known = self.to_act is not None and self.sees_hand_of(self.to_act)
        return list(offered(self.table.offers[0])) if known else []

    @property
    def text(self) -> str:
        return self.setup.game.text_view(self.state, self.config, self.cards, self.seat)

    @property
    def status(self) -> str:
        """Who is to do what, or how the game ended: the last line of every text view."""
        return self.text.rpartition("\n")[2]

    def sees_hand_of(self, seat: int) -> bool:
        return self.seat is None or self.seat == seat

    def just(self, *kinds: int) -> list[Happening]:
        """The events of these kinds in the last move."""
        return [Happening(*row) for row in self.last_move.tolist() if row[0] in kinds]


def bare_scene(table: Table, row: int, seat: int | None) -> Scene:
    """The game as it stands, with nothing of its past."""
    alone = Table(table.setup, 1)
    alone.put(alone.rows, as_bytes(table.states)[row : row + 1])
    nothing = np.empty((0, len(Happening._fields)), np.int32)
    return Scene(alone, seat, nothing, nothing)


def scene_of(table: Table, row: int, seat: int | None, step: int | None = None) -> Scene:
    """The game as it stands, or as it stood after the first `step` decisions of its history."""
    if not table.keeps_history:
        return bare_scene(table, row, seat)
    past = _rewound(table, row)
    actions = table.trail(row)[:step]
    runs, mover = [], None
    for done, action in enumerate(actions.astype(np.int64)[:, None]):
        if past.players.item(0) != mover:
            mover = past.players.item(0)
            runs.append(done)
        past.play(past.rows, action)
    events = past.history(0, seat)
    # A run that has reported nothing yet leaves the mark on the one before it.
    counts = (_count_events(past, actions[:start]) for start in reversed(runs))
    earlier = next((count for count in counts if count < len(events)), len(events))
    return Scene(past, seat, events, events[earlier:])


def _rewound(table: Table, row: int) -> Table:
    past = Table(table.setup, 1, history=True)
    origin = as_bytes(table.origins)[row : row + 1]
    as_bytes(past.states)[:] = origin
    begin(past.states[0], table.setup.config, np.zeros(0, np.int16))
    past.put(past.rows, as_bytes(past.states))
    as_bytes(past.origins)[:] = origin  # so that the deal's own events are told too
    return past


def _count_events(table: Table, actions: Array) -> int:
    log = new_log(0)
    drivers.retell(table.origins, table.setup.configs, 0, actions, log)
    return events_reported(log)
