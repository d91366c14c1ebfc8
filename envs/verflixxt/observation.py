"""What a seat sees of a game of Verflixxt. `layout` says what each column means."""

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    compiled,
    field_of,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.verflixxt.board import (
    disc_for,
    finish_of,
    first_pawn,
    hat_is_on,
    hat_on,
    is_home,
    is_path,
    landing,
    may_move,
    may_move_guard,
    own_pawns_on,
    owner_of,
    pawns_out,
    pieces_on,
    would_take,
)
from vexzoo.envs.verflixxt.dealing import hand_size
from vexzoo.envs.verflixxt.layout import (
    CARD,
    GUARD,
    LEG,
    MY_PAWN,
    PAWN,
    PIECE_SCALE,
    POINT_SCALE,
    PREVIEW,
    SEAT,
    SIGHT,
    SPOT,
    STOCKS,
    TILE,
    TURN,
    Field,
)
from vexzoo.envs.verflixxt.scoring import score
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    HAND_SIZE,
    HAPPY_HAT,
    Config,
    Face,
    Phase,
    State,
)


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    _write_turn(state, config, seat, out)
    _write_seats(state, config, seat, out)
    # A move is previewed only for the seat that makes it.
    value = state.value if state.player == seat else 0
    _write_my_pawns(state, config, seat, value, out)
    _write_guards(state, config, seat, value, field_of(out, config, Field.GUARDS))
    _write_course(state, config, field_of(out, config, Field.COURSE))
    width = CARD.width + PREVIEW.width * (config.num_pawns + 1)
    for held in range(hand_size(state, seat)):
        card = state.hands[seat, held]
        row = field_of(out, config, Field.MY_CARDS)[card * width :]
        _write_card(state, config, seat, card, row)
    discards = field_of(out, config, Field.DISCARDS)
    for kind in range(config.num_card_kinds):
        discards[kind] = state.discards[kind] / config.cards[kind].copies


@compiled
def _to_go(state: State, config: Config, place: int) -> float:
    return (finish_of(state) - place) / (config.num_tiles + 1)


@compiled
def _worth_at(state: State, config: Config, seat: int, place: int) -> float:
    if not is_path(state, place):
        return 0.0
    return POINT_SCALE * state.worths[seat, state.course[place]]


@compiled
def _points_at_once(state: State, config: Config, pawn: int, tiles: int) -> float:
    """What a pawn's move would add to its owner's score: the tile, the disc and the hat."""
    place = state.pawns[pawn]
    points = POINT_SCALE * disc_for(state, config, place, tiles)
    if would_take(state, place):
        points += _worth_at(state, config, owner_of(pawn), place)
    if place + tiles > state.length and hat_on(state, pawn) != NOTHING:
        points += POINT_SCALE * config.hat_points[hat_on(state, pawn)]
    return points


@compiled
def _write_turn(state: State, config: Config, seat: int, out: Floats) -> None:
    field_of(out, config, Field.PHASE)[state.phase] = 1.0
    field_of(out, config, Field.TO_ACT)[places_from(config, seat, state.player)] = 1.0
    if state.phase == Phase.MOVE:
        field_of(out, config, Field.VALUE)[state.value + 1] = 1.0
    turn = field_of(out, config, Field.TURN)
    turn[TURN.may_double] = int(state.may_double)
    if state.phase == Phase.HAT:
        turn[TURN.width + state.arrived - first_pawn(state.player)] = 1.0
    stocks = field_of(out, config, Field.STOCKS)
    stocks[STOCKS.tiles] = state.length / config.num_tiles
    stocks[STOCKS.discs] = (config.num_discs - state.discs_taken) / max(1, config.num_discs)
    stocks[STOCKS.cards] = state.pile_size / max(1, config.num_cards)


@compiled
def _write_seats(state: State, config: Config, seat: int, out: Floats) -> None:
    my_score = score(state, config, seat)
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        standing = state.standings[other]
        row = field_of(out, config, Field.SEATS)[places * SEAT.width :]
        row[SEAT.lead] = POINT_SCALE * (score(state, config, other) - my_score)
        row[SEAT.disc_points] = POINT_SCALE * state.disc_points[other]
        row[SEAT.clover_gain] = POINT_SCALE * standing.clover_gain
        row[SEAT.spare_clover] = int(standing.turned_from == 0)
        row[SEAT.odd_risk_tiles] = int(standing.risk_tiles % 2)
        row[SEAT.pawns_out] = pawns_out(state, config, other) / config.num_pawns
        row[SEAT.hand_size] = hand_size(state, other) / HAND_SIZE
        row = field_of(out, config, Field.PAWNS)[places * config.num_pawns * PAWN.width :]
        for number in range(config.num_pawns):
            _write_pawn(state, config, first_pawn(other) + number, row[number * PAWN.width :])
        row = field_of(out, config, Field.COLLECTED)[places * config.num_tile_kinds :]
        write_counts(row, state.collected[other], config.num_tile_kinds, PIECE_SCALE)


@compiled
def _write_pawn(state: State, config: Config, pawn: int, row: Floats) -> None:
    row[PAWN.to_go] = _to_go(state, config, state.pawns[pawn])
    row[PAWN.wears_hat] = int(state.wearers[HAPPY_HAT] == pawn)
    row[PAWN.wears_cap] = int(state.wearers[CURSED_CAP] == pawn)


@compiled
def _write_spot(state: State, config: Config, seat: int, place: int, row: Floats) -> None:
    if place > state.length:
        return
    if is_path(state, place):
        face = config.tiles[state.course[place]].face
        row[SPOT.worth] = _worth_at(state, config, seat, place)
        row[SPOT.is_clover] = int(face == Face.CLOVER)
        row[SPOT.is_risk] = int(face == Face.RISK)
    own = own_pawns_on(state, config, seat, place)
    row[SPOT.own_pawns] = PIECE_SCALE * own
    row[SPOT.rival_pawns] = PIECE_SCALE * (state.pawns_on[place] - own)
    row[SPOT.guards] = PIECE_SCALE * state.guards_on[place]


@compiled
def _write_leg(state: State, config: Config, pawn: int, tiles: int, row: Floats) -> None:
    if tiles == 0 or not may_move(state, config, pawn, tiles):
        return
    target = landing(state, state.pawns[pawn], tiles)
    row[LEG.points] = _points_at_once(state, config, pawn, tiles)
    row[LEG.ends_home] = int(target > state.length)
    if target <= state.length and target != state.pawns[pawn]:
        row[LEG.reaches_hat] = int(hat_is_on(state, HAPPY_HAT, target))
        row[LEG.reaches_cap] = int(hat_is_on(state, CURSED_CAP, target))
    _write_spot(state, config, owner_of(pawn), target, row[LEG.to :])


@compiled
def _write_my_pawns(state: State, config: Config, seat: int, value: int, out: Floats) -> None:
    for number in range(config.num_pawns):
        pawn = first_pawn(seat) + number
        if is_home(state, pawn):
            continue
        place = state.pawns[pawn]
        row = field_of(out, config, Field.MY_PAWNS)[number * MY_PAWN.width :]
        _write_leg(state, config, pawn, value, row[MY_PAWN.move :])
        _write_pawn(state, config, pawn, row[MY_PAWN.pawn :])
        _write_spot(state, config, seat, place, row[MY_PAWN.on :])
        for ahead in range(SIGHT):
            row[MY_PAWN.ahead + ahead] = _worth_at(state, config, seat, place + 1 + ahead)
        if state.wearers[CURSED_CAP] == pawn:
            _write_leg(state, config, pawn, -value, field_of(out, config, Field.REVERSE))


@compiled
def _write_guards(state: State, config: Config, seat: int, value: int, rows: Floats) -> None:
    for guard in range(config.num_guards):
        place, row = state.guards[guard], rows[guard * GUARD.width :]
        row[GUARD.to_go] = _to_go(state, config, place)
        if value != 0 and may_move_guard(state, guard):
            row[GUARD.disc] = POINT_SCALE * disc_for(state, config, place, value)
            _write_spot(state, config, seat, place, row[GUARD.on :])
            _write_spot(state, config, seat, landing(state, place, value), row[GUARD.to :])


@compiled
def _write_card(state: State, config: Config, seat: int, card: int, row: Floats) -> None:
    value = config.cards[card].value
    row[CARD.copies] += 1 / HAND_SIZE
    row[CARD.value] = value / max(1, config.highest_value)
    row[CARD.is_yellow] = int(config.cards[card].yellow)
    if value == 0:
        return
    for number in range(config.num_pawns):
        pawn = first_pawn(seat) + number
        _write_preview(state, config, pawn, value, row, number)
        if state.wearers[CURSED_CAP] == pawn:
            _write_preview(state, config, pawn, -value, row, config.num_pawns)
    place = finish_of(state) - value
    if value > 0 and place >= 0 and state.guards_on[place] > 0 and state.pawns_on[place] > 0:
        row[CARD.guard_disc] = POINT_SCALE * disc_for(state, config, place, value)


@compiled
def _write_preview(
    state: State, config: Config, pawn: int, tiles: int, row: Floats, number: int
) -> None:
    if not may_move(state, config, pawn, tiles):
        return
    seat, target = owner_of(pawn), landing(state, state.pawns[pawn], tiles)
    start = CARD.width + number * PREVIEW.width
    row[start + PREVIEW.points] = _points_at_once(state, config, pawn, tiles)
    if target == state.pawns[pawn] or target > state.length:
        return
    column = PREVIEW.worth_if_occupied if pieces_on(state, target) > 0 else PREVIEW.worth_if_empty
    row[start + column] = _worth_at(state, config, seat, target)
    if state.pawns_on[target] > own_pawns_on(state, config, seat, target):
        if hat_is_on(state, HAPPY_HAT, target) and owner_of(state.wearers[HAPPY_HAT]) != seat:
            row[CARD.reaches_hat] = 1.0
        if state.wearers[CURSED_CAP] == pawn:
            row[CARD.sheds_cap] = 1.0


@compiled
def _write_course(state: State, config: Config, rows: Floats) -> None:
    for back in range(state.length):
        place, start = state.length - back, back * TILE.width
        tile = config.tiles[state.course[place]]
        sign = int(tile.face == Face.PLUS) - int(tile.face == Face.MINUS)
        rows[start + TILE.points] = POINT_SCALE * (tile.points * sign)
        rows[start + TILE.is_clover] = int(tile.face == Face.CLOVER)
        rows[start + TILE.risk_points] = POINT_SCALE * (tile.points * int(tile.face == Face.RISK))
        rows[start + TILE.guards] = PIECE_SCALE * state.guards_on[place]
        rows[start + TILE.pawns] = PIECE_SCALE * state.pawns_on[place]


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    hands, pile = field_of(out, config, Field.HANDS), field_of(out, config, Field.PILE)
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        for held in range(hand_size(state, other)):
            hands[places * config.num_card_kinds + state.hands[other, held]] += 1 / HAND_SIZE
    write_pile(pile, state.pile, state.pile_size, config.num_card_kinds)
