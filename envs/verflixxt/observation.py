"""What a seat sees of a game of Verflixxt. Points are in tens, and distances in courses."""

from enum import IntEnum

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    ObservationField,
    compiled,
    piece,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.verflixxt.actions import Move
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

_POINT = 0.1
_PIECE = 0.5
_SIGHT = 6  # how far ahead each of my pawns looks

# Floats a row.
_SPOT = 6
_LEG = 4 + _SPOT
_PAWN = _LEG + 3 + _SPOT + _SIGHT
_GUARD = 2 + 2 * _SPOT
_PREVIEW = 3
_CARD = 6
_TILE = 5
_SEAT = 7


class Field(IntEnum):
    PHASE = 0
    TO_ACT = 1
    VALUE = 2
    TURN = 3
    STOCKS = 4
    SEATS = 5
    MY_PAWNS = 6
    REVERSE = 7
    GUARDS = 8
    MY_CARDS = 9
    PAWNS = 10
    COURSE = 11
    COLLECTED = 12
    DISCARDS = 13
    HANDS = 14
    PILE = 15


def parts(config: Config) -> dict[Field, ObservationField]:
    seats, pawns, kinds = config.num_players, config.num_pawns, config.num_card_kinds
    hoch2 = int(config.with_cards)
    # One tile can swing a score by twice its points, and pieces can all share a tile.
    most = max(2 * _POINT * config.potential_span, _PIECE * (seats * pawns + config.num_guards))
    most = max(most, _PIECE * config.num_tiles) + 1.0
    return {
        Field.PHASE: ObservationField(len(Phase), "one-hot: card, move, hat, double turn"),
        Field.TO_ACT: ObservationField(seats, "one-hot: the seat to act"),
        Field.VALUE: ObservationField(
            config.highest_value + 2, "one-hot from −1: the card or die in play"
        ),
        Field.TURN: ObservationField(
            1 + pawns, "a double turn is to come; the pawn that chooses about hats"
        ),
        Field.STOCKS: ObservationField(
            3, "the shares of the tiles, discs and cards not taken or drawn yet"
        ),
        Field.SEATS: ObservationField(
            (seats, _SEAT),
            "score less mine; disc points; what a clover would add; has a spare clover; "
            "has an odd number of risk tiles; pawns out; cards in hand",
            -most,
            most,
        ),
        Field.MY_PAWNS: ObservationField(
            (pawns, _PAWN),
            "the *leg* of the move in play; distance to go; wears the hat; wears the cap; "
            "the *spot* it is on; the worth of each of the six tiles ahead",
            -most,
            most,
            rows_for=(Move.PAWN, Move.ATTACK) if config.with_attack else (Move.PAWN,),
        ),
        Field.REVERSE: ObservationField(
            (hoch2, _LEG),
            "the *leg* of my cap's reversed move",
            -most,
            most,
            False,
            (Move.REVERSE,),
        ),
        Field.GUARDS: ObservationField(
            (config.num_guards, _GUARD),
            "distance to go; if it may move: the disc it would earn, its *spot*, the *spot* it "
            "would reach",
            -most,
            most,
            rows_for=(Move.GUARD,),
        ),
        Field.MY_CARDS: ObservationField(
            (kinds, _CARD + _PREVIEW * (pawns + 1)),
            "if I hold it: copies; value; is yellow; reaches the hat; can shed the cap; a guard's "
            "disc; and for each pawn, then the cap reversed: points at once, and the worth of the "
            "tile reached if that is empty, and if it is not",
            -most,
            most,
            rows_for=(Move.CARD,),
        ),
        Field.PAWNS: ObservationField(
            (seats, pawns, 3), "distance to go; wears the hat; wears the cap"
        ),
        Field.COURSE: ObservationField(
            (config.num_tiles, _TILE),
            "from the finish back: points; is a clover; a risk tile's points; guards; pawns",
            -most,
            most,
        ),
        Field.COLLECTED: ObservationField(
            (seats, config.num_tile_kinds), "tiles held, by kind", high=most
        ),
        Field.DISCARDS: ObservationField(
            kinds, "the share of each kind of card that lies in the discards"
        ),
        Field.HANDS: ObservationField((seats, kinds), "cards in hand, by kind", secret=True),
        Field.PILE: ObservationField(
            config.num_cards, "the draw pile from the top: (kind + 1) / kinds", secret=True
        ),
    }


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    _write_turn(state, config, seat, out)
    _write_seats(state, config, seat, out)
    # A move is previewed only for the seat that makes it.
    value = state.value if state.player == seat else 0
    _write_my_pawns(state, config, seat, value, out)
    _write_guards(state, config, seat, value, piece(out, config, Field.GUARDS))
    _write_course(state, config, piece(out, config, Field.COURSE))
    width = _CARD + _PREVIEW * (config.num_pawns + 1)
    for held in range(hand_size(state, seat)):
        card = state.hands[seat, held]
        _write_card(state, config, seat, card, piece(out, config, Field.MY_CARDS)[card * width :])
    discards = piece(out, config, Field.DISCARDS)
    for kind in range(config.num_card_kinds):
        discards[kind] = state.discards[kind] / config.cards[kind].copies


@compiled
def _to_go(state: State, config: Config, place: int) -> float:
    return (finish_of(state) - place) / (config.num_tiles + 1)


@compiled
def _worth_at(state: State, config: Config, seat: int, place: int) -> float:
    if not is_path(state, place):
        return 0.0
    return _POINT * state.worths[seat, state.course[place]]


@compiled
def _points_at_once(state: State, config: Config, pawn: int, tiles: int) -> float:
    """What a pawn's move would add to its owner's score: the tile, the disc and the hat."""
    place = state.pawns[pawn]
    points = _POINT * disc_for(state, config, place, tiles)
    if would_take(state, place):
        points += _worth_at(state, config, owner_of(pawn), place)
    if place + tiles > state.length and hat_on(state, pawn) != NOTHING:
        points += _POINT * config.hat_points[hat_on(state, pawn)]
    return points


@compiled
def _write_turn(state: State, config: Config, seat: int, out: Floats) -> None:
    piece(out, config, Field.PHASE)[state.phase] = 1.0
    piece(out, config, Field.TO_ACT)[places_from(config, seat, state.player)] = 1.0
    if state.phase == Phase.MOVE:
        piece(out, config, Field.VALUE)[state.value + 1] = 1.0
    turn = piece(out, config, Field.TURN)
    turn[0] = int(state.may_double)
    if state.phase == Phase.HAT:
        turn[1 + state.arrived - first_pawn(state.player)] = 1.0
    stocks = piece(out, config, Field.STOCKS)
    stocks[0] = state.length / config.num_tiles
    stocks[1] = (config.num_discs - state.discs_taken) / max(1, config.num_discs)
    stocks[2] = state.pile_size / max(1, config.num_cards)


@compiled
def _write_seats(state: State, config: Config, seat: int, out: Floats) -> None:
    my_score = score(state, config, seat)
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        standing = state.standings[other]
        row = piece(out, config, Field.SEATS)[places * _SEAT :]
        row[0] = _POINT * (score(state, config, other) - my_score)
        row[1] = _POINT * state.disc_points[other]
        row[2] = _POINT * standing.clover_gain
        row[3] = int(standing.turned_from == 0)
        row[4] = int(standing.risk_tiles % 2)
        row[5] = pawns_out(state, config, other) / config.num_pawns
        row[6] = hand_size(state, other) / HAND_SIZE
        row = piece(out, config, Field.PAWNS)[places * config.num_pawns * 3 :]
        for number in range(config.num_pawns):
            _write_pawn(state, config, first_pawn(other) + number, row[3 * number :])
        row = piece(out, config, Field.COLLECTED)[places * config.num_tile_kinds :]
        write_counts(row, state.collected[other], config.num_tile_kinds, _PIECE)


@compiled
def _write_pawn(state: State, config: Config, pawn: int, row: Floats) -> None:
    row[0] = _to_go(state, config, state.pawns[pawn])
    row[1] = int(state.wearers[HAPPY_HAT] == pawn)
    row[2] = int(state.wearers[CURSED_CAP] == pawn)


@compiled
def _write_spot(state: State, config: Config, seat: int, place: int, row: Floats) -> None:
    """A tile's worth to the seat; is a clover; is a risk tile; own pawns; rivals; guards."""
    if place > state.length:
        return
    if is_path(state, place):
        face = config.tiles[state.course[place]].face
        row[0] = _worth_at(state, config, seat, place)
        row[1], row[2] = int(face == Face.CLOVER), int(face == Face.RISK)
    own = own_pawns_on(state, config, seat, place)
    row[3], row[4] = _PIECE * own, _PIECE * (state.pawns_on[place] - own)
    row[5] = _PIECE * state.guards_on[place]


@compiled
def _write_leg(state: State, config: Config, pawn: int, tiles: int, row: Floats) -> None:
    """A move's points at once; it ends at home; reaches the hat; the cap; the spot reached."""
    if tiles == 0 or not may_move(state, config, pawn, tiles):
        return
    target = landing(state, state.pawns[pawn], tiles)
    row[0] = _points_at_once(state, config, pawn, tiles)
    row[1] = int(target > state.length)
    if target <= state.length and target != state.pawns[pawn]:
        row[2] = int(hat_is_on(state, HAPPY_HAT, target))
        row[3] = int(hat_is_on(state, CURSED_CAP, target))
    _write_spot(state, config, owner_of(pawn), target, row[4:])


@compiled
def _write_my_pawns(state: State, config: Config, seat: int, value: int, out: Floats) -> None:
    for number in range(config.num_pawns):
        pawn = first_pawn(seat) + number
        if is_home(state, pawn):
            continue
        place = state.pawns[pawn]
        row = piece(out, config, Field.MY_PAWNS)[number * _PAWN :]
        _write_leg(state, config, pawn, value, row)
        _write_pawn(state, config, pawn, row[_LEG:])
        _write_spot(state, config, seat, place, row[_LEG + 3 :])
        for ahead in range(_SIGHT):
            row[_PAWN - _SIGHT + ahead] = _worth_at(state, config, seat, place + 1 + ahead)
        if state.wearers[CURSED_CAP] == pawn:
            _write_leg(state, config, pawn, -value, piece(out, config, Field.REVERSE))


@compiled
def _write_guards(state: State, config: Config, seat: int, value: int, rows: Floats) -> None:
    for guard in range(config.num_guards):
        place, row = state.guards[guard], rows[guard * _GUARD :]
        row[0] = _to_go(state, config, place)
        if value != 0 and may_move_guard(state, guard):
            row[1] = _POINT * disc_for(state, config, place, value)
            _write_spot(state, config, seat, place, row[2:])
            _write_spot(state, config, seat, landing(state, place, value), row[2 + _SPOT :])


@compiled
def _write_card(state: State, config: Config, seat: int, card: int, row: Floats) -> None:
    value = config.cards[card].value
    row[0] += 1 / HAND_SIZE
    row[1] = value / max(1, config.highest_value)
    row[2] = int(config.cards[card].yellow)
    if value == 0:
        return
    for number in range(config.num_pawns):
        pawn = first_pawn(seat) + number
        _write_preview(state, config, pawn, value, row, number)
        if state.wearers[CURSED_CAP] == pawn:
            _write_preview(state, config, pawn, -value, row, config.num_pawns)
    place = finish_of(state) - value
    if value > 0 and place >= 0 and state.guards_on[place] > 0 and state.pawns_on[place] > 0:
        row[5] = _POINT * disc_for(state, config, place, value)


@compiled
def _write_preview(
    state: State, config: Config, pawn: int, tiles: int, row: Floats, column: int
) -> None:
    if not may_move(state, config, pawn, tiles):
        return
    seat, target = owner_of(pawn), landing(state, state.pawns[pawn], tiles)
    start = _CARD + _PREVIEW * column
    row[start] = _points_at_once(state, config, pawn, tiles)
    if target == state.pawns[pawn] or target > state.length:
        return
    row[start + 1 + int(pieces_on(state, target) > 0)] = _worth_at(state, config, seat, target)
    if state.pawns_on[target] > own_pawns_on(state, config, seat, target):
        if hat_is_on(state, HAPPY_HAT, target) and owner_of(state.wearers[HAPPY_HAT]) != seat:
            row[3] = 1.0
        if state.wearers[CURSED_CAP] == pawn:
            row[4] = 1.0


@compiled
def _write_course(state: State, config: Config, rows: Floats) -> None:
    for back in range(state.length):
        place, start = state.length - back, back * _TILE
        tile = config.tiles[state.course[place]]
        sign = int(tile.face == Face.PLUS) - int(tile.face == Face.MINUS)
        rows[start] = _POINT * (tile.points * sign)
        rows[start + 1] = int(tile.face == Face.CLOVER)
        rows[start + 2] = _POINT * (tile.points * int(tile.face == Face.RISK))
        rows[start + 3] = _PIECE * state.guards_on[place]
        rows[start + 4] = _PIECE * state.pawns_on[place]


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    hands, pile = piece(out, config, Field.HANDS), piece(out, config, Field.PILE)
    for places in range(config.num_players):
        other = seat_after(config, seat, places)
        for held in range(hand_size(state, other)):
            hands[places * config.num_card_kinds + state.hands[other, held]] += 1 / HAND_SIZE
    write_pile(pile, state.pile, state.pile_size, config.num_card_kinds)
