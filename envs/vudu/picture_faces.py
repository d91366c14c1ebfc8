"""The signs on Vudù's dice, in the order of the default set's faces, and the Target."""

import math

from vexzoo.envs.authoring.drawing import INK, WHITE, Canvas, Point, Rect


def _mirrored(half: list[Point]) -> list[Point]:
    return half + [(1 - x, y) for x, y in reversed(half)]


def _star_point(corner: int) -> Point:
    reach, angle = 0.22 if corner % 2 else 0.52, corner * math.pi / 5
    return 0.5 + reach * math.sin(angle), 0.54 - reach * math.cos(angle)


def _eyes(canvas: Canvas, box: Rect, size: float) -> None:
    for middle in (0.36, 0.64):
        canvas.ellipse(box.part(middle - size / 2, 0.3, size, size * 1.2), INK)


def _pumpkin(canvas: Canvas, box: Rect) -> None:
    canvas.rectangle(box.part(0.43, 0.02, 0.14, 0.25), "#3d5a2a", radius=1)
    for width in (1, 0.64, 0.26):
        canvas.ellipse(box.part(0.5 - width / 2, 0.2, width, 0.76), "#f08a1d", INK)


def _skull(canvas: Canvas, box: Rect) -> None:
    canvas.rectangle(box.part(0.28, 0.6, 0.44, 0.38), "#f3ecd8", INK, radius=2)
    for across in (0.43, 0.57):
        canvas.line(box.at(across, 0.7), box.at(across, 0.96), INK, 1)
    canvas.ellipse(box.part(0.08, 0.02, 0.84, 0.76), "#f3ecd8", INK)
    _eyes(canvas, box, 0.2)


def _star(canvas: Canvas, box: Rect) -> None:
    canvas.polygon(box, [_star_point(corner) for corner in range(10)], "#f5d020", INK)


def _raven(canvas: Canvas, box: Rect) -> None:
    back = [(0, 0.22), (0.2, 0.12), (0.32, 0.05), (0.45, 0.13), (0.52, 0.3), (0.75, 0.48)]
    belly = [(1, 0.88), (0.66, 0.74), (0.42, 0.72), (0.25, 0.52), (0.2, 0.28)]
    canvas.polygon(box, back + belly, INK)
    canvas.ellipse(box.part(0.27, 0.14, 0.08, 0.08), WHITE)
    for across in (0.44, 0.56):
        canvas.line(box.at(across, 0.7), box.at(across - 0.05, 0.97), INK, 1.5)


def _bat(canvas: Canvas, box: Rect) -> None:
    top = [(0.5, 0.33), (0.42, 0.2), (0.39, 0.4), (0.2, 0.18), (0, 0.4)]
    bottom = [(0.02, 0.72), (0.14, 0.56), (0.24, 0.74), (0.35, 0.6), (0.5, 0.86)]
    canvas.polygon(box, _mirrored(top + bottom), "#5b3a8c", INK)


def _ghost(canvas: Canvas, box: Rect) -> None:
    head = [(0.5, 0.02), (0.34, 0.06), (0.22, 0.17), (0.15, 0.38)]
    hem = [(0.1, 0.98), (0.3, 0.8), (0.5, 0.98)]
    canvas.polygon(box, _mirrored(head + hem), "#bfe6f5", INK)
    _eyes(canvas, box, 0.12)


def draw_face(canvas: Canvas, box: Rect, face: int) -> None:
    (_pumpkin, _skull, _star, _raven, _bat, _ghost)[face](canvas, box)


def draw_target(canvas: Canvas, box: Rect) -> None:
    for ring, fill in enumerate(("#b84a00", WHITE, "#b84a00")):
        canvas.ellipse(box.inset(ring * box.width / 6), fill, INK if ring == 0 else None)
