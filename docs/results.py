"""Regenerates the tables and the picture of results.md from results/<game>.json.

With RUNS, it first adds the runs in RUNS/<game>/<name> to those files, and benchmarks them.
"""

import argparse
import dataclasses
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from vexzoo import benchmarks, envs
from vexzoo.benchmarks.arenas.standard import GAMES_AGAINST
from vexzoo.envs.common.files import write_bytes
from vexzoo.training.runs.charts import frame_curves, new_figure, plot_curve, save_figure
from vexzoo.training.runs.plan import seed_folders
from vexzoo.training.runs.record import Record, Result, read_record
from vexzoo.training.runs.summary import label_of, pooled

_DOCS = Path(__file__).parent
PAGE = _DOCS / "results.md"
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

_LEARNERS = ("ppo", "dqn", "selfplay", "pretrained")
_EXPLOITERS = ("exploit-heuristic", "exploit-pretrained", "exploit-flaw")
_SEARCH = "search:1000"
_SEARCH_DEALS = {"random": 15, "heuristic": 100, "search:16": 25}  # in full it would take hours
_SLOW_TO_SEARCH = ("verflixxt",)  # these get half as many
_PACKAGED = ("random", "heuristic", _SEARCH, "pretrained")
_SHARE_KEYS = ("share", "low", "high", "fair", "games")

# Of one game: {"runs": {name: [record]}, "bench": {name: {opponent: share}}}
Figures = dict[str, Any]
Row = list[str]


def _path_of(game: str) -> Path:
    return _DOCS / "results" / f"{game}.json"


def _read(game: str) -> Figures:
    figures: Figures = json.loads(_path_of(game).read_text(encoding="utf-8"))
    return figures


def _finished_runs(folder: Path) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for name in (name for name in (*_LEARNERS, *_EXPLOITERS) if (folder / name).exists()):
        records = [read_record(run) for run in seed_folders(folder / name) or [folder / name]]
        if all(record.results for record in records):
            yield name, [record.model_dump() for record in records]


def collect(game: str, folder: Path, skipped: Sequence[str]) -> None:
    """Add the folder's runs to the stored figures, and play the matches that those lack."""
    figures = _read(game)
    agents: dict[str, str | Path] = {name: name for name in _PACKAGED}
    for name, records in _finished_runs(folder):
        if figures["runs"].get(name) != records:
            figures["runs"][name] = records
            figures["bench"].pop(name, None)
        if name in _LEARNERS:
            agents.setdefault(name, folder / name)
    for name, agent in agents.items():
        known = figures["bench"].setdefault(name, {})
        for opponent in GAMES_AGAINST:
            if opponent in known or {name, opponent} & set(skipped):
                continue
            fewer = _SEARCH_DEALS[opponent] // (2 if game in _SLOW_TO_SEARCH else 1)
            deals = fewer if name == _SEARCH else None
            played = benchmarks.bench(agent, game, deals=deals, opponents=[opponent], workers=1)
            known[opponent] = {key: played["matches"][0][key] for key in _SHARE_KEYS}
    if "exploit-flaw" in figures["runs"]:  # what it gives to an agent that does not look for it
        flawed = figures["runs"]["exploit-flaw"][0]["settings"]["opponents"][0]
        won = benchmarks.versus(envs.make(game), "heuristic", flawed, games=4000)
        figures["unaware"] = {"opponent": flawed, **dataclasses.asdict(won)}
    write_bytes(_path_of(game), json.dumps(figures).encode() + b"\n")


def _stored(game: str) -> Figures:
    figures = _read(game)
    runs = figures["runs"].items()
    figures["runs"] = {name: [Record(**each) for each in records] for name, records in runs}
    return figures


def _share(result: Result, origin: float | None = None) -> str:
    """In percent, or in points above `origin`."""
    form = "{:.1f}" if origin is None else "{:+.1f}"
    bounds = (result.share, result.low, result.high)
    share, low, high = (form.format(100 * (each - (origin or 0))) for each in bounds)
    return f"{share} ({low} to {high})".replace("-", "−")


def _label(name: str, records: list[Record]) -> str:
    label = label_of(records[0])
    if name == "pretrained":
        label = re.sub(r"^\S+", "`pretrained`", label)
    return label + (f", {len(records)} seeds" if len(records) > 1 else "")


def _bench_cell(known: dict[str, Any], opponent: str) -> str:
    if opponent not in known:
        return "not measured"
    result = Result(opponent=opponent, **known[opponent])
    is_cut_short = result.games < GAMES_AGAINST[opponent]
    return _share(result) + (f", {result.games} games" if is_cut_short else "")


def _bench_rows(game: str, figures: Figures) -> Iterator[Row]:
    for name in dict.fromkeys((*_PACKAGED[:-1], *_LEARNERS)):
        if known := figures["bench"].get(name):
            label = _label(name, figures["runs"][name]) if name in _LEARNERS else f"`{name}`"
            yield [label, *(_bench_cell(known, opponent) for opponent in GAMES_AGAINST)]


def _exploiter_rows(game: str, figures: Figures) -> Iterator[Row]:
    for name in (name for name in _EXPLOITERS[:2] if name in figures["runs"]):
        records = figures["runs"][name]
        result = pooled([record.results[0] for record in records])
        yield [result.opponent, _label(name, records), _share(result, result.fair)]


def _flaw_rows(game: str, figures: Figures) -> Iterator[Row]:
    if "unaware" in figures:
        (record,) = figures["runs"]["exploit-flaw"]
        for label, result in (
            ("`heuristic`", Result(**figures["unaware"])),
            (label_of(record), record.results[0]),
        ):
            yield [label, _share(result, result.fair)]


def _selfplay_rows(game: str, figures: Figures) -> Iterator[Row]:
    for record in figures["runs"].get("selfplay", []):
        result, table = record.results[-1], record.cross_table
        ratings = ", ".join(f"{each:.0f}" for each in table.ratings[: len(table.steps)])
        yield [str(record.settings["seed"]), _share(result), ratings, f"{table.ratings[-1]:.0f}"]


def _run_rows(game: str, figures: Figures) -> Iterator[Row]:
    for name, records in figures["runs"].items():
        seeds = f" --seeds {len(records)}" if len(records) > 1 else ""
        command = records[0].command_line.removesuffix(" --seed 0") + seeds
        cpu = sum(record.cpu_seconds for record in records)
        yield [name, f"`{command}`", f"{records[0].steps:,}", f"{cpu:.0f}"]


_TABLES: dict[str, tuple[Row, Callable[[str, Figures], Iterator[Row]]]] = {
    "benchmark": (["agent", "against `random`", "`heuristic`", "`search:16`"], _bench_rows),
    "exploiters": (["target", "learner", "points above the fair share"], _exploiter_rows),
    "flaw": (["against a table of `Gullible`", "points above the fair share"], _flaw_rows),
    "selfplay": (
        ["seed", "last against a tenth, %", "the snapshots' ratings", "`heuristic`'s"],
        _selfplay_rows,
    ),
    "runs": (["name", "command", "steps", "CPU seconds"], _run_rows),
}


def _markdown(name: str) -> str:
    header, rows_of = _TABLES[name]
    lines = [["game", *header], ["---"] * (1 + len(header))]
    for game in envs.GAMES:
        rows = rows_of(game, _stored(game))
        lines += [[game if place == 0 else "", *row] for place, row in enumerate(rows)]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return table if lines[2:] else "Not measured.\n"


def filled_in() -> str:
    """The page, with its tables as the stored figures have them."""
    page = PAGE.read_text(encoding="utf-8")
    return _TABLE.sub(lambda found: found[1] + _markdown(found[2]) + found[3], page)


def _draw_curves() -> None:
    figure = new_figure(11, 3.1 * len(envs.GAMES))
    for game, row in zip(envs.GAMES, figure.subplots(len(envs.GAMES), 2), strict=True):
        runs = _stored(game)["runs"]
        for place, axes in enumerate(row):
            for name in (name for name in _LEARNERS if name in runs):
                label = _label(name, runs[name]).replace("`", "")
                plot_curve(axes, runs[name], place, label, color=f"C{_LEARNERS.index(name)}")
            first = runs["ppo"][0].results[place]
            frame_curves(axes, f"{game}, against {first.opponent}", first.fair)
        row[0].legend(loc="lower right", fontsize=8)
    save_figure(figure, _DOCS / "results" / "curves.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="?", type=Path, metavar="RUNS")
    parser.add_argument("--games", nargs="+", choices=envs.GAMES, default=envs.GAMES)
    parser.add_argument("--skip", nargs="+", default=[], help="agents whose matches are not played")
    arguments = parser.parse_args()
    for game in arguments.games if arguments.runs else ():
        collect(game, arguments.runs / game, arguments.skip)
    write_bytes(PAGE, filled_in().encode())
    _draw_curves()


if __name__ == "__main__":
    main()
