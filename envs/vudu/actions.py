"""Vudù's actions, and which are legal."""

from enum import IntEnum

from vexzoo.envs.authoring import (
    Block,
    LegalActions,
    add_legal,
    add_legal_if,
    compiled,
    int_scratch,
    kinds_held,
    lowest_of,
    seat_after,
)
from vexzoo.envs.vudu.curse_sets import CURSE_LIST, list_curses
from vexzoo.envs.vudu.curses import curse_on, has_something_to_lose, may_lift
from vexzoo.envs.vudu.dealing import can_draw
from vexzoo.envs.vudu.dice import KEEPS, PAYMENTS, covers, is_lowest, pick_size, repeats
from vexzoo.envs.vudu.state import DRAW_PRICE, FACES, Breaking, Config, Effect, Phase, State


class Move(IntEnum):
    END_TURN = 0
    ACCEPT = 1
    SHOUT_NO = 2
    REROLL = 3
    DRAW_CURSE = 4
    DRAW_ARTIFACT = 5
    CAST = 6
    OPPONENT = 7
    ARTIFACT = 8
    TURN_DIE = 9
    SHED = 10


def blocks(config: Config) -> dict[Move, Block]:
    return {
        Move.END_TURN: Block(1, "end my turn, and test the curses on me"),
        Move.ACCEPT: Block(1, "do not cancel the curse; or let the stubborn curse break"),
        Move.SHOUT_NO: Block(1, 'shout "NO!" and keep the stubborn curse that slipped'),
        Move.REROLL: Block(
            2 ** int(config.num_dice) - 1,
            "keep these dice (bit i is die i) and roll the others, less the one given up",
        ),
        Move.DRAW_CURSE: Block(config.num_pairs, "pay this pair of dice for a curse"),
        Move.DRAW_ARTIFACT: Block(config.num_pairs, "pay this pair of dice for an artifact"),
        Move.CAST: Block(config.num_curses, "pay for this curse and cast it"),
        Move.OPPONENT: Block(
            config.num_players - 1, "aim the curse or artifact at this opponent; 0 is the next seat"
        ),
        Move.ARTIFACT: Block(config.num_artifact_kinds, "play this artifact"),
        Move.TURN_DIE: Block(config.num_dice * FACES, "turn a die to a face: 6 × die + face"),
        Move.SHED: Block(
            config.num_curses, "break this stubborn curse on me, or lift this curse by an artifact"
        ),
    }


@compiled
def legal(state: State, config: Config, legal_actions: LegalActions) -> None:
    if state.phase == Phase.ROLL or state.phase == Phase.SPEND:
        _list_spending(state, config, legal_actions)
    elif state.phase == Phase.CANCEL:
        add_legal(legal_actions, config, Move.ACCEPT)
        _list_artifacts(state, config, legal_actions)
    elif state.phase == Phase.STUBBORN:
        add_legal(legal_actions, config, Move.ACCEPT)
        add_legal(legal_actions, config, Move.SHOUT_NO)
    elif state.phase == Phase.TURN_DIE:
        _list_faces(state, config, legal_actions)
    else:
        list_aims(state, config, legal_actions)


@compiled
def list_aims(state: State, config: Config, legal_actions: LegalActions) -> None:
    """List what the card just played can be used on. Public facts alone decide that."""
    if state.phase == Phase.REROLL:
        _list_rerolls(state, config, legal_actions)
    elif state.phase == Phase.LIFT:
        for index in range(state.num_suffered[state.player]):
            if may_lift(config, curse_on(state, state.player, index)):
                add_legal(legal_actions, config, Move.SHED, curse_on(state, state.player, index))
    else:
        for distance in range(1, config.num_players):
            if may_aim_at(state, config, state.phase, seat_after(config, state.player, distance)):
                add_legal(legal_actions, config, Move.OPPONENT, distance - 1)


@compiled
def may_aim_at(state: State, config: Config, phase: int, opponent: int) -> bool:
    if phase == Phase.VICTIM:
        return opponent != state.target
    if phase == Phase.STEAL:
        return state.points[opponent] > 0
    return has_something_to_lose(state, config, opponent)


@compiled
def _list_spending(state: State, config: Config, legal_actions: LegalActions) -> None:
    seat = state.player
    add_legal(legal_actions, config, Move.END_TURN)
    if state.phase == Phase.ROLL:
        _list_rerolls(state, config, legal_actions)
    _list_draws(state, config, legal_actions)
    if state.num_dice >= config.fewest_ingredients:
        hand = int_scratch(CURSE_LIST)
        list_curses(hand, state.curses.hands[seat])
        for held in range(1, hand[0] + 1):
            affordable = covers(state.handful, config.curses[hand[held]].ingredients)
            add_legal_if(affordable, legal_actions, config, Move.CAST, hand[held])
    _list_artifacts(state, config, legal_actions)
    for index in range(state.num_suffered[seat]):
        if config.curses[curse_on(state, seat, index)].breaking == Breaking.STUBBORN:
            add_legal(legal_actions, config, Move.SHED, curse_on(state, seat, index))


@compiled
def dice_rolled(state: State, kept: int) -> int:
    """How many dice a reroll throws. Which of those not kept is given up makes no difference."""
    return state.num_dice - pick_size(kept) - int(state.phase == Phase.ROLL)


@compiled
def _list_rerolls(state: State, config: Config, legal_actions: LegalActions) -> None:
    keeps = KEEPS[state.pattern]
    for index in range(1, keeps[0] + 1):
        rolls = dice_rolled(state, keeps[index]) > 0
        add_legal_if(rolls, legal_actions, config, Move.REROLL, keeps[index])


@compiled
def _list_draws(state: State, config: Config, legal_actions: LegalActions) -> None:
    pairs = PAYMENTS[state.pattern]
    for_curse, for_artifact = can_draw(state.curses), can_draw(state.artifacts)
    for index in range(1, pairs[0] + 1):
        add_legal_if(for_curse, legal_actions, config, Move.DRAW_CURSE, pairs[index])
        add_legal_if(for_artifact, legal_actions, config, Move.DRAW_ARTIFACT, pairs[index])


@compiled
def _list_faces(state: State, config: Config, legal_actions: LegalActions) -> None:
    repeated = repeats(state)
    for die in range(state.num_dice):
        for face in range(FACES):
            if is_lowest(1 << die, repeated) and face != state.dice[die]:
                add_legal(legal_actions, config, Move.TURN_DIE, die * FACES + face)


@compiled
def _list_artifacts(state: State, config: Config, legal_actions: LegalActions) -> None:
    held = kinds_held(state.artifacts.hands[state.player], 0, config.num_artifact_kinds)
    while held != 0:
        kind, held = lowest_of(held), held & (held - 1)
        useful = _could_change_something(state, config, config.artifacts[kind].effect)
        add_legal_if(useful, legal_actions, config, Move.ARTIFACT, kind)


@compiled
def _could_change_something(state: State, config: Config, effect: int) -> bool:
    seat = state.player
    if state.phase == Phase.CANCEL or effect == Effect.CANCEL:
        return state.phase == Phase.CANCEL and effect == Effect.CANCEL
    if effect == Effect.REROLL or effect == Effect.TURN_DIE:
        return state.num_dice > 0
    if effect == Effect.TAKE_TARGET:
        return state.target != seat
    if effect == Effect.LIFT:
        for index in range(state.num_suffered[seat]):
            if may_lift(config, curse_on(state, seat, index)):
                return True
        return False
    for opponent in range(config.num_players):
        if opponent != seat and may_aim_at(state, config, phase_after(effect), opponent):
            return True
    return False


@compiled
def phase_after(effect: int) -> int:
    """The phase of the choice that an effect leaves."""
    if effect == Effect.REROLL:
        return Phase.REROLL.value
    if effect == Effect.TURN_DIE:
        return Phase.TURN_DIE.value
    if effect == Effect.STEAL:
        return Phase.STEAL.value
    return Phase.LIFT.value if effect == Effect.LIFT else Phase.TEST.value


@compiled
def is_plainly_done(state: State, config: Config) -> bool:
    """Whether all can see that the spending seat has nothing left but to end its turn."""
    seat = state.player
    if state.artifacts.hand_sizes[seat] > 0:
        return False
    if state.num_dice >= DRAW_PRICE and (can_draw(state.curses) or can_draw(state.artifacts)):
        return False
    if state.num_dice >= config.fewest_ingredients and state.curses.hand_sizes[seat] > 0:
        return False
    for index in range(state.num_suffered[seat]):
        if config.curses[curse_on(state, seat, index)].breaking == Breaking.STUBBORN:
            return False
    return True
