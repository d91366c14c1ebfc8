"""`vexzoo bench`: the standard benchmark."""

import argparse
import sys
from contextlib import redirect_stdout

from vexzoo.benchmarks import bench
from vexzoo.benchmarks.arenas.results import matches_in
from vexzoo.benchmarks.arenas.standard import VERSIONS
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
    newest = VERSIONS[max(VERSIONS)]
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--game", help=f"{game_help()} (default: the built-in four)")
    parser.add_argument("--version", type=int, help=f"(default: the newest, {max(VERSIONS)})")
    parser.add_argument(
        "--deals", type=int, help="at most so many for each match; the result is not standard"
    )
    parser.add_argument(
        "--opponents",
        nargs="+",
        metavar="AGENT",
        help=f"some of {' '.join(newest.games_against)}; the result is not standard",
    )
    add_run_config(parser)


def run(arguments: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):  # whatever the agent prints
        results = bench(
            arguments.agent,
            arguments.game,
            version=arguments.version,
            deals=arguments.deals,
            opponents=arguments.opponents,
            **run_config_of(arguments),
        )
    if arguments.json:
        show_json(results)
        return
    version, is_standard = results["benchmark"]["version"], results["benchmark"]["standard"]
    show(f"vexzoo benchmark {version}" + ("" if is_standard else ": NOT STANDARD"), "")
    for setting in (each["setting"] for each in results["settings"]):
        rows = [row for row in matches_in(results) if row.setting == setting]
        time = time_of(results, setting, rows[0].agent)
        title = f"{setting}: the fair share is {rows[0].fair:.1%}; {time} per decision"
        show(matches_table(rows, title).rich(), *first_errors(rows))
