"""The course of a turn: drawing, going on after a move, the hand limit, and the next seat."""

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Log,
    compiled,
    only,
    report,
    report_secret,
    seat_after,
    shuffle_into,
    take_top,
)
from vexzoo.envs.hex_effects.deals import may_offer
from vexzoo.envs.hex_effects.hands import add_card
from vexzoo.envs.hex_effects.state import Config, Effect, EventKind, Phase, State


@compiled
def draw(state: State, config: Config, seat: int, cards: int, log: Log) -> None:
    for _ in range(cards):
        if state.deck_size == 0:
            state.deck_size = shuffle_into(state, state.deck, state.discards, config.num_kinds)
            if state.deck_size == 0:
                return
            report(log, EventKind.RESHUFFLED, NOBODY)
        kind = take_top(state.deck, state.deck_size)
        state.deck_size -= 1
        add_card(state.seats[seat], kind, 1)
        report_secret(log, EventKind.DREW, seat, kind, only(seat))


@compiled
def begin_turn(state: State, config: Config, seat: int, log: Log) -> None:
    """Begin this seat's turn, or the first one after it that is not lost."""
    while state.seats[seat].waiting[Effect.LOSE_TURNS.value] > 0:
        state.seats[seat].waiting[Effect.LOSE_TURNS.value] -= 1
        _lift_limits(state, seat)
        report(log, EventKind.LOST_TURN, seat)
        seat = seat_after(config, seat)
    waiting = state.seats[seat].waiting
    state.turn = seat
    state.moves_left = config.moves - waiting[Effect.FEWER_MOVES.value]
    state.may_deal = config.with_deals
    report(log, EventKind.BEGAN_TURN, seat)
    draw(state, config, seat, config.draws - waiting[Effect.FEWER_DRAWS.value], log)
    _lift_limits(state, seat)


@compiled
def _lift_limits(state: State, seat: int) -> None:
    waiting = state.seats[seat].waiting
    waiting[Effect.FEWER_MOVES.value] = waiting[Effect.FEWER_DRAWS.value] = 0


@compiled
def close_turn(state: State) -> None:
    """Give up what is left of the turn's moves and its deal."""
    state.moves_left, state.may_deal = 0, False


@compiled
def _has_a_choice(state: State, config: Config) -> bool:
    """Whether the seat may be able to do more than end its turn, by public facts alone."""
    may_move = state.moves_left > 0 and state.seats[state.turn].hand_size > 0
    return may_move or may_offer(state, config)


@compiled
def resume_turn(state: State, config: Config, log: Log) -> None:
    """Put away the finished move or deal, and go on to the next decision."""
    state.opponent = NOBODY
    state.target = state.offered = state.wanted = NOTHING
    state.phase = Phase.MAIN
    while not _has_a_choice(state, config):
        close_turn(state)
        if state.seats[state.turn].hand_size > config.hand_limit:
            state.phase = Phase.LIMIT
            break
        begin_turn(state, config, seat_after(config, state.turn), log)
    state.player = state.turn
