"""A moment of a game as one seat sees it: all that a picture or a page is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.events import Event
from vexzoo.envs.core.spec.actions import decode, sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, Status

_LONGEST_MOVE = 100  # decisions; of a longer run by one seat, only the last ones are marked


def short_label(label: str) -> str:
    """An agent's label without the remarks in brackets, which a player does not need."""
    return label.partition(" (")[0] or label


@dataclass(frozen=True, eq=False)
class Scene:
    state_batch: StateBatch  # of this one game
    seat: int | None  # whose view it is; None with all hands open
    events: Array  # the seat's history
    last_move: Array  # its last rows: those of the latest run of decisions by one seat
    labels: Sequence[str] = ()  # of the seats' agents, if they are known
    person: int | None = None  # the seat that is called "you"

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
    def ending(self) -> str:
        """Why the game is over, as a sentence; empty if it is not, or if the game does not say."""
        ending_text = self.game_spec.game.ending_text
        if self.state.ending == Status.TRUNCATED:
            return f"It reached max_steps={self.config.max_steps}."
        if ending_text is None or self.state.ending in (Status.RUNNING, Status.FORFEIT):
            return ""
        return ending_text(self.state, self.config, self.cards)

    @property
    def status(self) -> str:
        """Who is to do what, which is the last line of a text view, or how the game ended."""
        last_line = self.text.rpartition("\n")[2]
        return f"{last_line} {self.ending}".rstrip()

    def action_label(self, action: int) -> str:
        """A legal action in words for a person, with what it costs."""
        game = self.game_spec.game
        move, index = map(int, decode(self.config, action))
        wording = game.action_label or game.action_name
        return wording(self.state, self.config, self.cards, move, index)

    def sees_hand_of(self, seat: int) -> bool:
        return self.seat is None or self.seat == seat

    def just(self, *kinds: int) -> list[Event]:
        """The events of these kinds in the last move."""
        return [Event(*row) for row in self.last_move.tolist() if row[0] in kinds]


def bare_scene(state_batch: StateBatch, row: int, seat: int | None) -> Scene:
    """The current position, without its history."""
    alone = StateBatch(state_batch.game_spec, 1)
    alone.branch_from(state_batch, state_batch.rows[row : row + 1])
    nothing = np.empty((0, len(Event._fields)), np.int32)
    return Scene(alone, seat, nothing, nothing)


def scene_of(state_batch: StateBatch, row: int, seat: int | None, step: int | None = None) -> Scene:
    """The game as it stands, or as it stood after the first `step` decisions of its history."""
    if not state_batch.keeps_history:
        return bare_scene(state_batch, row, seat)
    actions = state_batch.action_history(row)[:step]
    skipped = max(0, len(actions) - _LONGEST_MOVE)
    past = state_batch.rewound(row, skipped)
    runs, mover = [], None
    for done, action in enumerate(actions[skipped:].astype(np.int64)[:, None], start=skipped):
        if past.players.item(0) != mover:
            mover = past.players.item(0)
            runs.append(done)
        past.play(past.rows, action)
    events = past.history(0, seat)
    # A run that has reported nothing yet leaves the mark on the one before it.
    counts = (past.event_count(0, start) for start in reversed(runs))
    earlier = next((count for count in counts if count < len(events)), len(events))
    return Scene(past, seat, events, events[earlier:])
