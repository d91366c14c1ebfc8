"""`vexzoo speed`."""

import argparse
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from vexzoo import benchmarks, envs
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
    parser.add_argument("--only", default=",".join(SECTIONS), help="some of: %(default)s")
    parser.add_argument("--rounds", type=int, default=7, help="how often each path is timed")
    parser.add_argument("--out", metavar="FOLDER", help="a folder for speed.json and speed.png")
    parser.add_argument("--overwrite", action="store_true", help="replace those files")
    add_seed(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    _checked_files(arguments)
    # A line a stage and no spinner, whose thread would disturb the timing.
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


def _tables(report: dict[str, Any]) -> list[Table]:
    rates = Table(
        "game", "workload", "steps a second", "spread", "floats", "actions", "steps a game"
    )
    for row in report["rates"]:
        sizes = [
            f"{row[key]:,.0f}" if row[key] else "" for key in ("floats", "actions", "steps_a_game")
        ]
        rates.add_row(row["game"], row["path"], *_spread(row, ",.0f"), *sizes)
    ratios = Table("game", "workload", "against", "ratio", "spread")
    for row in report["ratios"]:
        ratios.add_row(row["game"], row["path"], row["to"], *_spread(row, ".2f"))
    memory = Table("game", "games in the batch", "bytes a game")
    for row in report["memory"]:
        memory.add_row(row["game"], f"{row['games']:,}", f"{row['bytes_a_game']:,}")
    start = Table("game", "to the first step: cold cache, s", "warm cache, s", "spread")
    for row in report["start"]:
        start.add_row(
            row["game"], f"{row['cold_seconds']:.1f}", *_spread(row["warm_seconds"], ".2f")
        )
    return [table for table in (rates, ratios, memory, start) if table.row_count]


def _notes(report: dict[str, Any]) -> list[str]:
    return [
        _CAVEAT,
        f"Medians of {report['rounds']} rounds; {processor_of(report)}.",
        *(
            f'Missing: {name} ({cause}); the extras "peers" and "train" bring all.'
            for name, cause in report["missing"].items()
        ),
    ]
