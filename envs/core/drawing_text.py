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
_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")


class Lettering(NamedTuple):
    mask: Image.Image
    whole: bool  # nothing had to be cut off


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
    """Lines that break between words; inside a word too, once the size cannot shrink."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in paragraph.split(" "):
            if line and _length(font, size, f"{line} {word}") > width:
                lines.append(line)
                line = ""
            line = f"{line} {word}" if line else word
            while size <= SMALLEST and (start := _longest_start(font, size, line, width)) != line:
                lines.append(start)
                line = line[len(start) :]
        lines.append(line)
    return lines


def _fitted(
    font: str, largest: int, text: str, width: int, height: int
) -> tuple[int, list[str], bool]:
    for size in range(max(largest, SMALLEST), SMALLEST - 1, -1):
        lines = _wrapped(font, size, text, width)
        room = int(height / (size * _LEADING))
        if len(lines) <= room and all(_length(font, size, line) <= width for line in lines):
            return size, lines, True
    kept = lines[: max(1, room)]
    if kept != lines:
        kept[-1] = _longest_start(font, SMALLEST, kept[-1], width - SMALLEST) + "…"
    return SMALLEST, kept, kept == lines


@functools.lru_cache(1024)
def lettering(text: str, width: int, height: int, size: int, bold: bool, align: str) -> Lettering:
    """The text at the largest size up to `size` that fits. `align` is left, centre or right."""
    font, text = font_for(text, bold)
    size, lines, whole = _fitted(font, size, text, width, height)
    pitch = size * _LEADING * SCALE
    mask = Image.new("L", (width * SCALE, round(pitch * len(lines)) + SCALE))
    share, anchor = {"left": (0, "lm"), "centre": (0.5, "mm"), "right": (1, "rm")}[align]
    pen = ImageDraw.Draw(mask)
    for place, line in enumerate(lines):
        where = mask.width * share, (place + 0.5) * pitch + SCALE / 2
        pen.text(where, line, 255, _sized(font, size), anchor)
    return Lettering(mask, whole)
