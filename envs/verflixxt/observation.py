"""The default observation: the facts, with previews of the moves. `layout` names each column.

Below, `worths` holds the observer's worth of each kind of tile, in the observation's scale.
"""

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    compiled,
    field_of,
    float_scratch,
    lowest_of,
    seat_after,
    write_pile,
)
from vexzoo.envs.verflixxt.board import (
    chip_for,
    disc_for,
    finish_of,
    first_pawn,
    hat_is_on,
    hat_on,
    is_home,
    landing,
    may_move,
    may_move_flixxy,
    movable_guards,
    must_move_flixxy,
    own_pawns_on,
    owner_of,
    pieces_on,
    seats_pawns_on,
)
from vexzoo.envs.verflixxt.dealing import hand_size
from vexzoo.envs.verflixxt.layout import (
    CARD,
    FLIXXY_MOVE,
    GUARD,
    LEG,
    MY_PAWN,
    PAWN,
    POINT_SCALE,
    PREVIEW,
    SEAT,
    SPOT,
    STOCKS,
    TILE,
    Field,
)
from vexzoo.envs.verflixxt.plain import to_go, write_guards_to_go, write_shared_fields, write_tile
from vexzoo.envs.verflixxt.scoring import score, worth_of
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    HAND_SIZE,
    HAPPY_HAT,
    MAX_TILE_KINDS,
    NO_TILE,
    SIGHT,
    Config,
    Face,
    FlixxyDie,
    Phase,
    State,
)

_WORTHS = NO_TILE + 1


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    write_shared_fields(state, config, seat, out)
    _write_stocks(state, config, field_of(out, config, Field.STOCKS))
    _write_seats(state, config, seat, field_of(out, config, Field.SEATS))
    _write_course(state, config, field_of(out, config, Field.COURSE))
    worths = float_scratch(_WORTHS)
    for kind in range(MAX_TILE_KINDS):
        worths[kind] = POINT_SCALE * worth_of(state, config, seat, kind)

    # The value in play and Flixxy's die count only for the seat to act.
    value = state.value if state.player == seat else 0
    flixxy_die = state.flixxy_die if state.player == seat else FlixxyDie.MAY_NOT.value
    if config.nochmal:
        _write_flixxy(state, config, seat, value, worths, field_of(out, config, Field.FLIXXY_MOVE))
        value = 0 if must_move_flixxy(state, flixxy_die, value) else value
    _write_my_pawns(state, config, seat, value, worths, out)
    _write_guards(state, config, seat, value, worths, field_of(out, config, Field.GUARDS))
    _write_my_cards(state, config, seat, flixxy_die, worths, field_of(out, config, Field.MY_CARDS))


@compiled
def _write_stocks(state: State, config: Config, row: Floats) -> None:
    row[STOCKS.tiles] = state.length / config.num_tiles
    row[STOCKS.discs] = (config.num_discs - state.discs_taken) / max(1, config.num_discs)
    row[STOCKS.cards] = state.pile_size / max(1, config.num_cards)


@compiled
def _write_seats(state: State, config: Config, seat: int, rows: Floats) -> None:
    my_score = score(state, config, seat)
    for distance in range(config.num_players):
        other = seat_after(config, seat, distance)
        standing, row = state.standings[other], rows[distance * SEAT.width :]
        row[SEAT.lead] = POINT_SCALE * (score(state, config, other) - my_score)
        row[SEAT.disc_points] = POINT_SCALE * standing.disc_points
        row[SEAT.clover_gain] = POINT_SCALE * standing.clover_gain
        row[SEAT.spare_clover] = int(standing.turned_from == 0)
        row[SEAT.odd_risk_tiles] = int(standing.risk_tiles & 1)
        row[SEAT.pawns_out] = standing.pawns_out / config.num_pawns
        row[SEAT.hand_size] = hand_size(state, other) / HAND_SIZE


@compiled
def _write_course(state: State, config: Config, rows: Floats) -> None:
    place, row = state.length, rows
    while state.course[place] != NO_TILE:
        write_tile(config, state.course[place], row)
        row[TILE.guards] = config.crowds[state.guards_on[place]]
        row[TILE.pawns] = config.crowds[state.pawns_on[place]]
        place, row = place - 1, row[TILE.width :]


@compiled
def _write_spot(
    state: State, config: Config, seat: int, place: int, worths: Floats, row: Floats
) -> None:
    if place > state.length:
        return
    kind, own = state.course[place], own_pawns_on(state, seat, place)
    row[SPOT.worth] = worths[kind]
    row[SPOT.is_clover] = int(config.tiles[kind].face == Face.CLOVER)
    row[SPOT.is_risk] = int(config.tiles[kind].face == Face.RISK)
    row[SPOT.own_pawns] = config.crowds[own]
    row[SPOT.rival_pawns] = config.crowds[state.pawns_on[place] - own]
    row[SPOT.guards] = config.crowds[state.guards_on[place]]


@compiled
def _worth_of_leaving(state: State, place: int, worths: Floats) -> float:
    return worths[state.course[place] if pieces_on(state, place) == 1 else NO_TILE]


@compiled
def _points_at_once(state: State, config: Config, pawn: int, tiles: int, worths: Floats) -> float:
    """What a pawn's move would add to its owner's score: the tile, the disc and the hat."""
    place = state.pawns[pawn]
    points = _worth_of_leaving(state, place, worths)
    if place + tiles > state.length:
        points += POINT_SCALE * disc_for(state, config, place, tiles)
        if hat_on(state, pawn) != NOTHING:
            points += POINT_SCALE * config.hat_points[hat_on(state, pawn)]
    return points


@compiled
def _write_leg(
    state: State, config: Config, pawn: int, tiles: int, worths: Floats, row: Floats
) -> None:
    if tiles == 0 or not may_move(state, pawn, tiles):
        return
    target = landing(state, state.pawns[pawn], tiles)
    row[LEG.points] = _points_at_once(state, config, pawn, tiles, worths)
    row[LEG.ends_home] = int(target > state.length)
    if target <= state.length and target != state.pawns[pawn]:
        row[LEG.reaches_hat] = int(hat_is_on(state, HAPPY_HAT, target))
        row[LEG.reaches_cap] = int(hat_is_on(state, CURSED_CAP, target))
    _write_spot(state, config, owner_of(pawn), target, worths, row[LEG.to :])


@compiled
def _write_my_pawns(
    state: State, config: Config, seat: int, value: int, worths: Floats, out: Floats
) -> None:
    for number in range(config.num_pawns):
        pawn = first_pawn(seat) + number
        if is_home(state, pawn):
            continue
        place = state.pawns[pawn]
        row = field_of(out, config, Field.MY_PAWNS)[number * MY_PAWN.width :]
        _write_leg(state, config, pawn, value, worths, row[MY_PAWN.move :])
        row[MY_PAWN.pawn + PAWN.to_go] = to_go(state, config, place)
        row[MY_PAWN.pawn + PAWN.wears_hat] = int(state.wearers[HAPPY_HAT] == pawn)
        row[MY_PAWN.pawn + PAWN.wears_cap] = int(state.wearers[CURSED_CAP] == pawn)
        _write_spot(state, config, seat, place, worths, row[MY_PAWN.on :])
        for ahead in range(SIGHT):
            row[MY_PAWN.ahead + ahead] = worths[state.course[place + 1 + ahead]]
        if state.wearers[CURSED_CAP] == pawn:
            _write_leg(state, config, pawn, -value, worths, field_of(out, config, Field.REVERSE))


@compiled
def _write_guards(
    state: State, config: Config, seat: int, value: int, worths: Floats, rows: Floats
) -> None:
    write_guards_to_go(state, config, rows[GUARD.to_go :], GUARD.width)
    movable = movable_guards(state) if value != 0 else 0
    while movable != 0:
        guard, movable = lowest_of(movable), movable & (movable - 1)
        place, row = state.guards[guard], rows[guard * GUARD.width :]
        row[GUARD.disc] = POINT_SCALE * disc_for(state, config, place, value)
        _write_spot(state, config, seat, place, worths, row[GUARD.on :])
        _write_spot(state, config, seat, landing(state, place, value), worths, row[GUARD.to :])


@compiled
def _flixxys_points(state: State, config: Config, tiles: int, worths: Floats) -> float:
    chip = chip_for(state, config, tiles)
    return _worth_of_leaving(state, state.flixxy, worths) + POINT_SCALE * chip


@compiled
def _write_flixxy(
    state: State, config: Config, seat: int, value: int, worths: Floats, row: Floats
) -> None:
    _write_spot(state, config, seat, state.flixxy, worths, row[FLIXXY_MOVE.on :])
    if may_move_flixxy(state, state.flixxy_die, value):
        target = landing(state, state.flixxy, value)
        row[FLIXXY_MOVE.points] = _flixxys_points(state, config, value, worths)
        row[FLIXXY_MOVE.ends_lap] = int(target > state.length)
        _write_spot(state, config, seat, target, worths, row[FLIXXY_MOVE.to :])


@compiled
def _write_my_cards(
    state: State, config: Config, seat: int, flixxy_die: int, worths: Floats, rows: Floats
) -> None:
    width = CARD.width + PREVIEW.width * (config.num_pawns + 1 + int(config.nochmal))
    copies = 1 + int(state.hands[seat, 0] == state.hands[seat, 1])
    for held in range(hand_size(state, seat)):
        kind = int(state.hands[seat, held])
        card, row = config.cards[kind], rows[kind * width :]
        row[CARD.copies] = copies / HAND_SIZE
        row[CARD.value] = card.value / max(1, config.highest_value)
        row[CARD.is_yellow] = int(card.yellow)
        _write_previews(state, config, seat, card.value, flixxy_die, worths, row)


@compiled
def _write_previews(
    state: State,
    config: Config,
    seat: int,
    value: int,
    flixxy_die: int,
    worths: Floats,
    row: Floats,
) -> None:
    # A card that is still in the hand once a piece is to move is not the turn's first.
    if may_move_flixxy(state, flixxy_die, value) and state.phase == Phase.CARD:
        preview = row[CARD.width + (config.num_pawns + 1) * PREVIEW.width :]
        preview[PREVIEW.points] = _flixxys_points(state, config, value, worths)
        _write_arrival(state, landing(state, state.flixxy, value), worths, preview)
        if flixxy_die == FlixxyDie.MUST:
            return
    if value == 0:
        return
    for number in range(config.num_pawns):
        pawn = first_pawn(seat) + number
        _write_preview(state, config, pawn, value, worths, row, number)
        if state.wearers[CURSED_CAP] == pawn:
            _write_preview(state, config, pawn, -value, worths, row, config.num_pawns)
    place = finish_of(state) - value
    if value > 0 and place >= 0 and state.guards_on[place] > 0 and state.pawns_on[place] > 0:
        row[CARD.guard_disc] = POINT_SCALE * disc_for(state, config, place, value)


@compiled
def _write_arrival(state: State, target: int, worths: Floats, preview: Floats) -> None:
    column = PREVIEW.worth_if_occupied if pieces_on(state, target) > 0 else PREVIEW.worth_if_empty
    preview[column] = worths[state.course[target]]


@compiled
def _write_preview(
    state: State, config: Config, pawn: int, tiles: int, worths: Floats, row: Floats, number: int
) -> None:
    if not may_move(state, pawn, tiles):
        return
    seat, target = owner_of(pawn), landing(state, state.pawns[pawn], tiles)
    preview = row[CARD.width + number * PREVIEW.width :]
    preview[PREVIEW.points] = _points_at_once(state, config, pawn, tiles, worths)
    if target == state.pawns[pawn] or target > state.length:
        return
    _write_arrival(state, target, worths, preview)
    if hat_is_on(state, HAPPY_HAT, target) and owner_of(state.wearers[HAPPY_HAT]) != seat:
        row[CARD.reaches_hat] = 1.0
    is_capped = state.wearers[CURSED_CAP] == pawn
    if is_capped and seats_pawns_on(state, target) > own_pawns_on(state, seat, target):
        row[CARD.sheds_cap] = 1.0


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    hands, pile = field_of(out, config, Field.HANDS), field_of(out, config, Field.PILE)
    for distance in range(config.num_players):
        other = seat_after(config, seat, distance)
        for held in range(hand_size(state, other)):
            hands[distance * config.num_card_kinds + state.hands[other, held]] += 1 / HAND_SIZE
    write_pile(pile, state.pile, state.pile_size, config.num_card_kinds)
