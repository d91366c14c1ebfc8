"""Setting up a game, and drawing afresh what a seat cannot know."""

from vexzoo.envs.authoring import (
    MAX_PLAYERS,
    NOTHING,
    Ints,
    Log,
    below,
    clear,
    compiled,
    includes,
    int_scratch,
    kinds_held,
    only,
    pick_at_random,
    pool_pile,
    report,
    seat_after,
    shuffle,
    shuffle_into,
    total,
)
from vexzoo.envs.hex_effects.alchemy import can_finish_alchemy
from vexzoo.envs.hex_effects.shadows import add_hexes
from vexzoo.envs.hex_effects.state import MAX_CARDS, MAX_KINDS, Config, EventKind, Phase, State
from vexzoo.envs.hex_effects.turns import begin_turn, draw, resume_turn

_MOST_DEALS = 1000


@compiled
def reset(state: State, config: Config, log: Log) -> None:
    shadows, rest = int_scratch(MAX_PLAYERS), int_scratch(MAX_KINDS)
    _deal_shadows(state, config, shadows)
    for seat in range(config.num_players):
        add_hexes(state, config, seat, shadows[seat])
        for hex_ in range(config.num_hexes):
            if includes(shadows[seat], hex_):
                report(log, EventKind.DEALT_HEX, seat, hex_)
    for kind in range(config.num_kinds):
        rest[kind] = config.copies[kind] - state.in_shadows[kind]
    state.deck_size = shuffle_into(state, state.deck, rest, config.num_kinds)
    for seat in range(config.num_players):
        draw(state, config, seat, config.starting_hand, log)
    state.first_player = below(state, config.num_players)
    begin_turn(state, config, state.first_player, log)
    resume_turn(state, config, log)


@compiled
def _deal_shadows(state: State, config: Config, shadows: Ints) -> None:
    """Write a set of Hexes for each seat."""
    for _ in range(_MOST_DEALS):
        if _try_to_deal_shadows(state, config, shadows):
            return
    _share_out_hexes(state, config, shadows)


@compiled
def _gather_hexes(config: Config, shadows: Ints, hexes: Ints) -> None:
    for hex_ in range(config.num_hexes):
        hexes[hex_] = config.copies[hex_]
    clear(shadows)


@compiled
def _try_to_deal_shadows(state: State, config: Config, shadows: Ints) -> bool:
    """Deal round the table. The pile is a ring, so a Hex that is passed over is at the bottom."""
    hexes, ring = int_scratch(MAX_KINDS), int_scratch(MAX_CARDS)
    _gather_hexes(config, shadows, hexes)
    size, top = shuffle_into(state, ring, hexes, config.num_hexes), 0
    for dealt in range(config.shadow_size * config.num_players):
        seat, start = dealt % config.num_players, top
        while ring[top] == NOTHING or includes(shadows[seat], ring[top]):
            top = (top + 1) % size
            if top == start:
                return False
        shadows[seat] |= only(ring[top])
        ring[top] = NOTHING
    return True


@compiled
def _share_out_hexes(state: State, config: Config, shadows: Ints) -> None:
    """For a set so tight that luck hardly deals it: the most plentiful Hexes first never fails."""
    hexes = int_scratch(MAX_KINDS)
    _gather_hexes(config, shadows, hexes)
    first = below(state, config.num_players)
    for distance in range(config.num_players):
        seat = seat_after(config, first, distance)
        for _ in range(config.shadow_size):
            best, most = 0, 0
            for hex_ in range(config.num_hexes):
                if hexes[hex_] > most and not includes(shadows[seat], hex_):
                    best, most = hex_, int(hexes[hex_])
            shadows[seat] |= only(best)
            hexes[best] -= 1


@compiled
def redeal(state: State, config: Config, seat: int) -> None:
    unseen = int_scratch(MAX_KINDS)
    pool_pile(unseen, state.deck, state.deck_size)
    for holder in range(config.num_players):
        if holder != seat:
            _return_unknown_cards(state, config, seat, holder, unseen)
    # The seat to act goes first: in an alchemy, only hands that can finish it fit.
    for distance in range(config.num_players):
        holder = seat_after(config, state.player, distance)
        if holder != seat:
            _fill_hand(state, config, seat, holder, unseen)
            for viewer in range(config.num_players):
                if viewer != seat and viewer != holder:
                    _redraw_knowledge(state, config, viewer, holder)
    state.deck_size = shuffle_into(state, state.deck, unseen, config.num_kinds)


@compiled
def _return_unknown_cards(
    state: State, config: Config, viewer: int, holder: int, unseen: Ints
) -> None:
    seat = state.seats[holder]
    for kind in range(config.num_kinds):
        unseen[kind] += seat.hand[kind] - seat.known[viewer, kind]
        seat.hand[kind] = seat.known[viewer, kind]


@compiled
def _move_at_random(state: State, config: Config, source: Ints, target: Ints, cards: int) -> None:
    size = total(source, config.num_kinds)
    for moved in range(cards):
        kind = pick_at_random(state, source, size - moved)
        source[kind] -= 1
        target[kind] += 1


@compiled
def _fill_hand(state: State, config: Config, viewer: int, holder: int, unseen: Ints) -> None:
    seat = state.seats[holder]
    missing = seat.hand_size - total(seat.hand, config.num_kinds)
    in_alchemy = state.phase == Phase.ALCHEMY and holder == state.player
    # Trying again keeps the draw uniform, and ends: the true hand is among those tried.
    while True:
        _move_at_random(state, config, unseen, seat.hand, missing)
        seat.kinds = kinds_held(seat.hand, 0, config.num_kinds)
        if not in_alchemy or can_finish_alchemy(state, config):
            return
        _return_unknown_cards(state, config, viewer, holder, unseen)


@compiled
def _redraw_knowledge(state: State, config: Config, viewer: int, holder: int) -> None:
    """The viewer knows what is public, and as many more cards as the table saw it learn."""
    seat = state.seats[holder]
    private = int_scratch(MAX_KINDS)
    for kind in range(config.num_kinds):
        seat.known[viewer, kind] = seat.known[holder, kind]
        private[kind] = seat.hand[kind] - seat.known[holder, kind]
    _move_at_random(state, config, private, seat.known[viewer], seat.glimpses[viewer])


@compiled
def reshuffle(state: State, config: Config) -> None:
    shuffle(state, state.deck, state.deck_size)
