"""Havic in words: actions, events and the table."""

from typing import Any

from vexzoo.envs.authoring import (
    HIDDEN,
    Event,
    agent_name,
    copy_of,
    counted,
    int_scratch,
    is_running,
    listed,
    status_line,
)
from vexzoo.envs.havic.actions import Move, card_named
from vexzoo.envs.havic.board import active_seat, blockers_on, damage_of, damage_to_assign, ready
from vexzoo.envs.havic.card_set import ArticleCard, CardSet, EffectCard
from vexzoo.envs.havic.rules import step
from vexzoo.envs.havic.state import (
    DAZED,
    RESOURCES,
    SEATS,
    Config,
    Ending,
    EventKind,
    Peon,
    Phase,
    State,
)

_PASSES = {
    Phase.PROPERTY: "drop no property",
    Phase.MAIN: "end the turn",
    Phase.ATTACK: "add no more attackers",
    Phase.BLOCK: "add no blocker to this attacker",
}

_EVENTS = {
    EventKind.BEGAN_TURN: "{who} begins a turn",
    EventKind.DROPPED: "{who} drops a {card}",
    EventKind.HAD_NO_PROPERTY: "{who} drops no property",
    EventKind.PLAYED: "{who} plays {card}",
    EventKind.USED: "{who} uses {card}",
    EventKind.LOST_SANITY: "{who} loses {a} sanity",
    EventKind.GAINED_SANITY: "{who} gains {a} sanity",
    EventKind.DISCARDED: "{who} discards {card}",
    EventKind.RETURNED: "{who} takes {card} back from the hospital",
    EventKind.DESTROYED: "{who}'s {card} goes to the hospital",
    EventKind.WOUNDED: "{who}'s {card} #{b} takes {c} damage",
    EventKind.RAISED: "{who}'s {card} #{b} gets +{c}/+{c}",
    EventKind.GOT_STEALTH: "{who}'s {card} #{b} gets stealth",
    EventKind.WHACKED: "{who}'s {card} #{b} is whacked, and will miss an unwhacking",
    EventKind.ATTACKED: "{who} attacks with {card} #{b}",
    EventKind.BLOCKED: "{who} blocks attacker #{c} with {card} #{b}",
    EventKind.LINED_UP: "{who}'s {card} #{b} is in line for {c} damage",
    EventKind.FELL: "{who}'s {card} #{b} goes to the hospital",
}


def card_text(cards: CardSet, kind: int) -> str:
    """A card's name, with its cost and what it does."""
    if kind < RESOURCES:
        return cards.names[kind]
    card = cards.playable[kind - RESOURCES]
    return f"{card.name} ({card.cost}; {card.text()})"


def use_text(cards: CardSet, kind: int) -> str:
    """What it costs to use an article in play, or to cast an effect, and what that does."""
    card = cards.playable[kind - RESOURCES]
    assert isinstance(card, EffectCard)
    cost = card.use_cost if isinstance(card, ArticleCard) else card.cost
    return f"{cost}; {EffectCard.text(card)}"


def peon_numbers(config: Config, peon: Peon) -> str:
    return f"{damage_of(config, peon)}/{config.cards[peon.kind].toughness + peon.raised}"


def peon_marks(peon: Peon) -> list[str]:
    marks = {
        "stealth": peon.stealth,
        f"{peon.wounds} damage taken": peon.wounds,
        "hung over": peon.hung_over,
        "whacked": peon.whacked and not peon.attacking,
        "misses an unwhacking": peon.whacked == DAZED,
        "attacking": peon.attacking,
        f"blocking #{peon.blocking - 1}": peon.blocking,
        f"in line for {peon.assigned} damage": peon.assigned,
    }
    return [mark for mark, holds in marks.items() if holds]


def _peon_text(state: State, config: Config, cards: CardSet, seat: int, slot: int) -> str:
    if slot >= state.sides[seat].num_peons:
        return f"peon #{slot}"
    peon = state.sides[seat].peons[slot]
    facts = ", ".join([peon_numbers(config, peon), *peon_marks(peon)])
    return f"{cards.names[peon.kind]} #{slot} ({facts})"


def _target_text(state: State, config: Config, cards: CardSet, move: Move, index: int) -> str:
    if move == Move.AIM_PLAYER:
        return "the opponent" if index else "myself"
    if move == Move.AIM_OWN_PEON:
        return f"my {_peon_text(state, config, cards, state.player, index)}"
    if move == Move.AIM_ENEMY_PEON:
        return f"the opponent's {_peon_text(state, config, cards, 1 - state.player, index)}"
    card = card_text(cards, card_named(config, move, index))
    return f"{card} in my hospital" if move == Move.AIM_HOSPITAL else f"the opponent's {card}"


def action_name(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    match kind := Move(move):
        case Move.PASS:
            return _PASSES.get(Phase(state.phase), "pass")
        case Move.DROP | Move.RECRUIT | Move.CAST | Move.INSTALL | Move.USE:
            return f"{kind.name.lower()} {card_text(cards, card_named(config, move, index))}"
        case Move.ATTACK | Move.BLOCK:
            return (
                f"{kind.name.lower()} with {_peon_text(state, config, cards, state.player, index)}"
            )
        case Move.HIT:
            return f"hurt {_peon_text(state, config, cards, 1 - state.player, index)} next"
        case _:
            card = cards.names[state.card] if state.phase == Phase.TARGET else "a card"
            return f"aim {card} at {_target_text(state, config, cards, kind, index)}"


def _end_of_block(state: State, after: State, config: Config, cards: CardSet) -> str:
    attackers = state.sides[active_seat(state)].peons
    blockers, _ = blockers_on(config, state.sides[state.player], state.focus)
    outcome = f"is blocked by {counted(blockers, 'peon')}" if blockers else "is not blocked"
    verb = "go to the next attacker" if after.phase == Phase.BLOCK else "finish blocking"
    return f"{verb}: {cards.names[attackers[state.focus].kind]} #{state.focus} {outcome}"


def _fight_text(before: State, after: State, cards: CardSet) -> str:
    losses = []
    for seat in range(SEATS):
        old, new = before.sides[seat], after.sides[seat]
        if damage := old.sanity - new.sanity:
            losses.append(f"{agent_name(seat)} loses {damage} sanity")
        fallen: Any = [now - then for now, then in zip(new.hospital, old.hospital, strict=True)]
        if any(fallen):
            losses.append(f"{agent_name(seat)} loses {listed(fallen, cards.names)}")
    return "; ".join(losses) or "nobody loses sanity or a peon"


def action_label(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    if move == Move.USE:
        kind = card_named(config, move, index)
        return f"use {cards.names[kind]} ({use_text(cards, kind)})"
    name = action_name(state, config, cards, move, index)
    if move != Move.ATTACK and state.phase not in (Phase.ATTACK, Phase.BLOCK, Phase.ORDER):
        return name
    # The engine plays on while there is no choice, so any step of an attack may be its last.
    after = copy_of(state)
    step(after, config, move, index, int_scratch(0))
    if state.phase == Phase.MAIN:
        name += ", and play no more cards"
    elif move == Move.PASS and state.phase == Phase.BLOCK:
        name = _end_of_block(state, after, config, cards)
    elif move == Move.PASS:
        attackers = sum(bool(peon.attacking) for peon in state.sides[state.player].peons)
        name = f"finish: attack with {counted(attackers, 'peon')}"
    if is_running(after) and after.phase != Phase.PROPERTY:
        return name
    return f"{name} (this settles the fight: {_fight_text(state, after, cards)})"


def move_goes_on(before: State, after: State) -> bool:
    return after.phase in (Phase.TARGET, Phase.ATTACK, Phase.BLOCK, Phase.ORDER)


def ending_text(state: State, config: Config, cards: CardSet) -> str:
    if state.ending == Ending.NO_SANITY:
        return f"{agent_name(int(state.sides[1].sanity == 0))} has no sanity left."
    empty = [seat for seat in range(SEATS) if state.sides[seat].pile_size == 0]
    who = agent_name(empty[0]) if len(empty) == 1 else "A player"
    return f"{who} had to draw from an empty deck, so the higher sanity wins."


def event_text(config: Config, cards: CardSet, event: Event) -> str:
    who = agent_name(event.seat)
    if event.kind == EventKind.GOT_DECK:
        return f"{who} plays the deck {cards.deck_names[event.a]}"
    if event.kind == EventKind.DREW:
        return f"{who} draws {'a card' if event.secret == HIDDEN else cards.names[event.secret]}"
    pattern = _EVENTS[EventKind(event.kind)]
    card = cards.names[event.a] if "{card}" in pattern else ""
    return pattern.format(who=who, card=card, a=event.a, b=event.b, c=event.c)


def prompt(state: State, config: Config, cards: CardSet) -> str:
    """What the seat to act has to decide."""
    attacker = _peon_text(state, config, cards, active_seat(state), state.focus)
    match Phase(state.phase):
        case Phase.PROPERTY:
            return "drop a property"
        case Phase.MAIN:
            return "play or use a card, attack, or end the turn"
        case Phase.TARGET:
            card = f"{cards.names[state.card]} ({use_text(cards, state.card)})"
            return f"pick {counted(state.picks, 'target')} for {card}"
        case Phase.ATTACK:
            return "add attackers"
        case Phase.BLOCK:
            return f"pick blockers for {attacker}"
        case Phase.ORDER:
            return f"share out {damage_to_assign(state, config)} damage of {attacker}"


def _side_lines(
    state: State, config: Config, cards: CardSet, seat: int, is_open: bool
) -> list[str]:
    side, kinds = state.sides[seat], range(config.num_kinds)
    lines = [f"Hand: {counted(side.hand_size, 'card')}"]
    if any(side.shown):
        lines[0] += f", known to include {listed(side.shown, cards.names)}"
    if is_open:
        lines += [f"  {side.hand[k]} × {card_text(cards, k)}" for k in kinds if side.hand[k]]
    lines.append("In play:" if any(side.in_play) or side.num_peons else "In play: nothing")
    for kind in kinds:
        if side.in_play[kind]:
            card = card_text(cards, kind)
            lines.append(f"  {side.in_play[kind]} × {card}, {ready(side, kind)} ready")
    lines += [f"  {_peon_text(state, config, cards, seat, slot)}" for slot in range(side.num_peons)]
    lines.append(f"Hospital: {listed(side.hospital, cards.names)}")
    deck = f"{cards.deck_names[side.deck]}, {counted(side.pile_size, 'card')} left"
    return [f"{agent_name(seat)}: {side.sanity} sanity; deck {deck}", *(f"  {x}" for x in lines)]


def text_view(state: State, config: Config, cards: CardSet, seat: int | None) -> str:
    lines = []
    for other in range(SEATS):
        lines += _side_lines(state, config, cards, other, seat in (None, other))
    return "\n".join([*lines, status_line(state, config, prompt(state, config, cards))])
