"""`vexzoo arena`: fair matches among agents. `vexzoo bench` shares its flags and its table."""

import argparse
import inspect
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from vexzoo.benchmarks import arena
from vexzoo.benchmarks.arenas.luck import DEFAULT_PLAYOUTS
from vexzoo.benchmarks.arenas.results import MatchResult, matches_in
from vexzoo.benchmarks.arenas.running import ON_AGENT_ERROR, Results
from vexzoo.benchmarks.tables import Table
from vexzoo.commands.shared import (
    add_game,
    add_json,
    add_seed,
    options_and_sweep,
    show,
    show_json,
)

AGENT_HELP = "random, heuristic, search:N, pretrained, a policy, a run, or module:Class"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("agents", metavar="AGENT", nargs="+", help=AGENT_HELP)
    parser.add_argument("--games", type=int, default=1000, help="games per match (default: 1000)")
    parser.add_argument("--lineup", action="store_true", help="seat all the agents at one table")
    parser.add_argument("--anchor", metavar="LABEL", help="the agent whose rating is 0")
    add_seed(parser)
    add_run_config(parser)
    parser.epilog = "Sweep an option with commas: -o num_players=2,3,4"


def add_run_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reduce-variance",
        nargs="?",
        const=True,
        default=False,
        metavar="AGENT",
        help="subtract the luck, as measured by playouts; AGENT is a cheap agent that replaces "
        "expensive ones in the playouts",
    )
    parser.add_argument(
        "--playouts", type=int, help=f"playouts per evaluated move (default: {DEFAULT_PLAYOUTS})"
    )
    parser.add_argument("--out", metavar="FOLDER", help="keep the results here, and resume from it")
    parser.add_argument(
        "--same-agents",
        action="store_true",
        help="resume without checking stored games, for agents that do not repeat themselves",
    )
    parser.add_argument("--record", action="store_true", help="keep a replay of every game")
    parser.add_argument("--workers", type=int, help="number of processes (default: one per core)")
    parser.add_argument(
        "--ray",
        nargs="?",
        const=True,
        default=False,
        metavar="ADDRESS",
        help="play on a Ray cluster",
    )
    parser.add_argument(
        "--on-agent-error",
        choices=ON_AGENT_ERROR,
        default="raise",
        help="whether an agent's error or illegal action stops the arena, or forfeits that game",
    )
    add_json(parser)


def run_config_of(arguments: argparse.Namespace) -> dict[str, Any]:
    names: tuple[str, ...] = "out", "record", "workers", "ray", "on_agent_error", "same_agents"
    names += "reduce_variance", "playouts"
    return {name: getattr(arguments, name) for name in names} | {"progress": True}


def run(arguments: argparse.Namespace) -> None:
    options, sweep = options_and_sweep(arguments, inspect.signature(arena).parameters)
    names = "games", "seed", "lineup", "anchor"
    flags = {name: getattr(arguments, name) for name in names} | run_config_of(arguments)
    with redirect_stdout(sys.stderr):  # whatever an agent prints
        results = arena(arguments.game, arguments.agents, sweep=sweep, **flags, **options)
    if arguments.json:
        show_json(results)
        return
    for setting in (each["setting"] for each in results["settings"]):
        rows = [row for row in matches_in(results) if row.setting == setting]
        table = matches_table(rows, f"{setting}: the fair share is {rows[0].fair:.1%}")
        show(table.rich(), _ratings_table(results, setting).rich(), *first_errors(rows))


def matches_table(rows: Sequence[MatchResult], title: str) -> Table:
    """A line for each row, and only the columns that have something to say."""
    cells = [_cells(row) for row in rows]
    optional = {
        ("players", "fair %"): len({row.fair for row in rows}) > 1,
        ("plain %", "plain interval"): rows[0].plain_share is not None,
        ("forfeits", "opponents' forfeits"): any(r.forfeits or r.opponent_forfeits for r in rows),
        ("bad answers",): any(row.answers for row in rows),
    }
    hidden = {name for names, is_shown in optional.items() if not is_shown for name in names}
    names = [name for name in cells[0] if name not in hidden]
    return Table(names[:2], names[2:], [[line[name] for name in names] for line in cells], title)


def _cells(row: MatchResult) -> dict[str, str]:
    def percent(share: float | None, digits: int = 1) -> str:
        return "-" if share is None else f"{100 * share:.{digits}f}"

    return {
        "agent": row.agent + (f" ({len(row.by_seed)} seeds)" if row.by_seed else ""),
        "against": ", ".join(dict.fromkeys(row.opponents)),
        "players": str(len(row.by_turn_order)),
        "fair %": percent(row.fair),
        "games": f"{row.games:,}",
        "win %": percent(row.share),
        "95% interval": f"{percent(row.low)}–{percent(row.high)}",
        "plain %": percent(row.plain_share),
        "plain interval": f"{percent(row.plain_low)}–{percent(row.plain_high)}",
        "score": f"{row.mean_score:.1f}",
        "steps": f"{row.mean_steps:.0f}",
        "truncated": f"{row.truncated:,}",
        "by turn order": " ".join(percent(each, 0) for each in row.by_turn_order),
        "forfeits": f"{row.forfeits:,}",
        "opponents' forfeits": f"{row.opponent_forfeits:,}",
        "bad answers": f"{row.bad_answers:,} of {row.answers:,}",
    }


def first_errors(rows: Sequence[MatchResult]) -> list[str]:
    """Why each agent first forfeited a game."""
    errors: dict[str, str] = {}
    for row in (each for each in rows if each.first_error is not None):
        errors.setdefault(row.agent, f"First forfeit: {row.first_error}")
    return list(errors.values())


def _ratings_table(results: Results, setting: str) -> Table:
    nash = {row["agent"]: row for row in results.get("nash", []) if row["setting"] == setting}
    has_nash = len(nash) > 2  # between two agents it repeats their match
    nash_columns = ["Nash weight %", "Nash average %"] * has_nash
    table = Table(["agent"], ["rating", "95% interval", *nash_columns, "time per decision"])
    for row in results["ratings"]:
        if row["setting"] == setting:
            cells = [f"{row['rating']:z.0f}", f"{row['low']:z.0f} to {row['high']:z.0f}"]
            if has_nash:
                cells += [f"{100 * nash[row['agent']][key]:.1f}" for key in ("weight", "average")]
            table.rows.append([row["agent"], *cells, time_of(results, setting, row["agent"])])
    return table


def time_of(results: Results, setting: str, agent: str) -> str:
    """The mean time that an agent took for a decision."""
    timing = {(each["setting"], each["agent"]): each for each in results["timing"]}
    seconds = timing[setting, agent]["seconds_a_decision"]
    if seconds is None:
        return "-"
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"
