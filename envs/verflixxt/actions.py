"""Verflixxt's actions, and which are legal."""

from enum import IntEnum

from vexzoo.envs.authoring import NOTHING, Block, LegalActions, add_legal, compiled, seat_after
from vexzoo.envs.verflixxt.board import (
    bare_pawn_on,
    first_pawn,
    hat_is_on,
    hat_on,
    is_home,
    may_move,
    may_move_guard,
    own_pawns_on,
    owner_of,
    pieces_on,
)
from vexzoo.envs.verflixxt.state import CURSED_CAP, HAND_SIZE, Config, Phase, State


class Move(IntEnum):
    PAWN = 0
    GUARD = 1
    CARD = 2
    REVERSE = 3
    TAKE_HAT = 4
    GIVE_HAT = 5
    PASS = 6
    ATTACK = 7


def blocks(config: Config) -> dict[Move, Block]:
    hoch2 = int(config.with_cards)
    return {
        Move.PAWN: Block(config.num_pawns, "move this pawn of mine the way of the card or die"),
        Move.GUARD: Block(config.num_guards, "move this guard"),
        Move.CARD: Block(config.num_card_kinds, "play a card: by value, orange before yellow"),
        Move.REVERSE: Block(hoch2, "move my pawn with the cap against the card's way"),
        Move.TAKE_HAT: Block(2 * hoch2, "take the happy hat, or the cap; a swap if I wear one"),
        Move.GIVE_HAT: Block(config.num_players * hoch2, "put my hat on a bare pawn of this seat"),
        Move.PASS: Block(hoch2, "leave the hats as they are, or decline the double turn"),
        Move.ATTACK: Block(
            config.num_pawns * int(config.with_attack), "attack on the tile of this pawn of mine"
        ),
    }


@compiled
def legal(state: State, config: Config, legal_actions: LegalActions) -> None:
    if state.phase == Phase.MOVE:
        list_pieces(state, config, state.value, legal_actions)
    elif state.phase == Phase.HAT:
        list_hats(state, config, state.arrived, legal_actions)
        add_legal(legal_actions, config, Move.PASS)
    else:
        _list_cards(state, config, legal_actions)


@compiled
def _list_cards(state: State, config: Config, legal_actions: LegalActions) -> None:
    # Any card can be played: a seat with a pawn out always has one that may go either way.
    first, second = state.hands[state.player, 0], state.hands[state.player, HAND_SIZE - 1]
    add_legal(legal_actions, config, Move.CARD, first)
    if state.phase == Phase.DOUBLE:
        add_legal(legal_actions, config, Move.PASS)
        return
    if second != first:
        add_legal(legal_actions, config, Move.CARD, second)
    if config.with_attack and config.cards[first].value == config.cards[second].value:
        _list_attacks(state, config, legal_actions)


@compiled
def _list_attacks(state: State, config: Config, legal_actions: LegalActions) -> None:
    first = first_pawn(state.player)
    for pawn in range(first, first + config.num_pawns):
        place = state.pawns[pawn]
        targets = pieces_on(state, place) - own_pawns_on(state, config, state.player, place)
        repeated = False
        for earlier in range(first, pawn):
            repeated |= state.pawns[earlier] == place
        if targets > 0 and not is_home(state, pawn) and not repeated:
            add_legal(legal_actions, config, Move.ATTACK, pawn - first)


@compiled
def list_pieces(state: State, config: Config, value: int, legal_actions: LegalActions) -> None:
    """List the pieces that the seat to act could move by `value`."""
    first = first_pawn(state.player)
    for pawn in range(first, first + config.num_pawns):
        first_of_its_like = (
            hat_on(state, pawn) != NOTHING
            or bare_pawn_on(state, config, state.player, state.pawns[pawn]) == pawn
        )
        if first_of_its_like and may_move(state, config, pawn, value):
            add_legal(legal_actions, config, Move.PAWN, pawn - first)
    capped = state.wearers[CURSED_CAP]
    if capped >= 0 and owner_of(capped) == state.player and may_move(state, config, capped, -value):
        add_legal(legal_actions, config, Move.REVERSE)
    for guard in range(config.num_guards):
        if may_move_guard(state, guard) and _first_guard_on(state, state.guards[guard]) == guard:
            add_legal(legal_actions, config, Move.GUARD, guard)


@compiled
def _first_guard_on(state: State, place: int) -> int:
    guard = 0
    while state.guards[guard] != place:
        guard += 1
    return guard


@compiled
def list_hats(state: State, config: Config, newcomer: int, legal_actions: LegalActions) -> None:
    """List the changes of hats that are open to a pawn that has just arrived."""
    place = state.pawns[newcomer]
    for hat in range(2):
        if hat_is_on(state, hat, place) and state.wearers[hat] != newcomer:
            add_legal(legal_actions, config, Move.TAKE_HAT, hat)
    if hat_on(state, newcomer) != NOTHING:
        for places in range(config.num_players):
            seat = seat_after(config, state.player, places)
            if bare_pawn_on(state, config, seat, place) != NOTHING:
                add_legal(legal_actions, config, Move.GIVE_HAT, places)
