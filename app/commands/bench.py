"""`vexzoo bench`: the standard benchmark."""

import argparse
import itertools
import sys
from contextlib import redirect_stdout

from vexzoo.benchmarks import bench
from vexzoo.benchmarks.arenas.results import matches_in
from vexzoo.benchmarks.arenas.standard import PARTS, VERSIONS
from vexzoo.commands.arena import (
    AGENT_HELP,
    add_run_config,
    first_errors,
    matches_table,
    run_config_of,
    time_of,
)
from vexzoo.commands.shared import game_help, show, show_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    opponents = [row.opponents[0] for row in VERSIONS[max(VERSIONS)] if row.part == "default"]
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--game", help=f"{game_help()} (default: the built-in four)")
    parser.add_argument(
        "--version", type=int, help=f"version of the benchmark (default: {max(VERSIONS)})"
    )
    parser.add_argument(
        "--parts",
        nargs="+",
        metavar="PART",
        help=f"some of {' '.join(PARTS)} (default: all that the agent can play)",
    )
    parser.add_argument(
        "--deals", type=int, help="most deals per match; the result is then not standard"
    )
    parser.add_argument(
        "--opponents",
        nargs="+",
        metavar="AGENT",
        help=f"some of {' '.join(opponents)}; the result is then not standard",
    )
    add_run_config(parser)


def run(arguments: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):  # whatever the agent prints
        results = bench(
            arguments.agent,
            arguments.game,
            version=arguments.version,
            parts=arguments.parts,
            deals=arguments.deals,
            opponents=arguments.opponents,
            **run_config_of(arguments),
        )
    if arguments.json:
        show_json(results)
        return
    version, is_standard = results["benchmark"]["version"], results["benchmark"]["standard"]
    show(f"vexzoo benchmark {version}" + ("" if is_standard else ": NOT STANDARD"), "")
    part_of = results["benchmark"].get("parts", {})
    games = {each["setting"]: each["rules"]["game"] for each in results["settings"]}
    by_part = itertools.groupby(
        matches_in(results), lambda row: (games[row.setting], part_of.get(row.setting, "default"))
    )
    for (game, part), group in by_part:
        rows = list(group)
        fair = (
            "" if part == "players" and len(rows) > 1 else f"the fair share is {rows[0].fair:.1%}; "
        )
        time = time_of(results, rows[0].setting, rows[0].agent)
        table = matches_table(rows, f"{game}, {PARTS[part]}: {fair}{time} per decision")
        show(table.rich(), *first_errors(rows))
    for each in results["benchmark"].get("left_out", []):
        show(f"Left out: {each['setting']} ({each['reason']})")
