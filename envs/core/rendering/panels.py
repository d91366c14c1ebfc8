"""What all games' pictures are built from: panels, seats and cards."""

from collections.abc import Sequence
from dataclasses import dataclass

from vexzoo.envs.core.rendering.canvas import (
    EDGE,
    FAINT,
    INK,
    PANEL,
    SLATE,
    WHITE,
    Canvas,
    Choice,
)
from vexzoo.envs.core.rendering.rectangles import Rect
from vexzoo.envs.core.rendering.scene import Scene, short_label
from vexzoo.envs.core.rules.seats import agent_name, includes

# Okabe and Ito's colours, which colour-blind people can tell apart, each with its lettering.
_SEAT_COLOURS = (
    ("#0072b2", WHITE),
    ("#e69f00", INK),
    ("#007a5a", WHITE),
    ("#f0e442", INK),
    ("#b84a00", WHITE),
    ("#56b4e9", INK),
    ("#cc79a7", INK),
    (WHITE, INK),
)
HEADING = 30  # the height of a seat's heading
_TWO_LINES = 24  # their height in the smallest lettering


@dataclass(frozen=True)
class Card:
    name: str
    text: str = ""
    fill: str = WHITE
    copies: int = 1
    tip: str = ""  # said after the name and the text when the pointer rests on it
    choices: Sequence[Choice] = ()
    stand_ins: Sequence[Choice] = ()  # as in `Spot`
    marked: bool = False
    ink: str = INK

    @property
    def title(self) -> str:
        return self.name if self.copies == 1 else f"{self.copies}×\N{NO-BREAK SPACE}{self.name}"


def face_down(name: str, choices: Sequence[Choice] = ()) -> Card:
    return Card(name, fill=SLATE, ink=WHITE, choices=choices)


def draw_card(canvas: Canvas, box: Rect, card: Card, size: float = 13, footer: float = 0) -> Rect:
    """Return a strip of the height `footer` at the card's foot, for the caller to fill."""
    canvas.rectangle(box, card.fill, FAINT, radius=5)
    foot, inside = box.inset(4, 3 if box.height > 40 else 0).cut_bottom(footer)
    if card.text:  # left to the tip where the card has no room for it
        title, below = inside.cut_top(max(15, inside.height * 0.33))
        if not canvas.fits(title, card.title, bold=True):
            title, below = inside.cut_top(min(_TWO_LINES, inside.height))
        if canvas.fits(below, card.text):
            canvas.text(below, card.text, size - 1, card.ink)
            inside = title
    canvas.text(inside, card.title, size, card.ink, bold=True)
    note_card(canvas, box, card)
    return foot


def note_card(canvas: Canvas, box: Rect, card: Card) -> None:
    """Give a card that has been drawn its tip, its moves and its mark."""
    tip = "\n".join(filter(None, (card.title, card.text, card.tip)))
    canvas.spot(box, tip, card.choices, stand_ins=card.stand_ins)
    if card.marked:
        canvas.mark(box)


def draw_cards(
    canvas: Canvas, box: Rect, cards: Sequence[Card], width: float, height: float, size: float = 13
) -> None:
    """Cards of up to this width and height."""
    for cell, card in zip(box.pack(len(cards), width, height), cards, strict=True):
        draw_card(canvas, cell, card, size)


def caption(canvas: Canvas, box: Rect, text: str) -> Rect:
    """Write a small heading, and return the room below it."""
    line, rest = box.cut_top(16, 2)
    canvas.text(line, text, 12, FAINT, align="left")
    return rest


def panel(canvas: Canvas, box: Rect, heading: str) -> Rect:
    canvas.rectangle(box, PANEL, EDGE)
    return caption(canvas, box.inset(8, 6), heading)


def seat_token(canvas: Canvas, box: Rect, seat: int, label: str = "") -> None:
    """A disc in a seat's colour, with its number or another label."""
    fill, ink = _SEAT_COLOURS[seat]
    disc = box.square()
    canvas.ellipse(disc, fill, INK)
    canvas.text(disc.inset(-2), label or str(seat), disc.height * 0.5, ink, bold=True)


def seat_panel(
    canvas: Canvas, scene: Scene, box: Rect, seat: int, score: str, choices: Sequence[Choice] = ()
) -> Rect:
    """A seat's place at the table, with a dark heading if it is to act. Return the room inside."""
    won = includes(scene.state.winners, seat)
    stressed = won or scene.to_act == seat
    canvas.rectangle(box, PANEL, INK if stressed else EDGE, 2 if stressed else 1)
    heading, rest = box.cut_top(HEADING)
    if stressed:
        canvas.rectangle(heading, INK)
    ink = WHITE if stressed else INK
    token, words = heading.inset(6, 1).cut_left(22, 5)
    seat_token(canvas, token, seat)
    name = ("★ " if won else "") + agent_name(seat) + (" (you)" if scene.person == seat else "")
    label = scene.labels[seat] if scene.labels and scene.person != seat else ""
    points, words = words.cut_right(words.width * 0.34 if score else 0)
    if label:
        words, below = words.cut_top(16)
        canvas.text(below, short_label(label), 11, ink, align="left", top=True)
    canvas.text(words, name, 14, ink, bold=True, align="left")
    canvas.text(points, score, 15, ink, bold=True, align="right")
    canvas.spot(heading, "\n".join(filter(None, (name, label, score))), choices)
    return rest.inset(8, 6)
