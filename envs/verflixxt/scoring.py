"""What tiles, discs, chips and hats are worth, and who wins by them."""

from vexzoo.envs.authoring import NOBODY, NOTHING, Ints, compiled, copy_of, int_scratch, only
from vexzoo.envs.verflixxt.board import hat_on, is_home, owner_of, pawns_out
from vexzoo.envs.verflixxt.holdings import last_tile
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    MAX_POINTS,
    MAX_TILE_KINDS,
    Config,
    Face,
    Standing,
    State,
)


@compiled
def count_tiles(state: State, config: Config, seat: int) -> None:
    """Work out a seat's standing from its tiles."""
    standing, held = state.standings[seat], int_scratch(MAX_TILE_KINDS)
    for entry in range(state.num_collected):
        held[state.collected[entry].kind] += int(state.collected[entry].seat == seat)
    _count(standing, config, held)
    standing.passing_gain = 0
    last = last_tile(state, seat) if config.nochmal else NOTHING
    if last != NOTHING:
        without = copy_of(standing)
        held[last] -= 1
        _count(without, config, held)
        standing.passing_gain = without.tile_points - standing.tile_points


@compiled
def _count(standing: Standing, config: Config, held: Ints) -> None:
    clovers = points = standing.risk_tiles = standing.risk_points = standing.clover_gain = 0
    for kind in range(config.num_tile_kinds):
        tile = config.tiles[kind]
        if tile.face == Face.CLOVER:
            clovers += held[kind]
        elif tile.face == Face.PLUS:
            points += held[kind] * tile.points
        elif tile.face == Face.RISK:
            standing.risk_tiles += held[kind]
            standing.risk_points += held[kind] * tile.points
    points += -standing.risk_points if standing.risk_tiles % 2 else standing.risk_points

    standing.turned_from = MAX_POINTS
    for kind in range(config.num_tile_kinds):  # from the worst minus tile, which is turned first
        tile = config.tiles[kind]
        for _ in range(held[kind] if tile.face == Face.MINUS else 0):
            if clovers > 0:
                clovers -= 1
                points += tile.points
                standing.turned_from = tile.points
            else:
                points -= tile.points
                standing.clover_gain = max(standing.clover_gain, 2 * tile.points)
    if clovers > 0:
        standing.turned_from = 0
    standing.tile_points = points


@compiled
def worth_of(state: State, config: Config, seat: int, kind: int) -> int:
    """By how much a seat's score would change if it left a tile of this kind empty now."""
    standing = state.standings[seat]
    face, points = config.tiles[kind].face, config.tiles[kind].points
    swing = 2 * standing.risk_points + points
    # A sum and no branches, so that a loop over all kinds becomes a few vector instructions.
    return (
        int(face == Face.PLUS) * points
        + int(face == Face.MINUS) * (2 * max(0, points - standing.turned_from) - points)
        + int(face == Face.CLOVER) * standing.clover_gain
        + int(face == Face.RISK) * (swing if standing.risk_tiles % 2 else -swing)
        + int(face == Face.VERFLIXXT) * standing.passing_gain
    )


@compiled
def count_homecoming(state: State, config: Config, pawn: int) -> None:
    """A pawn has reached the finish, so its hat now counts."""
    standing = state.standings[owner_of(pawn)]
    standing.pawns_out -= 1
    if hat_on(state, pawn) != NOTHING:
        standing.hat_points += config.hat_points[hat_on(state, pawn)]


@compiled
def score(state: State, config: Config, seat: int) -> float:
    """The seat's score if the game ended now."""
    standing = state.standings[seat]
    extras = standing.disc_points + standing.chip_points + standing.hat_points
    return float(standing.tile_points + extras)


@compiled
def top_scorers(state: State, config: Config) -> int:
    best, winners = score(state, config, 0), 0
    for seat in range(config.num_players):
        points = score(state, config, seat)
        if points > best:
            best, winners = points, 0
        if points == best:
            winners |= only(seat)
    return winners


@compiled
def adjudicate(state: State, config: Config) -> int:
    """[O] The top scorers, with the hats as they are worn, except a seat that stalls the game."""
    staller, best, winners = _staller(state, config), 0.0, 0
    for seat in range(config.num_players):
        points = score(state, config, seat) + _hat_points_to_come(state, config, seat)
        if seat != staller and (winners == 0 or points > best):
            best, winners = points, 0
        if seat != staller and points == best:
            winners |= only(seat)
    return winners


@compiled
def _hat_points_to_come(state: State, config: Config, seat: int) -> int:
    points = 0
    for hat in range(2):
        wearer = state.wearers[hat]
        if wearer >= 0 and owner_of(wearer) == seat and not is_home(state, wearer):
            points += config.hat_points[hat]
    return points


@compiled
def _staller(state: State, config: Config) -> int:
    """The seat that is out alone with the cap, the only piece that can move for ever; or NOBODY."""
    wearer = state.wearers[CURSED_CAP]
    if wearer < 0 or is_home(state, wearer):
        return NOBODY
    for seat in range(config.num_players):
        if seat != owner_of(wearer) and pawns_out(state, seat) > 0:
            return NOBODY
    return owner_of(wearer)
