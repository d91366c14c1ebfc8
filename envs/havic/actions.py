"""Havic's actions, and which are legal."""

from enum import IntEnum

from vexzoo.envs.authoring import (
    Block,
    Ints,
    LegalActions,
    add_legal,
    add_legal_if,
    compiled,
    int_scratch,
    list_kinds,
)
from vexzoo.envs.havic.board import (
    aims_at,
    can_affect,
    can_pay,
    damage_to_assign,
    end_of,
    first_alike,
    first_of,
    has_target,
    is_of,
    kinds_in,
    may_attack,
    may_block,
    ready,
)
from vexzoo.envs.havic.state import (
    HELD_LIST,
    RESOURCES,
    SEATS,
    Card,
    Config,
    Family,
    Phase,
    Side,
    State,
    Target,
)


class Move(IntEnum):
    PASS = 0
    DROP = 1
    RECRUIT = 2
    CAST = 3
    INSTALL = 4
    USE = 5
    ATTACK = 6
    BLOCK = 7
    HIT = 8
    AIM_PLAYER = 9
    AIM_OWN_PEON = 10
    AIM_ENEMY_PEON = 11
    AIM_PROPERTY = 12
    AIM_ARTICLE = 13
    AIM_HOSPITAL = 14


def blocks(config: Config) -> dict[Move, Block]:
    _, peons, effects, articles = (kinds_in(config, family) for family in Family)
    slots = config.num_slots
    return {
        Move.PASS: Block(
            1, "drop no property, end the turn, or name no more attackers or blockers"
        ),
        Move.DROP: Block(RESOURCES, "drop a brewery, or a convenience store"),
        Move.RECRUIT: Block(peons, "play this kind of peon"),
        Move.CAST: Block(effects, "play this kind of effect"),
        Move.INSTALL: Block(articles, "play this kind of article"),
        Move.USE: Block(articles, "whack an article of this kind for its effect"),
        Move.ATTACK: Block(slots, "attack with my peon in this slot"),
        Move.BLOCK: Block(slots, "block the attacker in question with my peon in this slot"),
        Move.HIT: Block(slots, "the attacker in question next hurts the blocker in this slot"),
        Move.AIM_PLAYER: Block(SEATS, "aim at myself, or at the opponent"),
        Move.AIM_OWN_PEON: Block(slots, "aim at my peon in this slot"),
        Move.AIM_ENEMY_PEON: Block(slots, "aim at the opponent's peon in this slot"),
        Move.AIM_PROPERTY: Block(RESOURCES, "aim at the opponent's property of this kind"),
        Move.AIM_ARTICLE: Block(articles, "aim at the opponent's article of this kind"),
        Move.AIM_HOSPITAL: Block(peons, "aim at this kind of peon in my hospital"),
    }


@compiled
def card_named(config: Config, move: int, index: int) -> int:
    """The kind of card that an action names, for the moves that name one."""
    if move == Move.RECRUIT or move == Move.AIM_HOSPITAL:
        return first_of(config, Family.PEON) + index
    if move == Move.CAST:
        return first_of(config, Family.EFFECT) + index
    if move == Move.DROP or move == Move.AIM_PROPERTY:
        return index
    return first_of(config, Family.ARTICLE) + index


@compiled
def legal(state: State, config: Config, legal_actions: LegalActions) -> None:
    own, enemy = state.sides[state.player], state.sides[1 - state.player]
    if state.phase == Phase.PROPERTY:
        _list_kinds(config, own.hand, Family.PROPERTY, Move.DROP, legal_actions)
        if legal_actions[0] == 0:
            add_legal(legal_actions, config, Move.PASS)
    elif state.phase == Phase.TARGET:
        list_targets(config, config.cards[state.card], own, enemy, legal_actions)
    elif state.phase == Phase.ORDER:
        if damage_to_assign(state, config) > 0:
            _list_hits(config, enemy, state.focus, legal_actions)
    else:
        add_legal(legal_actions, config, Move.PASS)
        if state.phase == Phase.MAIN:
            _list_cards(config, own, enemy, legal_actions)
        if state.phase == Phase.BLOCK:
            _list_blockers(config, own, enemy, state.focus, legal_actions)
        else:
            _list_attackers(config, own, legal_actions)


@compiled
def _list_kinds(
    config: Config, counts: Ints, family: int, move: int, legal_actions: LegalActions
) -> None:
    first = first_of(config, family)
    for kind in range(first, end_of(config, family)):
        if counts[kind] > 0:
            add_legal(legal_actions, config, move, kind - first)


@compiled
def _list_cards(config: Config, own: Side, enemy: Side, legal_actions: LegalActions) -> None:
    held, articles = int_scratch(HELD_LIST), first_of(config, Family.ARTICLE)
    list_kinds(held, own.hand, config.num_kinds)
    for index in range(1, held[0] + 1):
        kind = held[index]
        playable = (kind >= RESOURCES) & can_pay(own, config.cards[kind].cost)
        if playable & is_of(config, kind, Family.EFFECT):
            playable = has_target(config, config.cards[kind], own, enemy)
        # The blocks of RECRUIT, CAST and INSTALL follow each other as the kinds do.
        add_legal_if(playable, legal_actions, config, Move.RECRUIT, kind - RESOURCES)
    for kind in range(articles, config.num_kinds):
        card = config.cards[kind]
        if (
            ready(own, kind)
            and can_pay(own, card.use_cost)
            and has_target(config, card, own, enemy)
        ):
            add_legal(legal_actions, config, Move.USE, kind - articles)


@compiled
def _list_attackers(config: Config, own: Side, legal_actions: LegalActions) -> None:
    for slot in range(own.num_peons):
        if may_attack(own.peons[slot]) and first_alike(own, slot) == slot:
            add_legal(legal_actions, config, Move.ATTACK, slot)


@compiled
def _list_blockers(
    config: Config, own: Side, enemy: Side, focus: int, legal_actions: LegalActions
) -> None:
    for slot in range(own.num_peons):
        if may_block(own.peons[slot], enemy.peons[focus]) and first_alike(own, slot) == slot:
            add_legal(legal_actions, config, Move.BLOCK, slot)


@compiled
def _list_hits(config: Config, enemy: Side, focus: int, legal_actions: LegalActions) -> None:
    for slot in range(enemy.num_peons):
        peon = enemy.peons[slot]
        if peon.blocking == focus + 1 and peon.assigned == 0 and first_alike(enemy, slot) == slot:
            add_legal(legal_actions, config, Move.HIT, slot)


@compiled
def _list_peons(
    config: Config, card: Card, side: Side, move: int, legal_actions: LegalActions
) -> None:
    for slot in range(side.num_peons):
        if can_affect(card, side.peons[slot]) and first_alike(side, slot) == slot:
            add_legal(legal_actions, config, move, slot)


@compiled
def list_targets(
    config: Config, card: Card, own: Side, enemy: Side, legal_actions: LegalActions
) -> None:
    if aims_at(card, Target.YOU):
        add_legal(legal_actions, config, Move.AIM_PLAYER, 0)
    if aims_at(card, Target.OPPONENT):
        add_legal(legal_actions, config, Move.AIM_PLAYER, 1)
    if aims_at(card, Target.OWN_PEON):
        _list_peons(config, card, own, Move.AIM_OWN_PEON, legal_actions)
    if aims_at(card, Target.ENEMY_PEON):
        _list_peons(config, card, enemy, Move.AIM_ENEMY_PEON, legal_actions)
    if aims_at(card, Target.ENEMY_PROPERTY):
        _list_kinds(config, enemy.in_play, Family.PROPERTY, Move.AIM_PROPERTY, legal_actions)
    if aims_at(card, Target.ENEMY_ARTICLE):
        _list_kinds(config, enemy.in_play, Family.ARTICLE, Move.AIM_ARTICLE, legal_actions)
    if aims_at(card, Target.HOSPITAL):
        _list_kinds(config, own.hospital, Family.PEON, Move.AIM_HOSPITAL, legal_actions)
