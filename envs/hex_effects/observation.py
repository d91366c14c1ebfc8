"""What a seat sees of a game of Hex Effects.

Copies of a kind, and covers, count 1/2 each; the cards of a hand and untreated Hexes 1/4 each.
"""

from enum import IntEnum
from typing import cast

import numpy as np

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Floats,
    Ints,
    ObservationField,
    add_counts,
    compiled,
    includes,
    int_scratch,
    kinds_held,
    lowest_of,
    piece,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.disasters import counterpart, toll
from vexzoo.envs.hex_effects.hands import count_unseen, hexes_treated_by
from vexzoo.envs.hex_effects.shadows import count_hexes, is_remedy, target_index, would_treat
from vexzoo.envs.hex_effects.state import (
    BARE,
    MAX_AMOUNT,
    MAX_KINDS,
    WAITING_EFFECTS,
    Config,
    Effect,
    Phase,
    Seat,
    State,
)

# Exact in single precision, which spares each float a conversion.
_HALF, _QUARTER = cast(float, np.float32(0.5)), cast(float, np.float32(0.25))

# Floats a row.
_HARM = 4
_SLOT = 4 + _HARM
_TARGET = _SLOT + 3
_REMEDY = 2 + _HARM
_SEAT = 4 + WAITING_EFFECTS
_PARTNER = 4
_CARD = 13

# By effect, its float in a harm and its scale. Tables, as branches on it would be mispredicted.
_HARMS = {
    Effect.LOSE_TURNS: (3, 1.0),
    Effect.FEWER_MOVES: (3, _QUARTER),
    Effect.FEWER_DRAWS: (3, _QUARTER),
    Effect.TAKE_RANDOM: (1, _QUARTER),
    Effect.TAKE_CHOSEN: (1, _QUARTER),
    Effect.DISCARD_RANDOM: (2, _QUARTER),
    Effect.DISCARD_CHOSEN: (2, _QUARTER),
    Effect.DISCARD_REMEDIES: (0, _HALF),
}
_HARM_COLUMNS = np.array([_HARMS[effect][0] for effect in Effect])
_HARM_SCALES = np.array([_HARMS[effect][1] for effect in Effect], np.float32)


class Field(IntEnum):
    PHASE = 0
    ROLES = 1
    TURN = 2
    TARGET = 3
    DEAL = 4
    JINX = 5
    SEATS = 6
    PARTNERS = 7
    MY_SHADOW = 8
    MY_REMEDIES = 9
    RIVAL_SHADOWS = 10
    COVERS = 11
    CARDS = 12
    PUBLIC = 13
    KNOWN = 14
    EXPOSED = 15
    GLIMPSES = 16
    HANDS = 17
    DECK = 18


def parts(config: Config) -> dict[Field, ObservationField]:
    seats, hexes, kinds = config.num_players, config.num_hexes, config.num_kinds
    rivals, remedies, deals = seats - 1, config.num_remedies, int(config.with_deals)
    most = float(max(_HALF * config.num_cards, MAX_AMOUNT))

    def counts(shape: int | tuple[int, ...], meaning: str, *moves: Move) -> ObservationField:
        in_use = tuple(m for m in moves if deals or not Move.OFFER <= m <= Move.ACCEPT)
        return ObservationField(shape, meaning, high=most, rows_for=in_use)

    return {
        Field.PHASE: ObservationField(
            len(Phase), f"one-hot: {', '.join(p.name.lower() for p in Phase)}"
        ),
        Field.ROLES: ObservationField(
            (3, seats), "one-hot: the seat to act; whose turn it is; its opponent"
        ),
        Field.TURN: counts(5, "moves left; may deal; picks left; is Jinxed; the deck's share"),
        Field.TARGET: ObservationField(
            hexes, "one-hot: the Hex that is triggered, or is to be robbed"
        ),
        Field.DEAL: counts(
            (deals, 9),
            "if I am to answer: the offerer's untreated Hexes; then for the card offered and the "
            "card wanted: copies I hold; treats me; treats the offerer; is an Action card",
            Move.ACCEPT,
        ),
        Field.JINX: counts(
            (1, 1 + _HARM),
            "if I am asked: the inflictor's untreated Hexes; the *harm* to it",
            Move.JINX,
        ),
        Field.SEATS: counts(
            (seats, _SEAT),
            "untreated Hexes; cards in hand; Remedies in use; Snake Oils in use; turns, moves "
            "and draws to be lost",
        ),
        Field.PARTNERS: counts(
            (rivals * deals, _PARTNER),
            "while I pick one: untreated Hexes; cards in hand; my offer treats it; my untreated "
            "Hexes for which I know that it holds a Remedy",
            Move.PARTNER,
        ),
        Field.MY_SHADOW: counts(
            (hexes, _SLOT + 1), "the *slot*; I hold a Remedy for it", Move.SNAKE_OIL
        ),
        Field.MY_REMEDIES: counts(
            (remedies, _REMEDY),
            "if I hold it and it treats me: 1; the Hexes it would newly open me to; the *harm* "
            "of the Hex it treats",
            Move.TREAT,
        ),
        Field.RIVAL_SHADOWS: counts(
            (rivals * hexes, _TARGET),
            "by rival, then Hex, if it has or can be given it: the *slot*; 1 / the rival's "
            "untreated Hexes; I could give it, or use its Remedy; I know that the rival holds a "
            "Remedy for it",
            Move.GIVE_HEX,
            Move.DISASTER,
            Move.STEAL,
        ),
        Field.COVERS: ObservationField(
            (seats, remedies if _remedies_share_a_hex(config) else 0),
            "the Remedies in use; only in sets with several for one Hex",
        ),
        Field.CARDS: counts(
            (kinds, _CARD),
            "copies I hold; is a Hex; a Disaster; a Jinx; Snake Oil; treats me; the share of "
            "rivals that it treats or can be given to; that, for the seat I deal with or fight; "
            "copies I know it to hold; copies unseen; copies discarded; is offered or paid; is "
            "wanted",
            Move.OFFER,
            Move.WANT,
            Move.DISCARD,
            Move.TAKE,
        ),
        Field.PUBLIC: counts((seats, kinds), "the cards that everybody knows a hand to hold"),
        Field.KNOWN: counts((rivals, kinds), "the cards that I know a rival to hold"),
        Field.EXPOSED: counts((rivals, kinds), "the cards of mine that a rival knows of"),
        Field.GLIMPSES: counts(
            (seats, seats), "by holder, then viewer: the least number of cards known in private"
        ),
        Field.HANDS: ObservationField(
            (seats, kinds), "cards in hand, by kind", high=most, secret=True
        ),
        Field.DECK: ObservationField(
            config.num_cards, "the deck from the top: (kind + 1) / kinds", secret=True
        ),
    }


def _remedies_share_a_hex(config: Config) -> bool:
    treated = config.hex_of[config.num_hexes : config.disaster].tolist()
    return len(set(treated)) < len(treated)


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    _write_turn(state, config, seat, out)
    for places in range(config.num_players):
        _write_seat(state, config, seat, places, out)
        _write_knowledge(state, config, seat, places, out)
    _write_my_shadow(state.seats[seat], config, out)
    _write_cards(state, config, seat, piece(out, config, Field.CARDS))
    if seat != state.player:
        return
    if state.phase == Phase.ANSWER:
        _write_deal(state, config, piece(out, config, Field.DEAL))
    elif state.phase == Phase.PARTNER:
        _write_partners(state, config, piece(out, config, Field.PARTNERS))
    elif state.phase == Phase.JINX:
        row, inflictor = piece(out, config, Field.JINX), state.seats[state.turn]
        row[0] = _QUARTER * inflictor.shadow.num_untreated
        _write_harm(inflictor, config, state.target, row, 1)


@compiled
def _write_turn(state: State, config: Config, seat: int, out: Floats) -> None:
    piece(out, config, Field.PHASE)[state.phase] = 1.0
    roles = piece(out, config, Field.ROLES)
    roles[places_from(config, seat, state.player)] = 1.0
    roles[config.num_players + places_from(config, seat, state.turn)] = 1.0
    if state.opponent != NOBODY:
        roles[2 * config.num_players + places_from(config, seat, state.opponent)] = 1.0
    if state.target != NOTHING:
        piece(out, config, Field.TARGET)[state.target] = 1.0
    turn = piece(out, config, Field.TURN)
    turn[0], turn[1] = _HALF * state.moves_left, int(state.may_deal)
    turn[2], turn[3] = _HALF * state.picks_left, int(state.jinxed)
    turn[4] = state.deck_size / config.num_cards


@compiled
def _write_harm(seat: Seat, config: Config, hex_: int, row: Floats, start: int) -> None:
    """What a Hex's punishment would cost: covers; cards taken; cards discarded; time."""
    effect, amount = config.punishments[hex_].effect, toll(seat, config.punishments[hex_])
    row[start] = _HALF * seat.shadow.num_oils
    row[start + _HARM_COLUMNS[effect]] += _HARM_SCALES[effect] * np.float32(amount)


@compiled
def _write_slot(seat: Seat, config: Config, hex_: int, row: Floats, start: int) -> None:
    """A Hex is untreated; under a Remedy; under Snake Oil; can be given; and its harm."""
    cover, absent = seat.shadow.covers[hex_], not includes(seat.shadow.hexes, hex_)
    row[start + int(cover != BARE) + int(cover == config.snake_oil) + 3 * int(absent)] = 1.0
    _write_harm(seat, config, hex_, row, start + 4)


@compiled
def _write_seat(state: State, config: Config, viewer: int, places: int, out: Floats) -> None:
    seat = state.seats[seat_after(config, viewer, places)]
    row = piece(out, config, Field.SEATS)[places * _SEAT :]
    row[0], row[1] = _QUARTER * seat.shadow.num_untreated, _QUARTER * seat.hand_size
    row[2], row[3] = _HALF * seat.shadow.num_remedies, _HALF * seat.shadow.num_oils
    for effect in range(WAITING_EFFECTS):
        row[4 + effect] = _HALF * seat.waiting[effect]
    # The piece is empty where a Hex tells which Remedy is on it.
    if config.first_float[Field.COVERS.value] < config.first_float[Field.CARDS.value]:
        row = piece(out, config, Field.COVERS)[places * config.num_remedies :]
        for hex_ in range(config.num_hexes):
            if is_remedy(config, seat.shadow.covers[hex_]):
                row[seat.shadow.covers[hex_] - config.num_hexes] = 1.0
    if places > 0:
        rows = piece(out, config, Field.RIVAL_SHADOWS)[target_index(config, places, 0) * _TARGET :]
        _write_rival_shadow(state.seats[viewer], seat, config, seat.known[viewer], rows)


@compiled
def _write_rival_shadow(me: Seat, rival: Seat, config: Config, known: Ints, rows: Floats) -> None:
    shadow, ready = rival.shadow, hexes_treated_by(config, known)
    nearness = 1.0 / max(1, shadow.num_untreated)
    to_give = kinds_held(me.hand, 0, config.num_hexes) & int(shadow.vulnerable)
    of_use = to_give | int(shadow.remedied & me.shadow.untreated)
    waiting = int(shadow.hexes | shadow.vulnerable)
    while waiting != 0:
        hex_, waiting = lowest_of(waiting), waiting & (waiting - 1)
        start = hex_ * _TARGET
        _write_slot(rival, config, hex_, rows, start)
        rows[start + _SLOT] = nearness
        rows[start + _SLOT + 1] = int(includes(of_use, hex_))
        rows[start + _SLOT + 2] = int(includes(ready, hex_))


@compiled
def _write_my_shadow(me: Seat, config: Config, out: Floats) -> None:
    rows, ready = piece(out, config, Field.MY_SHADOW), hexes_treated_by(config, me.hand)
    waiting = int(me.shadow.hexes | me.shadow.vulnerable)
    while waiting != 0:
        hex_, waiting = lowest_of(waiting), waiting & (waiting - 1)
        _write_slot(me, config, hex_, rows, hex_ * (_SLOT + 1))
    for hex_ in range(config.num_hexes):
        rows[hex_ * (_SLOT + 1) + _SLOT] = int(includes(ready, hex_))
    rows = piece(out, config, Field.MY_REMEDIES)
    for kind in range(config.num_hexes, config.disaster):
        if me.hand[kind] * me.shadow.concerns[kind] > 0:
            start = (kind - config.num_hexes) * _REMEDY
            opened = config.causes[kind] & ~(me.shadow.hexes | me.shadow.vulnerable)
            rows[start], rows[start + 1] = 1.0, _HALF * count_hexes(opened)
            _write_harm(me, config, config.hex_of[kind], rows, start + 2)


@compiled
def _write_counts(config: Config, counts: Ints, rows: Floats, row: int) -> None:
    write_counts(rows[row * config.num_kinds :], counts, config.num_kinds, _HALF)


@compiled
def _write_knowledge(state: State, config: Config, viewer: int, places: int, out: Floats) -> None:
    holder = seat_after(config, viewer, places)
    seat = state.seats[holder]
    _write_counts(config, seat.known[holder], piece(out, config, Field.PUBLIC), places)
    if places > 0:
        exposed = state.seats[viewer].known[holder]
        _write_counts(config, seat.known[viewer], piece(out, config, Field.KNOWN), places - 1)
        _write_counts(config, exposed, piece(out, config, Field.EXPOSED), places - 1)
    row = piece(out, config, Field.GLIMPSES)[places * config.num_players :]
    for further in range(config.num_players):
        row[further] = _QUARTER * seat.glimpses[seat_after(config, viewer, further)]


@compiled
def _write_cards(state: State, config: Config, viewer: int, rows: Floats) -> None:
    me, unseen, concerned = state.seats[viewer], int_scratch(MAX_KINDS), int_scratch(MAX_KINDS)
    count_unseen(state, config, viewer, unseen)
    for places in range(1, config.num_players):
        shadow = state.seats[seat_after(config, viewer, places)].shadow
        add_counts(concerned, shadow.concerns, MAX_KINDS, 1)
    share = 1.0 / (config.num_players - 1)
    for kind in range(config.num_kinds):
        row = rows[kind * _CARD :]
        row[0], row[6] = _HALF * me.hand[kind], share * concerned[kind]
        row[9], row[10] = _QUARTER * unseen[kind], _QUARTER * state.discards[kind]
        if kind < config.num_hexes:
            row[1] = 1.0
        else:
            row[5] = me.shadow.concerns[kind]
    for kind in range(config.disaster, config.num_kinds):
        rows[kind * _CARD + 2 + kind - config.disaster] = 1.0
    _write_half_made_move(state, config, viewer, rows)


@compiled
def _write_half_made_move(state: State, config: Config, viewer: int, rows: Floats) -> None:
    if state.phase == Phase.ALCHEMY:
        for kind in range(config.disaster):
            rows[kind * _CARD + 11] = state.paid[kind]
    if state.offered != NOTHING:
        rows[state.offered * _CARD + 11] = 1.0
    if state.wanted != NOTHING:
        rows[state.wanted * _CARD + 12] = 1.0
    if state.opponent != NOBODY:
        rival = state.seats[counterpart(state, viewer)]
        for kind in range(config.num_kinds):
            rows[kind * _CARD + 7] = rival.shadow.concerns[kind]
            rows[kind * _CARD + 8] = _HALF * rival.known[viewer, kind]


@compiled
def _write_deal(state: State, config: Config, row: Floats) -> None:
    me, offerer = state.seats[state.player], state.seats[state.turn]
    row[0] = _QUARTER * offerer.shadow.num_untreated
    for start, kind in ((1, state.offered), (5, state.wanted)):
        row[start] = _HALF * me.hand[kind]
        row[start + 1] = int(would_treat(me.shadow, config, kind))
        row[start + 2] = int(would_treat(offerer.shadow, config, kind))
        row[start + 3] = int(kind >= config.disaster)


@compiled
def _write_partners(state: State, config: Config, rows: Floats) -> None:
    needs = state.seats[state.player].shadow.untreated
    for places in range(1, config.num_players):
        rival = state.seats[seat_after(config, state.player, places)]
        row = rows[(places - 1) * _PARTNER :]
        row[0], row[1] = _QUARTER * rival.shadow.num_untreated, _QUARTER * rival.hand_size
        row[2] = int(would_treat(rival.shadow, config, state.offered))
        row[3] = _HALF * count_hexes(needs & hexes_treated_by(config, rival.known[state.player]))


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    for places in range(config.num_players):
        hand = state.seats[seat_after(config, seat, places)].hand
        _write_counts(config, hand, piece(out, config, Field.HANDS), places)
    write_pile(piece(out, config, Field.DECK), state.deck, state.deck_size, config.num_kinds)
