"""Havic as a picture: the two sides face each other, the viewer's at the bottom."""

from dataclasses import replace

from vexzoo.envs.authoring import counted
from vexzoo.envs.authoring import drawing as colours
from vexzoo.envs.authoring.drawing import (
    FAINT,
    INK,
    WHITE,
    Canvas,
    Card,
    Choice,
    Rect,
    Scene,
    caption,
    draw_card,
    draw_cards,
    face_down,
    note_card,
    panel,
    seat_panel,
)
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.board import active_seat, first_alike, first_of, ready
from vexzoo.envs.havic.state import RESOURCES, EventKind, Family, Phase
from vexzoo.envs.havic.text import peon_marks, peon_numbers, use_text

_FILLS = {
    Family.PROPERTY: colours.YELLOW,
    Family.PEON: WHITE,
    Family.EFFECT: colours.LILAC,
    Family.ARTICLE: colours.BLUE,
}
_PLAYS = Move.DROP, Move.RECRUIT, Move.CAST, Move.INSTALL  # by family
_RESOURCE_NAMES = "alcohol", "cigarettes"
_BOTTLE = [(0.35, 0), (0.65, 0), (0.65, 0.3), (0.9, 0.45), (0.9, 1), (0.1, 1), (0.1, 0.45)]
_BOTTLE += [(0.35, 0.3)]
_PEON_EVENTS = [event for event in EventKind if EventKind.WOUNDED <= event < EventKind.FELL]


def draw(canvas: Canvas, box: Rect, scene: Scene) -> None:
    near = scene.seat or 0
    for seat, half in zip((1 - near, near), box.split(1, 2, gap=10), strict=True):
        left, rest = half.cut_left(196, 6)
        hospital, middle = rest.cut_right(190, 6)
        cut = Rect.cut_bottom if seat == near else Rect.cut_top
        hand, middle = cut(middle, 122, 4)
        articles, peons = cut(middle, 54, 4)
        _draw_seat(canvas, left, scene, seat)
        _draw_hand(canvas, hand, scene, seat)
        _draw_articles(canvas, articles, scene, seat)
        _draw_peons(canvas, peons, scene, seat)
        _draw_hospital(canvas, hospital, scene, seat)


def _family_and_index(scene: Scene, kind: int) -> tuple[Family, int]:
    family = max(each for each in Family if first_of(scene.config, each) <= kind)
    return family, kind - first_of(scene.config, family)


def _card(scene: Scene, kind: int, copies: int = 1) -> Card:
    cards, family = scene.cards, _family_and_index(scene, kind)[0]
    if family == Family.PROPERTY:
        return Card(cards.names[kind], f"property: {_RESOURCE_NAMES[kind]}", _FILLS[family], copies)
    card = cards.playable[kind - RESOURCES]
    text = f"{family.name.lower()}, {card.text()}"
    return Card(card.name, text, _FILLS[family], copies, f"Costs: {card.cost}")


def _just(scene: Scene, seat: int, *kinds: EventKind) -> list[int]:
    """The cards of this seat that such events of the last move name."""
    return [event.a for event in scene.just(*kinds) if event.seat == seat]


def _draw_resource(canvas: Canvas, box: Rect, resource: int, spent: bool = False) -> None:
    fill = colours.GREY if spent else "#9a5b13"
    if resource == 0:
        canvas.polygon(box, _BOTTLE, fill, FAINT if spent else INK)
    else:
        canvas.rectangle(box.part(0.25, 0, 0.5, 1), fill if spent else WHITE, FAINT, radius=0)
        canvas.rectangle(box.part(0.25, 0.68, 0.5, 0.32), fill, FAINT, radius=0)


def _draw_seat(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    side, is_enemy = scene.state.sides[seat], seat != scene.state.player
    aim = [(Move.AIM_PLAYER, int(is_enemy))]
    inside = seat_panel(canvas, scene, box, seat, "", aim)
    sanity, inside = inside.cut_top(56, 6)
    changed = bool(_just(scene, seat, EventKind.LOST_SANITY, EventKind.GAINED_SANITY))
    draw_card(canvas, sanity, Card(f"{side.sanity} sanity", choices=aim, marked=changed), 26)
    deck, inside = inside.cut_top(40, 4)
    name = scene.cards.deck_names[side.deck]
    canvas.text(deck, f"Deck: {name}\n{counted(side.pile_size, 'card')} left", 14, align="left")
    for kind, cell in enumerate(inside.split(1, RESOURCES, gap=6)):
        total, unwhacked = side.in_play[kind], ready(side, kind)
        card = replace(
            _card(scene, kind),
            tip=f"{unwhacked} of {total} ready",
            choices=[(Move.AIM_PROPERTY, kind)] if is_enemy else [],
            marked=kind in _just(scene, seat, EventKind.DROPPED, EventKind.DESTROYED),
        )
        canvas.rectangle(cell, card.fill, FAINT)
        words, icons = cell.inset(6, 4).cut_top(36, 2)
        canvas.text(words, f"{card.name}\n{card.tip}", 13, bold=True, align="left")
        for index, icon in enumerate(icons.pack(total, 14, 30, 2)):
            _draw_resource(canvas, icon, kind, spent=index >= unwhacked)
        note_card(canvas, cell, card)


def _draw_hand(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    side, is_open = scene.state.sides[seat], scene.sees_hand_of(seat)
    counts = (side.hand if is_open else side.shown).tolist()
    kinds = [kind for kind, copies in enumerate(counts) if copies]
    hidden = side.hand_size - sum(counts)
    may_play = seat == scene.state.player and scene.state.phase in (Phase.PROPERTY, Phase.MAIN)
    inside = panel(canvas, box, f"Hand: {counted(side.hand_size, 'card')}")
    cells = inside.pack(len(kinds) + hidden, 124 if is_open or kinds else 64, inside.height)
    for kind, cell in zip(kinds, cells, strict=False):
        family, index = _family_and_index(scene, kind)
        choices = [(_PLAYS[family], index)] if may_play else []
        card = replace(_card(scene, kind, counts[kind]), choices=choices)
        priced = family != Family.PROPERTY
        cost = draw_card(canvas, cell, card, footer=min(18, cell.height / 4) * priced)
        if priced:
            _draw_cost(canvas, cost, scene.config.cards[kind].cost.tolist())
    for cell in cells[len(kinds) :]:
        draw_card(canvas, cell, face_down("?"), 20)


def _draw_cost(canvas: Canvas, box: Rect, cost: list[int]) -> None:
    symbols = [resource for resource, count in enumerate(cost) for _ in range(count)]
    for resource, icon in zip(symbols, box.pack(len(symbols), 11, box.height, 1), strict=True):
        _draw_resource(canvas, icon, resource)
    if not symbols:
        canvas.text(box, "free", 11, FAINT, align="left")


def _draw_articles(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    side, config = scene.state.sides[seat], scene.config
    move = Move.USE if seat == scene.state.player else Move.AIM_ARTICLE
    touched = _just(scene, seat, EventKind.PLAYED, EventKind.USED)
    cards = []
    for index, kind in enumerate(range(first_of(config, Family.ARTICLE), config.num_kinds)):
        if side.in_play[kind]:
            card = _card(scene, kind, side.in_play[kind])
            text = f"use: {use_text(scene.cards, kind)}; {ready(side, kind)} ready"
            fill = card.fill if ready(side, kind) else colours.GREY
            card = replace(card, text=text, fill=fill, tip="")
            cards.append(replace(card, choices=[(move, index)], marked=kind in touched))
    label, room = box.inset(8, 0).cut_left(70, 4)
    canvas.text(label, "Articles" if cards else "No articles", 12, FAINT, align="left")
    draw_cards(canvas, room, cards, 200, room.height)


def _peon_choices(scene: Scene, seat: int, slot: int) -> list[Choice]:
    own = Move.ATTACK, Move.BLOCK, Move.AIM_OWN_PEON
    moves = own if seat == scene.state.player else (Move.HIT, Move.AIM_ENEMY_PEON)
    return [(move, slot) for move in moves]


def _peon_card(scene: Scene, seat: int, slot: int) -> Card:
    state, peon = scene.state, scene.state.sides[seat].peons[slot]
    card, marks = _card(scene, peon.kind), peon_marks(peon)
    fighting = state.phase in (Phase.BLOCK, Phase.ORDER) and seat == active_seat(state)
    if fighting and slot == state.focus:
        card = replace(card, fill=INK, ink=WHITE)
    elif peon.attacking or peon.blocking:
        card = replace(card, fill=colours.ORANGE)
    elif peon.whacked:
        card = replace(card, fill=colours.GREY)
    named = [(event.seat, event.a, event.b) for event in scene.just(*_PEON_EVENTS)]
    is_new = peon.hung_over and peon.kind in _just(scene, seat, EventKind.PLAYED)
    return replace(
        card,
        name=f"#{slot} {card.name}",
        text=", ".join(marks),
        tip=f"Damage/toughness: {peon_numbers(scene.config, peon)}\n{card.tip}",
        choices=_peon_choices(scene, seat, slot),
        stand_ins=_peon_choices(scene, seat, first_alike(state.sides[seat], slot)),
        marked=is_new or (seat, peon.kind, slot) in named,
    )


def _draw_peons(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    side = scene.state.sides[seat]
    heading = "Peons, with damage/toughness" if side.num_peons else "No peons"
    inside = caption(canvas, box.inset(8, 2), heading)
    for slot, cell in enumerate(inside.pack(side.num_peons, 112, 112, 6)):
        card = _peon_card(scene, seat, slot)
        numbers = draw_card(canvas, cell, card, footer=cell.height * 0.27)
        canvas.text(numbers, peon_numbers(scene.config, side.peons[slot]), 22, card.ink, bold=True)


def _draw_hospital(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    state, hospital = scene.state, scene.state.sides[seat].hospital
    arrivals = _just(scene, seat, EventKind.FELL, EventKind.DISCARDED, EventKind.DESTROYED)
    played = _just(scene, seat, EventKind.PLAYED)
    cards = []
    for kind in (kind for kind in range(scene.config.num_kinds) if hospital[kind]):
        family, index = _family_and_index(scene, kind)
        choices: list[Choice] = []
        if seat == state.player and family == Family.PEON:
            choices = [(Move.AIM_HOSPITAL, index)]
        elif seat == state.player and state.phase == Phase.TARGET and kind == state.card:
            choices = [(_PLAYS[family], index)]  # the effect that is being aimed
        marked = kind in arrivals or (family == Family.EFFECT and kind in played)
        cards.append(replace(_card(scene, kind, hospital[kind]), choices=choices, marked=marked))
    draw_cards(canvas, panel(canvas, box, "Hospital"), cards, 174, 22, 12)
