"""Pictures of results. Users' labels stay text in them."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from vexzoo.benchmarks.stats.intervals import WinShare
from vexzoo.envs.common.arrays import Array
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.files import PathLike, replacing

_LONGEST_LABEL = 32
_CELL_INCHES = 0.8
_MOST_WITH_NUMBERS = 16


def new_figure(width: float, height: float) -> Any:
    figures = import_extra("matplotlib.figure", "plot", "a picture")
    return figures.Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Any, path: PathLike, dpi: int = 100) -> None:
    """The path's suffix picks the format."""
    for text in figure.findobj(lambda each: hasattr(each, "set_parse_math")):
        # Dollar signs in a label are no formula. Ticks that are still empty may get one.
        text.set_parse_math("$" not in text.get_text())
    with replacing(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in another script
        figure.savefig(temporary, dpi=dpi)


def plot_curve(axes: Any, x: Sequence[float], shares: Sequence[WinShare], **style: Any) -> Any:
    """Draw a learning curve in percent, with its 95% band, and return its line."""
    share, low, high = 100 * np.array([(each.share, each.low, each.high) for each in shares]).T
    (line,) = axes.plot(x, share, **style)
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    return line


def frame_curves(axes: Any, title: str, fair: float, x_label: str = "million steps") -> None:
    axes.axhline(100 * fair, color="grey", linestyle=":", label="fair share")
    axes.set(title=title, xlabel=x_label, ylabel="win share, %")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)


def draw_cross_table(
    path: PathLike, labels: Sequence[str], cells: Array, fair: float, title: str
) -> None:
    """Draw `cells[i, j]`: share, low and high of one i against a table of j. NaN is left empty."""
    side = _CELL_INCHES * min(max(len(labels), 3), _MOST_WITH_NUMBERS)
    figure, percents = new_figure(side + 4, side + 2), 100 * cells
    scale = import_extra("matplotlib.colors", "plot", "a picture").TwoSlopeNorm(100 * fair, 0, 100)
    axes = figure.subplots()
    image = axes.imshow(percents[:, :, 0], cmap="RdBu", norm=scale)
    figure.colorbar(image, label=f"win share, % (fair: {100 * fair:.3g})", shrink=0.8)
    # The end of a path tells runs apart, so a long label loses its start.
    short = ["…" * (len(each) > _LONGEST_LABEL) + each[-_LONGEST_LABEL:] for each in labels]
    axes.set_xticks(range(len(labels)), short, rotation=35, ha="right")
    axes.set_yticks(range(len(labels)), short)
    axes.set(xlabel="against a table of", ylabel="one seat of")
    figure.suptitle(title, fontsize=10)
    if len(labels) <= _MOST_WITH_NUMBERS:
        for row, column in np.argwhere(~np.isnan(percents[:, :, 0])):
            share, low, high = percents[row, column]
            ink = "white" if abs(scale(share) - 0.5) > 0.3 else "black"
            style = {"ha": "center", "va": "center", "color": ink}
            axes.text(column, row, f"{share:.1f}", **style)
            axes.text(column, row + 0.25, f"{low:.1f}–{high:.1f}", fontsize=7, **style)
    save_figure(figure, path, dpi=150)
