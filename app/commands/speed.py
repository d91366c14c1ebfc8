"""`vexzoo speed`."""

import argparse
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType

from vexzoo import benchmarks, envs
from vexzoo.benchmarks.tables import Table
from vexzoo.benchmarks.throughput.chart import draw_speed
from vexzoo.benchmarks.throughput.report import SECTIONS, processor_of
from vexzoo.commands.shared import add_json, add_seed, game_help, show, show_json
from vexzoo.envs.common.files import write_json
from vexzoo.envs.common.outputs import checked_folder, checked_output
from vexzoo.training.speed_paths import training_speed_paths, vec_speed_paths

_FILES = "speed.json", "speed.png"
_CAVEAT = (
    "No other suite has our games, so these are ratios to the nearest games that they do have. "
    "A step is one player's decision."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "games", metavar="GAME", nargs="*", help=f"{game_help()} (default: the built-in four)"
    )
    parser.add_argument(
        "--only",
        default=",".join(SECTIONS),
        help="sections to measure, with commas (default: %(default)s)",
    )
    parser.add_argument(
        "--rounds", type=int, default=7, help="how often each workload is timed (default: 7)"
    )
    parser.add_argument("--out", metavar="FOLDER", help="a folder for speed.json and speed.png")
    parser.add_argument("--overwrite", action="store_true", help="replace those files")
    add_seed(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    _checked_files(arguments)
    # One line per stage and no spinner, whose thread would disturb the timing.
    console = Console(stderr=True, markup=False, highlight=False)
    report = benchmarks.speed(
        arguments.games or envs.GAMES,
        sections=arguments.only.split(","),
        rounds=arguments.rounds,
        seed=arguments.seed,
        vec_makers=vec_speed_paths,
        training_makers=training_speed_paths,
        progress=console.print,
    )
    show_json(report) if arguments.json else show(*_tables(report), *_notes(report))
    if files := _checked_files(arguments):  # again, as minutes have passed
        write_json(files[0], report)
        draw_speed(report, files[1])


def _checked_files(arguments: argparse.Namespace) -> list[Path]:
    if arguments.out is None:
        return []
    folder, remedy = checked_folder(arguments.out), "choose another folder, or add --overwrite"
    return [checked_output(folder / name, arguments.overwrite, remedy) for name in _FILES]


def _spread(row: dict[str, float], pattern: str) -> list[str]:
    return [f"{row['median']:{pattern}}", f"{row['low']:{pattern}} to {row['high']:{pattern}}"]


def _tables(report: dict[str, Any]) -> list[RenderableType]:
    sizes = {"floats": "floats", "actions": "actions", "steps_a_game": "steps per game"}
    rates = Table(["game", "workload"], ["steps per second", "range", *sizes.values()])
    for row in report["rates"]:
        cells = [f"{row[key]:,.0f}" if row[key] else "" for key in sizes]
        rates.rows.append([row["game"], row["path"], *_spread(row, ",.0f"), *cells])
    ratios = Table(["game", "workload", "against"], ["ratio", "range"])
    for row in report["ratios"]:
        ratios.rows.append([row["game"], row["path"], row["to"], *_spread(row, ".2f")])
    memory = Table(["game"], ["games in the batch", "bytes per game"])
    for row in report["memory"]:
        memory.rows.append([row["game"], f"{row['games']:,}", f"{row['bytes_a_game']:,}"])
    start = Table(["game"], ["seconds to the first step: cold cache", "warm cache", "range"])
    for row in report["start"]:
        cold = f"{row['cold_seconds']:.1f}"
        start.rows.append([row["game"], cold, *_spread(row["warm_seconds"], ".2f")])
    return [table.rich() for table in (rates, ratios, memory, start) if table.rows]


def _notes(report: dict[str, Any]) -> list[str]:
    return [
        _CAVEAT,
        f"Medians of {report['rounds']} rounds; {processor_of(report)}.",
        *(
            f'Missing: {name} ({cause}); the extras "peers" and "train" bring all.'
            for name, cause in report["missing"].items()
        ),
    ]
