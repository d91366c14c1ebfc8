"""Setting up a game, drawing cards, and drawing afresh what a seat cannot know."""

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Log,
    below,
    compiled,
    deal_from,
    includes,
    int_scratch,
    move_all,
    only,
    pool_pile,
    report,
    report_secret,
    shuffle,
    shuffle_into,
    take_top,
)
from vexzoo.envs.vudu.dice import roll
from vexzoo.envs.vudu.state import (
    EXPANSION_SCHOOLS,
    MAX_CURSES,
    MAX_SCHOOLS,
    Config,
    Deck,
    EventKind,
    Phase,
    State,
)


@compiled
def reset(state: State, config: Config, log: Log) -> None:
    state.target, state.curse = NOBODY, NOTHING
    pick_schools(state, config, log)
    deal_curses(state, config, log)
    artifacts, kinds = state.artifacts, config.num_artifact_kinds
    for kind in range(kinds):
        artifacts.discards[kind] = config.artifacts[kind].copies
    artifacts.pile_size = shuffle_into(state, artifacts.pile, artifacts.discards, kinds)
    state.permanents_left = config.num_permanents
    for permanent in range(config.num_permanents):
        state.permanents[permanent] = permanent
    shuffle(state, state.permanents, state.permanents_left)
    state.first_player = below(state, config.num_players)
    begin_turn(state, config, state.first_player, log)


@compiled
def pick_schools(state: State, config: Config, log: Log) -> None:
    """With the expansion, one base school is left out, and all but two of the others."""
    state.schools = only(config.num_schools) - 1
    if not config.with_expansion:
        return
    _leave_out(state, below(state, config.num_base_schools), log)
    added, count = int_scratch(MAX_SCHOOLS), config.num_schools - config.num_base_schools
    for place in range(count):
        added[place] = config.num_base_schools + place
    shuffle(state, added, count)
    for place in range(EXPANSION_SCHOOLS, count):
        _leave_out(state, added[place], log)


@compiled
def _leave_out(state: State, school: int, log: Log) -> None:
    state.schools -= only(school)
    report(log, EventKind.LEFT_OUT, NOBODY, school)


@compiled
def deal_curses(state: State, config: Config, log: Log) -> None:
    """Each seat gets one of the starting curses, and all the rest are shuffled."""
    deck = state.curses
    starters, rest = int_scratch(MAX_CURSES), int_scratch(MAX_CURSES)
    for curse in range(config.num_curses):
        if includes(state.schools, config.curses[curse].school):
            starts = config.curses[curse].num_ingredients == config.starting_ingredients
            starters[curse], rest[curse] = int(starts), int(not starts)
    deck.pile_size = shuffle_into(state, deck.pile, starters, config.num_curses)
    for seat in range(config.num_players):
        report_secret(log, EventKind.DREW_CURSE, seat, _take(deck, seat), only(seat))
    pool_pile(rest, deck.pile, deck.pile_size)
    deck.pile_size = shuffle_into(state, deck.pile, rest, config.num_curses)


@compiled
def begin_turn(state: State, config: Config, seat: int, log: Log) -> None:
    state.player = state.turn = seat
    state.phase = Phase.ROLL
    roll(state, 0, config.num_dice, log)


@compiled
def can_draw(deck: Deck) -> bool:
    return deck.pile_size + deck.num_discards > 0


@compiled
def _take(deck: Deck, seat: int) -> int:
    card = take_top(deck.pile, deck.pile_size)
    deck.pile_size -= 1
    deck.hands[seat, card] += 1
    deck.hand_sizes[seat] += 1
    return card


@compiled
def draw(state: State, deck: Deck, kinds: int, event: int, log: Log) -> None:
    if deck.pile_size == 0:
        deck.pile_size = shuffle_into(state, deck.pile, deck.discards, kinds)
        deck.num_discards = 0
        report(log, EventKind.RESHUFFLED, NOBODY, int(event == EventKind.DREW_ARTIFACT))
    report_secret(log, event, state.player, _take(deck, state.player), only(state.player))


@compiled
def take_from_hand(deck: Deck, seat: int, card: int) -> None:
    deck.hands[seat, card] -= 1
    deck.hand_sizes[seat] -= 1


@compiled
def discard(deck: Deck, card: int) -> None:
    deck.discards[card] += 1
    deck.num_discards += 1


@compiled
def _redeal_deck(state: State, config: Config, deck: Deck, kinds: int, seat: int) -> None:
    unseen = int_scratch(MAX_CURSES)
    pool_pile(unseen, deck.pile, deck.pile_size)
    for other in range(config.num_players):
        if other != seat:
            move_all(deck.hands[other], unseen, kinds)
    size = shuffle_into(state, deck.pile, unseen, kinds)
    for other in range(config.num_players):
        if other != seat:
            size = deal_from(deck.pile, size, deck.hands[other], deck.hand_sizes[other])


@compiled
def redeal(state: State, config: Config, seat: int) -> None:
    _redeal_deck(state, config, state.curses, config.num_curses, seat)
    _redeal_deck(state, config, state.artifacts, config.num_artifact_kinds, seat)
    unseen = int_scratch(MAX_CURSES)
    pool_pile(unseen, state.permanents, state.permanents_left)
    shuffle_into(state, state.permanents, unseen, config.num_permanents)


@compiled
def reshuffle(state: State, config: Config) -> None:
    shuffle(state, state.curses.pile, state.curses.pile_size)
    shuffle(state, state.artifacts.pile, state.artifacts.pile_size)
    shuffle(state, state.permanents, state.permanents_left)
