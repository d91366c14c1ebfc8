"""Pictures of learning curves and ratings."""

from collections.abc import Sequence
from pathlib import Path

from vexzoo.benchmarks.plots import frame_curves, new_figure, plot_curve, save_figure
from vexzoo.benchmarks.stats.intervals import over_seeds
from vexzoo.training.runs.record import CrossTable, RunRecord
from vexzoo.training.runs.summary import label_of

_MILLION = 1e6


def draw_curves(path: Path, records: Sequence[RunRecord]) -> None:
    """The learning curves of one run, or of the mean of several seeds."""
    figure, first = new_figure(7, 4.2), records[0]
    axes = figure.subplots()
    results = first.curve[0].results
    points = list(zip(*(record.curve for record in records), strict=False))  # [checkpoint][seed]
    steps = [of_seeds[0].steps / _MILLION for of_seeds in points]
    for index, result in enumerate(results):
        shares = [over_seeds([point.results[index] for point in of_seeds]) for of_seeds in points]
        plot_curve(axes, steps, shares, label=f"against {result.opponent}")
    seeds = f", {len(records)} seeds" if len(records) > 1 else ""
    frame_curves(axes, f"{first.rules['game']}: {label_of(first)}{seeds}", results[0].fair)
    axes.legend()
    save_figure(figure, path)


def draw_ratings(path: Path, table: CrossTable, title: str) -> None:
    figure, count = new_figure(7, 4.2), len(table.steps)
    axes = figure.subplots()
    steps = [each / _MILLION for each in table.steps]
    axes.plot(steps, table.ratings[:count], marker="o", label="snapshots")
    for index in range(count, len(table.labels)):
        style = {"color": f"C{index - count + 1}", "linestyle": "--"}
        axes.axhline(table.ratings[index], label=table.labels[index], **style)
    axes.set(title=title, xlabel="million steps", ylabel="rating (Elo scale)")
    axes.grid(alpha=0.3)
    axes.legend()
    save_figure(figure, path)
