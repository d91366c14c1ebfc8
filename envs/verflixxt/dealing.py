"""Setting up a game, drawing cards, and drawing afresh what a seat cannot know."""

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Ints,
    Log,
    below,
    compiled,
    int_scratch,
    only,
    pool_pile,
    report,
    report_secret,
    shuffle,
    shuffle_into,
    take_top,
)
from vexzoo.envs.verflixxt.board import first_pawn
from vexzoo.envs.verflixxt.scoring import count_tiles
from vexzoo.envs.verflixxt.state import (
    HAND_SIZE,
    HAPPY_HAT,
    MAX_CARD_KINDS,
    MAX_SEATS,
    NO_TILE,
    NOWHERE,
    START,
    Config,
    EventKind,
    Face,
    Phase,
    State,
)


@compiled
def reset(state: State, config: Config, log: Log) -> None:
    clear_table(state, config)
    lay_course(state, config)
    place_guards(state, config)
    for seat in range(config.num_players):
        count_tiles(state, config, seat)
        for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns):
            state.pawns[pawn] = START
    if config.nochmal:
        state.flixxy = START
    state.pawns_on[START] = config.num_players * config.num_pawns + int(config.nochmal)
    if config.with_cards:
        for kind in range(config.num_card_kinds):
            state.discards[kind] = config.cards[kind].copies
        state.pile_size = shuffle_into(state, state.pile, state.discards, config.num_card_kinds)
        for seat in range(config.num_players):
            refill_hand(state, config, seat, log)
        draw_for_hats(state, config, log)
    else:
        state.player = below(state, config.num_players)
    state.first_player = state.player
    begin_turn(state, config, log)


@compiled
def clear_table(state: State, config: Config) -> None:
    """Make a zeroed state one without any tile, piece, hat or card."""
    for place in range(len(state.course)):
        state.course[place] = NO_TILE
    for pawn in range(len(state.pawns)):
        state.pawns[pawn] = NOWHERE
    for guard in range(len(state.guards)):
        state.guards[guard] = NOWHERE
    state.flixxy = NOWHERE
    state.wearers[0] = state.wearers[1] = NOBODY
    for seat in range(config.num_players):
        state.standings[seat].pawns_out = config.num_pawns
        state.hands[seat, 0] = state.hands[seat, 1] = NOTHING


@compiled
def lay_course(state: State, config: Config) -> None:
    state.length = config.num_tiles - config.num_verflixxt_tiles
    path = state.course[1:]
    for place in range(state.length):
        path[place] = config.standard_course[place]
    if config.shuffled:
        shuffle(state, path, state.length)
    for number in range(config.num_verflixxt_tiles):
        state.length += 1
        place = min(config.verflixxt_places[number], state.length)
        for later in range(state.length, place, -1):
            state.course[later] = state.course[later - 1]
        state.course[place] = config.num_tile_kinds - 1


@compiled
def place_guards(state: State, config: Config) -> None:
    """Put the guards on the first positive tiles."""
    guard = 0
    for place in range(1, state.length + 1):
        face = config.tiles[state.course[place]].face
        if guard < config.num_guards and (face == Face.PLUS or face == Face.CLOVER):
            state.guards[guard] = place
            state.guards_on[place] = 1
            guard += 1


@compiled
def draw_for_hats(state: State, config: Config, log: Log) -> None:
    """The highest card gets the happy hat and starts; the second highest gets the cap."""
    ahead = int_scratch(MAX_SEATS)  # by seat: how many others have beaten it
    for hat in range(2):
        while _seats_ranked(config, ahead, hat) > 1:
            _break_tie(state, config, ahead, hat, log)
        for seat in range(config.num_players):
            if ahead[seat] == hat:
                state.wearers[hat] = first_pawn(seat)
                report(log, EventKind.GOT_HAT, seat, hat, first_pawn(seat))
                if hat == HAPPY_HAT:
                    state.player = seat


@compiled
def _seats_ranked(config: Config, ahead: Ints, rank: int) -> int:
    count = 0
    for seat in range(config.num_players):
        count += int(ahead[seat] == rank)
    return count


@compiled
def _break_tie(state: State, config: Config, ahead: Ints, rank: int, log: Log) -> None:
    """The seats that tie for a rank each reveal a card, which orders them alone."""
    shown = int_scratch(MAX_SEATS)
    for seat in range(config.num_players):
        shown[seat] = _draw(state, config, log) if ahead[seat] == rank else NOTHING
        if shown[seat] != NOTHING:
            state.discards[shown[seat]] += 1
            report(log, EventKind.REVEALED, seat, shown[seat])
    for seat in range(config.num_players):
        for other in range(config.num_players):
            if shown[seat] != NOTHING and shown[other] != NOTHING:
                higher = config.cards[shown[other]].value > config.cards[shown[seat]].value
                ahead[seat] += int(higher)


@compiled
def _renew_pile(state: State, config: Config, log: Log) -> None:
    if state.pile_size == 0:
        state.pile_size = shuffle_into(state, state.pile, state.discards, config.num_card_kinds)
        if state.pile_size > 0:
            report(log, EventKind.RESHUFFLED, NOBODY)


@compiled
def _draw(state: State, config: Config, log: Log) -> int:
    _renew_pile(state, config, log)
    card = take_top(state.pile, state.pile_size)
    state.pile_size -= 1
    return card


@compiled
def add_to_hand(state: State, seat: int, card: int) -> None:
    """Hands are kept in order, so that none shows which card came first."""
    held = state.hands[seat, 0]
    if held == NOTHING:
        state.hands[seat, 0] = card
    else:
        state.hands[seat, 0], state.hands[seat, 1] = min(held, card), max(held, card)


@compiled
def hand_size(state: State, seat: int) -> int:
    return int(state.hands[seat, 0] != NOTHING) + int(state.hands[seat, 1] != NOTHING)


@compiled
def refill_hand(state: State, config: Config, seat: int, log: Log) -> None:
    for _ in range(HAND_SIZE - hand_size(state, seat)):
        card = _draw(state, config, log)
        add_to_hand(state, seat, card)
        report_secret(log, EventKind.DREW, seat, card, only(seat))
    _renew_pile(state, config, log)


@compiled
def begin_turn(state: State, config: Config, log: Log) -> None:
    if config.with_cards:
        state.phase = Phase.CARD
    else:
        state.phase = Phase.MOVE
        state.value = 1 + below(state, config.die)
        report(log, EventKind.ROLLED, state.player, state.value)
    if config.nochmal:
        state.flixxy_die = config.flixxy_die[below(state, config.flixxy_sides)]
        report(log, EventKind.ROLLED_FOR_FLIXXY, state.player, state.flixxy_die)


@compiled
def redeal(state: State, config: Config, seat: int) -> None:
    unseen = int_scratch(MAX_CARD_KINDS)
    sizes = int_scratch(MAX_SEATS)
    pool_pile(unseen, state.pile, state.pile_size)
    for other in range(config.num_players):
        sizes[other] = 0 if other == seat else hand_size(state, other)
        for index in range(sizes[other]):
            unseen[state.hands[other, index]] += 1
            state.hands[other, index] = NOTHING
    state.pile_size = shuffle_into(state, state.pile, unseen, config.num_card_kinds)
    for other in range(config.num_players):
        for _ in range(sizes[other]):
            add_to_hand(state, other, take_top(state.pile, state.pile_size))
            state.pile_size -= 1


@compiled
def reshuffle(state: State, config: Config) -> None:
    shuffle(state, state.pile, state.pile_size)
