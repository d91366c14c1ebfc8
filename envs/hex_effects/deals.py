"""Deals: one open offer a turn, of a card for a card."""

from vexzoo.envs.authoring import Log, compiled, report
from vexzoo.envs.hex_effects.hands import gain_openly, lose_openly, show_card
from vexzoo.envs.hex_effects.state import Config, EventKind, Phase, State


@compiled
def is_partner(state: State, seat: int) -> bool:
    return seat != state.turn and state.seats[seat].hand_size > 0


@compiled
def count_partners(state: State, config: Config) -> int:
    partners = 0
    for seat in range(config.num_players):
        partners += int(is_partner(state, seat))
    return partners


@compiled
def may_offer(state: State, config: Config) -> bool:
    has_a_card = state.seats[state.turn].hand_size > 0
    return state.may_deal and has_a_card and count_partners(state, config) > 0


@compiled
def offer_card(state: State, config: Config, kind: int, log: Log) -> None:
    state.may_deal, state.offered, state.phase = False, kind, Phase.PARTNER
    show_card(state, config, state.turn, kind)
    report(log, EventKind.OFFERED, state.turn, kind)
    if count_partners(state, config) == 1:
        for seat in range(config.num_players):
            if is_partner(state, seat):
                pick_partner(state, seat)


@compiled
def pick_partner(state: State, seat: int) -> None:
    state.opponent, state.phase = seat, Phase.WANT


@compiled
def ask_for(state: State, kind: int, log: Log) -> None:
    """The partner always answers, or the table would learn whether it holds the card."""
    state.wanted, state.phase, state.player = kind, Phase.ANSWER, state.opponent
    report(log, EventKind.ASKED, state.turn, kind, state.opponent)


@compiled
def swap_cards(state: State, config: Config, log: Log) -> None:
    lose_openly(state, config, state.turn, state.offered)
    lose_openly(state, config, state.opponent, state.wanted)
    gain_openly(state, config, state.turn, state.wanted)
    gain_openly(state, config, state.opponent, state.offered)
    report(log, EventKind.ACCEPTED, state.opponent, state.offered, state.wanted, state.turn)
