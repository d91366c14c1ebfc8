"""Measuring and drawing one line of text.

Pillow sets a line that DejaVu Sans covers. It has no font fallback, so any other line is set by
Matplotlib, which is far slower, and takes each letter from the first font that has it.
"""

import functools
import unicodedata
import warnings
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

SCALE = 2  # Pillow does not smooth shapes, so all is drawn this much larger and then reduced

_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")
_REGULAR, _BOLD = str(_FOLDER / "DejaVuSans.ttf"), str(_FOLDER / "DejaVuSans-Bold.ttf")
# What Linux, macOS and Windows have for other scripts. Matplotlib's `font.family` comes first.
_FALLBACK_FAMILIES = (
    *("Noto Sans CJK JP", "Noto Sans JP", "Noto Sans SC", "Noto Sans KR", "Source Han Sans"),
    *("IPAexGothic", "IPAGothic", "TakaoGothic", "VL Gothic", "NanumGothic"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Thai"),
    *("Hiragino Sans", "PingFang SC", "Apple SD Gothic Neo", "Arial Unicode MS"),
    *("Yu Gothic", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    *("FreeSerif", "Unifont"),
)
_MISSING = "□"
_SUBPIXELS = 64  # FreeType's unit
_POINTS_AN_INCH = 72  # at this resolution, a point is a pixel


class Font(NamedTuple):
    size: int
    bold: bool

    @property
    def path(self) -> str:
        return _BOLD if self.bold else _REGULAR


@functools.cache
def _letters_of(path: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path).get_charmap()))


@functools.cache
def _fallbacks() -> tuple[str, ...]:
    """The same for both weights, so that a name has the same letters in each."""
    installed = set(font_manager.get_font_names())
    families = [*matplotlib.rcParams["font.family"], *_FALLBACK_FAMILIES]
    wanted = [font_manager.FontProperties(family=[name]) for name in families if name in installed]
    return _REGULAR, _BOLD, *map(font_manager.findfont, wanted)


@functools.cache
def _warn_of_missing_letters() -> None:
    """The cache limits this to one warning per process."""
    warnings.warn(
        f"no font has some letters of these names, so the pictures show {_MISSING} for them. "
        "Install a font for their script (for Japanese, Chinese and Korean: Noto Sans CJK, in "
        "Debian and Ubuntu fonts-noto-cjk), and then refresh Matplotlib's list of fonts by "
        f"deleting {Path(matplotlib.get_cachedir(), 'fontlist-*.json')}",
        stacklevel=1,
    )


@functools.cache
def _glyph_for(letter: str) -> str:
    if unicodedata.category(letter) in ("Cf", "Cs"):
        return ""
    if letter == "\n" or letter in _letters_of(_REGULAR):
        return letter
    if letter.isspace() or unicodedata.category(letter) == "Cc":
        return " "
    if any(letter in _letters_of(path) for path in _fallbacks()):
        return letter
    _warn_of_missing_letters()
    return _MISSING


def settable(text: str) -> str:
    """The text with a box for each letter that no font has."""
    return "".join(map(_glyph_for, text))


@functools.lru_cache(256)
def _own(font: Font) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font.path, font.size * SCALE)


def _with_fallbacks(font: Font) -> FT2Font:
    chain = font_manager.get_font([font.path, *_fallbacks()])  # which keeps one for each thread
    chain.set_size(font.size * SCALE, _POINTS_AN_INCH)
    return chain


@functools.lru_cache(16384)
def _advance(font: Font, letter: str) -> float:
    """Letters are measured singly, as a text is fitted by trying many lines of it."""
    chain, widths = _with_fallbacks(font), []
    for probe in (f"|{letter}|", "||"):  # between bars, as a width counts only what has ink
        chain.set_text(probe)
        widths.append(chain.get_width_height()[0])
    return (widths[0] - widths[1]) / _SUBPIXELS


@functools.lru_cache(16384)
def line_width(font: Font, line: str) -> float:
    if _letters_of(font.path).issuperset(line):
        return _own(font).getlength(line) / SCALE
    return sum(_advance(font, letter) for letter in line) / SCALE


def write_line(mask: Image.Image, font: Font, line: str, left: float, middle: float) -> None:
    """Draw a `settable` line. `left` and `middle` are in the mask's pixels."""
    ascent, descent = _own(font).getmetrics()
    baseline = middle + (ascent - descent) / 2
    if _letters_of(font.path).issuperset(line):
        ImageDraw.Draw(mask).text((left, baseline), line, 255, _own(font), "ls")
        return
    chain = _with_fallbacks(font)
    chain.set_text(line)
    chain.draw_glyphs_to_bitmap()
    ink = Image.fromarray(chain.get_image())
    rise = (chain.get_width_height()[1] - chain.get_descent()) / _SUBPIXELS
    start = left + chain.get_bitmap_offset()[0] / _SUBPIXELS
    mask.paste(255, (round(start), round(baseline - rise) - 1), ink)  # the ink has a margin of 1
