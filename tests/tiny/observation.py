from enum import IntEnum

from tests.tiny.rules import points_for
from tests.tiny.state import HAND_SIZE, Move
from vexzoo.envs.authoring import ObservationField, compiled, piece, seat_after, total


class Field(IntEnum):
    SEATS = 0
    CARDS = 1
    HANDS = 2


def parts(config):
    seats, kinds = config.num_players, config.kinds
    return {
        Field.SEATS: ObservationField((seats, 3), "is to act; points; cards in hand"),
        Field.CARDS: ObservationField(
            (kinds, 4), "held; discarded; points if played; is to beat", rows_for=(Move.PLAY,)
        ),
        Field.HANDS: ObservationField((seats, kinds), "cards in hand", secret=True),
    }


@compiled
def observe(state, config, seat, out):
    seats, cards = piece(out, config, Field.SEATS), piece(out, config, Field.CARDS)
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        seats[3 * places] = int(other == state.player)
        seats[3 * places + 1] = state.points[other] / config.potential_span
        seats[3 * places + 2] = total(state.hands[other], config.kinds) / HAND_SIZE
    for kind in range(config.kinds):
        cards[4 * kind] = state.hands[seat, kind] / HAND_SIZE
        cards[4 * kind + 1] = state.discards[kind] / config.copies
        cards[4 * kind + 2] = points_for(state, kind) / config.kinds
        cards[4 * kind + 3] = int(kind + 1 == state.to_beat)


@compiled
def privileged_state(state, config, seat, out):
    hands = piece(out, config, Field.HANDS)
    for places in range(config.num_players):
        for kind in range(config.kinds):
            held = state.hands[seat_after(config, seat, places), kind]
            hands[places * config.kinds + kind] = held / HAND_SIZE
