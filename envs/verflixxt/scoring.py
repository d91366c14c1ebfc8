"""What tiles, discs and hats are worth, and who wins by them."""

from vexzoo.envs.authoring import NOBODY, compiled, only
from vexzoo.envs.verflixxt.board import is_home, owner_of, pawns_out
from vexzoo.envs.verflixxt.state import CURSED_CAP, MAX_POINTS, Config, Face, State


@compiled
def count_tiles(state: State, config: Config, seat: int) -> None:
    """Work out a seat's standing from its tiles."""
    standing, held = state.standings[seat], state.collected[seat]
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
    for kind in range(config.num_tile_kinds):
        state.worths[seat, kind] = _worth_of(state, config, seat, kind)


@compiled
def _worth_of(state: State, config: Config, seat: int, kind: int) -> int:
    """By how much a seat's score would change if it took a tile now."""
    tile, standing = config.tiles[kind], state.standings[seat]
    if tile.face == Face.MINUS:
        return 2 * max(0, tile.points - standing.turned_from) - tile.points
    if tile.face == Face.RISK:
        swing = 2 * standing.risk_points + tile.points
        return swing if standing.risk_tiles % 2 else -swing
    return tile.points if tile.face == Face.PLUS else standing.clover_gain


@compiled
def score(state: State, config: Config, seat: int) -> float:
    """The seat's score if the game ended now. A hat counts once it is home."""
    points = state.standings[seat].tile_points + state.disc_points[seat]
    for hat in range(2):
        wearer = state.wearers[hat]
        if wearer >= 0 and owner_of(wearer) == seat and is_home(state, wearer):
            points += config.hat_points[hat]
    return float(points)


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
    """[O] The top scorers, with the hats as they are worn, but for a seat that holds up the end."""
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
        if seat != owner_of(wearer) and pawns_out(state, config, seat) > 0:
            return NOBODY
    return owner_of(wearer)
