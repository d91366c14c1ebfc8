"""Information states: a key that is equal exactly where a seat cannot tell two pasts apart.

A seat's past is what it knew at each step, the events that it saw, and its own actions. What it
knows is what a redeal keeps, so a redeal with a fixed seed spells that out. The key is a chain of
SHA-256 over all three, and each question adds only the steps since the last.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.engine.state_batch import StateBatch, replayed_log
from vexzoo.envs.core.rules.chance import rng_states
from vexzoo.envs.core.rules.events import seen_by
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOBODY, Array, as_bytes, new_records


@dataclass(frozen=True)
class _Stretch:
    """A state as a row of bytes, and the actions that were played from it."""

    start: Array
    actions: Array


@dataclass(frozen=True)
class Recall:
    """How far one seat's key has been worked out, for a state batch of one game with history."""

    seat: int
    key: bytes = b""  # empty until the game's start is in it
    before_redeals: tuple[_Stretch, ...] = ()  # what the key lacks, and the history has lost
    reached: Array | None = None  # the state after `steps` actions of the history
    steps: int = 0

    def updated(self, games: StateBatch) -> "Recall":
        """With the key for the game as it stands."""
        key, rest = self.key, self._rest(games)
        if self.reached is not None and len(rest.actions) == 0:
            return self
        for stretch in (*self.before_redeals, rest):
            key = _extended(key, games.game_spec, self.seat, stretch)
        return Recall(
            self.seat, key, (), as_bytes(games.states).copy(), self.steps + len(rest.actions)
        )

    def for_redeal(self, games: StateBatch) -> "Recall":
        """The recall after a redeal for this seat, which notices nothing and keeps its past."""
        rest = self._rest(games)
        adds_nothing = len(rest.actions) == 0 and (self.key or self.before_redeals)
        return Recall(self.seat, self.key, self.before_redeals + (() if adds_nothing else (rest,)))

    def _rest(self, games: StateBatch) -> _Stretch:
        start = as_bytes(games.initial_states).copy() if self.reached is None else self.reached
        return _Stretch(start, games.action_history(0)[self.steps :].copy())


def _extended(key: bytes, game_spec: GameSpec, seat: int, stretch: _Stretch) -> bytes:
    games = StateBatch.starting_at(game_spec, stretch.start)
    redealt, seats = new_records(game_spec.game.state), np.array([seat], np.int64)

    def linked(previous: bytes, own_action: int, log: Array) -> bytes:
        as_bytes(redealt)[:] = as_bytes(games.states)
        fixed_seed = rng_states(np.zeros(1, np.uint64))
        drivers.redeal(redealt, game_spec.configs, games.rows, seats, fixed_seed)
        link = hashlib.sha256(previous)
        for part in (np.array([seat, own_action], np.int32), as_bytes(redealt), seen_by(log, seat)):
            link.update(part.tobytes())
        return link.digest()

    if not key:
        opening = replayed_log(game_spec, games.initial_states, 0, stretch.actions[:0])
        key = linked(bytes(hashlib.sha256().digest_size), NOBODY, opening)
    for action in stretch.actions[:, None]:
        own_action = action.item() if games.players.item(0) == seat else NOBODY
        log = replayed_log(game_spec, games.states, 0, action)
        games.play(games.rows, action.astype(np.int64))
        key = linked(key, own_action, log)
    return key
