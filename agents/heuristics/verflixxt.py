"""Rules of thumb for Verflixxt.

Each move is valued in points of lead: what it scores at once, how it changes who is likely to end
up with the tiles that it leaves and reaches, what it does to the hats, and the time that it uses.
The weights were tuned in games against this heuristic itself.
"""

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Heuristic,
    LegalActions,
    best_action,
    compiled,
    decode,
    int_scratch,
    seat_after,
)
from vexzoo.envs.verflixxt.actions import Move, list_pieces
from vexzoo.envs.verflixxt.board import (
    chip_for,
    disc_for,
    first_pawn,
    hat_is_on,
    hat_on,
    is_home,
    is_path,
    landing,
    leaves_empty,
    own_pawns_on,
    owner_of,
    pieces_on,
    seats_pawns_on,
)
from vexzoo.envs.verflixxt.holdings import last_tile
from vexzoo.envs.verflixxt.scoring import score, worth_of
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    HAPPY_HAT,
    MAX_GUARDS,
    MAX_PAWNS,
    Config,
    Face,
    FlixxyDie,
    Phase,
    State,
)

# The chance that a pawn ends up with the tile that it stands on.
KEEPS_PRIZE = 0.62  # a good tile, shared out among the pawns on it
PRIZE_PER_GUARD = 0.62  # ... times this for each guard there
STUCK_ALONE = 0.82  # a bad tile, with nobody else there
STUCK_IN_COMPANY = 0.88  # ... divided by the number of rivals there, who move first
STUCK_GUARDED = 0.48  # ... divided by the number of guards there, which rivals can move away
RIVAL_STUCK = 0.51  # the chance that a rival who shares a bad tile ends up with it

SPARE_CLOVER = 10.0  # what a clover is worth before there is anything to turn
HAT_AT_LEAST = 0.02  # the chance that a hat stays where it is until the finish
HAT_HORIZON = 0.47  # ... which grows to 1 over this last share of the course
HAT_CHANGE = 0.38  # how much a change of hats counts, as the loser can often undo it
HEAD_START = 0.22  # for each tile that a pawn advances: the first to come can pick and choose
COMING_HOME = 1.35  # the cost of a pawn that can move no more
EXTRA_MOVE = 0.56  # what the second move of a double turn is worth for its own sake
FRESH_HAND = 1.8  # what it is worth to trade a pair, which gives no choice, for two new cards
SHED_LOW_CARD = 1.35  # a 0 or a −1 that is kept leaves little choice later

LEFT_TO_RIVALS = 0.5  # the chance that a rival takes a tile on which Flixxy is left alone

_MOST_LEGAL = 3 + MAX_PAWNS + MAX_GUARDS


@compiled
def _rival_weight(config: Config) -> float:
    return 1 / (config.num_players - 1)


@compiled
def _game_left(state: State, config: Config, seat: int) -> float:
    """The share of the course that the seat's hindmost pawn has yet to see, from 0 to 1."""
    hindmost = state.length + 1
    for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns):
        hindmost = min(hindmost, state.pawns[pawn])
    return (state.length + 1 - hindmost) / (config.num_tiles + 1)


@compiled
def _keepers_on(state: State, place: int) -> int:
    """The guards, and Flixxy, which holds a tile as they do until somebody moves it away."""
    return pieces_on(state, place) - seats_pawns_on(state, place)


@compiled
def _worth_of_passing(state: State, config: Config, seat: int) -> float:
    """The lead that a seat gains by passing its last tile to the next one."""
    kind = last_tile(state, seat)
    if kind == NOTHING:
        return 0.0
    theirs = worth_of(state, config, seat_after(config, seat), kind)
    return state.standings[seat].passing_gain - theirs * _rival_weight(config)


@compiled
def _lasting_worth(state: State, config: Config, seat: int, place: int) -> float:
    """A tile's worth to a seat by the end of the game, when more tiles will have come."""
    tile = config.tiles[state.course[place]]
    if tile.face == Face.PLUS:
        return float(tile.points)
    if tile.face == Face.VERFLIXXT:
        return _worth_of_passing(state, config, seat)
    now = float(worth_of(state, config, seat, state.course[place]))
    left = min(1.0, 2 * _game_left(state, config, seat))
    if tile.face == Face.CLOVER:
        spare = state.standings[seat].turned_from == 0
        return max(now, SPARE_CLOVER * left * (0.6 if spare else 1.0))
    if tile.face == Face.RISK:
        return now * (1 - left)  # the next risk tile turns it all round again
    uses_a_clover = state.standings[seat].turned_from == 0
    return now - SPARE_CLOVER * left if uses_a_clover else now


@compiled
def _chance_of_tile(worth: float, own: int, others: int, guards: int, moves_last: bool) -> float:
    if worth > 0:
        chance = KEEPS_PRIZE * own / (own + others)
        for _ in range(guards):
            chance *= PRIZE_PER_GUARD
        return chance
    if guards > 0:
        return STUCK_GUARDED / guards
    if others == 0:
        return STUCK_ALONE
    return (STUCK_IN_COMPANY if moves_last else RIVAL_STUCK) / others


@compiled
def _prospect(state: State, config: Config, place: int, more_own: int, more_guards: int) -> float:
    """The lead that the seat to act can expect from a tile, were there that many more pieces."""
    if not is_path(state, place):
        return 0.0
    pawns, guards = seats_pawns_on(state, place) + more_own, _keepers_on(state, place) + more_guards
    lead, unseen = 0.0, pawns
    for distance in range(config.num_players):
        if unseen == 0:
            break
        seat = seat_after(config, state.player, distance)
        own = own_pawns_on(state, seat, place) + (more_own if distance == 0 else 0)
        if own > 0:
            worth = _lasting_worth(state, config, seat, place)
            expected = worth * _chance_of_tile(worth, own, pawns - own, guards, distance == 0)
            lead += expected if distance == 0 else -expected * _rival_weight(config)
            unseen -= own
    return lead


@compiled
def _change_at(state: State, config: Config, place: int, more_own: int, more_guards: int) -> float:
    after = _prospect(state, config, place, more_own, more_guards)
    return after - _prospect(state, config, place, 0, 0)


@compiled
def _hat_worth(state: State, config: Config, hat: int, place: int) -> float:
    """The points that can be expected from a hat that a pawn wears on a place."""
    if place > state.length:
        return float(config.hat_points[hat])
    stays = 1 - (state.length + 1 - place) / (HAT_HORIZON * (config.num_tiles + 1))
    return config.hat_points[hat] * max(stays, HAT_AT_LEAST)


@compiled
def _passing(state: State, config: Config, hat: int, giver: int, taker: int, place: int) -> float:
    """My gain in lead when a hat passes from one seat to another."""
    giver_counts = 1.0 if giver == state.player else -_rival_weight(config)
    taker_counts = 1.0 if taker == state.player else -_rival_weight(config)
    return HAT_CHANGE * _hat_worth(state, config, hat, place) * (taker_counts - giver_counts)


@compiled
def _taking(state: State, config: Config, pawn: int, hat: int, place: int) -> float:
    loser, worn = owner_of(state.wearers[hat]), hat_on(state, pawn)
    gain = _passing(state, config, hat, loser, state.player, place)
    if worn != NOTHING:
        gain += _passing(state, config, worn, state.player, loser, place)
    return gain


@compiled
def _hats_on_arrival(state: State, config: Config, pawn: int, place: int) -> float:
    """The best that a pawn could do about the hats on reaching a place."""
    rivals = seats_pawns_on(state, place) - own_pawns_on(state, state.player, place)
    if place > state.length or rivals == 0:
        return 0.0
    best = 0.0
    if hat_is_on(state, HAPPY_HAT, place):
        best = _taking(state, config, pawn, HAPPY_HAT, place)
    if state.wearers[CURSED_CAP] == pawn:
        rival = seat_after(config, state.player)
        best = max(best, _passing(state, config, CURSED_CAP, state.player, rival, place))
    return best


@compiled
def _pawn_move(state: State, config: Config, pawn: int, tiles: int) -> float:
    seat, origin = state.player, state.pawns[pawn]
    target = landing(state, origin, tiles)
    if target == origin:
        return 0.0
    value = disc_for(state, config, origin, tiles) + HEAD_START * (target - origin)
    value += _change_at(state, config, origin, -1, 0) + _change_at(state, config, target, 1, 0)
    if leaves_empty(state, origin):
        value += _lasting_worth(state, config, seat, origin)
    if target > state.length:
        value -= COMING_HOME
    worn = hat_on(state, pawn)
    if worn != NOTHING:
        value += _hat_worth(state, config, worn, target)
        value -= _hat_worth(state, config, worn, origin)
    return value + _hats_on_arrival(state, config, pawn, target)


@compiled
def _guard_move(state: State, config: Config, guard: int, tiles: int) -> float:
    origin = state.guards[guard]
    target = landing(state, origin, tiles)
    if target == origin:
        return 0.0
    change = _change_at(state, config, origin, 0, -1) + _change_at(state, config, target, 0, 1)
    return change + disc_for(state, config, origin, tiles)


@compiled
def _flixxy_move(state: State, config: Config, tiles: int) -> float:
    origin, target = state.flixxy, landing(state, state.flixxy, tiles)
    value = _change_at(state, config, origin, 0, -1) + _change_at(state, config, target, 0, 1)
    if leaves_empty(state, origin):
        value += _lasting_worth(state, config, state.player, origin)
    if is_path(state, target) and pieces_on(state, target) == 0:
        theirs = _lasting_worth(state, config, seat_after(config, state.player), target)
        value -= LEFT_TO_RIVALS * theirs * _rival_weight(config)
    return value + chip_for(state, config, tiles)


@compiled
def _piece_move(state: State, config: Config, move: int, index: int, tiles: int) -> float:
    if move == Move.FLIXXY:
        return _flixxy_move(state, config, tiles)
    if move == Move.GUARD:
        return _guard_move(state, config, index, tiles)
    if move == Move.REVERSE:
        return _pawn_move(state, config, state.wearers[CURSED_CAP], -tiles)
    return _pawn_move(state, config, first_pawn(state.player) + index, tiles)


@compiled
def _best_move(state: State, config: Config, tiles: int, flixxy_die: int) -> float:
    if tiles == 0:
        return 0.0
    legal_actions = int_scratch(_MOST_LEGAL)
    list_pieces(state, config, tiles, flixxy_die, legal_actions)
    best = -1e9
    for entry in range(1, legal_actions[0] + 1):
        move, index = decode(config, legal_actions[entry])
        best = max(best, _piece_move(state, config, move, index, tiles))
    return best


@compiled
def _card(state: State, config: Config, card: int) -> float:
    value = _best_move(state, config, config.cards[card].value, state.flixxy_die)
    if config.cards[card].value <= 0:
        value += SHED_LOW_CARD
    if state.phase == Phase.DOUBLE:
        return value + EXTRA_MOVE
    hand = state.hands[state.player]
    if config.cards[card].yellow:
        second = config.cards[hand[0] + hand[1] - card].value
        value += 0.5 * max(0.0, _best_move(state, config, second, FlixxyDie.MAY_NOT))
    return value


@compiled
def _attack(state: State, config: Config, attacker: int) -> float:
    """An attack leaves my pawns alone on their tile, and the others wherever they land."""
    seat, origin = state.player, state.pawns[attacker]
    tiles = config.cards[state.hands[seat, 0]].value
    target = landing(state, origin, tiles)
    if target == origin:
        return FRESH_HAND
    value = FRESH_HAND - _prospect(state, config, origin, 0, 0)
    if is_path(state, origin):
        worth = _lasting_worth(state, config, seat, origin)
        value += worth * _chance_of_tile(worth, 1, 0, int(state.flixxy == origin), True)
    guards = state.guards_on[origin]
    if guards > 0:
        value += disc_for(state, config, origin, tiles)
        value += _change_at(state, config, target, 0, guards)
    pushed = seats_pawns_on(state, origin) - own_pawns_on(state, seat, origin)
    for distance in range(1, config.num_players):
        rival = seat_after(config, seat, distance)
        own = own_pawns_on(state, rival, origin)
        theirs = HEAD_START * own * (target - origin)
        if own > 0 and is_path(state, target):
            worth = _lasting_worth(state, config, rival, target)
            others = pieces_on(state, target) + pushed - own
            theirs += worth * _chance_of_tile(worth, own, others, guards, False)
        value -= theirs * _rival_weight(config)
    return value


@compiled
def _hat_change(state: State, config: Config, move: int, index: int) -> float:
    place = state.pawns[state.arrived]
    if move == Move.TAKE_HAT:
        return _taking(state, config, state.arrived, index, place)
    taker = seat_after(config, state.player, index)
    gain = _passing(state, config, hat_on(state, state.arrived), state.player, taker, place)
    # Among rivals, the one with the most points gets the cap.
    return gain * (1 + 0.001 * score(state, config, taker))


@compiled
def _value_of(state: State, config: Config, move: int, index: int) -> float:
    if move == Move.CARD:
        return _card(state, config, index)
    if move == Move.ATTACK:
        return _attack(state, config, first_pawn(state.player) + index)
    if move == Move.TAKE_HAT or move == Move.GIVE_HAT:
        return _hat_change(state, config, move, index)
    if move == Move.PASS:
        return 1e-6  # when nothing is gained, leave things as they are
    return _piece_move(state, config, move, index, state.value)


@compiled
def choose(state: State, config: Config, legal_actions: LegalActions) -> int:
    return best_action(state, config, legal_actions, _value_of, -1e9)


@compiled
def _outlook(state: State, config: Config, seat: int) -> float:
    """A seat's score, and what its pawns can expect from their tiles, hats and time."""
    points = score(state, config, seat)
    if state.standings[seat].turned_from == 0:
        points += SPARE_CLOVER * min(1.0, 2 * _game_left(state, config, seat))
    for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns):
        place = state.pawns[pawn]
        if is_home(state, pawn):
            continue
        points += COMING_HOME - HEAD_START * (state.length + 1 - place)
        if hat_on(state, pawn) != NOTHING:
            points += _hat_worth(state, config, hat_on(state, pawn), place)
        if is_path(state, place):
            worth = _lasting_worth(state, config, seat, place)
            own = own_pawns_on(state, seat, place)
            others, guards = seats_pawns_on(state, place) - own, _keepers_on(state, place)
            points += worth * _chance_of_tile(worth, own, others, guards, False) / own
    return points


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    left = 0.0
    for seat in range(config.num_players):
        left += _game_left(state, config, seat) / config.num_players
    spread = 2.0 + 20.0 * left**0.5  # fitted to outcomes: early on, a lead says little
    for seat in range(config.num_players):
        strengths[seat] = _outlook(state, config, seat) / spread


HEURISTIC = Heuristic(version=1, choose=choose, estimate=estimate, playout_rounds=4)
