"""What a seat sees of a game of Hex Effects. `layout` says what each column means."""

import numpy as np

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Floats,
    Ints,
    add_counts,
    compiled,
    field_of,
    includes,
    int_scratch,
    kinds_held,
    lowest_of,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.hex_effects.disasters import counterpart, toll
from vexzoo.envs.hex_effects.hands import count_unseen, hexes_treated_by
from vexzoo.envs.hex_effects.layout import (
    CARD,
    DEAL,
    DEALT_CARD,
    HALF,
    HARM,
    JINX,
    MY_SLOT,
    PARTNER,
    QUARTER,
    REMEDY,
    RIVAL_SLOT,
    SEAT,
    SLOT,
    TURN,
    Field,
    Role,
)
from vexzoo.envs.hex_effects.shadows import count_hexes, is_remedy, target_index, would_treat
from vexzoo.envs.hex_effects.state import (
    BARE,
    MAX_KINDS,
    WAITING_EFFECTS,
    Config,
    Effect,
    Phase,
    Seat,
    State,
)

# By effect, its column in a harm and its scale. Tables, as branches on it would be mispredicted.
_HARMS = {
    Effect.LOSE_TURNS: (HARM.time, 1.0),
    Effect.FEWER_MOVES: (HARM.time, QUARTER),
    Effect.FEWER_DRAWS: (HARM.time, QUARTER),
    Effect.TAKE_RANDOM: (HARM.taken, QUARTER),
    Effect.TAKE_CHOSEN: (HARM.taken, QUARTER),
    Effect.DISCARD_RANDOM: (HARM.discarded, QUARTER),
    Effect.DISCARD_CHOSEN: (HARM.discarded, QUARTER),
    Effect.DISCARD_REMEDIES: (HARM.covers, HALF),
}
_HARM_COLUMNS = np.array([_HARMS[effect][0] for effect in Effect])
_HARM_SCALES = np.array([_HARMS[effect][1] for effect in Effect], np.float32)


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    _write_turn(state, config, seat, out)
    for places in range(config.num_players):
        _write_seat(state, config, seat, places, out)
        _write_knowledge(state, config, seat, places, out)
    _write_my_shadow(state.seats[seat], config, out)
    _write_cards(state, config, seat, field_of(out, config, Field.CARDS))
    if seat != state.player:
        return
    if state.phase == Phase.ANSWER:
        _write_deal(state, config, field_of(out, config, Field.DEAL))
    elif state.phase == Phase.PARTNER:
        _write_partners(state, config, field_of(out, config, Field.PARTNERS))
    elif state.phase == Phase.JINX:
        row, inflictor = field_of(out, config, Field.JINX), state.seats[state.turn]
        row[JINX.untreated] = QUARTER * inflictor.shadow.num_untreated
        _write_harm(inflictor, config, state.target, row, JINX.harm)


@compiled
def _write_turn(state: State, config: Config, seat: int, out: Floats) -> None:
    field_of(out, config, Field.PHASE)[state.phase] = 1.0
    roles, seats = field_of(out, config, Field.ROLES), config.num_players
    roles[Role.TO_ACT.value * seats + places_from(config, seat, state.player)] = 1.0
    roles[Role.HAS_THE_TURN.value * seats + places_from(config, seat, state.turn)] = 1.0
    if state.opponent != NOBODY:
        roles[Role.OPPONENT.value * seats + places_from(config, seat, state.opponent)] = 1.0
    if state.target != NOTHING:
        field_of(out, config, Field.TARGET)[state.target] = 1.0
    turn = field_of(out, config, Field.TURN)
    turn[TURN.moves_left] = HALF * state.moves_left
    turn[TURN.may_deal] = int(state.may_deal)
    turn[TURN.picks_left] = HALF * state.picks_left
    turn[TURN.jinxed] = int(state.jinxed)
    turn[TURN.deck] = state.deck_size / config.num_cards


@compiled
def _write_harm(seat: Seat, config: Config, hex_: int, row: Floats, start: int) -> None:
    """What a Hex's punishment would cost the seat now."""
    effect, amount = config.punishments[hex_].effect, toll(seat, config.punishments[hex_])
    row[start + HARM.covers] = HALF * seat.shadow.num_oils
    row[start + _HARM_COLUMNS[effect]] += _HARM_SCALES[effect] * np.float32(amount)


@compiled
def _write_slot(seat: Seat, config: Config, hex_: int, row: Floats, start: int) -> None:
    cover, absent = seat.shadow.covers[hex_], not includes(seat.shadow.hexes, hex_)
    # One of the first four columns, without a branch: an oiled Hex counts in two of the terms.
    column = int(cover != BARE) + int(cover == config.snake_oil) + SLOT.can_be_given * int(absent)
    row[start + column] = 1.0
    _write_harm(seat, config, hex_, row, start + SLOT.harm)


@compiled
def _write_seat(state: State, config: Config, viewer: int, places: int, out: Floats) -> None:
    seat = state.seats[seat_after(config, viewer, places)]
    row = field_of(out, config, Field.SEATS)[places * SEAT.width :]
    row[SEAT.untreated] = QUARTER * seat.shadow.num_untreated
    row[SEAT.hand_size] = QUARTER * seat.hand_size
    row[SEAT.remedies] = HALF * seat.shadow.num_remedies
    row[SEAT.snake_oils] = HALF * seat.shadow.num_oils
    for effect in range(WAITING_EFFECTS):
        row[SEAT.lose_turns + effect] = HALF * seat.waiting[effect]
    # The field is empty where a Hex tells which Remedy is on it.
    if config.first_float[Field.COVERS.value] < config.first_float[Field.CARDS.value]:
        row = field_of(out, config, Field.COVERS)[places * config.num_remedies :]
        for hex_ in range(config.num_hexes):
            if is_remedy(config, seat.shadow.covers[hex_]):
                row[seat.shadow.covers[hex_] - config.num_hexes] = 1.0
    if places > 0:
        start = target_index(config, places, 0) * RIVAL_SLOT.width
        rows = field_of(out, config, Field.RIVAL_SHADOWS)[start:]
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
        start = hex_ * RIVAL_SLOT.width
        _write_slot(rival, config, hex_, rows, start)
        rows[start + RIVAL_SLOT.nearness] = nearness
        rows[start + RIVAL_SLOT.of_use] = int(includes(of_use, hex_))
        rows[start + RIVAL_SLOT.holds_remedy] = int(includes(ready, hex_))


@compiled
def _write_my_shadow(me: Seat, config: Config, out: Floats) -> None:
    rows, ready = field_of(out, config, Field.MY_SHADOW), hexes_treated_by(config, me.hand)
    waiting = int(me.shadow.hexes | me.shadow.vulnerable)
    while waiting != 0:
        hex_, waiting = lowest_of(waiting), waiting & (waiting - 1)
        _write_slot(me, config, hex_, rows, hex_ * MY_SLOT.width)
    for hex_ in range(config.num_hexes):
        rows[hex_ * MY_SLOT.width + MY_SLOT.holds_remedy] = int(includes(ready, hex_))
    rows = field_of(out, config, Field.MY_REMEDIES)
    for kind in range(config.num_hexes, config.disaster):
        if me.hand[kind] * me.shadow.concerns[kind] > 0:
            start = (kind - config.num_hexes) * REMEDY.width
            opened = config.causes[kind] & ~(me.shadow.hexes | me.shadow.vulnerable)
            rows[start + REMEDY.playable] = 1.0
            rows[start + REMEDY.opens_to] = HALF * count_hexes(opened)
            _write_harm(me, config, config.hex_of[kind], rows, start + REMEDY.harm)


@compiled
def _write_kinds(config: Config, counts: Ints, rows: Floats, row: int) -> None:
    write_counts(rows[row * config.num_kinds :], counts, config.num_kinds, HALF)


@compiled
def _write_knowledge(state: State, config: Config, viewer: int, places: int, out: Floats) -> None:
    holder = seat_after(config, viewer, places)
    seat = state.seats[holder]
    _write_kinds(config, seat.known[holder], field_of(out, config, Field.PUBLIC), places)
    if places > 0:
        exposed = state.seats[viewer].known[holder]
        _write_kinds(config, seat.known[viewer], field_of(out, config, Field.KNOWN), places - 1)
        _write_kinds(config, exposed, field_of(out, config, Field.EXPOSED), places - 1)
    row = field_of(out, config, Field.GLIMPSES)[places * config.num_players :]
    for further in range(config.num_players):
        row[further] = QUARTER * seat.glimpses[seat_after(config, viewer, further)]


@compiled
def _write_cards(state: State, config: Config, viewer: int, rows: Floats) -> None:
    me, unseen, concerned = state.seats[viewer], int_scratch(MAX_KINDS), int_scratch(MAX_KINDS)
    count_unseen(state, config, viewer, unseen)
    for places in range(1, config.num_players):
        shadow = state.seats[seat_after(config, viewer, places)].shadow
        add_counts(concerned, shadow.concerns, MAX_KINDS, 1)
    share = 1.0 / (config.num_players - 1)
    for kind in range(config.num_kinds):
        row = rows[kind * CARD.width :]
        row[CARD.in_hand] = HALF * me.hand[kind]
        row[CARD.concerns_rivals] = share * concerned[kind]
        row[CARD.unseen] = QUARTER * unseen[kind]
        row[CARD.discarded] = QUARTER * state.discards[kind]
        if kind < config.num_hexes:
            row[CARD.is_hex] = 1.0
        else:
            row[CARD.treats_me] = me.shadow.concerns[kind]
    for kind in range(config.disaster, config.num_kinds):
        rows[kind * CARD.width + CARD.is_disaster + kind - config.disaster] = 1.0
    _write_half_made_move(state, config, viewer, rows)


@compiled
def _write_half_made_move(state: State, config: Config, viewer: int, rows: Floats) -> None:
    if state.phase == Phase.ALCHEMY:
        for kind in range(config.disaster):
            rows[kind * CARD.width + CARD.is_offered] = state.paid[kind]
    if state.offered != NOTHING:
        rows[state.offered * CARD.width + CARD.is_offered] = 1.0
    if state.wanted != NOTHING:
        rows[state.wanted * CARD.width + CARD.is_wanted] = 1.0
    if state.opponent != NOBODY:
        rival = state.seats[counterpart(state, viewer)]
        for kind in range(config.num_kinds):
            rows[kind * CARD.width + CARD.concerns_opponent] = rival.shadow.concerns[kind]
            rows[kind * CARD.width + CARD.opponent_holds] = HALF * rival.known[viewer, kind]


@compiled
def _write_deal(state: State, config: Config, row: Floats) -> None:
    me, offerer = state.seats[state.player], state.seats[state.turn]
    row[DEAL.untreated] = QUARTER * offerer.shadow.num_untreated
    for start, kind in ((DEAL.offered, state.offered), (DEAL.wanted, state.wanted)):
        row[start + DEALT_CARD.in_hand] = HALF * me.hand[kind]
        row[start + DEALT_CARD.treats_me] = int(would_treat(me.shadow, config, kind))
        row[start + DEALT_CARD.treats_offerer] = int(would_treat(offerer.shadow, config, kind))
        row[start + DEALT_CARD.is_action] = int(kind >= config.disaster)


@compiled
def _write_partners(state: State, config: Config, rows: Floats) -> None:
    needs = state.seats[state.player].shadow.untreated
    for places in range(1, config.num_players):
        rival = state.seats[seat_after(config, state.player, places)]
        row = rows[(places - 1) * PARTNER.width :]
        row[PARTNER.untreated] = QUARTER * rival.shadow.num_untreated
        row[PARTNER.hand_size] = QUARTER * rival.hand_size
        row[PARTNER.offer_treats_it] = int(would_treat(rival.shadow, config, state.offered))
        cures = needs & hexes_treated_by(config, rival.known[state.player])
        row[PARTNER.known_cures] = HALF * count_hexes(cures)


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    for places in range(config.num_players):
        hand = state.seats[seat_after(config, seat, places)].hand
        _write_kinds(config, hand, field_of(out, config, Field.HANDS), places)
    write_pile(field_of(out, config, Field.DECK), state.deck, state.deck_size, config.num_kinds)
