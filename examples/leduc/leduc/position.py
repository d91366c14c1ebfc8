"""A game as readable data, such as {"cards": ["Ks", "Jh"], "bets": ["raise"]}."""

from typing import Any

from leduc.rules import may_play, step
from leduc.state import ANTE, CARD_NAMES, ROUNDS, Move, State
from vexzoo.envs.authoring import (
    NOTHING,
    GameConfig,
    GamePosition,
    Status,
    find,
    int_scratch,
    is_running,
    require,
    require_distinct,
    require_each_seat,
)

_MOVE_NAMES = [move.name.lower() for move in Move]


class Position(GamePosition):
    cards: list[str]  # by seat
    public: str | None = None
    bets: list[str]  # of both rounds; the stakes and the seat to act follow from them


def bets_of(state: State, betting_round: int) -> list[str]:
    made = state.bets[betting_round][: state.num_bets[betting_round]]
    return [_MOVE_NAMES[move] for move in made]


def write_position(state: State, config: GameConfig, cards: object) -> dict[str, Any]:
    return {
        "cards": [CARD_NAMES[card] for card in state.cards],
        "public": None if state.public == NOTHING else CARD_NAMES[state.public],
        "bets": [bet for each in range(ROUNDS) for bet in bets_of(state, each)],
    }


def read_position(state: State, config: GameConfig, cards: object, position: Position) -> None:
    """Play the bets by the rules, so that only a position that can arise is read."""
    require_each_seat(config, "cards", position.cards)
    require(state.first_player == 0, "first_player: player_0 opens")
    names = position.cards if position.public is None else [*position.cards, position.public]
    require_distinct("card", names)
    state.cards[0], state.cards[1], *public = (find("card", name, CARD_NAMES) for name in names)
    state.stakes[:], state.public = ANTE, NOTHING

    # The engine has filled these in from the position.
    generator, player, ending, winners = state.generator, state.player, state.ending, state.winners
    state.player, state.ending, state.winners = 0, Status.RUNNING, 0
    for name in position.bets:
        move = find("bet", name, _MOVE_NAMES)
        require(is_running(state) and may_play(state, move), f"bets: a {name} is out of place")
        step(state, config, move, 0, int_scratch(0))  # an empty log records nothing
        if state.betting_round == 1 and public:
            state.public = public[0]  # in place of the card that was drawn
    state.generator = generator
    require(len(public) == state.betting_round, "public: the second round has one, the first none")

    if is_running(state) and ending in (Status.TRUNCATED, Status.FORFEIT):
        state.ending, state.winners = ending, winners
    fits = position.ending is None or (ending, winners) == (state.ending, state.winners)
    require(fits, "the ending and the winners do not follow from the bets")
    if "player" in position.model_fields_set:
        require(player == state.player, f"player: these bets make it {state.player}")
