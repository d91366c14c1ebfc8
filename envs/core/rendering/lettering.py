"""Lettering: fitting a text into a box."""

import functools
from typing import NamedTuple

from PIL import Image

from vexzoo.envs.core.rendering.fonts import SCALE, Font, line_width, settable, write_line

SMALLEST = 10
_LEADING = 1.18
_NARROWING = 1.25  # how much wider than its box a text may be set, to be squeezed into it


class Lettering(NamedTuple):
    mask: Image.Image
    whole: bool  # nothing had to be cut off


class _Setting(NamedTuple):
    font: Font
    lines: list[str]
    measure: int  # the width that the lines were broken for
    whole: bool


def _longest_start(font: Font, text: str, width: float) -> str:
    while len(text) > 1 and line_width(font, text) > width:
        text = text[:-1]
    return text


def _wrapped(font: Font, text: str, width: float) -> list[str]:
    """Lines that break between words. One may be too wide."""
    lines = []
    for paragraph in text.split("\n"):
        line, *words = paragraph.split(" ")
        for word in words:
            if line_width(font, f"{line} {word}") > width:
                lines.append(line)
                line = word
            else:
                line = f"{line} {word}"
        lines.append(line)
    return lines


def _chopped(font: Font, text: str, width: float) -> list[str]:
    """Lines that break inside words where they must."""
    lines = []
    for line in _wrapped(font, text, width):
        while line:
            lines.append(_longest_start(font, line, width))
            line = line[len(lines[-1]) :]
    return lines


@functools.lru_cache(4096)
def _fitted(text: str, width: int, height: int, largest: int, bold: bool) -> _Setting:
    text = settable(text)
    for measure in (width, int(width * _NARROWING)):
        for size in range(max(largest, SMALLEST), SMALLEST - 1, -1):
            font = Font(size, bold)
            lines = _wrapped(font, text, measure)
            low_enough = len(lines) * size * _LEADING <= height
            if low_enough and all(line_width(font, line) <= measure for line in lines):
                return _Setting(font, lines, measure, whole=True)
    font = Font(SMALLEST, bold)
    lines = _chopped(font, text, measure)
    kept = lines[: max(1, int(height / (SMALLEST * _LEADING)))]
    if kept != lines:
        kept[-1] = _longest_start(font, kept[-1], measure - SMALLEST) + "…"
    return _Setting(font, kept, measure, whole=kept == lines)


def fits(text: str, width: int, height: int, bold: bool) -> bool:
    return height >= SMALLEST * _LEADING and _fitted(text, width, height, SMALLEST, bold).whole


@functools.lru_cache(1024)
def lettering(text: str, width: int, height: int, size: int, bold: bool, align: str) -> Lettering:
    """The text at the largest size up to `size` that fits. `align` is left, centre or right."""
    font, lines, measure, whole = _fitted(text, width, height, size, bold)
    pitch = font.size * _LEADING * SCALE
    mask = Image.new("L", (measure * SCALE, round(pitch * len(lines)) + SCALE))
    share = {"left": 0, "centre": 0.5, "right": 1}[align]
    for index, line in enumerate(lines):
        left = (measure - line_width(font, line)) * share * SCALE
        write_line(mask, font, line, left, (index + 0.5) * pitch + SCALE / 2)
    return Lettering(mask.resize((width * SCALE, mask.height)), whole)
