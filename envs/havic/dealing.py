"""Setting up a game, drawing, passing the turn, and drawing afresh what is hidden."""

from vexzoo.envs.authoring import (
    NOTHING,
    Log,
    below,
    clear,
    compiled,
    deal_from,
    int_scratch,
    only,
    pool_pile,
    report,
    report_secret,
    shuffle,
    shuffle_into,
    take_top,
)
from vexzoo.envs.havic.scoring import end_game
from vexzoo.envs.havic.state import MAX_KINDS, SEATS, Config, Ending, EventKind, Phase, Side, State


@compiled
def reset(state: State, config: Config, log: Log) -> None:
    cards = int_scratch(MAX_KINDS)
    for seat in range(SEATS):
        side, chosen = state.sides[seat], config.chosen_decks[seat]
        side.deck = below(state, config.num_decks) if chosen == NOTHING else chosen
        side.sanity = config.starting_sanity
        report(log, EventKind.GOT_DECK, seat, side.deck)
        for kind in range(config.num_kinds):
            cards[kind] = config.copies[side.deck, kind]
        side.pile_size = shuffle_into(state, side.pile, cards, config.num_kinds)
        draw(state, seat, config.starting_hand, log)
    # [O] The first player does not draw.
    state.player = state.first_player = below(state, SEATS)
    report(log, EventKind.BEGAN_TURN, state.player)


@compiled
def draw(state: State, seat: int, cards: int, log: Log) -> None:
    side = state.sides[seat]
    for _ in range(cards):
        if side.pile_size == 0:
            end_game(state, Ending.EMPTY_DECK)
            return
        kind = take_top(side.pile, side.pile_size)
        side.pile_size -= 1
        side.hand[kind] += 1
        side.hand_size += 1
        report_secret(log, EventKind.DREW, seat, kind, only(seat))


@compiled
def take_from_hand(side: Side, kind: int) -> None:
    """Of like cards, one that the opponent has seen leaves first: it cannot tell them apart."""
    side.hand[kind] -= 1
    side.hand_size -= 1
    side.shown[kind] = max(0, side.shown[kind] - 1)


@compiled
def pass_turn(state: State, config: Config, log: Log) -> None:
    """End the turn of the seat to act, and begin the other's."""
    for seat in range(SEATS):
        for slot in range(state.sides[seat].num_peons):
            peon = state.sides[seat].peons[slot]
            peon.wounds = peon.raised = 0
            peon.stealth = config.cards[peon.kind].stealth
    state.player = 1 - state.player
    state.phase = Phase.PROPERTY
    report(log, EventKind.BEGAN_TURN, state.player)
    _unwhack(state.sides[state.player])
    draw(state, state.player, 1, log)


@compiled
def _unwhack(side: Side) -> None:
    clear(side.spent)
    for slot in range(side.num_peons):
        peon = side.peons[slot]
        peon.whacked = max(0, peon.whacked - 1)
        peon.hung_over = False


@compiled
def redeal(state: State, config: Config, seat: int) -> None:
    unseen = int_scratch(MAX_KINDS)
    own, enemy = state.sides[seat], state.sides[1 - seat]
    pool_pile(unseen, own.pile, own.pile_size)
    shuffle_into(state, own.pile, unseen, config.num_kinds)
    pool_pile(unseen, enemy.pile, enemy.pile_size)
    for kind in range(config.num_kinds):
        unseen[kind] += enemy.hand[kind] - enemy.shown[kind]
        enemy.hand[kind] = enemy.shown[kind]
    pooled = shuffle_into(state, enemy.pile, unseen, config.num_kinds)
    deal_from(enemy.pile, pooled, enemy.hand, pooled - enemy.pile_size)


@compiled
def reshuffle(state: State, config: Config) -> None:
    for seat in range(SEATS):
        shuffle(state, state.sides[seat].pile, state.sides[seat].pile_size)
