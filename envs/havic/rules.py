"""What each of Havic's moves does."""

from vexzoo.envs.authoring import (
    NOTHING,
    Ints,
    Log,
    action_of,
    compiled,
    decode,
    int_scratch,
    is_running,
    report,
)
from vexzoo.envs.havic.actions import Move, card_named, legal
from vexzoo.envs.havic.board import picks_of
from vexzoo.envs.havic.combat import attack_with, block_with, line_up, move_on
from vexzoo.envs.havic.dealing import pass_turn, take_from_hand
from vexzoo.envs.havic.effects import affect_peon, affect_player, destroy, return_to_hand, sweep
from vexzoo.envs.havic.state import (
    DECK_SIZE,
    RESOURCES,
    SEATS,
    Config,
    EventKind,
    Phase,
    Side,
    State,
)

MOST_CHOICES = 1 + SEATS * (1 + DECK_SIZE)  # the length of a list of targets, or of fighters


@compiled
def step(state: State, config: Config, move: int, index: int, log: Log) -> None:
    while True:
        _play(state, config, move, index, log)
        # What a seat can do in these phases depends on its hand, so it is always asked.
        if not is_running(state) or state.phase == Phase.PROPERTY or state.phase == Phase.MAIN:
            return
        action = _only_option(state, config)
        if action == NOTHING:
            return
        move, index = decode(config, action)


@compiled
def _only_option(state: State, config: Config) -> int:
    """The action that public facts force, or `NOTHING`. With no option, a phase is passed."""
    legal_actions = int_scratch(MOST_CHOICES)
    legal(state, config, legal_actions)
    if legal_actions[0] == 0:
        return action_of(config, Move.PASS)
    return legal_actions[1] if legal_actions[0] == 1 else NOTHING


@compiled
def _play(state: State, config: Config, move: int, index: int, log: Log) -> None:
    if move == Move.PASS:
        _pass(state, config, log)
    elif move == Move.DROP:
        _drop(state, index, log)
    elif move == Move.ATTACK:
        attack_with(state, index, log)
    elif move == Move.BLOCK:
        block_with(state, index, log)
    elif move == Move.HIT:
        line_up(state, config, index, log)
    elif state.phase == Phase.TARGET:
        _aim(state, config, move, index, log)
    elif move == Move.USE:
        _use_article(state, config, card_named(config, move, index), log)
    else:
        _play_card(state, config, move, card_named(config, move, index), log)


@compiled
def _pass(state: State, config: Config, log: Log) -> None:
    if state.phase == Phase.PROPERTY:
        report(log, EventKind.HAD_NO_PROPERTY, state.player)
        state.phase = Phase.MAIN
    elif state.phase == Phase.MAIN:
        pass_turn(state, config, log)
    elif state.phase == Phase.TARGET:
        _finish_aiming(state)
    else:
        move_on(state, config, log)


@compiled
def _drop(state: State, kind: int, log: Log) -> None:
    take_from_hand(state.sides[state.player], kind)
    state.sides[state.player].in_play[kind] += 1
    state.phase = Phase.MAIN
    report(log, EventKind.DROPPED, state.player, kind)


@compiled
def _pay(side: Side, cost: Ints) -> None:
    for resource in range(RESOURCES):
        side.spent[resource] += cost[resource]


@compiled
def _play_card(state: State, config: Config, move: int, kind: int, log: Log) -> None:
    side = state.sides[state.player]
    take_from_hand(side, kind)
    _pay(side, config.cards[kind].cost)
    report(log, EventKind.PLAYED, state.player, kind)
    if move == Move.RECRUIT:
        peon = side.peons[side.num_peons]
        peon.kind, peon.stealth, peon.hung_over = kind, config.cards[kind].stealth, True
        side.num_peons += 1
    elif move == Move.INSTALL:
        side.in_play[kind] += 1
        side.spent[kind] += 1
    else:
        side.hospital[kind] += 1
        _set_off(state, config, kind, log)


@compiled
def _use_article(state: State, config: Config, kind: int, log: Log) -> None:
    side = state.sides[state.player]
    side.spent[kind] += 1
    _pay(side, config.cards[kind].use_cost)
    report(log, EventKind.USED, state.player, kind)
    _set_off(state, config, kind, log)


@compiled
def _set_off(state: State, config: Config, kind: int, log: Log) -> None:
    """An effect or article is paid for. It is aimed next, unless it hits each of its targets."""
    card = config.cards[kind]
    if card.each:
        sweep(state, config, card, log)
    else:
        state.phase = Phase.TARGET
        state.card, state.picks = kind, picks_of(card)


@compiled
def _finish_aiming(state: State) -> None:
    state.phase = Phase.MAIN
    state.card = state.picks = 0


@compiled
def _aim(state: State, config: Config, move: int, index: int, log: Log) -> None:
    seat, card = state.player, config.cards[state.card]
    state.picks -= 1
    if state.picks == 0:
        _finish_aiming(state)
    if move == Move.AIM_PLAYER:
        affect_player(state, card, seat ^ index, log)
    elif move == Move.AIM_OWN_PEON or move == Move.AIM_ENEMY_PEON:
        affect_peon(state, config, card, seat ^ int(move == Move.AIM_ENEMY_PEON), index, log)
    elif move == Move.AIM_HOSPITAL:
        return_to_hand(state.sides[seat], seat, card_named(config, move, index), log)
    else:
        destroy(state.sides[1 - seat], 1 - seat, card_named(config, move, index), log)
