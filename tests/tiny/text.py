from tests.tiny.card_set import card_names
from tests.tiny.state import EventKind
from vexzoo.envs.authoring import HIDDEN, agent_name, listed, status_line


def action_name(state, config, cards, move, index):
    return f"play the {index + 1}"


def event_text(config, cards, event):
    if event.kind == EventKind.PLAYED:
        return f"{agent_name(event.seat)} plays the {event.a + 1} for {event.b}"
    card = "a card" if event.secret == HIDDEN else f"the {event.secret + 1}"
    return f"{agent_name(event.seat)} draws {card}"


def text_view(state, config, cards, seat):
    lines = []
    for other in range(config.num_players):
        hand = listed(state.hands[other], card_names(config)) if seat in (None, other) else "hidden"
        lines.append(f"{agent_name(other)}: {state.points[other]} points; hand: {hand}")
    return "\n".join([*lines, status_line(state, config, f"beat {state.to_beat}")])
