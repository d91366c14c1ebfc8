"""A moment of a game as one seat sees it: all that a picture or a page is made from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.engine.flow import begin
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.events import Event, events_reported, new_log
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, Status, as_bytes


@dataclass(frozen=True, eq=False)
class Scene:
    state_batch: StateBatch  # of this one game
    seat: int | None  # whose view it is; None with all hands open
    events: Array  # the seat's history
    last_move: Array  # its last rows: those of the latest run of decisions by one seat

    @property
    def game_spec(self) -> GameSpec:
        return self.state_batch.game_spec

    @property
    def state(self) -> Any:
        return self.state_batch.states[0]

    @property
    def config(self) -> Any:
        return self.game_spec.config

    @property
    def cards(self) -> Any:
        return self.game_spec.cards

    @property
    def to_act(self) -> int | None:
        """None once the game is over."""
        return int(self.state.player) if self.state.ending == Status.RUNNING else None

    @property
    def legal(self) -> list[int]:
        """The legal actions, if the viewer may know them."""
        known = self.to_act is not None and self.sees_hand_of(self.to_act)
        return list(sorted_actions(self.state_batch.legal_actions[0])) if known else []

    @property
    def text(self) -> str:
        return self.game_spec.game.text_view(self.state, self.config, self.cards, self.seat)

    @property
    def status(self) -> str:
        """Who is to do what, or how the game ended: the last line of every text view."""
        return self.text.rpartition("\n")[2]

    def sees_hand_of(self, seat: int) -> bool:
        return self.seat is None or self.seat == seat

    def just(self, *kinds: int) -> list[Event]:
        """The events of these kinds in the last move."""
        return [Event(*row) for row in self.last_move.tolist() if row[0] in kinds]


def bare_scene(state_batch: StateBatch, row: int, seat: int | None) -> Scene:
    """The game as it stands, with nothing of its past."""
    alone = StateBatch(state_batch.game_spec, 1)
    alone.put(alone.rows, as_bytes(state_batch.states)[row : row + 1])
    nothing = np.empty((0, len(Event._fields)), np.int32)
    return Scene(alone, seat, nothing, nothing)


def scene_of(state_batch: StateBatch, row: int, seat: int | None, step: int | None = None) -> Scene:
    """The game as it stands, or as it stood after the first `step` decisions of its history."""
    if not state_batch.keeps_history:
        return bare_scene(state_batch, row, seat)
    past = _rewound(state_batch, row)
    actions = state_batch.action_history(row)[:step]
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


def _rewound(state_batch: StateBatch, row: int) -> StateBatch:
    past = StateBatch(state_batch.game_spec, 1, history=True)
    initial_state = as_bytes(state_batch.initial_states)[row : row + 1]
    as_bytes(past.states)[:] = initial_state
    begin(past.states[0], state_batch.game_spec.config, np.zeros(0, np.int16))
    past.put(past.rows, as_bytes(past.states))
    as_bytes(past.initial_states)[:] = initial_state  # so that the deal's own events are told too
    return past


def _count_events(state_batch: StateBatch, actions: Array) -> int:
    log = new_log(0)
    drivers.replay_events(
        state_batch.initial_states, state_batch.game_spec.configs, 0, actions, log
    )
    return events_reported(log)
