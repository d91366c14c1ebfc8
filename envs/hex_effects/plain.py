"""The facts that a seat knows of Hex Effects: its plain observation, and part of the default."""

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Floats,
    Ints,
    compiled,
    field_of,
    includes,
    places_from,
    seat_after,
    write_counts,
)
from vexzoo.envs.hex_effects.layout import (
    HALF,
    PLAIN_CARD,
    PLAIN_SLOT,
    QUARTER,
    SEAT,
    TURN,
    Field,
    Role,
)
from vexzoo.envs.hex_effects.shadows import is_remedy
from vexzoo.envs.hex_effects.state import WAITING_EFFECTS, Config, Phase, Shadow, State


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    write_facts(state, config, seat, out)
    rows = field_of(out, config, Field.MY_SHADOW)  # and RIVAL_SHADOWS, which follows it
    for distance in range(config.num_players):
        shadow = state.seats[seat_after(config, seat, distance)].shadow
        _write_shadow(shadow, config, rows[distance * config.num_hexes * PLAIN_SLOT.width :])
    rows = field_of(out, config, Field.CARDS)
    for kind in range(config.num_kinds):
        rows[kind * PLAIN_CARD.width + PLAIN_CARD.in_hand] = HALF * state.seats[seat].hand[kind]
        rows[kind * PLAIN_CARD.width + PLAIN_CARD.discarded] = QUARTER * state.discards[kind]
    write_shown_cards(state, config, rows[PLAIN_CARD.is_offered :], PLAIN_CARD.width)


@compiled
def _write_shadow(shadow: Shadow, config: Config, rows: Floats) -> None:
    oiled = shadow.hexes & ~shadow.untreated & ~shadow.remedied
    for hex_ in range(config.num_hexes):
        row = rows[hex_ * PLAIN_SLOT.width :]
        row[PLAIN_SLOT.untreated] = int(includes(shadow.untreated, hex_))
        row[PLAIN_SLOT.cover] = int(includes(shadow.remedied, hex_)) - int(includes(oiled, hex_))


@compiled
def write_shown_cards(state: State, config: Config, rows: Floats, width: int) -> None:
    """The columns `is_offered` and `is_wanted`, with which each of these rows starts."""
    if state.phase == Phase.ALCHEMY:
        for kind in range(config.disaster):
            rows[kind * width] = state.paid[kind]
    if state.offered != NOTHING:
        rows[state.offered * width] = 1.0
    if state.wanted != NOTHING:
        rows[state.wanted * width + 1] = 1.0


@compiled
def write_facts(state: State, config: Config, seat: int, out: Floats) -> None:
    """The fields that are the same in both observations."""
    _write_turn(state, config, seat, out)
    for distance in range(config.num_players):
        _write_seat(state, config, seat, distance, out)
        _write_knowledge(state, config, seat, distance, out)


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
def _write_seat(state: State, config: Config, viewer: int, distance: int, out: Floats) -> None:
    seat = state.seats[seat_after(config, viewer, distance)]
    row = field_of(out, config, Field.SEATS)[distance * SEAT.width :]
    row[SEAT.untreated] = QUARTER * seat.shadow.num_untreated
    row[SEAT.hand_size] = QUARTER * seat.hand_size
    row[SEAT.remedies] = HALF * seat.shadow.num_remedies
    row[SEAT.snake_oils] = HALF * seat.shadow.num_oils
    for effect in range(WAITING_EFFECTS):
        row[SEAT.lose_turns + effect] = HALF * seat.waiting[effect]
    # The field is empty where a Hex tells which Remedy is on it.
    if config.first_float[Field.COVERS.value] < config.first_float[Field.CARDS.value]:
        row = field_of(out, config, Field.COVERS)[distance * config.num_remedies :]
        for hex_ in range(config.num_hexes):
            if is_remedy(config, seat.shadow.covers[hex_]):
                row[seat.shadow.covers[hex_] - config.num_hexes] = 1.0


@compiled
def write_kinds(config: Config, counts: Ints, rows: Floats, row: int) -> None:
    write_counts(rows[row * config.num_kinds :], counts, config.num_kinds, HALF)


@compiled
def _write_knowledge(state: State, config: Config, viewer: int, distance: int, out: Floats) -> None:
    holder = seat_after(config, viewer, distance)
    seat = state.seats[holder]
    write_kinds(config, seat.known[holder], field_of(out, config, Field.PUBLIC), distance)
    if distance > 0:
        exposed = state.seats[viewer].known[holder]
        write_kinds(config, seat.known[viewer], field_of(out, config, Field.KNOWN), distance - 1)
        write_kinds(config, exposed, field_of(out, config, Field.EXPOSED), distance - 1)
    row = field_of(out, config, Field.GLIMPSES)[distance * config.num_players :]
    for further in range(config.num_players):
        row[further] = QUARTER * seat.glimpses[seat_after(config, viewer, further)]
