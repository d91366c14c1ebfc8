"""The default observation of Hex Effects: the facts of `plain`, and what follows from them.

`layout` says what each column means.
"""

import numpy as np

from vexzoo.envs.authoring import (
    NOBODY,
    Floats,
    Ints,
    add_counts,
    compiled,
    field_of,
    includes,
    int_scratch,
    lowest_of,
    seat_after,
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
    SLOT,
    Field,
)
from vexzoo.envs.hex_effects.plain import write_facts, write_kinds, write_shown_cards
from vexzoo.envs.hex_effects.shadows import (
    count_members,
    remedies_among,
    target_index,
    would_treat,
)
from vexzoo.envs.hex_effects.state import (
    BARE,
    MAX_KINDS,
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
# Each byte as a row of its bits, which turns a set into counts.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    write_facts(state, config, seat, out)
    for distance in range(1, config.num_players):
        rival = state.seats[seat_after(config, seat, distance)]
        start = target_index(config, distance, 0) * RIVAL_SLOT.width
        rows = field_of(out, config, Field.RIVAL_SHADOWS)[start:]
        _write_rival_shadow(state.seats[seat], rival, config, rival.known[seat], rows)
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
def _write_rival_shadow(me: Seat, rival: Seat, config: Config, known: Ints, rows: Floats) -> None:
    shadow, ready = rival.shadow, hexes_treated_by(config, known)
    nearness = 1.0 / max(1, shadow.num_untreated)
    to_give = int(me.kinds & shadow.vulnerable)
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
    waiting = remedies_among(config, me.kinds & me.shadow.concerns)
    while waiting != 0:
        kind, waiting = lowest_of(waiting), waiting & (waiting - 1)
        start = (kind - config.num_hexes) * REMEDY.width
        opened = config.causes[kind] & ~(me.shadow.hexes | me.shadow.vulnerable)
        rows[start + REMEDY.playable] = 1.0
        rows[start + REMEDY.opens_to] = HALF * count_members(opened)
        _write_harm(me, config, config.hex_of[kind], rows, start + REMEDY.harm)


@compiled
def _write_cards(state: State, config: Config, viewer: int, rows: Floats) -> None:
    me, unseen, concerned = state.seats[viewer], int_scratch(MAX_KINDS), int_scratch(MAX_KINDS)
    count_unseen(state, config, viewer, unseen)
    for distance in range(1, config.num_players):
        concerns = state.seats[seat_after(config, viewer, distance)].shadow.concerns
        for byte in range(0, MAX_KINDS, 8):
            add_counts(concerned[byte:], _BITS[concerns >> byte & 255], 8, 1)
    share, cures = 1.0 / (config.num_players - 1), me.shadow.concerns & ~int(me.shadow.vulnerable)
    for kind in range(config.num_kinds):
        row = rows[kind * CARD.width :]
        row[CARD.in_hand] = HALF * me.hand[kind]
        row[CARD.is_hex] = int(kind < config.num_hexes)
        row[CARD.treats_me] = int(includes(cures, kind))
        row[CARD.concerns_rivals] = share * concerned[kind]
        row[CARD.unseen] = QUARTER * unseen[kind]
        row[CARD.discarded] = QUARTER * state.discards[kind]
    for kind in range(config.disaster, config.num_kinds):
        rows[kind * CARD.width + CARD.is_disaster + kind - config.disaster] = 1.0
    write_shown_cards(state, config, rows[CARD.is_offered :], CARD.width)
    if state.opponent != NOBODY:
        rival = state.seats[counterpart(state, viewer)]
        for kind in range(config.num_kinds):
            row = rows[kind * CARD.width :]
            row[CARD.concerns_opponent] = int(includes(rival.shadow.concerns, kind))
            row[CARD.opponent_holds] = HALF * rival.known[viewer, kind]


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
    for distance in range(1, config.num_players):
        rival = state.seats[seat_after(config, state.player, distance)]
        row = rows[(distance - 1) * PARTNER.width :]
        row[PARTNER.untreated] = QUARTER * rival.shadow.num_untreated
        row[PARTNER.hand_size] = QUARTER * rival.hand_size
        row[PARTNER.offer_treats_it] = int(would_treat(rival.shadow, config, state.offered))
        cures = needs & hexes_treated_by(config, rival.known[state.player])
        row[PARTNER.known_cures] = HALF * count_members(cures)


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    for distance in range(config.num_players):
        hand = state.seats[seat_after(config, seat, distance)].hand
        write_kinds(config, hand, field_of(out, config, Field.HANDS), distance)
    write_pile(field_of(out, config, Field.DECK), state.deck, state.deck_size, config.num_kinds)
