"""Hex Effects as a picture: a row for each Shadow and a column for each Hex, over one hand."""

from dataclasses import replace

from vexzoo.envs.authoring import agent_name, counted, includes, listed, places_from
from vexzoo.envs.authoring import drawing as colours
from vexzoo.envs.authoring.drawing import (
    EDGE,
    FAINT,
    HEADING,
    PANEL,
    WHITE,
    Canvas,
    Card,
    Choice,
    Rect,
    Scene,
    draw_card,
    draw_cards,
    panel,
    seat_panel,
)
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.card_set import card_names
from vexzoo.envs.hex_effects.disasters import counterpart
from vexzoo.envs.hex_effects.shadows import is_remedy, target_index
from vexzoo.envs.hex_effects.state import BARE, EventKind, Phase
from vexzoo.envs.hex_effects.text import waiting_punishments

_ACTION_TEXTS = (
    "A rival suffers one of their untreated Hexes.",
    "Whoever plays a Disaster on you suffers it too.",
    "Treats any Hex, until you suffer a Disaster.",
)
_SEAT_WIDTH, _HAND_WIDTH = 160, 236
_TALLEST_ROW = 200


def draw(canvas: Canvas, box: Rect, scene: Scene) -> None:
    # Any card has these uses, so a click that is meant to read one must not start them.
    canvas.only_listed = {Move.OFFER, Move.HEX_ALCHEMY}
    hand, rest = box.cut_bottom(116, 6)
    discards, rest = rest.cut_bottom(84, 6)
    heading, rest = rest.cut_top(74, 4)
    _draw_heading(canvas, heading, scene)
    seats = scene.game_spec.num_players
    rows = rest.cut_top(min(rest.height, seats * _TALLEST_ROW))[0].split(1, seats, gap=5)
    for seat, row in enumerate(rows):
        _draw_row(canvas, row, scene, seat)
    _draw_discards(canvas, discards, scene)
    _draw_open_hand(canvas, hand, scene)


def _card(scene: Scene, kind: int, copies: int = 1) -> Card:
    config, cards = scene.config, scene.cards
    name = card_names(cards)[kind]
    if kind < config.num_hexes:
        return Card(name, f"Hex: {cards.hexes[kind].punishment()}", colours.ORANGE, copies)
    if kind >= config.disaster:
        return Card(name, _ACTION_TEXTS[kind - config.disaster], colours.YELLOW, copies)
    remedy = cards.remedies[kind - config.num_hexes]
    causes = f"May cause {', '.join(remedy.may_cause) or 'nothing'}."
    return Card(name, f"Treats {remedy.treats}. {causes}", colours.BLUE, copies)


def _columns(box: Rect, scene: Scene) -> tuple[Rect, list[Rect], Rect]:
    seat, rest = box.cut_left(_SEAT_WIDTH, 6)
    hand, hexes = rest.cut_right(_HAND_WIDTH, 6)
    return seat, hexes.split(scene.config.num_hexes, gap=5), hand


def _draw_heading(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state = scene.state
    left, columns, right = _columns(box, scene)
    canvas.text(left, "The Hexes, and what a Disaster on each does:", 13, FAINT, align="right")
    for hex_, (column, card) in enumerate(zip(columns, scene.cards.hexes, strict=True)):
        draw_card(canvas, column, replace(_card(scene, hex_), text=card.punishment(), fill=PANEL))
    facts = [f"{counted(state.moves_left, 'move')} left"]
    facts += ["may offer a deal"] if state.may_deal else []
    facts += ["is Jinxed"] if state.jinxed else []
    facts += [f"paid {listed(state.paid, card_names(scene.cards))}"] * any(state.paid)
    inside = panel(canvas, right, f"Turn of {agent_name(state.turn)}")
    canvas.text(inside, "; ".join(facts), 14, bold=True, align="left")


def _draw_row(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    state, config = scene.state, scene.config
    left, cells, right = _columns(box, scene)
    distance = places_from(config, state.player, seat)
    seat_panel(canvas, scene, left, seat, "", [(Move.PARTNER, distance - 1)])
    facts = f"{state.seats[seat].shadow.num_untreated} untreated"
    if waiting := waiting_punishments(state.seats[seat]):
        facts += f"; loses {', '.join(waiting)}"
    below = left.cut_top(HEADING - 1)[1].inset(5, 1)
    canvas.text(below, facts, 16)
    canvas.spot(below, facts)
    for hex_, cell in enumerate(cells):
        _draw_cell(canvas, cell, scene, seat, hex_)
    _draw_hand_summary(canvas, right, scene, seat)


def _cell_choices(scene: Scene, seat: int, hex_: int) -> list[Choice]:
    state, config = scene.state, scene.config
    if distance := places_from(config, state.player, seat):
        index = target_index(config, distance, hex_)
        return [(move, index) for move in (Move.GIVE_HEX, Move.DISASTER, Move.STEAL)]
    if state.phase == Phase.UNCOVER:
        return [(Move.DISCARD, state.seats[seat].shadow.covers[hex_])]
    remedies = range(config.num_remedies)
    fitting = [each for each in remedies if config.hex_of[config.num_hexes + each] == hex_]
    return [*((Move.TREAT, each) for each in fitting), (Move.SNAKE_OIL, hex_)]


def _was_touched(scene: Scene, seat: int, hex_: int) -> bool:
    own = scene.just(EventKind.TREATED, EventKind.UNCOVERED)
    aimed = scene.just(EventKind.GAVE_HEX, EventKind.INFLICTED, EventKind.BEGAN_ALCHEMY)
    return (seat, hex_) in [(e.seat, e.a) for e in own] + [(e.b, e.a) for e in aimed]


def _draw_cell(canvas: Canvas, box: Rect, scene: Scene, seat: int, hex_: int) -> None:
    shadow = scene.state.seats[seat].shadow
    name = scene.cards.hexes[hex_].name
    if shadow.covers[hex_] != BARE:
        cover = _card(scene, shadow.covers[hex_])
        card = Card(
            f"✓\N{NO-BREAK SPACE}{cover.name}", fill=cover.fill, tip=f"On {name}. {cover.text}"
        )
    elif includes(shadow.untreated, hex_):
        card = Card(name, fill=colours.ORANGE, tip=f"Untreated. {_card(scene, hex_).text}")
    elif includes(shadow.vulnerable, hex_):
        tip = f"A Remedy of {agent_name(seat)} may cause {name}."
        card = Card("can be given", fill=colours.TABLE, ink=FAINT, tip=tip)
    else:
        canvas.ellipse(Rect(*box.at(0.5, 0.5), 0, 0).inset(-2), EDGE)
        return
    choices, marked = _cell_choices(scene, seat, hex_), _was_touched(scene, seat, hex_)
    draw_card(canvas, box, replace(card, choices=choices, marked=marked))


def _seen_cards(scene: Scene, seat: int) -> list[tuple[int, int]]:
    """The kinds that the viewer knows a hand to hold, with their numbers."""
    holder = scene.state.seats[seat]
    counts = holder.hand if scene.sees_hand_of(seat) else holder.known[scene.seat]
    return [(kind, copies) for kind, copies in enumerate(counts.tolist()) if copies]


def _draw_hand_summary(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    titles = [_card(scene, *held).title for held in _seen_cards(scene, seat)]
    heading = f"Holds {counted(scene.state.seats[seat].hand_size, 'card')}"
    if titles:
        heading += ":" if scene.sees_hand_of(seat) else ", known:"
    canvas.rectangle(box, PANEL, EDGE)
    canvas.text(box.inset(6, 0), f"{heading} {', '.join(titles)}", 14, align="left")
    canvas.spot(box, "\n".join([heading, *titles]))
    swaps = [(event.seat, event.c) for event in scene.just(EventKind.ACCEPTED)]
    swaps += [(event.seat, event.a) for event in scene.just(EventKind.TOOK)]
    if any(seat in pair for pair in swaps):
        canvas.mark(box)


def _draw_discards(canvas: Canvas, box: Rect, scene: Scene) -> None:
    """Every kind of card, so that one can be named in a deal."""
    state, config = scene.state, scene.config
    heading = f"Deck: {counted(state.deck_size, 'card')}. Discarded, of all the copies:"
    discarded = [event.a for event in scene.just(EventKind.DISCARDED)]
    cards = []
    for kind in range(config.num_kinds):
        card, count = _card(scene, kind), state.discards[kind]
        name, fill = f"{count}/{config.copies[kind]} {card.name}", card.fill if count else WHITE
        choices, marked = [(Move.WANT, kind)], kind in discarded
        cards.append(Card(name, fill=fill, tip=card.text, choices=choices, marked=marked))
    draw_cards(canvas, panel(canvas, box, heading), cards, 122, 26, 11)


def _hand_choices(scene: Scene, kind: int) -> list[Choice]:
    state, config = scene.state, scene.config
    match state.phase:
        case Phase.MAIN:
            return [*_plays(scene, kind), (Move.OFFER, kind)]
        case Phase.PARTNER | Phase.WANT if kind == state.offered:
            return [(Move.OFFER, kind)]
        case Phase.ANSWER if kind == state.wanted:
            return [(Move.ACCEPT, 0)]
        case Phase.JINX if kind == config.jinx:
            return [(Move.JINX, 0)]
        case Phase.ALCHEMY | Phase.DISCARD | Phase.LIMIT if not state.paid[kind]:
            return [(Move.DISCARD, kind)]
    return []


def _plays(scene: Scene, kind: int) -> list[Choice]:
    config = scene.config
    rivals, hexes = range(1, config.num_players), range(config.num_hexes)
    choices: list[Choice] = []
    if kind in hexes:
        choices += [(Move.GIVE_HEX, target_index(config, distance, kind)) for distance in rivals]
        choices.append((Move.HEX_ALCHEMY, 0))
    elif is_remedy(config, kind):
        choices.append((Move.TREAT, kind - config.num_hexes))
    elif kind == config.disaster:
        choices += [(Move.DISASTER, index) for index in range(len(rivals) * len(hexes))]
    elif kind == config.snake_oil:
        choices += [(Move.SNAKE_OIL, hex_) for hex_ in hexes]
    return choices


def _draw_open_hand(canvas: Canvas, box: Rect, scene: Scene) -> None:
    """The viewer's hand in full, or the one that it is shown."""
    state = scene.state
    seat = state.player if scene.seat is None else scene.seat
    acts = seat == scene.to_act
    taking = acts and state.phase == Phase.TAKE
    holder = counterpart(state, seat) if taking else seat
    cards = []
    for kind, copies in _seen_cards(scene, holder):
        choices = [(Move.TAKE, kind)] if taking else _hand_choices(scene, kind)
        cards.append(replace(_card(scene, kind, copies), choices=choices if acts else []))
    for kind in range(scene.config.num_kinds):
        if acts and state.paid[kind]:
            name, choices = _card(scene, kind).name, [(Move.DISCARD, kind)]
            cards.append(Card(name, "Paid for the alchemy", colours.GREY, choices=choices))
    heading = f"The hand of {agent_name(holder)}" + f", shown to {agent_name(seat)}" * bool(taking)
    draw_cards(canvas, panel(canvas, box, heading), cards, 200, 86, 14)
