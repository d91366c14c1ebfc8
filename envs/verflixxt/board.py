"""Questions about the course and the pieces on it. Nothing here changes a game."""

from vexzoo.envs.authoring import NOTHING, compiled
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    HAPPY_HAT,
    MAX_PAWNS,
    NOWHERE,
    START,
    Config,
    FlixxyDie,
    State,
)


@compiled
def finish_of(state: State) -> int:
    return state.length + 1


@compiled
def first_pawn(seat: int) -> int:
    return seat * MAX_PAWNS


@compiled
def owner_of(pawn: int) -> int:
    return pawn // MAX_PAWNS


@compiled
def is_path(state: State, place: int) -> bool:
    return START < place <= state.length


@compiled
def is_home(state: State, pawn: int) -> bool:
    return state.pawns[pawn] > state.length


@compiled
def own_pawns_on(state: State, seat: int, place: int) -> int:
    count = 0
    for number in range(MAX_PAWNS):
        count += int(state.pawns[first_pawn(seat) + number] == place)
    return count


@compiled
def seats_pawns_on(state: State, place: int) -> int:
    """The pawns of all seats, and so not Flixxy."""
    return state.pawns_on[place] - int(state.flixxy == place)


@compiled
def pawns_out(state: State, seat: int) -> int:
    return state.standings[seat].pawns_out


@compiled
def pieces_on(state: State, place: int) -> int:
    return state.pawns_on[place] + state.guards_on[place]


@compiled
def hat_on(state: State, pawn: int) -> int:
    """The hat that a pawn wears, or NOTHING."""
    if state.wearers[HAPPY_HAT] == pawn:
        return HAPPY_HAT
    return CURSED_CAP if state.wearers[CURSED_CAP] == pawn else NOTHING


@compiled
def hat_is_on(state: State, hat: int, place: int) -> bool:
    return state.wearers[hat] >= 0 and state.pawns[state.wearers[hat]] == place


@compiled
def bare_pawn_on(state: State, config: Config, seat: int, place: int) -> int:
    """The seat's first pawn without a hat on a place, or NOTHING."""
    for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns):
        if state.pawns[pawn] == place and hat_on(state, pawn) == NOTHING:
            return pawn
    return NOTHING


@compiled
def landing(state: State, place: int, tiles: int) -> int:
    """Where a piece ends up. Points beyond either end of the course are lost."""
    return max(START, min(place + tiles, finish_of(state)))


@compiled
def leaves_empty(state: State, place: int) -> bool:
    """Whether a pawn that moves away leaves a path tile empty, which its mover then takes."""
    return is_path(state, place) and pieces_on(state, place) == 1


@compiled
def disc_for(state: State, config: Config, place: int, tiles: int) -> int:
    """The points of the disc that a move earns by reaching the finish exactly; 0 for none."""
    earned = place + tiles == finish_of(state) and state.discs_taken < config.num_discs
    return config.discs[state.discs_taken] if earned else 0


@compiled
def chip_for(state: State, config: Config, tiles: int) -> int:
    """The points of the chip that a move of Flixxy earns by ending a lap; 0 for none."""
    earned = state.flixxy + tiles > state.length and state.chips_taken < config.num_chips
    return config.chips[state.chips_taken] if earned else 0


@compiled
def must_wait(state: State, pawn: int) -> bool:
    """Whether the pawn wears the happy hat, and its owner has another pawn out."""
    return state.wearers[HAPPY_HAT] == pawn and pawns_out(state, owner_of(pawn)) > 1


@compiled
def may_move(state: State, pawn: int, tiles: int) -> bool:
    """Whether a pawn may go `tiles` forwards, or backwards if that is negative."""
    place = state.pawns[pawn]
    if is_home(state, pawn):
        return False
    if state.wearers[CURSED_CAP] == pawn:
        return place + tiles >= START
    return place + tiles <= state.length or not must_wait(state, pawn)


@compiled
def movable_guards(state: State) -> int:
    """The set of the guards that are on the course and have a pawn with them."""
    movable = guard = 0
    while state.guards[guard] != NOWHERE:
        place = state.guards[guard]
        movable |= int((place <= state.length) & (state.pawns_on[place] > 0)) << guard
        guard += 1
    return movable


@compiled
def may_move_flixxy(state: State, flixxy_die: int, tiles: int) -> bool:
    return flixxy_die != FlixxyDie.MAY_NOT and landing(state, state.flixxy, tiles) != state.flixxy


@compiled
def must_move_flixxy(state: State, flixxy_die: int, tiles: int) -> bool:
    return flixxy_die == FlixxyDie.MUST and may_move_flixxy(state, flixxy_die, tiles)
