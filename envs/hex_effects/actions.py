"""Hex Effects' actions, and which are legal."""

from enum import IntEnum

from vexzoo.envs.authoring import (
    Block,
    LegalActions,
    add_legal,
    add_legal_if,
    compiled,
    includes,
    lowest_of,
    seat_after,
)
from vexzoo.envs.hex_effects.alchemy import kinds_left_to_pay, may_begin_alchemy
from vexzoo.envs.hex_effects.deals import is_partner, may_offer
from vexzoo.envs.hex_effects.disasters import counterpart
from vexzoo.envs.hex_effects.shadows import (
    hexes_among,
    is_remedy,
    remedies_among,
    target_index,
)
from vexzoo.envs.hex_effects.state import Config, Phase, State


class Move(IntEnum):
    # The first six use up one of the turn's moves.
    TREAT = 0
    SNAKE_OIL = 1
    GIVE_HEX = 2
    DISASTER = 3
    STEAL = 4
    HEX_ALCHEMY = 5
    OFFER = 6
    PARTNER = 7
    WANT = 8
    ACCEPT = 9
    JINX = 10
    DISCARD = 11
    TAKE = 12
    PASS = 13


def blocks(config: Config) -> dict[Move, Block]:
    rivals, kinds, deals = config.num_players - 1, config.num_kinds, int(config.with_deals)
    targets = rivals * config.num_hexes
    return {
        Move.TREAT: Block(config.num_remedies, "put this Remedy on my Hex"),
        Move.SNAKE_OIL: Block(config.num_hexes, "put Snake Oil on this Hex of mine"),
        Move.GIVE_HEX: Block(targets, "by rival, then Hex: give that Hex"),
        Move.DISASTER: Block(targets, "by rival, then Hex: play a Disaster on it"),
        Move.STEAL: Block(targets, "by rival, then Hex: begin a Remedy alchemy for its Remedy"),
        Move.HEX_ALCHEMY: Block(1, "begin a Hex alchemy"),
        Move.OFFER: Block(kinds * deals, "begin a deal by offering this card"),
        Move.PARTNER: Block(rivals * deals, "make the offer to this rival"),
        Move.WANT: Block(kinds * deals, "ask for this card in return"),
        Move.ACCEPT: Block(deals, "accept the deal"),
        Move.JINX: Block(1, "answer the Disaster with a Jinx"),
        Move.DISCARD: Block(kinds, "discard this card: for an alchemy, a punishment or the limit"),
        Move.TAKE: Block(kinds, "take this card from the hand that I am shown"),
        Move.PASS: Block(1, "end the turn, decline the deal, or play no Jinx"),
    }


@compiled
def legal(state: State, config: Config, legal_actions: LegalActions) -> None:
    me = state.seats[state.player]
    if state.phase == Phase.MAIN:
        if state.moves_left > 0:
            _list_treatments(state, config, legal_actions)
            _list_attacks(state, config, legal_actions)
        if may_offer(state, config):
            _list_each(config, Move.OFFER, me.kinds, legal_actions)
        add_legal(legal_actions, config, Move.PASS)
    elif state.phase == Phase.PARTNER:
        for distance in range(1, config.num_players):
            if is_partner(state, seat_after(config, state.player, distance)):
                add_legal(legal_actions, config, Move.PARTNER, distance - 1)
    elif state.phase == Phase.WANT:
        _list_each(config, Move.WANT, config.kinds, legal_actions)
    elif state.phase == Phase.ANSWER:
        _list_reaction(config, Move.ACCEPT, me.hand[state.wanted], legal_actions)
    elif state.phase == Phase.JINX:
        _list_reaction(config, Move.JINX, me.hand[config.jinx], legal_actions)
    else:
        _list_picks(state, config, legal_actions)


@compiled
def _list_each(config: Config, move: int, members: int, legal_actions: LegalActions) -> None:
    left = int(members)
    while left != 0:
        add_legal(legal_actions, config, move, lowest_of(left))
        left &= left - 1


@compiled
def _list_reaction(
    config: Config, move: int, cards_for_it: int, legal_actions: LegalActions
) -> None:
    if cards_for_it > 0:
        add_legal(legal_actions, config, move)
    add_legal(legal_actions, config, Move.PASS)


@compiled
def _list_treatments(state: State, config: Config, legal_actions: LegalActions) -> None:
    me = state.seats[state.player]
    treating = remedies_among(config, me.kinds & me.shadow.concerns) >> int(config.num_hexes)
    _list_each(config, Move.TREAT, treating, legal_actions)
    if me.hand[config.snake_oil] > 0:
        _list_each(config, Move.SNAKE_OIL, me.shadow.untreated, legal_actions)
    if may_begin_alchemy(state, config, False):
        add_legal(legal_actions, config, Move.HEX_ALCHEMY)


@compiled
def _list_attacks(state: State, config: Config, legal_actions: LegalActions) -> None:
    me = state.seats[state.player]
    in_hand, has_disaster = hexes_among(config, me.kinds), int(me.hand[config.disaster] > 0)
    may_steal = int(may_begin_alchemy(state, config, True))
    for distance in range(1, config.num_players):
        shadow = state.seats[seat_after(config, state.player, distance)].shadow
        to_give, to_trigger = in_hand & int(shadow.vulnerable), has_disaster * int(shadow.untreated)
        to_rob = may_steal * int(shadow.remedied)
        waiting = to_give | to_trigger | to_rob
        while waiting != 0:
            hex_, waiting = lowest_of(waiting), waiting & (waiting - 1)
            index = target_index(config, distance, hex_)
            add_legal_if(includes(to_give, hex_), legal_actions, config, Move.GIVE_HEX, index)
            add_legal_if(includes(to_trigger, hex_), legal_actions, config, Move.DISASTER, index)
            add_legal_if(includes(to_rob, hex_), legal_actions, config, Move.STEAL, index)


@compiled
def _list_picks(state: State, config: Config, legal_actions: LegalActions) -> None:
    me = state.seats[state.player]
    if state.phase == Phase.TAKE:
        shown = state.seats[counterpart(state, state.player)].kinds
        _list_each(config, Move.TAKE, shown, legal_actions)
    elif state.phase == Phase.ALCHEMY:
        _list_each(config, Move.DISCARD, kinds_left_to_pay(state, config), legal_actions)
    elif state.phase == Phase.UNCOVER:
        for hex_ in range(config.num_hexes):
            if is_remedy(config, me.shadow.covers[hex_]):
                add_legal(legal_actions, config, Move.DISCARD, me.shadow.covers[hex_])
    else:
        _list_each(config, Move.DISCARD, me.kinds, legal_actions)
