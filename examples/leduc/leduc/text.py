"""Actions, events and the table in words."""

from leduc.position import bets_of
from leduc.rules import cost_of
from leduc.state import CARD_NAMES, SEATS, Ending, EventKind, Move, State
from vexzoo.envs.authoring import (
    HIDDEN,
    NOTHING,
    Event,
    GameConfig,
    agent_name,
    counted,
    status_line,
)


def _bet(move: int, chips: int) -> tuple[str, str]:
    """A bet's verb, and the words after it."""
    if chips == 0:
        return "check" if move == Move.CALL else "fold", ""
    return Move(move).name.lower(), f" with {counted(chips, 'chip')}"


def action_name(state: State, config: GameConfig, cards: object, move: int, index: int) -> str:
    return "".join(_bet(move, cost_of(state, move)))


def event_text(config: GameConfig, cards: object, event: Event) -> str:
    if event.kind == EventKind.TURNED_UP:
        return f"the public card is {CARD_NAMES[event.a]}"
    who = agent_name(event.seat)
    if event.kind == EventKind.DEALT:
        return f"{who} gets {'a card' if event.secret == HIDDEN else CARD_NAMES[event.secret]}"
    if event.kind == EventKind.SHOWED:
        return f"{who} shows {CARD_NAMES[event.a]}"
    verb, rest = _bet(event.a, event.b)
    return f"{who} {verb}s{rest}"


def card_seen(state: State, owner: int, viewer: int | None) -> str | None:
    is_known = viewer in (None, owner) or state.ending == Ending.SHOWDOWN
    return CARD_NAMES[state.cards[owner]] if is_known else None


def text_view(state: State, config: GameConfig, cards: object, seat: int | None) -> str:
    lines = [
        f"{agent_name(owner)}: {card_seen(state, owner, seat) or 'a hidden card'}; "
        f"{counted(state.stakes[owner], 'chip')} in the pot"
        for owner in range(SEATS)
    ]
    if state.public != NOTHING:
        lines.append(f"Public card: {CARD_NAMES[state.public]}")
    for each in range(state.betting_round + 1):
        lines.append(f"Round {each + 1}: {', '.join(bets_of(state, each)) or 'no bet yet'}")
    return "\n".join([*lines, status_line(state, config, "bet")])
