"""Write the figures of docs/results.md and of the README, from results/<game>.json.

python -m benchmarks.studies.results [RUNS]

With RUNS, it first stores the runs in RUNS/<game>/<name>, and plays the matches that are missing.
"""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.studies.pages import DOCS, TITLES, percent, with_parts
from vexzoo import benchmarks, envs
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import pretrained_path, strongest_pretrained
from vexzoo.benchmarks.plots import frame_curves, new_figure, save_figure
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.training.runs.exploiting import SEARCH_FILE
from vexzoo.training.runs.record import read_record

PAGES = DOCS / "results.md", DOCS.parent / "README.md"
NEWEST, EXPLOITER = "pretrained,version=3", "exploit"

_COMMANDS = {"quick": "`vexzoo train`", "full": "`vexzoo selfplay --config full`"}
_POLICIES = ("pretrained,version=1", "pretrained,version=2", NEWEST)
_AGENTS = ("search:1000", *_COMMANDS, *_POLICIES)
_LONE_HEURISTIC = "lone heuristic"  # its share at a table of the agent
_GAMES = 4000

Row = list[str]


def _path_of(game: str) -> Path:
    return Path(__file__).with_name("results") / f"{game}.json"


def stored(game: str) -> dict[str, Any]:
    """`runs` has records by name, and `matches` has shares by agent and then by opponent.

    `newest` is the run that made the newest pretrained policy, and `search` what `exploit`'s
    search wins from it.
    """
    figures: dict[str, Any] = json.loads(_path_of(game).read_text(encoding="utf-8"))
    return figures


def _training_of_newest(game: str) -> dict[str, Any]:
    """What the policy's file says of the run that made it."""
    return read_policy(pretrained_path(envs.make(game).game_spec, len(_POLICIES)))[0].training


def _matches(game: str, agent: str, known: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    """`known` are the results that a command printed, which are not played again."""
    found, env = {each["opponent"]: each for each in known}, envs.make(game)
    sides = {each: (agent, each) for each in ("random", "heuristic")}
    return {
        name: found.get(name) or dataclasses.asdict(benchmarks.versus(env, *pair, games=_GAMES))
        for name, pair in (sides | {_LONE_HEURISTIC: ("heuristic", agent)}).items()
    }


def collect(game: str, folder: Path) -> None:
    figures = stored(game)
    if figures.get("newest") != (training := _training_of_newest(game)):
        figures["newest"], figures["matches"][NEWEST] = training, _matches(game, NEWEST)
    for name in (name for name in (*_COMMANDS, EXPLOITER) if (folder / name).exists()):
        record = read_record(folder / name).model_dump()
        if record["results"] is None:
            continue
        if name in _COMMANDS and figures["runs"].get(name) != record:
            figures["matches"][name] = _matches(game, str(folder / name), record["results"])
        figures["runs"][name] = record
    if (path := folder / EXPLOITER / SEARCH_FILE).exists():
        figures["search"] = json.loads(path.read_text(encoding="utf-8"))["result"]
    _path_of(game).write_text(json.dumps(figures) + "\n", encoding="utf-8")


def _name(agent: str) -> str:
    return _COMMANDS.get(agent, f"`{agent}`")


def _shares(agent: str, opponent: str) -> list[Any]:
    return [stored(game)["matches"].get(agent, {}).get(opponent) for game in envs.GAMES]


def _fair_row(form: str) -> Row:
    shares = _shares("heuristic", "random")
    return ["the fair share", *(form.format(100 * each["fair"]) for each in shares)]


def _rows_against(opponent: str, *first: str) -> Iterator[Row]:
    for agent in *first, *_AGENTS:
        if any(shares := _shares(agent, opponent)):
            yield [_name(agent), *map(percent, shares)]


def _glance_rows() -> Iterator[Row]:
    yield _fair_row("{:.0f}")
    yield from _rows_against("heuristic")


def _headline_rows() -> Iterator[Row]:
    versions = (strongest_pretrained(envs.make(game).game_spec) for game in envs.GAMES)
    plain = [_shares(_POLICIES[each - 1], "heuristic")[i] for i, each in enumerate(versions)]
    rows = {_name(name): _shares(name, "heuristic") for name in _COMMANDS} | {"`pretrained`": plain}
    for label, shares in rows.items():
        yield [label, *(f"{100 * each['share']:.0f}%" for each in shares)]
    yield _fair_row("{:.0f}%")


def _gain(won: dict[str, Any]) -> str:
    share, low, high = (100 * (won[key] - won["fair"]) for key in ("share", "low", "high"))
    return f"{share:+.1f} ({low:+.1f} to {high:+.1f})".replace("-", "−")


def _exploit_rows() -> Iterator[Row]:
    figures = [stored(game) for game in envs.GAMES]
    searches = [each.get("search") for each in figures]
    learnt = [each["runs"].get(EXPLOITER, {}).get("results", [None])[0] for each in figures]
    yield ["the search", *(_gain(each) if each else "–" for each in searches)]
    yield ["its games", *(f"{each['games']:,}" if each else "–" for each in searches)]
    yield ["the learnt response", *(_gain(each) if each else "–" for each in learnt)]


def _run_rows() -> Iterator[Row]:
    for game in envs.GAMES:
        for run in *stored(game)["runs"].values(), stored(game)["newest"]:
            yield [
                f"`{run['command_line']}`",
                f"{run['steps']:,}",
                f"{run['cpu_seconds'] / 60:.0f}",
            ]


_TABLES: dict[str, tuple[Row, Callable[[], Iterator[Row]]]] = {
    "headline": (["wins against `heuristic`", *TITLES], _headline_rows),
    "glance": (["agent", *TITLES], _glance_rows),
    "lone": (["a table of", *TITLES], lambda: _rows_against(_LONE_HEURISTIC)),
    "random": (["agent", *TITLES], lambda: _rows_against("random", "random", "heuristic")),
    "exploit": (["points above the fair share", *TITLES], _exploit_rows),
    "runs": (["command", "steps", "CPU minutes"], _run_rows),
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
        for name, label in _COMMANDS.items():
            curve = stored(game)["runs"][name]["curve"]
            minutes = [point["cpu_seconds"] / 60 for point in curve]
            shares = [100 * point["results"][-1]["share"] for point in curve]
            axes.plot(minutes, shares, label=label.strip("`"))
        frame_curves(axes, title, curve[0]["results"][0]["fair"], "CPU minutes")
        axes.legend(loc="lower right", fontsize=8)
    save_figure(figure, DOCS / "images" / "curves.png")


if __name__ == "__main__":
    for runs in map(Path, sys.argv[1:]):
        for each in envs.GAMES:
            collect(each, runs / each)
    for path in PAGES:
        path.write_text(filled_in(path), encoding="utf-8")
    _draw_curves()
