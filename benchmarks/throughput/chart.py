"""A chart of a speed report."""

from typing import Any

from vexzoo.benchmarks.plots import new_figure, save_figure
from vexzoo.benchmarks.throughput.report import processor_of
from vexzoo.envs.common.files import PathLike

_OURS, _PEER = "#0072b2", "#999999"
# Each panel: our workloads, and what the names of its peers hold.
_PANELS = {
    "AEC loop": (("aec",), ("PettingZoo",)),
    "With observations and masks": (("batch", "plain batch"), ("from Python", "Pgx")),
    "Playouts, without observations": (("playouts",), ("C++",)),
}


def _label(row: dict[str, Any]) -> str:
    return str(row["game"] or row["path"]) + (", plain" if row["path"] == "plain batch" else "")


def draw_speed(report: dict[str, Any], path: PathLike) -> None:
    figure = new_figure(8, 8)
    all_axes = figure.subplots(len(_PANELS), sharex=True, height_ratios=[5, 12, 6])
    for axes, (title, (ours, peers)) in zip(all_axes, _PANELS.items(), strict=True):
        rows = [row for row in report["rates"] if row["path"] in ours]
        rows += [row for row in report["rates"] if any(peer in row["path"] for peer in peers)]
        for index, row in enumerate(rows):
            spread = [[row["median"] - row["low"]], [row["high"] - row["median"]]]
            colour = _OURS if row["game"] else _PEER
            axes.errorbar(row["median"], -index, xerr=spread, fmt="o", color=colour)
        axes.set_yticks(range(0, -len(rows), -1), list(map(_label, rows)))
        axes.set(xscale="log", ylim=(0.4 - max(1, len(rows)), 0.6))
        axes.set_title(title, loc="left", fontsize=10)
        axes.grid(axis="x", alpha=0.3)
    all_axes[-1].set_xlabel("steps per second: median, lowest and highest round")
    figure.suptitle(processor_of(report), fontsize=10)
    save_figure(figure, path)
