"""Regenerates the figures of results.md and of the README from results/<game>.json.

With RUNS, it first adds the runs in RUNS/<game>/<name> to those files, and plays their matches.
"""

import argparse
import dataclasses
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.studies.pages import TITLES, with_parts
from vexzoo import benchmarks, envs
from vexzoo.agents.policy.files import seed_folders
from vexzoo.benchmarks.arenas.standard import GAMES_AGAINST
from vexzoo.benchmarks.plots import frame_curves, new_figure, save_figure
from vexzoo.envs.common.files import write_bytes
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.training.runs.record import Result, RunRecord, read_record
from vexzoo.training.runs.summary import label_of, pooled

_DOCS = Path(__file__).parent
PAGES = _DOCS / "results.md", _DOCS.parent / "README.md"

_SEARCH, _FIRST_POLICY = "search:1000", "pretrained,version=1"
_TRAINED = {
    "quick": "`vexzoo train`",
    "full": "`vexzoo selfplay --config full`",
}
_AGENTS = ("random", "heuristic", _SEARCH, *_TRAINED, _FIRST_POLICY, "pretrained,version=2")
_EXPLOITERS = ("exploit-heuristic", "exploit-pretrained-1", "exploit-pretrained-2")
_LONE_HEURISTIC = "lone heuristic"  # its share at a table of the agent
_GAMES_A_MATCH = 4000
_SEARCH_DEALS = {"random": 15, "heuristic": 100, "search:16": 25}  # in full it would take hours
_SHARE_KEYS = ("share", "low", "high", "fair", "games")

# Of one game: {"runs": {name: [record]}, "matches": {agent: {opponent: share}}}
Figures = dict[str, Any]
Row = list[str]


def _path_of(game: str) -> Path:
    return _DOCS / "results" / f"{game}.json"


def _read(game: str) -> Figures:
    figures: Figures = json.loads(_path_of(game).read_text(encoding="utf-8"))
    return figures


def _runs(game: str) -> dict[str, list[RunRecord]]:
    runs = _read(game)["runs"].items()
    return {name: [RunRecord(**each) for each in records] for name, records in runs}


def _play(game: str, agent: str, opponent: str) -> dict[str, Any]:
    if opponent in GAMES_AGAINST:
        deals = _SEARCH_DEALS[opponent] if agent == _SEARCH else None
        played = benchmarks.bench(agent, game, deals=deals, opponents=[opponent], workers=1)
        return {key: played["matches"][0][key] for key in _SHARE_KEYS}
    sides = ("heuristic", agent) if opponent == _LONE_HEURISTIC else (agent, opponent)
    return dataclasses.asdict(benchmarks.versus(envs.make(game), *sides, games=_GAMES_A_MATCH))


def collect(game: str, folder: Path, skipped: Sequence[str]) -> None:
    """Add the folder's runs to the stored figures, and play the matches that those lack."""
    figures = _read(game)
    agents = {name: name for name in figures["matches"] if name not in _TRAINED}
    for name in (*_AGENTS, *_EXPLOITERS, "exploit-flaw", "racer"):
        runs = seed_folders(folder / name) or [folder / name]
        records = [read_record(run).model_dump() for run in runs if run.exists()]
        if records and all(record["results"] for record in records):
            if figures["runs"].get(name) != records:
                figures["runs"][name] = records
                own = records[0]["results"][:2] if name in _TRAINED else []  # on fresh deals
                figures["matches"][name] = {each["opponent"]: each for each in own}
            if name in _AGENTS:
                agents[name] = str(runs[0]) if name in _TRAINED else name
    for name, agent in agents.items():
        known = figures["matches"].setdefault(name, {})
        opponents = [] if name in _TRAINED else [*GAMES_AGAINST]
        opponents += [_LONE_HEURISTIC] * (name in _AGENTS[3:])
        opponents += [_FIRST_POLICY] * (name == _AGENTS[-1])
        for opponent in opponents:
            if opponent not in known and not {name, opponent} & set(skipped):
                known[opponent] = _play(game, agent, opponent)
    if "exploit-flaw" in figures["runs"] and "unaware" not in figures:
        flawed = figures["runs"]["exploit-flaw"][0]["settings"]["opponents"][0]
        figures["unaware"] = {"opponent": flawed, **_play(game, "heuristic", flawed)}
    write_bytes(_path_of(game), json.dumps(figures).encode() + b"\n")


def _share(won: dict[str, Any] | None) -> str:
    """In percent, with the longer arm of its interval."""
    if won is None:
        return "–"
    arm = max(won["high"] - won["share"], won["share"] - won["low"])
    return f"{100 * won['share']:.1f} ±{100 * arm:.1f}"


def _gain(result: Result) -> str:
    share, low, high = (100 * (x - result.fair) for x in (result.share, result.low, result.high))
    return f"{share:+.1f} ({low:+.1f} to {high:+.1f})".replace("-", "−")


def _name(agent: str) -> str:
    return _TRAINED.get(agent, f"`{agent}`")


def _matches(agent: str) -> list[dict[str, Any]]:
    return [_read(game)["matches"].get(agent, {}) for game in envs.GAMES]


def _glance_rows() -> Iterator[Row]:
    yield ["the fair share", *(f"{100 * m['random']['fair']:.0f}" for m in _matches("heuristic"))]
    for agent in (each for each in _AGENTS[2:] if any(_matches(each))):
        pairs = [(each.get("heuristic"), each.get(_LONE_HEURISTIC)) for each in _matches(agent)]
        cells = [f"**{_share(one)}** / {_share(other)}" if one else "–" for one, other in pairs]
        yield [_name(agent), *cells]


def _other_rows() -> Iterator[Row]:
    for opponent in ("random", "search:16", _FIRST_POLICY):
        agents = [each for each in _AGENTS if any(opponent in m for m in _matches(each))]
        for agent in agents:
            shares = [_share(each.get(opponent)) for each in _matches(agent)]
            yield [f"`{opponent}`" if agent == agents[0] else "", _name(agent), *shares]


def _headline_rows() -> Iterator[Row]:
    lines = (_DOCS / "speed.md").read_text(encoding="utf-8").splitlines()
    speeds = {cells[0]: cells[1:] for cells in (line.strip("| ").split(" | ") for line in lines)}
    processor = speeds["processor"][0].partition(",")[0]
    for label, row, form in (
        (
            "AEC steps per second, against PettingZoo's `connect_four_v3`",
            "AEC to `connect_four_v3`",
            "{}×",
        ),
        (
            f"batch steps per second with observations, one {processor} core",
            "batch of 1,024",
            "{}",
        ),
        ('the same with `observation="plain"`', "plain batch of 1,024", "{}"),
    ):
        if row in speeds:
            yield [label, *(form.format(cell.split()[0]) for cell in speeds[row])]

    def percent(won: dict[str, Any] | None, key: str = "share") -> str:
        return "–" if won is None else f"{100 * won[key]:.0f}%"

    newest = [new or old for old, new in zip(*map(_matches, _AGENTS[-2:]), strict=True)]
    for label, matches in (
        (_name("quick"), _matches("quick")),
        (_name("full"), _matches("full")),
        ("`pretrained`", newest),
    ):
        yield [f"{label} wins against `heuristic`", *(percent(m.get("heuristic")) for m in matches)]
    yield ["the fair share", *(percent(each["heuristic"], "fair") for each in newest)]


def _by_game(rows_of: Callable[[dict[str, list[RunRecord]]], Iterator[Row]]) -> Iterator[Row]:
    for game, title in zip(envs.GAMES, TITLES, strict=True):
        for place, row in enumerate(rows_of(_runs(game))):
            yield [title if place == 0 else "", *row]


def _exploiter_rows(runs: dict[str, list[RunRecord]]) -> Iterator[Row]:
    for name in (name for name in _EXPLOITERS if name in runs):
        target = name.removeprefix("exploit-").replace("-", ",version=")
        result = pooled([record.results[0] for record in runs[name]])
        yield [f"`{target}`", label_of(runs[name][0]), _gain(result)]


def _flaw_rows() -> Iterator[Row]:
    (record,) = _runs("hex_effects")["exploit-flaw"]
    yield ["`heuristic`", _gain(Result(**_read("hex_effects")["unaware"]))]
    yield [label_of(record), _gain(record.results[0])]


def _run_rows(runs: dict[str, list[RunRecord]]) -> Iterator[Row]:
    for name, records in runs.items():
        seeds = f" --seeds {len(records)}" if len(records) > 1 else ""
        first = records[0]
        command = first.command_line.removesuffix(" --seed 0") + seeds
        minutes = sum(record.cpu_seconds for record in records) / 60
        yield [name, f"`{command}`", first.versions["vexzoo"], f"{first.steps:,}", f"{minutes:.1f}"]


_TABLES: dict[str, tuple[Row, Callable[[], Iterator[Row]]]] = {
    "headline": (["", *TITLES], _headline_rows),
    "glance": (["agent", *TITLES], _glance_rows),
    "others": (["a table of", "agent", *TITLES], _other_rows),
    "exploiters": (
        ["game", "target", "learner", "points above the fair share"],
        lambda: _by_game(_exploiter_rows),
    ),
    "flaw": (["against a table of `Gullible`", "points above the fair share"], _flaw_rows),
    "runs": (
        ["game", "name", "command", "vexzoo", "steps", "CPU minutes"],
        lambda: _by_game(_run_rows),
    ),
}


def filled_in(page: Path) -> str:
    """The page, with its tables as the stored figures have them."""

    def table(name: str) -> str:
        header, rows = _TABLES[name]
        return markdown_table(header, list(rows()), is_markdown=True)

    return with_parts(page, table)


def _draw_curves() -> None:
    figure = new_figure(11, 6.5)
    for game, title, axes in zip(envs.GAMES, TITLES, figure.subplots(2, 2).flat, strict=True):
        runs = _runs(game)
        for colour, name in enumerate(_TRAINED):
            for seed, record in enumerate(runs.get(name, [])):
                minutes = [point.cpu_seconds / 60 for point in record.curve]
                shares = [100 * point.results[-1].share for point in record.curve]
                label = _name(name).strip("`") if seed == 0 else None
                axes.plot(minutes, shares, color=f"C{colour}", label=label)
        frame_curves(axes, title, _read(game)["matches"]["heuristic"]["random"]["fair"])
        axes.set(xlabel="CPU minutes", ylabel="wins against heuristics, %")
        axes.legend(loc="lower right", fontsize=8)
    save_figure(figure, _DOCS / "results" / "curves.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="?", type=Path, metavar="RUNS")
    parser.add_argument("--games", nargs="+", choices=envs.GAMES, default=envs.GAMES)
    parser.add_argument("--skip", nargs="+", default=[], help="agents whose matches are not played")
    arguments = parser.parse_args()
    for game in arguments.games if arguments.runs else ():
        collect(game, arguments.runs / game, arguments.skip)
    for page in PAGES:
        write_bytes(page, filled_in(page).encode())
    _draw_curves()


if __name__ == "__main__":
    main()
