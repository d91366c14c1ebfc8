"""Hex Effects in words: actions, events and the table."""

from vexzoo.envs.authoring import (
    HIDDEN,
    NOBODY,
    Event,
    agent_name,
    counted,
    includes,
    listed,
    seat_after,
    status_line,
)
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.card_set import CardSet, card_names
from vexzoo.envs.hex_effects.disasters import counterpart
from vexzoo.envs.hex_effects.shadows import target_of
from vexzoo.envs.hex_effects.state import BARE, Config, EventKind, Phase, Seat, State

# What passing is in a phase: as an action, and as an event.
_PASSES = {
    Phase.ANSWER: ("decline the deal", "declines the deal"),
    Phase.JINX: ("play no Jinx", "plays no Jinx"),
}
_END_OF_TURN = "end the turn", "ends the turn"


def action_name(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    names = card_names(cards)
    match Move(move):
        case Move.TREAT:
            return f"treat {cards.remedies[index].treats} with {cards.remedies[index].name}"
        case Move.SNAKE_OIL:
            return f"treat {names[index]} with Snake Oil"
        case Move.GIVE_HEX | Move.DISASTER | Move.STEAL:
            return _attack_name(cards, move, *target_of(state, config, index))
        case Move.HEX_ALCHEMY:
            return "discard three different Hexes to draw a card"
        case Move.OFFER:
            return f"offer {names[index]} in a deal"
        case Move.PARTNER:
            return f"make the offer to {agent_name(seat_after(config, state.player, index + 1))}"
        case Move.WANT:
            return f"ask for {names[index]} in return"
        case Move.ACCEPT:
            terms = f": give {names[state.wanted]} for {names[state.offered]}"
            return f"accept the deal{terms if state.phase == Phase.ANSWER else ''}"
        case Move.JINX:
            return "play a Jinx"
        case Move.DISCARD:
            source = " from the Shadow" if state.phase == Phase.UNCOVER else ""
            return f"discard {names[index]}{source}"
        case Move.TAKE:
            return f"take {names[index]}"
        case Move.PASS:
            return _PASSES.get(Phase(state.phase), _END_OF_TURN)[0]


def _attack_name(cards: CardSet, move: int, rival: int, hex_: int) -> str:
    who, card = agent_name(rival), cards.hexes[hex_]
    if move == Move.GIVE_HEX:
        return f"give {card.name} to {who}"
    if move == Move.DISASTER:
        return f"play a Disaster on {who}'s {card.name} ({card.punishment()})"
    return f"discard three different Remedies to steal the one on {who}'s {card.name}"


def action_label(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    name = action_name(state, config, cards, move, index)
    if move == Move.OFFER:
        return f"{name} (all see it; one deal a turn)"
    if move == Move.JINX:
        return f"{name}: {agent_name(state.turn)} suffers {cards.hexes[state.target].name} too"
    return name


def move_goes_on(before: State, after: State) -> bool:
    if after.phase in (Phase.PARTNER, Phase.WANT, Phase.ALCHEMY):
        return True
    # The picks themselves, and not what leads to them: that may draw cards or show a hand.
    picking = after.phase in (Phase.DISCARD, Phase.UNCOVER, Phase.TAKE, Phase.LIMIT)
    return bool(picking and before.phase == after.phase and before.deck_size == after.deck_size)


def ending_text(state: State, config: Config, cards: CardSet) -> str:
    return f"{agent_name(state.turn)} has no untreated Hex left."


def event_text(config: Config, cards: CardSet, event: Event) -> str:
    if event.kind == EventKind.RESHUFFLED:
        return "the discards are shuffled into a new deck"
    return f"{agent_name(event.seat)} {_deed(cards, event)}"


def _deed(cards: CardSet, event: Event) -> str:
    names, a, b = card_names(cards), event.a, event.b
    secret = "a card" if event.secret == HIDDEN else names[event.secret]
    match EventKind(event.kind):
        case EventKind.DEALT_HEX:
            return f"starts with {names[a]}"
        case EventKind.DREW:
            return f"draws {secret}"
        case EventKind.BEGAN_TURN:
            return "begins a turn"
        case EventKind.LOST_TURN:
            return "loses a turn"
        case EventKind.TREATED:
            return f"treats {names[a]} with {names[b]}"
        case EventKind.GAVE_HEX:
            return f"gives {names[a]} to {agent_name(b)}"
        case EventKind.INFLICTED:
            return f"plays a Disaster on {agent_name(b)}'s {names[a]}"
        case EventKind.JINXED:
            return "plays a Jinx"
        case EventKind.SUFFERED:
            return f"suffers {names[a]}: {cards.hexes[a].punishment()}"
        case EventKind.UNCOVERED:
            return f"loses the {names[b]} on {names[a]}"
        case EventKind.SAW:
            return f"sees {secret} in {agent_name(a)}'s hand"
        case EventKind.TOOK:
            return f"takes {secret} from {agent_name(a)}"
        case EventKind.DISCARDED:
            return f"discards {names[a]}"
        case EventKind.BEGAN_ALCHEMY if b == NOBODY:
            return "begins a Hex alchemy"
        case EventKind.BEGAN_ALCHEMY:
            return f"begins a Remedy alchemy on {agent_name(b)}'s {names[a]}"
        case EventKind.STOLE:
            return f"steals {names[a]} from {agent_name(b)}"
        case EventKind.OFFERED:
            return f"offers {names[a]}"
        case EventKind.ASKED:
            return f"asks {agent_name(b)} for {names[a]} in return"
        case EventKind.ACCEPTED:
            return f"accepts, and gives {agent_name(event.c)} {names[b]} for {names[a]}"
        case _:
            return _PASSES.get(Phase(a), _END_OF_TURN)[1]


def prompt(state: State, config: Config, cards: CardSet) -> str:
    """What the seat to act has to decide."""
    names, picks = card_names(cards), counted(state.picks_left, "more card")
    other = agent_name(counterpart(state, state.player))
    offered, target = names[state.offered], names[state.target]
    loot = "a card" if state.opponent == NOBODY else f"the Remedy on {other}'s {target}"
    return {
        Phase.MAIN: "play, or end the turn",
        Phase.PARTNER: f"pick who is offered {offered}",
        Phase.WANT: f"name the card that {other} should give for {offered}",
        Phase.ANSWER: f"answer {other}'s offer of {offered} for {names[state.wanted]}",
        Phase.ALCHEMY: f"discard {picks} in an alchemy for {loot}",
        Phase.JINX: f"decide on a Jinx against {other}'s Disaster on {target}",
        Phase.DISCARD: f"discard {picks} for {target}",
        Phase.UNCOVER: f"discard {picks} from the Shadow for {target}",
        Phase.TAKE: f"take {picks} from {other}",
        Phase.LIMIT: f"discard down to {counted(config.hand_limit, 'card')}",
    }[Phase(state.phase)]


def waiting_punishments(seat: Seat) -> list[str]:
    amounts = zip(seat.waiting, ("turn", "move", "draw"), strict=True)
    return [counted(amount, noun) for amount, noun in amounts if amount]


def _seat_lines(state: State, cards: CardSet, holder: int, viewer: int | None) -> list[str]:
    seat, names = state.seats[holder], card_names(cards)
    hand = listed(seat.hand, names) if seat.hand_size else "0 cards"
    if viewer is not None and viewer != holder:
        hand = counted(seat.hand_size, "card")
        hand += f"; known: {listed(seat.known[viewer], names)}" if any(seat.known[viewer]) else ""
    lines = [f"{agent_name(holder)} holds {hand}"]
    untreated = [card for k, card in enumerate(cards.hexes) if includes(seat.shadow.untreated, k)]
    if viewer in (None, holder):
        lines += [f"  untreated: {card.name} ({card.punishment()})" for card in untreated]
    else:  # a rival's punishments are named in the moves that would set them off
        lines.append(f"  untreated: {', '.join(card.name for card in untreated) or 'none'}")
    covers = zip(cards.hexes, seat.shadow.covers, strict=False)
    if treated := [f"{card.name} ({names[cover]})" for card, cover in covers if cover != BARE]:
        lines.append(f"  treated: {', '.join(treated)}")
    if open_to := [
        name for kind, name in enumerate(names) if includes(int(seat.shadow.vulnerable), kind)
    ]:
        lines.append(f"  can be given: {', '.join(open_to)}")
    if waiting := waiting_punishments(seat):
        lines.append(f"  will lose: {', '.join(waiting)}")
    return lines


def text_view(state: State, config: Config, cards: CardSet, seat: int | None) -> str:
    names = card_names(cards)
    lines = []
    for holder in range(config.num_players):
        lines += _seat_lines(state, cards, holder, seat)
    lines.append(f"Deck: {state.deck_size}. Discards: {listed(state.discards, names)}")
    facts = [f"{counted(state.moves_left, 'move')} left"]
    facts += ["may offer a deal"] if state.may_deal else []
    facts += ["is Jinxed"] if state.jinxed else []
    facts += [f"has paid {listed(state.paid, names)}"] if any(state.paid) else []
    lines.append(f"Turn of {agent_name(state.turn)}: {'; '.join(facts)}.")
    return "\n".join([*lines, status_line(state, config, prompt(state, config, cards))])
