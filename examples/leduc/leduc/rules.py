"""The rules of Leduc poker: see rules.md."""

from leduc.state import (
    ANTE,
    CARDS,
    MOST_RAISES,
    RAISE_SIZES,
    SEATS,
    Ending,
    EventKind,
    Move,
    State,
)
from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Block,
    GameConfig,
    LegalActions,
    Log,
    add_legal,
    compiled,
    finish,
    int_scratch,
    only,
    pick_at_random,
    report,
    report_secret,
    total,
)

_PAIR = 3  # beats any rank


def blocks(config: GameConfig) -> dict[Move, Block]:
    return {move: Block(1, move.name.lower()) for move in Move}


@compiled
def _draw(state: State) -> int:
    """One of the cards that are not on the table."""
    left = int_scratch(CARDS)
    for card in range(CARDS):
        left[card] = int(card != state.cards[0] and card != state.cards[1] and card != state.public)
    return pick_at_random(state, left, total(left, CARDS))


@compiled
def reset(state: State, config: GameConfig, log: Log) -> None:
    state.cards[0] = state.cards[1] = state.public = NOTHING
    for seat in range(SEATS):
        state.stakes[seat] = ANTE
        state.cards[seat] = _draw(state)
        report_secret(log, EventKind.DEALT, seat, state.cards[seat], only(seat))


@compiled
def cost_of(state: State, move: int) -> int:
    """The chips that the seat to act would add to the pot."""
    if move == Move.FOLD:
        return 0
    owed = state.stakes[1 - state.player] - state.stakes[state.player]
    return owed + RAISE_SIZES[state.betting_round] if move == Move.RAISE else owed


@compiled
def may_play(state: State, move: int) -> bool:
    if move == Move.FOLD:
        return cost_of(state, Move.CALL) > 0
    raises = 0
    for index in range(state.num_bets[state.betting_round]):
        raises += int(state.bets[state.betting_round, index] == Move.RAISE)
    return move == Move.CALL or raises < MOST_RAISES


@compiled
def legal(state: State, config: GameConfig, legal_actions: LegalActions) -> None:
    for move in (Move.FOLD, Move.CALL, Move.RAISE):
        if may_play(state, move):
            add_legal(legal_actions, config, move)


@compiled
def strength_of(state: State, seat: int) -> int:
    rank = state.cards[seat] // 2
    return _PAIR if state.public != NOTHING and rank == state.public // 2 else rank


@compiled
def _show_down(state: State, log: Log) -> None:
    winners = 0
    for seat in range(SEATS):
        report(log, EventKind.SHOWED, seat, state.cards[seat])
        if strength_of(state, seat) >= strength_of(state, 1 - seat):
            winners |= only(seat)
    finish(state, Ending.SHOWDOWN, winners)


@compiled
def step(state: State, config: GameConfig, move: int, index: int, log: Log) -> None:
    seat, now, chips = state.player, state.betting_round, cost_of(state, move)
    report(log, EventKind.BET, seat, move, chips)
    state.stakes[seat] += chips
    state.bets[now, state.num_bets[now]] = move
    state.num_bets[now] += 1
    if move == Move.FOLD:
        finish(state, Ending.FOLD, only(1 - seat))
    elif move == Move.RAISE or state.num_bets[now] == 1:
        state.player = 1 - seat
    elif now == 0:
        state.betting_round, state.player, state.public = 1, 0, _draw(state)
        report(log, EventKind.TURNED_UP, NOBODY, state.public)
    else:
        _show_down(state, log)


@compiled
def redeal(state: State, config: GameConfig, seat: int) -> None:
    if state.ending != Ending.SHOWDOWN:
        state.cards[1 - seat] = NOTHING  # first, or the new card would tell which the old one was
        state.cards[1 - seat] = _draw(state)


@compiled
def score(state: State, config: GameConfig, seat: int) -> float:
    """The chips won or lost: none until the game is decided."""
    if state.winners == only(seat):
        return float(state.stakes[1 - seat])
    return -float(state.stakes[seat]) if state.winners == only(1 - seat) else 0.0
