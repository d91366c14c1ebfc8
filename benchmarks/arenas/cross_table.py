"""The picture of a cross-table."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vexzoo.benchmarks.arenas.payoffs import agents_of, cross_table
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.files import PathLike, replacing
from vexzoo.envs.core.spec.records import Array

_LONGEST_LABEL = 32
_CELL_INCHES = 0.8
_MOST_WITH_NUMBERS = 16


def draw_setting(path: PathLike, results: Mapping[str, Any], setting: str) -> None:
    """Draw the cross-table of one setting of an arena."""
    rows = [row for row in results["matches"] if row["setting"] == setting]
    title = f"{setting}: {rows[0]['games']:,} games a match, with 95% intervals"
    shares, *ends = (cross_table(rows, key) for key in ("share", "low", "high"))
    fair, intervals = rows[0]["fair"], np.stack(ends, axis=2)
    draw_cross_table(path, agents_of(rows), shares, fair, title=title, intervals=intervals)


def draw_cross_table(
    path: PathLike,
    labels: Sequence[str],
    shares: Array,
    fair: float,
    *,
    title: str = "",
    intervals: Array | None = None,
) -> None:
    """Draw `shares[i, j]`: one i against a table of j. NaN leaves a cell empty.

    `intervals[i, j]` is the pair (low, high). The path's suffix picks the format.
    """
    figures = import_extra("matplotlib.figure", "plot", "the picture of a cross-table")
    colours = import_extra("matplotlib.colors", "plot", "the picture of a cross-table")
    side = _CELL_INCHES * min(max(len(labels), 3), _MOST_WITH_NUMBERS)
    figure = figures.Figure(figsize=(side + 2, side + 1))
    axes = figure.subplots()
    scale = colours.TwoSlopeNorm(100 * fair, 0, 100)
    percents = 100 * np.asarray(shares, np.float64)
    image = axes.imshow(percents, cmap="RdBu", norm=scale)
    figure.colorbar(image, label=f"win share, % (fair: {100 * fair:.3g})", shrink=0.8)
    _label_axes(axes, labels, title)
    if len(labels) <= _MOST_WITH_NUMBERS:
        for row, column in np.argwhere(~np.isnan(percents)):
            ink = "white" if abs(scale(percents[row, column]) - 0.5) > 0.3 else "black"
            style = {"ha": "center", "va": "center", "color": ink}
            axes.text(column, row, f"{percents[row, column]:.1f}", **style)
            if intervals is not None:
                low, high = 100 * intervals[row, column]
                axes.text(column, row + 0.25, f"{low:.1f}–{high:.1f}", fontsize=7, **style)
    with replacing(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in another script
        figure.savefig(temporary, dpi=150, bbox_inches="tight")


def _label_axes(axes: Any, labels: Sequence[str], title: str) -> None:
    # The end of a path tells runs apart, so a long label loses its start.
    short = [
        each if len(each) <= _LONGEST_LABEL else "…" + each[-_LONGEST_LABEL:] for each in labels
    ]
    places = range(len(labels))
    # Without `parse_math=False`, text between dollar signs would be read as a formula.
    axes.set_xticks(places, short, rotation=35, ha="right", parse_math=False)
    axes.set_yticks(places, short, parse_math=False)
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.set_xlabel("against a table of")
    axes.set_ylabel("one seat of")
