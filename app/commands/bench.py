"""`vexzoo bench`: the standard benchmark."""

import argparse
import sys
from contextlib import redirect_stdout

from vexzoo.benchmarks import bench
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
    firsts = {row["setting"]: row for row in reversed(results["matches"])}  # the agent's own rows
    for setting, row in reversed(firsts.items()):
        table = matches_table(results, setting, f"; {time_of(results, row)} per decision")
        show(table.rich(), *first_errors(results, setting))
