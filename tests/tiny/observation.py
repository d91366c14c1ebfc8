from enum import IntEnum

from tests.tiny.rules import points_for
from tests.tiny.state import HAND_SIZE, Move
from vexzoo.envs.core.cards import total
from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.layout import Part, piece
from vexzoo.envs.core.seats import seat_after


class Piece(IntEnum):
    SEATS = 0
    CARDS = 1
    HANDS = 2


def parts(config):
    seats, kinds = config.num_players, config.kinds
    return {
        Piece.SEATS: Part((seats, 3), "is to act; points; cards in hand"),
        Piece.CARDS: Part(
            (kinds, 4), "held; discarded; points if played; is to beat", rows_for=(Move.PLAY,)
        ),
        Piece.HANDS: Part((seats, kinds), "cards in hand", secret=True),
    }


@compiled
def observe(state, config, seat, out):
    seats, cards = piece(out, config, Piece.SEATS), piece(out, config, Piece.CARDS)
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        seats[3 * places] = int(other == state.player)
        seats[3 * places + 1] = state.points[other] / config.progress_span
        seats[3 * places + 2] = total(state.hands[other], config.kinds) / HAND_SIZE
    for kind in range(config.kinds):
        cards[4 * kind] = state.hands[seat, kind] / HAND_SIZE
        cards[4 * kind + 1] = state.discards[kind] / config.copies
        cards[4 * kind + 2] = points_for(state, kind) / config.kinds
        cards[4 * kind + 3] = int(kind + 1 == state.to_beat)


@compiled
def reveal(state, config, seat, out):
    hands = piece(out, config, Piece.HANDS)
    for places in range(config.num_players):
        for kind in range(config.kinds):
            held = state.hands[seat_after(config, seat, places), kind]
            hands[places * config.kinds + kind] = held / HAND_SIZE
