"""Rules of thumb: bet by the card's strength, and never bluff."""

from leduc.rules import may_play, strength_of
from leduc.state import SEATS, Move, State
from vexzoo.envs.authoring import (
    Floats,
    GameConfig,
    Heuristic,
    LegalActions,
    action_of,
    compiled,
)

_JACK, _KING = 0, 2


@compiled
def choose(state: State, config: GameConfig, legal_actions: LegalActions) -> int:
    strength = strength_of(state, state.player)
    if strength >= _KING and may_play(state, Move.RAISE):
        return action_of(config, Move.RAISE)
    gives_up = strength == _JACK and state.betting_round == 1 and may_play(state, Move.FOLD)
    return action_of(config, Move.FOLD if gives_up else Move.CALL)


@compiled
def estimate(state: State, config: GameConfig, strengths: Floats) -> None:
    for seat in range(SEATS):
        strengths[seat] = strength_of(state, seat)


HEURISTIC = Heuristic(version=1, choose=choose, estimate=estimate)
