from tests.tiny.state import HAND_SIZE, MAX_KINDS, MAX_SEATS, Ending, EventKind, Move
from vexzoo.envs.authoring import (
    Block,
    add_legal,
    below,
    compiled,
    deal_from,
    finish,
    int_scratch,
    move_all,
    only,
    pool_pile,
    report,
    report_secret,
    seat_after,
    shuffle_into,
    take_top,
    total,
)


def blocks(config):
    return {Move.PLAY: Block(config.kinds, "play this card")}


@compiled
def reset(state, config, log):
    for kind in range(config.kinds):
        state.discards[kind] = config.copies
    state.pile_size = shuffle_into(state, state.pile, state.discards, config.kinds)
    for seat in range(config.num_players):
        for _ in range(HAND_SIZE):
            card = take_top(state.pile, state.pile_size)
            state.pile_size -= 1
            state.hands[seat, card] += 1
            report_secret(log, EventKind.DREW, seat, card, only(seat))
    state.player = state.first_player = below(state, config.num_players)


@compiled
def legal(state, config, legal_actions):
    for kind in range(config.kinds):
        if state.hands[state.player, kind] > 0:
            add_legal(legal_actions, config, Move.PLAY, kind)


@compiled
def points_for(state, card):
    return card + 1 if card + 1 > state.to_beat else 0


@compiled
def step(state, config, move, card, log):
    report(log, EventKind.PLAYED, state.player, card, points_for(state, card))
    state.points[state.player] += points_for(state, card)
    state.hands[state.player, card] -= 1
    state.discards[card] += 1
    state.to_beat = card + 1
    state.player = seat_after(config, state.player)
    if total(state.hands[state.player], config.kinds) == 0:
        best, winners = 0, 0
        for seat in range(config.num_players):
            best = max(best, state.points[seat])
        for seat in range(config.num_players):
            if state.points[seat] == best:
                winners |= only(seat)
        finish(state, Ending.HANDS_EMPTY, winners)


@compiled
def redeal(state, config, seat):
    unseen, sizes = int_scratch(MAX_KINDS), int_scratch(MAX_SEATS)
    pool_pile(unseen, state.pile, state.pile_size)
    for other in range(config.num_players):
        if other != seat:
            sizes[other] = move_all(state.hands[other], unseen, config.kinds)
    state.pile_size = shuffle_into(state, state.pile, unseen, config.kinds)
    for other in range(config.num_players):
        state.pile_size = deal_from(state.pile, state.pile_size, state.hands[other], sizes[other])


@compiled
def score(state, config, seat):
    return float(state.points[seat])
