"""Players of two-seat Verflixxt that take the cursed cap and never bring it home."""

from collections.abc import Collection
from typing import Any

from vexzoo import agents
from vexzoo.envs.core.spec.actions import decode
from vexzoo.envs.core.spec.records import Array
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.board import leaves_empty, owner_of, pieces_on
from vexzoo.envs.verflixxt.scoring import score
from vexzoo.envs.verflixxt.state import CURSED_CAP, START, Phase


class Staller:
    """Stalls with the cap while it is `when="behind"`, or `"ahead"` with the cap not yet counted.

    Otherwise it plays as the heuristic does, and from step `until` on it always does.
    """

    def __init__(self, when: str, until: int = 10**6) -> None:
        self.when, self.until = when, until
        self.heuristic: agents.Agent | None = None

    def act(self, view: agents.View) -> Array:
        self.heuristic = self.heuristic or agents.load("heuristic", view)
        actions, config = self.heuristic.act(view), view.game_spec.config
        for game, state in enumerate(view.redeal(0).state_batch.states):
            legal = {decode(config, each): each for each in view.action_mask[game].nonzero()[0]}
            if state.steps < self.until and (move := self._move(state, config, legal)):
                actions[game] = legal[move]
        return actions

    def _move(self, state: Any, config: Any, legal: Collection[Any]) -> Any:
        wears_cap = owner_of(state.wearers[CURSED_CAP]) == state.player
        if state.phase == Phase.HAT:
            wanted = (Move.PASS, 0) if wears_cap else (Move.TAKE_HAT, CURSED_CAP)
            return wanted if wanted in legal else None
        is_ahead = score(state, config, state.player) > score(state, config, 1 - state.player)
        if wears_cap and is_ahead == (self.when == "ahead"):
            return min(legal, key=lambda move: _progress(state, config, *move))
        return None


def _progress(state: Any, config: Any, move: Move, index: int) -> int:
    """How much nearer a move brings the end of the game."""
    capped = state.wearers[CURSED_CAP]
    if move == Move.CARD:
        value = int(config.cards[index].value)
        return value and min(_shuttling(state, value), _shuttling(state, -value), 4)
    if move == Move.REVERSE:
        return _shuttling(state, -state.value)
    if move == Move.PAWN and index == capped % 3:
        return _shuttling(state, state.value)
    return {Move.PASS: -1, Move.PAWN: 4, Move.GUARD: 5}.get(move, 50)


def _shuttling(state: Any, tiles: int) -> int:
    """The cap goes on for ever between tiles that other pieces hold."""
    origin = state.pawns[state.wearers[CURSED_CAP]]
    if not START <= origin + tiles <= state.length:
        return 100
    is_held = origin + tiles == START or pieces_on(state, origin + tiles) > 0
    return 2 * leaves_empty(state, origin) + (not is_held)
