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
from vexzoo.envs.vudu.curse_sets import add_curse, pool_curses, remove_curse
from vexzoo.envs.vudu.curses import starting_dice
from vexzoo.envs.vudu.dice import roll
from vexzoo.envs.vudu.state import (
    EXPANSION_SCHOOLS,
    MAX_ARTIFACT_KINDS,
    MAX_CURSES,
    MAX_PERMANENTS,
    MAX_SCHOOLS,
    ArtifactDeck,
    Config,
    CurseDeck,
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
    for index in range(count):
        added[index] = config.num_base_schools + index
    shuffle(state, added, count)
    for index in range(EXPANSION_SCHOOLS, count):
        _leave_out(state, added[index], log)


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
        _take_curse(deck, seat, log)
    pool_pile(rest, deck.pile, deck.pile_size)
    deck.pile_size = shuffle_into(state, deck.pile, rest, config.num_curses)


@compiled
def begin_turn(state: State, config: Config, seat: int, log: Log) -> None:
    state.player = state.turn = seat
    state.phase = Phase.ROLL
    roll(state, 0, starting_dice(state, config, seat), log)


@compiled
def can_draw(deck: Deck) -> bool:
    return deck.pile_size + deck.num_discards > 0


@compiled
def _take_top(deck: Deck, seat: int, event: int, log: Log) -> int:
    card = take_top(deck.pile, deck.pile_size)
    deck.pile_size -= 1
    deck.hand_sizes[seat] += 1
    report_secret(log, event, seat, card, only(seat))
    return card


@compiled
def _take_curse(deck: CurseDeck, seat: int, log: Log) -> None:
    add_curse(deck.hands[seat], _take_top(deck, seat, EventKind.DREW_CURSE, log))


@compiled
def draw_curse(state: State, config: Config, log: Log) -> None:
    deck = state.curses
    if deck.pile_size == 0:
        discards = int_scratch(MAX_CURSES)
        pool_curses(discards, deck.discards)
        deck.pile_size = shuffle_into(state, deck.pile, discards, config.num_curses)
        deck.num_discards = 0
        report(log, EventKind.RESHUFFLED, NOBODY, 0)
    _take_curse(deck, state.player, log)


@compiled
def draw_artifact(state: State, config: Config, log: Log) -> None:
    deck = state.artifacts
    if deck.pile_size == 0:
        deck.pile_size = shuffle_into(state, deck.pile, deck.discards, config.num_artifact_kinds)
        deck.num_discards = 0
        report(log, EventKind.RESHUFFLED, NOBODY, 1)
    deck.hands[state.player, _take_top(deck, state.player, EventKind.DREW_ARTIFACT, log)] += 1


@compiled
def take_from_hand(deck: CurseDeck, seat: int, curse: int) -> None:
    remove_curse(deck.hands[seat], curse)
    deck.hand_sizes[seat] -= 1


@compiled
def discard_curse(deck: CurseDeck, curse: int) -> None:
    add_curse(deck.discards, curse)
    deck.num_discards += 1


@compiled
def discard_artifact(deck: ArtifactDeck, seat: int, kind: int) -> None:
    deck.hands[seat, kind] -= 1
    deck.hand_sizes[seat] -= 1
    deck.discards[kind] += 1
    deck.num_discards += 1


@compiled
def _redeal_curses(state: State, config: Config, seat: int) -> None:
    deck, unseen = state.curses, int_scratch(MAX_CURSES)
    pool_pile(unseen, deck.pile, deck.pile_size)
    for other in range(config.num_players):
        if other != seat:
            pool_curses(unseen, deck.hands[other])
    size = shuffle_into(state, deck.pile, unseen, config.num_curses)
    for other in range(config.num_players):
        for _ in range(deck.hand_sizes[other] if other != seat else 0):
            add_curse(deck.hands[other], take_top(deck.pile, size))
            size -= 1


@compiled
def _redeal_artifacts(state: State, config: Config, seat: int) -> None:
    deck, unseen = state.artifacts, int_scratch(MAX_ARTIFACT_KINDS)
    pool_pile(unseen, deck.pile, deck.pile_size)
    for other in range(config.num_players):
        if other != seat:
            move_all(deck.hands[other], unseen, config.num_artifact_kinds)
    size = shuffle_into(state, deck.pile, unseen, config.num_artifact_kinds)
    for other in range(config.num_players):
        if other != seat:
            size = deal_from(deck.pile, size, deck.hands[other], deck.hand_sizes[other])


@compiled
def redeal(state: State, config: Config, seat: int) -> None:
    _redeal_curses(state, config, seat)
    _redeal_artifacts(state, config, seat)
    unseen = int_scratch(MAX_PERMANENTS)
    pool_pile(unseen, state.permanents, state.permanents_left)
    shuffle_into(state, state.permanents, unseen, config.num_permanents)


@compiled
def reshuffle(state: State, config: Config) -> None:
    shuffle(state, state.curses.pile, state.curses.pile_size)
    shuffle(state, state.artifacts.pile, state.artifacts.pile_size)
    shuffle(state, state.permanents, state.permanents_left)
