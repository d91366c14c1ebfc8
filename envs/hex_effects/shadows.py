"""Shadows: the Hexes in front of a player, and the cards that cover them."""

from vexzoo.envs.authoring import compiled, includes, only, seat_after
from vexzoo.envs.hex_effects.state import BARE, Config, Shadow, State


@compiled
def is_remedy(config: Config, kind: int) -> bool:
    return (config.num_hexes <= kind) & (kind < config.disaster)


@compiled
def hexes_among(config: Config, kinds: int) -> int:
    return int(kinds) & (only(config.num_hexes) - 1)


@compiled
def remedies_among(config: Config, kinds: int) -> int:
    return int(kinds) & (only(config.disaster) - only(config.num_hexes))


@compiled
def _survey(shadow: Shadow, config: Config) -> None:
    """Work out all that follows from a Shadow's Hexes and covers."""
    shadow.untreated = shadow.remedied = shadow.vulnerable = 0
    shadow.num_untreated = shadow.num_remedies = shadow.num_oils = 0
    for hex_ in range(config.num_hexes):
        cover = shadow.covers[hex_]
        if cover == config.snake_oil:
            shadow.num_oils += 1
        elif cover != BARE:
            shadow.num_remedies += 1
            shadow.remedied |= only(hex_)
            shadow.vulnerable |= config.causes[cover] & ~shadow.hexes
        elif includes(shadow.hexes, hex_):
            shadow.untreated |= only(hex_)
            shadow.num_untreated += 1
    shadow.concerns = shadow.vulnerable
    for kind in range(config.num_hexes, config.num_kinds):
        shadow.concerns |= only(kind) * int(would_treat(shadow, config, kind))


@compiled
def add_hexes(state: State, config: Config, owner: int, hexes: int) -> None:
    shadow = state.seats[owner].shadow
    shadow.hexes |= hexes
    for hex_ in range(config.num_hexes):
        state.in_shadows[hex_] += int(includes(hexes, hex_))
    _survey(shadow, config)


@compiled
def set_cover(state: State, config: Config, owner: int, hex_: int, cover: int) -> None:
    shadow = state.seats[owner].shadow
    state.in_shadows[shadow.covers[hex_]] -= int(shadow.covers[hex_] != BARE)
    state.in_shadows[cover] += int(cover != BARE)
    shadow.covers[hex_] = cover
    _survey(shadow, config)


@compiled
def would_treat(shadow: Shadow, config: Config, kind: int) -> bool:
    """Whether a card of this kind could go on one of the Shadow's untreated Hexes."""
    return shadow.untreated & config.treats[kind] != 0


@compiled
def count_members(members: int) -> int:
    count = 0
    while members != 0:
        members &= members - 1
        count += 1
    return count


@compiled
def target_index(config: Config, distance: int, hex_: int) -> int:
    """The index that names a Hex of the rival `distance` seats away, in a block of actions."""
    return (distance - 1) * config.num_hexes + hex_


@compiled
def target_of(state: State, config: Config, index: int) -> tuple[int, int]:
    """The seat and the Hex that an index names for the seat to act."""
    return seat_after(config, state.player, 1 + index // config.num_hexes), index % config.num_hexes
