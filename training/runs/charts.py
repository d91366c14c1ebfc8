"""Pictures of learning curves and ratings."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.files import replacing
from vexzoo.training.runs.record import CrossTable, RunRecord
from vexzoo.training.runs.summary import label_of, pooled

_MILLION = 1e6


def new_figure(width: float, height: float) -> Any:
    figures = import_extra("matplotlib.figure", "plot", "a learning curve")
    return figures.Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Any, path: Path) -> None:
    for text in figure.findobj(lambda each: hasattr(each, "set_parse_math")):
        text.set_parse_math(False)  # dollar signs in a label are no formula
    with replacing(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in another script
        figure.savefig(temporary, dpi=100)


def plot_curve(
    axes: Any, records: Sequence[RunRecord], place: int, label: str, **style: Any
) -> None:
    """The mean of these seeds against the opponent at `place`, with its 95% band."""
    points = list(zip(*(record.curve for record in records), strict=False))
    steps = [seeds[0].steps / _MILLION for seeds in points]
    results = [pooled([point.results[place] for point in seeds]) for seeds in points]
    (line,) = axes.plot(steps, [100 * each.share for each in results], label=label, **style)
    band = [100 * each.low for each in results], [100 * each.high for each in results]
    axes.fill_between(steps, *band, color=line.get_color(), alpha=0.15, linewidth=0)


def frame_curves(axes: Any, title: str, fair: float) -> None:
    axes.axhline(100 * fair, color="grey", linestyle=":", label="fair share")
    axes.set(title=title, xlabel="million steps", ylabel="win share, %")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)


def draw_curves(path: Path, records: Sequence[RunRecord]) -> None:
    """The learning curves of one run, or of the mean of several seeds."""
    figure, first = new_figure(7, 4.2), records[0]
    axes = figure.subplots()
    results = first.curve[0].results
    for place, result in enumerate(results):
        plot_curve(axes, records, place, f"against {result.opponent}")
    seeds = f", {len(records)} seeds" if len(records) > 1 else ""
    frame_curves(axes, f"{first.rules['game']}: {label_of(first)}{seeds}", results[0].fair)
    axes.legend()
    save_figure(figure, path)


def draw_ratings(path: Path, table: CrossTable, title: str) -> None:
    figure, count = new_figure(7, 4.2), len(table.steps)
    axes = figure.subplots()
    steps = [each / _MILLION for each in table.steps]
    axes.plot(steps, table.ratings[:count], marker="o", label="snapshots")
    for place in range(count, len(table.labels)):
        style = {"color": f"C{place - count + 1}", "linestyle": "--"}
        axes.axhline(table.ratings[place], label=table.labels[place], **style)
    axes.set(title=title, xlabel="million steps", ylabel="rating (Elo scale)")
    axes.grid(alpha=0.3)
    axes.legend()
    save_figure(figure, path)
