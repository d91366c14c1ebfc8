"""What each of Verflixxt's moves does."""

from vexzoo.envs.authoring import NOTHING, Log, compiled, finish, report, seat_after
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.board import (
    bare_pawn_on,
    chip_for,
    disc_for,
    finish_of,
    first_pawn,
    hat_is_on,
    hat_on,
    is_home,
    landing,
    leaves_empty,
    must_wait,
    owner_of,
    pawns_out,
    seats_pawns_on,
)
from vexzoo.envs.verflixxt.dealing import begin_turn, refill_hand
from vexzoo.envs.verflixxt.holdings import add_tile, last_tile, remove_last_tile
from vexzoo.envs.verflixxt.scoring import count_homecoming, count_tiles, top_scorers
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    HAPPY_HAT,
    START,
    Config,
    Ending,
    EventKind,
    Face,
    FlixxyDie,
    Phase,
    State,
)


@compiled
def step(state: State, config: Config, move: int, index: int, log: Log) -> None:
    """Each branch that leads to a further decision about the same card returns early."""
    if move == Move.CARD:
        state.may_double = state.phase == Phase.CARD and config.cards[index].yellow
        state.value = config.cards[index].value
        discard(state, index, log)
        if state.value != 0:
            state.phase = Phase.MOVE
            return
    elif move == Move.PAWN or move == Move.REVERSE:
        pawn = first_pawn(state.player) + index if move == Move.PAWN else state.wearers[CURSED_CAP]
        tiles = state.value if move == Move.PAWN else -state.value
        if move_pawn(state, config, pawn, tiles, log) and may_change_hats(state, pawn):
            state.phase, state.arrived, state.value = Phase.HAT, pawn, 0
            state.flixxy_die = FlixxyDie.MAY_NOT
            return
    elif move == Move.GUARD:
        take_disc(state, disc_for(state, config, state.guards[index], state.value), log)
        shift_guard(state, index, state.value, log)
    elif move == Move.FLIXXY:
        move_flixxy(state, config, log)
    elif move == Move.TAKE_HAT:
        take_hat(state, index, log)
    elif move == Move.GIVE_HAT:
        seat = seat_after(config, state.player, index)
        receiver = bare_pawn_on(state, config, seat, state.pawns[state.arrived])
        put_hat(state, hat_on(state, state.arrived), receiver, log)
    elif move == Move.ATTACK:
        attack(state, config, first_pawn(state.player) + index, log)
    else:
        report(log, EventKind.PASSED, state.player, state.phase)
    finish_move(state, config, log)


@compiled
def discard(state: State, card: int, log: Log) -> None:
    hand = state.hands[state.player]
    if hand[0] == card:
        hand[0] = hand[1]
    hand[1] = NOTHING
    state.discards[card] += 1
    report(log, EventKind.PLAYED, state.player, card)


@compiled
def shift_pawn(state: State, config: Config, pawn: int, tiles: int, log: Log) -> None:
    origin = state.pawns[pawn]
    target = state.pawns[pawn] = landing(state, origin, tiles)
    state.pawns_on[origin] -= 1
    state.pawns_on[target] += 1
    if is_home(state, pawn):
        count_homecoming(state, config, pawn)
    report(
        log, EventKind.MOVED_PAWN, state.player, pawn, target - origin, int(is_home(state, pawn))
    )


@compiled
def shift_guard(state: State, guard: int, tiles: int, log: Log) -> None:
    origin = state.guards[guard]
    target = state.guards[guard] = landing(state, origin, tiles)
    state.guards_on[origin] -= 1
    state.guards_on[target] += 1
    report(
        log, EventKind.MOVED_GUARD, state.player, guard, target - origin, int(target > state.length)
    )


@compiled
def move_pawn(state: State, config: Config, pawn: int, tiles: int, log: Log) -> bool:
    """Move a pawn of the seat to act. Return whether it left its tile."""
    origin = state.pawns[pawn]
    last_to_leave = leaves_empty(state, origin)
    disc = disc_for(state, config, origin, tiles)
    shift_pawn(state, config, pawn, tiles, log)
    moved = state.pawns[pawn] != origin
    if last_to_leave:
        claim_tile(state, config, origin, log)
    take_disc(state, disc, log)
    return moved


@compiled
def move_flixxy(state: State, config: Config, log: Log) -> None:
    origin, reached = state.flixxy, landing(state, state.flixxy, state.value)
    last_to_leave, ends_lap = leaves_empty(state, origin), reached > state.length
    chip = chip_for(state, config, state.value)
    state.flixxy = START if ends_lap else reached
    state.pawns_on[origin] -= 1
    state.pawns_on[state.flixxy] += 1
    report(log, EventKind.MOVED_FLIXXY, state.player, 0, reached - origin, int(ends_lap))
    if last_to_leave:
        claim_tile(state, config, origin, log)
    if chip > 0:
        state.chips_taken += 1
        state.standings[state.player].chip_points += chip
        report(log, EventKind.TOOK_CHIP, state.player, chip)


@compiled
def claim_tile(state: State, config: Config, place: int, log: Log) -> None:
    """The seat to act has left a path tile empty."""
    if config.tiles[state.course[place]].face == Face.VERFLIXXT:
        pass_last_tile(state, config, log)
    else:
        take_tile(state, config, place, log)


@compiled
def pass_last_tile(state: State, config: Config, log: Log) -> None:
    kind, receiver = last_tile(state, state.player), seat_after(config, state.player)
    if kind != NOTHING:
        remove_last_tile(state, state.player)
        count_tiles(state, config, state.player)
        add_tile(state, config, receiver, kind)
        count_tiles(state, config, receiver)
        report(log, EventKind.PASSED_TILE, state.player, kind, receiver)


@compiled
def take_tile(state: State, config: Config, place: int, log: Log) -> None:
    """The seat to act collects an empty tile, and the course closes up."""
    report(log, EventKind.TOOK_TILE, state.player, state.course[place])
    add_tile(state, config, state.player, state.course[place])
    count_tiles(state, config, state.player)
    end = finish_of(state)
    for later in range(place, end):
        state.course[later] = state.course[later + 1]
        state.pawns_on[later] = state.pawns_on[later + 1]
        state.guards_on[later] = state.guards_on[later + 1]
    state.pawns_on[end] = state.guards_on[end] = 0
    state.length -= 1
    for pawn in range(len(state.pawns)):
        state.pawns[pawn] -= int(state.pawns[pawn] > place)
    for guard in range(len(state.guards)):
        state.guards[guard] -= int(state.guards[guard] > place)
    state.flixxy -= int(state.flixxy > place)


@compiled
def take_disc(state: State, points: int, log: Log) -> None:
    if points > 0:
        state.discs_taken += 1
        state.standings[state.player].disc_points += points
        report(log, EventKind.TOOK_DISC, state.player, points)


@compiled
def may_change_hats(state: State, newcomer: int) -> bool:
    """Whether a pawn met another short of the finish, with a hat among those on the tile."""
    place = state.pawns[newcomer]
    a_hat_is_here = hat_is_on(state, HAPPY_HAT, place) or hat_is_on(state, CURSED_CAP, place)
    return a_hat_is_here and seats_pawns_on(state, place) > 1 and not is_home(state, newcomer)


@compiled
def put_hat(state: State, hat: int, pawn: int, log: Log) -> None:
    state.wearers[hat] = pawn
    report(log, EventKind.GOT_HAT, state.player, hat, pawn)


@compiled
def take_hat(state: State, hat: int, log: Log) -> None:
    """The newcomer takes a hat. If it wears the other one, that is a swap."""
    own, loser = hat_on(state, state.arrived), state.wearers[hat]
    put_hat(state, hat, state.arrived, log)
    if own != NOTHING:
        put_hat(state, own, loser, log)


@compiled
def attack(state: State, config: Config, attacker: int, log: Log) -> None:
    """Play a pair, and push all enemy pawns and all guards off the attacker's tile."""
    place = state.pawns[attacker]
    tiles = config.cards[state.hands[state.player, 0]].value
    for _ in range(2):
        discard(state, state.hands[state.player, 0], log)
    report(log, EventKind.ATTACKED, state.player, attacker)
    if state.guards_on[place] > 0:
        take_disc(state, disc_for(state, config, place, tiles), log)
    for guard in range(config.num_guards):
        if state.guards[guard] == place:
            shift_guard(state, guard, tiles, log)

    happy = state.wearers[HAPPY_HAT]
    for seat in range(config.num_players):
        for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns):
            if seat != state.player and state.pawns[pawn] == place and pawn != happy:
                shift_pawn(state, config, pawn, tiles, log)
    # The happy hat goes last, as its owner's other pawns may just have come home.
    if state.pawns[happy] == place and owner_of(happy) != state.player:
        if must_wait(state, happy):
            tiles = min(tiles, state.length - place)
        shift_pawn(state, config, happy, tiles, log)


@compiled
def finish_move(state: State, config: Config, log: Log) -> None:
    """Go on to the choice of a double turn, or to the next seat with a pawn out."""
    double = state.may_double and pawns_out(state, state.player) > 0
    state.may_double, state.flixxy_die = False, FlixxyDie.MAY_NOT
    state.value = state.arrived = 0
    if double:
        state.phase = Phase.DOUBLE
        return
    if config.with_cards:
        refill_hand(state, config, state.player, log)
    if state.pawns_on[finish_of(state)] == config.num_players * config.num_pawns:
        state.phase = Phase.CARD if config.with_cards else Phase.MOVE
        finish(state, Ending.ALL_HOME, top_scorers(state, config))
        return
    state.player = seat_after(config, state.player)
    while pawns_out(state, state.player) == 0:
        state.player = seat_after(config, state.player)
    begin_turn(state, config, log)
