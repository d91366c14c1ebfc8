"""Verflixxt's actions, and which are legal."""

from enum import IntEnum

from vexzoo.envs.authoring import (
    NOTHING,
    Block,
    LegalActions,
    add_legal,
    add_legal_if,
    compiled,
    lowest_of,
    seat_after,
)
from vexzoo.envs.verflixxt.board import (
    bare_pawn_on,
    first_pawn,
    hat_is_on,
    hat_on,
    is_home,
    may_move,
    may_move_flixxy,
    movable_guards,
    must_move_flixxy,
    own_pawns_on,
    owner_of,
    seats_pawns_on,
)
from vexzoo.envs.verflixxt.state import CURSED_CAP, HAND_SIZE, MAX_PAWNS, Config, Phase, State


class Move(IntEnum):
    PAWN = 0
    GUARD = 1
    CARD = 2
    REVERSE = 3
    TAKE_HAT = 4
    GIVE_HAT = 5
    PASS = 6
    ATTACK = 7
    FLIXXY = 8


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
        **({Move.FLIXXY: Block(1, "move Flixxy")} if config.nochmal else {}),
    }


@compiled
def legal(state: State, config: Config, legal_actions: LegalActions) -> None:
    if state.phase == Phase.MOVE:
        list_pieces(state, config, state.value, state.flixxy_die, legal_actions)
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
        enemies = seats_pawns_on(state, place) - own_pawns_on(state, state.player, place)
        repeated = False
        for earlier in range(first, pawn):
            repeated |= state.pawns[earlier] == place
        if enemies + state.guards_on[place] > 0 and not is_home(state, pawn) and not repeated:
            add_legal(legal_actions, config, Move.ATTACK, pawn - first)


@compiled
def list_pieces(
    state: State, config: Config, value: int, flixxy_die: int, legal_actions: LegalActions
) -> None:
    """List the pieces that the seat to act could move by `value`."""
    if not must_move_flixxy(state, flixxy_die, value):
        _list_pawns(state, config, value, legal_actions)
        _list_guards(state, config, legal_actions)
    if may_move_flixxy(state, flixxy_die, value):
        add_legal(legal_actions, config, Move.FLIXXY)


@compiled
def _list_pawns(state: State, config: Config, value: int, legal_actions: LegalActions) -> None:
    first = first_pawn(state.player)
    for number in range(config.num_pawns):
        movable = may_move(state, first + number, value) & _is_first_of_its_like(state, number)
        add_legal_if(movable, legal_actions, config, Move.PAWN, number)
    capped = state.wearers[CURSED_CAP]
    if capped >= 0 and owner_of(capped) == state.player and may_move(state, capped, -value):
        add_legal(legal_actions, config, Move.REVERSE)


@compiled
def _is_first_of_its_like(state: State, number: int) -> bool:
    """Whether no earlier pawn of the seat to act is as bare as this one, and on the same place."""
    first = first_pawn(state.player)
    place, hat = state.pawns[first + number], hat_on(state, first + number)
    repeated = False
    for earlier in range(MAX_PAWNS - 1):
        alike = (state.pawns[first + earlier] == place) & (hat_on(state, first + earlier) == hat)
        repeated |= alike & (earlier < number)
    return not repeated


@compiled
def _list_guards(state: State, config: Config, legal_actions: LegalActions) -> None:
    movable = movable_guards(state)
    while movable != 0:
        guard, movable = lowest_of(movable), movable & (movable - 1)
        place = state.guards[guard]
        if state.guards_on[place] == 1 or _first_guard_on(state, place) == guard:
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
        for distance in range(config.num_players):
            seat = seat_after(config, state.player, distance)
            if bare_pawn_on(state, config, seat, place) != NOTHING:
                add_legal(legal_actions, config, Move.GIVE_HAT, distance)
