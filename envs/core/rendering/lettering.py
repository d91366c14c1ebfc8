"""Lettering: finding a font that has a text's letters, and fitting the text into a box."""

import functools
import unicodedata
from pathlib import Path
from typing import NamedTuple

import matplotlib
from anyascii import anyascii
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

SCALE = 2  # Pillow does not smooth shapes, so all is drawn this much larger and then reduced
SMALLEST = 10
_LEADING = 1.18
_NARROWING = 1.25  # how much wider than its box a text may be set, to be squeezed into it
_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")


class Lettering(NamedTuple):
    mask: Image.Image
    whole: bool  # nothing had to be cut off


class _Setting(NamedTuple):
    font: str
    size: int
    lines: list[str]
    measure: int  # the width that the lines were broken for
    whole: bool


@functools.cache
def _letters_of(font: str) -> frozenset[int]:
    return frozenset(FT2Font(font).get_charmap())


@functools.cache
def _system_font_with(letters: frozenset[int]) -> str | None:
    from matplotlib.font_manager import findSystemFonts  # slow, and seldom needed

    for path in sorted(findSystemFonts()):
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        real = font.scalable and "lastresort" not in font.family_name.lower().replace(" ", "")
        if real and all(font.get_char_index(letter) for letter in letters):
            return path
    return None


def font_for(text: str, bold: bool) -> tuple[str, str]:
    """A font, and the text as it can be set in it: what no font has is spelt in Latin letters."""
    text = "".join(letter for letter in text if unicodedata.category(letter) not in ("Cf", "Cs"))
    own = str(_FONTS / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"))
    needed, known = frozenset(map(ord, text)) - {ord("\n")}, _letters_of(own)
    if needed <= known:
        return own, text
    if found := _system_font_with(needed):
        return found, text
    return own, "".join(each if ord(each) in known else anyascii(each) for each in text)


@functools.lru_cache(256)
def _sized(font: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size * SCALE)


@functools.lru_cache(16384)
def _length(font: str, size: int, text: str) -> float:
    return _sized(font, size).getlength(text) / SCALE


def _longest_start(font: str, size: int, text: str, width: float) -> str:
    while len(text) > 1 and _length(font, size, text) > width:
        text = text[:-1]
    return text


def _wrapped(font: str, size: int, text: str, width: float) -> list[str]:
    """Lines that break between words. One may be too wide."""
    lines = []
    for paragraph in text.split("\n"):
        line, *words = paragraph.split(" ")
        for word in words:
            if _length(font, size, f"{line} {word}") > width:
                lines.append(line)
                line = word
            else:
                line = f"{line} {word}"
        lines.append(line)
    return lines


def _chopped(font: str, text: str, width: float) -> list[str]:
    """Lines of the smallest size that break inside words where they must."""
    lines = []
    for line in _wrapped(font, SMALLEST, text, width):
        while line:
            lines.append(_longest_start(font, SMALLEST, line, width))
            line = line[len(lines[-1]) :]
    return lines


@functools.lru_cache(4096)
def _fitted(text: str, width: int, height: int, largest: int, bold: bool) -> _Setting:
    font, text = font_for(text, bold)
    for measure in (width, int(width * _NARROWING)):
        for size in range(max(largest, SMALLEST), SMALLEST - 1, -1):
            lines = _wrapped(font, size, text, measure)
            low_enough = len(lines) * size * _LEADING <= height
            if low_enough and all(_length(font, size, line) <= measure for line in lines):
                return _Setting(font, size, lines, measure, whole=True)
    lines = _chopped(font, text, measure)
    kept = lines[: max(1, int(height / (SMALLEST * _LEADING)))]
    if kept != lines:
        kept[-1] = _longest_start(font, SMALLEST, kept[-1], measure - SMALLEST) + "…"
    return _Setting(font, SMALLEST, kept, measure, whole=kept == lines)


def fits(text: str, width: int, height: int, bold: bool) -> bool:
    return height >= SMALLEST * _LEADING and _fitted(text, width, height, SMALLEST, bold).whole


@functools.lru_cache(1024)
def lettering(text: str, width: int, height: int, size: int, bold: bool, align: str) -> Lettering:
    """The text at the largest size up to `size` that fits. `align` is left, centre or right."""
    font, size, lines, measure, whole = _fitted(text, width, height, size, bold)
    pitch = size * _LEADING * SCALE
    mask = Image.new("L", (measure * SCALE, round(pitch * len(lines)) + SCALE))
    share, anchor = {"left": (0, "lm"), "centre": (0.5, "mm"), "right": (1, "rm")}[align]
    pen = ImageDraw.Draw(mask)
    for place, line in enumerate(lines):
        where = mask.width * share, (place + 0.5) * pitch + SCALE / 2
        pen.text(where, line, 255, _sized(font, size), anchor)
    return Lettering(mask.resize((width * SCALE, mask.height)), whole)
