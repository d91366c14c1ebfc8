"""Alchemy: three different Remedies steal a Remedy in use, and three different Hexes draw a card.

The functions that play return whether a decision is still open.
"""

from vexzoo.envs.authoring import NOBODY, Log, compiled, includes, kinds_held, move_all, report
from vexzoo.envs.hex_effects.hands import gain_openly, lose_openly
from vexzoo.envs.hex_effects.shadows import count_members, hexes_among, remedies_among, set_cover
from vexzoo.envs.hex_effects.state import ALCHEMY_CARDS, BARE, Config, EventKind, Phase, State
from vexzoo.envs.hex_effects.turns import draw


@compiled
def _fitting_kinds(state: State, config: Config, steals: bool) -> int:
    held = state.seats[state.turn].kinds
    return remedies_among(config, held) if steals else hexes_among(config, held)


@compiled
def may_pay_with(state: State, config: Config, steals: bool, kind: int) -> bool:
    return includes(_fitting_kinds(state, config, steals), kind) & (state.paid[kind] == 0)


@compiled
def may_begin_alchemy(state: State, config: Config, steals: bool) -> bool:
    return count_members(_fitting_kinds(state, config, steals)) >= ALCHEMY_CARDS


@compiled
def kinds_left_to_pay(state: State, config: Config) -> int:
    """The set of those with which the alchemy under way can go on."""
    paid = kinds_held(state.paid, 0, config.disaster)
    return _fitting_kinds(state, config, state.opponent != NOBODY) & ~paid


@compiled
def can_finish_alchemy(state: State, config: Config) -> bool:
    return count_members(kinds_left_to_pay(state, config)) >= state.picks_left


@compiled
def begin_alchemy(state: State, config: Config, owner: int, hex_: int, log: Log) -> bool:
    """Name the Remedy to be stolen; NOBODY and NOTHING for Hex alchemy."""
    state.opponent, state.target = owner, hex_
    state.phase, state.picks_left = Phase.ALCHEMY, ALCHEMY_CARDS
    report(log, EventKind.BEGAN_ALCHEMY, state.turn, hex_, owner)
    if state.seats[state.turn].hand_size > ALCHEMY_CARDS:
        return True
    for kind in range(config.disaster):
        if state.picks_left > 0 and state.seats[state.turn].hand[kind] > 0:
            pay(state, config, kind, log)
    return False


@compiled
def pay(state: State, config: Config, kind: int, log: Log) -> bool:
    lose_openly(state, config, state.turn, kind)
    state.paid[kind] = 1
    state.picks_left -= 1
    report(log, EventKind.DISCARDED, state.turn, kind)
    if state.picks_left > 0:
        return True
    move_all(state.paid, state.discards, config.num_kinds)
    if state.opponent == NOBODY:
        draw(state, config, state.turn, 1, log)
    else:
        _steal(state, config, log)
    return False


@compiled
def _steal(state: State, config: Config, log: Log) -> None:
    remedy = state.seats[state.opponent].shadow.covers[state.target]
    set_cover(state, config, state.opponent, state.target, BARE)
    gain_openly(state, config, state.turn, remedy)
    report(log, EventKind.STOLE, state.turn, remedy, state.opponent)
