"""What a seat observes. It holds every move, so two information states never look the same."""

from enum import IntEnum

from leduc.state import MOST_BETS, MOST_STAKE, ROUNDS, SEATS, Card, Ending, Move, State
from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    GameConfig,
    ObservationField,
    columns,
    compiled,
    field_of,
    seat_after,
)


class Field(IntEnum):
    SEATS = 0
    PUBLIC_CARD = 1
    BETS = 2
    OTHER_CARD = 3


SEAT = columns(
    to_act="is to act",
    opens="opens each round",
    stake=f"its chips in the pot, over {MOST_STAKE}",
    card=(Card, "one-hot: its card, if the observer knows it"),
)
BET = columns(move=(Move, "one-hot, once it is made"))


def fields(config: GameConfig) -> dict[Field, ObservationField]:
    return {
        Field.SEATS: ObservationField((SEATS, SEAT), "the observer, then the other seat"),
        Field.PUBLIC_CARD: ObservationField(Card, "one-hot, in the second round"),
        Field.BETS: ObservationField((ROUNDS, MOST_BETS, BET), "each round's moves, in order"),
        Field.OTHER_CARD: ObservationField(Card, "one-hot: the other seat's card", secret=True),
    }


@compiled
def observe(state: State, config: GameConfig, seat: int, out: Floats) -> None:
    for distance in range(SEATS):
        other = seat_after(config, seat, distance)
        row = field_of(out, config, Field.SEATS)[distance * SEAT.width :]
        row[SEAT.to_act] = int(other == state.player)
        row[SEAT.opens] = int(other == 0)
        row[SEAT.stake] = state.stakes[other] / MOST_STAKE
        if other == seat or state.ending == Ending.SHOWDOWN:
            row[SEAT.card + state.cards[other]] = 1.0
    if state.public != NOTHING:
        field_of(out, config, Field.PUBLIC_CARD)[state.public] = 1.0
    for betting_round in range(ROUNDS):
        for index in range(state.num_bets[betting_round]):
            start = (betting_round * MOST_BETS + index) * BET.width
            row = field_of(out, config, Field.BETS)[start:]
            row[BET.move + state.bets[betting_round, index]] = 1.0


@compiled
def privileged_state(state: State, config: GameConfig, seat: int, out: Floats) -> None:
    field_of(out, config, Field.OTHER_CARD)[state.cards[1 - seat]] = 1.0
