"""The canvas that every game's `picture.py` draws on, and its colours."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from vexzoo.envs.core.rendering.fonts import SCALE
from vexzoo.envs.core.rendering.lettering import fits, lettering
from vexzoo.envs.core.rendering.rectangles import Point, Rect

WIDTH, HEIGHT = 1280, 800

# Colour never tells anything alone: a number, a word or a shape always goes with it.
TABLE, PANEL, WHITE = "#e9e3d5", "#f9f6ee", "#ffffff"
INK, FAINT, EDGE, SLATE = "#22252b", "#5d6068", "#b5ad9a", "#46506a"
BLUE, ORANGE, YELLOW, LILAC, GREY = "#cde4f7", "#fbd0a5", "#fdf0a0", "#e2d7f1", "#dddad2"
MARK = "#8a1fa8"

Choice = tuple[int, int]  # a kind of move, and the index within its block


class Spot(NamedTuple):
    """A part of the picture that explains itself, and that stands for these moves if legal."""

    box: Rect
    tip: str
    choices: tuple[Choice, ...]
    stand_ins: tuple[Choice, ...]  # the moves of an interchangeable piece, which a click means too
    piece: int | None  # its number, if it is picked together with others; see `Canvas.combine`


def _plain(choices: Iterable[Choice]) -> tuple[Choice, ...]:
    return tuple((int(move), int(index)) for move, index in choices)


def _corners(box: Rect) -> tuple[int, int, int, int]:
    left, top = round(box.x * SCALE), round(box.y * SCALE)
    right, bottom = round(box.right * SCALE) - 1, round(box.bottom * SCALE) - 1
    return left, top, max(left, right), max(top, bottom)


class Canvas:
    def __init__(self) -> None:
        self.sharp = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), TABLE)
        self.spots: list[Spot] = []  # later ones lie on top
        self.combinations: dict[tuple[int, ...], tuple[Choice, ...]] = {}
        self.instruction = ""  # for picking the pieces of a combination
        self.only_listed: set[int] = set()  # kinds of move that a click lists, but never picks
        self.cut_off: list[str] = []  # the texts that did not fit
        self._pen = ImageDraw.Draw(self.sharp)

    def image(self) -> Image.Image:
        return self.sharp.reduce(SCALE)

    def rectangle(
        self,
        box: Rect,
        fill: str | None,
        edge: str | None = None,
        thickness: float = 1,
        radius: float = 6,
    ) -> None:
        radius = min(radius, box.width / 3, box.height / 3)
        width = round(thickness * SCALE)
        self._pen.rounded_rectangle(_corners(box), round(radius * SCALE), fill, edge, width)

    def ellipse(self, box: Rect, fill: str, edge: str | None = None) -> None:
        self._pen.ellipse(_corners(box), fill, edge, SCALE)

    def polygon(
        self, box: Rect, shares: Sequence[Point], fill: str, edge: str | None = None
    ) -> None:
        """A shape whose corners are given as shares of the box."""
        points = [(x * SCALE, y * SCALE) for x, y in (box.at(*share) for share in shares)]
        self._pen.polygon(points, fill)
        if edge:
            self._pen.line([*points, points[0]], edge, SCALE)

    def line(self, start: Point, end: Point, colour: str, thickness: float = 2) -> None:
        self._pen.line([each * SCALE for each in (*start, *end)], colour, round(thickness * SCALE))

    def fits(self, box: Rect, text: str, bold: bool = False) -> bool:
        """Whether the text fits whole, in the smallest lettering."""
        return fits(text, int(box.width), int(box.height), bold)

    def text(
        self,
        box: Rect,
        text: str,
        size: float = 14,
        colour: str = INK,
        *,
        bold: bool = False,
        align: str = "centre",
        top: bool = False,
    ) -> None:
        """Text that stays in its box: it wraps, shrinks, narrows, and at last is cut off."""
        width, height = max(1, int(box.width)), int(box.height)
        mask, whole = lettering(text, width, height, int(size), bold, align)
        spare = 0 if top else box.height * SCALE - mask.height
        self.sharp.paste(colour, (round(box.x * SCALE), round(box.y * SCALE + spare / 2)), mask)
        if not whole:
            self.cut_off.append(text)

    def mark(self, box: Rect) -> None:
        """Frame what the last move touched."""
        self.rectangle(box.inset(-2), None, MARK, 3, 8)
        corner = Rect(box.right - 5, box.y - 7, 12, 12)
        self.polygon(corner, [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)], MARK, WHITE)

    def spot(
        self,
        box: Rect,
        tip: str,
        choices: Iterable[Choice] = (),
        *,
        stand_ins: Iterable[Choice] = (),
        piece: int | None = None,
    ) -> None:
        self.spots.append(Spot(box, tip, _plain(choices), _plain(stand_ins), piece))

    def combine(self, instruction: str, moves: Mapping[tuple[int, ...], Iterable[Choice]]) -> None:
        """Say which moves each set of pieces stands for, when just those are picked."""
        self.instruction = instruction
        self.combinations = {pieces: _plain(choices) for pieces, choices in moves.items()}
