from enum import IntEnum

from tests.tiny.rules import points_for
from tests.tiny.state import HAND_SIZE, Move
from vexzoo.envs.authoring import (
    ObservationField,
    columns,
    compiled,
    field_of,
    numbered,
    seat_after,
    total,
)


class Field(IntEnum):
    SEATS = 0
    CARDS = 1
    HANDS = 2


SEAT = columns(to_act="is to act", points="its points", hand_size="its cards in hand")
CARD = columns(held="in hand", discarded="played", points="if played", to_beat="is to be beaten")
PLAIN_CARD = columns(held="in hand", discarded="played", to_beat="is to be beaten")


def fields(config):
    seats, kinds = config.num_players, config.kinds
    return {
        Field.SEATS: ObservationField((seats, SEAT), "from the observer on"),
        Field.CARDS: ObservationField((kinds, CARD), "by value", rows_for=(Move.PLAY,)),
        Field.HANDS: ObservationField((seats, numbered("kind", kinds)), "in hand", secret=True),
    }


def plain_fields(config):
    return {
        Field.SEATS: fields(config)[Field.SEATS],
        Field.CARDS: ObservationField(
            (config.kinds, PLAIN_CARD), "by value", rows_for=(Move.PLAY,)
        ),
    }


@compiled
def write_seats(state, config, seat, out):
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        row = field_of(out, config, Field.SEATS)[places * SEAT.width :]
        row[SEAT.to_act] = int(other == state.player)
        row[SEAT.points] = state.points[other] / config.potential_span
        row[SEAT.hand_size] = total(state.hands[other], config.kinds) / HAND_SIZE


@compiled
def observe_plain(state, config, seat, out):
    write_seats(state, config, seat, out)
    for kind in range(config.kinds):
        row = field_of(out, config, Field.CARDS)[kind * PLAIN_CARD.width :]
        row[PLAIN_CARD.held] = state.hands[seat, kind] / HAND_SIZE
        row[PLAIN_CARD.discarded] = state.discards[kind] / config.copies
        row[PLAIN_CARD.to_beat] = int(kind + 1 == state.to_beat)


@compiled
def observe(state, config, seat, out):
    write_seats(state, config, seat, out)
    for kind in range(config.kinds):
        row = field_of(out, config, Field.CARDS)[kind * CARD.width :]
        row[CARD.held] = state.hands[seat, kind] / HAND_SIZE
        row[CARD.discarded] = state.discards[kind] / config.copies
        row[CARD.points] = points_for(state, kind) / config.kinds
        row[CARD.to_beat] = int(kind + 1 == state.to_beat)


@compiled
def privileged_state(state, config, seat, out):
    hands = field_of(out, config, Field.HANDS)
    for places in range(config.num_players):
        for kind in range(config.kinds):
            held = state.hands[seat_after(config, seat, places), kind]
            hands[places * config.kinds + kind] = held / HAND_SIZE
