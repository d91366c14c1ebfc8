"""What each of Hex Effects' actions does."""

from vexzoo.envs.authoring import NOBODY, NOTHING, Log, compiled, finish, only, report, seat_after
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.alchemy import begin_alchemy, pay
from vexzoo.envs.hex_effects.deals import ask_for, offer_card, pick_partner, swap_cards
from vexzoo.envs.hex_effects.disasters import inflict, pick, play_jinx, suffer
from vexzoo.envs.hex_effects.hands import discard, lose_openly
from vexzoo.envs.hex_effects.scoring import is_cured
from vexzoo.envs.hex_effects.shadows import add_hexes, set_cover, target_of
from vexzoo.envs.hex_effects.state import Config, Ending, EventKind, Phase, State
from vexzoo.envs.hex_effects.turns import close_turn, resume_turn


@compiled
def step(state: State, config: Config, move: int, index: int, log: Log) -> None:
    if _decide(state, config, move, index, log):
        return
    if state.jinxed:
        state.jinxed = False
        if suffer(state, config, state.turn, log):
            return
    if is_cured(state, state.turn):
        close_turn(state)
        finish(state, Ending.ALL_TREATED, only(state.turn))
    else:
        resume_turn(state, config, log)


@compiled
def _decide(state: State, config: Config, move: int, index: int, log: Log) -> bool:
    """Play an action, and return whether its move or deal needs a further decision."""
    if move == Move.PASS:
        report(log, EventKind.PASSED, state.player, state.phase)
    if move <= Move.HEX_ALCHEMY:
        state.moves_left -= 1
        return _make_move(state, config, move, index, log)
    if move <= Move.ACCEPT:
        return _bargain(state, config, move, index, log)
    if state.phase == Phase.JINX:
        if move == Move.JINX:
            play_jinx(state, config, log)
        return suffer(state, config, state.player, log)
    if state.phase == Phase.ALCHEMY:
        return pay(state, config, index, log)
    if state.phase == Phase.MAIN:
        close_turn(state)
    elif state.phase == Phase.LIMIT:
        discard(state, config, state.player, index, log)
    elif state.phase != Phase.ANSWER:
        return pick(state, config, index, log)
    return False


@compiled
def _make_move(state: State, config: Config, move: int, index: int, log: Log) -> bool:
    if move == Move.TREAT:
        remedy = config.num_hexes + index
        _treat(state, config, config.hex_of[remedy], remedy, log)
    elif move == Move.SNAKE_OIL:
        _treat(state, config, index, config.snake_oil, log)
    elif move == Move.HEX_ALCHEMY:
        return begin_alchemy(state, config, NOBODY, NOTHING, log)
    else:
        rival, hex_ = target_of(state, config, index)
        if move == Move.DISASTER:
            return inflict(state, config, rival, hex_, log)
        if move == Move.STEAL:
            return begin_alchemy(state, config, rival, hex_, log)
        _give_hex(state, config, rival, hex_, log)
    return False


@compiled
def _bargain(state: State, config: Config, move: int, index: int, log: Log) -> bool:
    if move == Move.OFFER:
        offer_card(state, config, index, log)
    elif move == Move.PARTNER:
        pick_partner(state, seat_after(config, state.turn, index + 1))
    elif move == Move.WANT:
        ask_for(state, index, log)
    else:
        swap_cards(state, config, log)
        return False
    return True


@compiled
def _treat(state: State, config: Config, hex_: int, cover: int, log: Log) -> None:
    lose_openly(state, config, state.turn, cover)
    set_cover(state, config, state.turn, hex_, cover)
    report(log, EventKind.TREATED, state.turn, hex_, cover)


@compiled
def _give_hex(state: State, config: Config, receiver: int, hex_: int, log: Log) -> None:
    lose_openly(state, config, state.turn, hex_)
    add_hexes(state, config, receiver, only(hex_))
    report(log, EventKind.GAVE_HEX, state.turn, hex_, receiver)
