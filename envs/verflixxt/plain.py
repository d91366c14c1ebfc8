"""The facts that a seat knows: the plain observation, and what the default one shares with it.

The loops over tiles and guards run up to a sentinel. Were their length known, LLVM would turn the
look-ups into vector gathers, which are slower.
"""

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    compiled,
    field_of,
    int_scratch,
    places_from,
    seat_after,
)
from vexzoo.envs.verflixxt.board import finish_of, first_pawn, owner_of
from vexzoo.envs.verflixxt.dealing import hand_size
from vexzoo.envs.verflixxt.holdings import last_tile
from vexzoo.envs.verflixxt.layout import (
    FLIXXY,
    NOCHMAL_SEAT,
    PAWN,
    PIECE_SCALE,
    PLAIN_SEAT,
    PLAIN_TILE,
    POINT_SCALE,
    TURN,
    Field,
)
from vexzoo.envs.verflixxt.state import (
    HAND_SIZE,
    MAX_PAWNS,
    MAX_SEATS,
    NO_TILE,
    NOWHERE,
    Config,
    Face,
    Phase,
    State,
)


@compiled
def observe_plain(state: State, config: Config, seat: int, out: Floats) -> None:
    write_shared_fields(state, config, seat, out)
    write_guards_to_go(state, config, field_of(out, config, Field.GUARDS), 1)
    place, row = state.length, field_of(out, config, Field.COURSE)
    while state.course[place] != NO_TILE:
        write_tile(config, state.course[place], row)
        place, row = place - 1, row[PLAIN_TILE.width :]
    if not config.with_cards:
        return
    for held in range(hand_size(state, seat)):
        field_of(out, config, Field.MY_CARDS)[state.hands[seat, held]] += 1 / HAND_SIZE
    for distance in range(config.num_players):
        other = seat_after(config, seat, distance)
        row = field_of(out, config, Field.SEATS)[distance * PLAIN_SEAT.width :]
        row[PLAIN_SEAT.disc_points] = POINT_SCALE * state.standings[other].disc_points
        row[PLAIN_SEAT.hand_size] = hand_size(state, other) / HAND_SIZE


@compiled
def write_shared_fields(state: State, config: Config, seat: int, out: Floats) -> None:
    _write_turn(state, config, seat, out)
    _write_pawns(state, config, seat, field_of(out, config, Field.PAWNS))
    _write_collected(state, config, seat, field_of(out, config, Field.COLLECTED))
    discards = field_of(out, config, Field.DISCARDS)
    for kind in range(config.num_card_kinds):
        discards[kind] = state.discards[kind] * config.card_shares[kind]
    if config.nochmal:
        _write_nochmal(state, config, seat, out)


@compiled
def to_go(state: State, config: Config, place: int) -> float:
    return config.to_go[finish_of(state) - place]


@compiled
def write_guards_to_go(state: State, config: Config, rows: Floats, width: int) -> None:
    guard = 0
    while state.guards[guard] != NOWHERE:
        rows[guard * width] = to_go(state, config, state.guards[guard])
        guard += 1


@compiled
def write_tile(config: Config, kind: int, row: Floats) -> None:
    start = int(kind) * PLAIN_TILE.width
    for column in range(PLAIN_TILE.width):
        row[column] = config.tile_columns[start + column]


@compiled
def _write_turn(state: State, config: Config, seat: int, out: Floats) -> None:
    field_of(out, config, Field.PHASE)[state.phase] = 1.0
    field_of(out, config, Field.TO_ACT)[places_from(config, seat, state.player)] = 1.0
    field_of(out, config, Field.VALUE)[state.value + 1] = int(state.phase == Phase.MOVE)
    turn = field_of(out, config, Field.TURN)
    turn[TURN.may_double] = int(state.may_double)
    if state.phase == Phase.HAT:
        turn[TURN.width + state.arrived - first_pawn(state.player)] = 1.0


@compiled
def _write_pawns(state: State, config: Config, seat: int, rows: Floats) -> None:
    pawns, finish = config.num_pawns, finish_of(state)
    for distance in range(config.num_players):
        first = first_pawn(seat_after(config, seat, distance))
        row = rows[distance * pawns * PAWN.width :]
        for number in range(MAX_PAWNS):
            if number < pawns:  # a loop of constant length is unrolled
                place = state.pawns[first + number]
                row[number * PAWN.width + PAWN.to_go] = config.to_go[finish - place]
    if config.with_cards:
        for hat in range(2):
            owner = owner_of(state.wearers[hat])
            row = rows[places_from(config, seat, owner) * pawns * PAWN.width :]
            row[(state.wearers[hat] - first_pawn(owner)) * PAWN.width + PAWN.wears_hat + hat] = 1.0


@compiled
def _write_collected(state: State, config: Config, seat: int, rows: Floats) -> None:
    starts = int_scratch(MAX_SEATS)
    for other in range(MAX_SEATS):
        starts[other] = places_from(config, seat, other) * config.num_tile_kinds
    for entry in range(state.num_collected):
        tile = state.collected[entry]
        rows[starts[tile.seat] + tile.kind] += PIECE_SCALE


@compiled
def _write_nochmal(state: State, config: Config, seat: int, out: Floats) -> None:
    flixxy = field_of(out, config, Field.FLIXXY)
    flixxy[FLIXXY.to_go] = to_go(state, config, state.flixxy)
    flixxy[FLIXXY.die + state.flixxy_die] = 1.0
    distances, found = field_of(out, config, Field.VERFLIXXT_TILES), 0
    for place in range(state.length, 0, -1):
        if config.tiles[state.course[place]].face == Face.VERFLIXXT:
            distances[found] = to_go(state, config, place)
            found += 1
    for distance in range(config.num_players):
        other = seat_after(config, seat, distance)
        row = field_of(out, config, Field.NOCHMAL_SEATS)[distance * NOCHMAL_SEAT.width :]
        row[NOCHMAL_SEAT.chip_points] = POINT_SCALE * state.standings[other].chip_points
        if last_tile(state, other) != NOTHING:
            write_tile(config, last_tile(state, other), row[NOCHMAL_SEAT.last :])
    _write_tile_order(state, config, seat, field_of(out, config, Field.TILE_ORDER))


@compiled
def _write_tile_order(state: State, config: Config, seat: int, row: Floats) -> None:
    earlier = 0  # the tiles of the seats before the observer's, which go to the end
    for entry in range(state.num_collected):
        earlier += int(state.collected[entry].seat < seat)
    for entry in range(state.num_collected):
        column = entry - earlier if entry >= earlier else entry - earlier + state.num_collected
        row[column] = (state.collected[entry].kind + 1) / config.num_tile_kinds
