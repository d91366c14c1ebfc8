"""`vexzoo compare`: several methods in one table and one plot."""

import argparse
from typing import Any

from vexzoo.benchmarks import WinShare, compare
from vexzoo.benchmarks.comparing import X_AXES
from vexzoo.benchmarks.tables import Table
from vexzoo.commands.shared import add_json, show_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "methods",
        metavar="PATH",
        nargs="+",
        help="a run, a folder of seeds, or results of bench or arena; name it with PATH,label=NAME",
    )
    parser.add_argument(
        "--format",
        choices=("markdown", "latex", "csv"),
        default="markdown",
        help="format of the table (default: markdown)",
    )
    parser.add_argument("--plot", metavar="FILE", help="draw the learning curves: PNG, PDF or SVG")
    parser.add_argument(
        "--x-axis", choices=X_AXES, default="steps", help="the plot's x axis (default: steps)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the plot's file")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    flags = {name: getattr(arguments, name) for name in ("plot", "x_axis", "overwrite")}
    found = compare(arguments.methods, **flags)
    if arguments.json:
        show_json(found)
    elif arguments.format == "csv":
        print(_long_table(found).csv(), end="")
    else:
        table = _wide_table(found)
        print(table.latex() if arguments.format == "latex" else table.markdown(), end="")


def _long_table(found: dict[str, Any]) -> Table:
    """A row for each figure, unrounded. That of a difference has a `minus`."""
    names, figures = ["setting", "opponent", "method", "minus"], ["seeds", "games"]
    figures += ["share", "difference", "low", "high"]
    rows = found["results"] + found["differences"]
    return Table(names, figures, [[str(row.get(k, "")) for k in names + figures] for row in rows])


def _wide_table(found: dict[str, Any]) -> Table:
    """A row for each method and each difference, and a column for each opponent, in percent."""
    cells: dict[tuple[str, str], dict[tuple[str, str], str]] = {}
    for row in found["results"]:
        won = WinShare(*(row[key] for key in ("share", "low", "high", "fair", "games")))
        line = cells.setdefault((row["method"], str(row["seeds"])), {})
        line[row["setting"], row["opponent"]] = won.percent()
    for row in found["differences"]:
        lead, low, high = (f"{100 * row[key]:+z.1f}" for key in ("difference", "low", "high"))
        line = cells.setdefault((f"{row['method']} minus {row['minus']}", ""), {})
        line[row["setting"], row["opponent"]] = f"{lead} ({low} to {high})"
    matches = list(dict.fromkeys(match for line in cells.values() for match in line))
    is_one_setting = len({setting for setting, _ in matches}) == 1
    heads = [f"{'' if is_one_setting else f'{at}, '}against {opponent}" for at, opponent in matches]
    rows = [[*names, *(line.get(match, "") for match in matches)] for names, line in cells.items()]
    return Table(["method"], ["seeds", *heads], rows)
