"""`compare`: the results and the learning curves of several methods, side by side."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.agents.loading import Description
from vexzoo.agents.policy.files import seed_folders
from vexzoo.agents.policy.loading import with_warm_start
from vexzoo.benchmarks.arenas.results import matches_in
from vexzoo.benchmarks.arenas.running import RESULTS_FORMAT
from vexzoo.benchmarks.arenas.seeds import RUN_FILE, read_run, require_one_method
from vexzoo.benchmarks.plots import frame_curves, new_figure, plot_curve, save_figure
from vexzoo.benchmarks.stats.intervals import (
    Spread,
    WinShare,
    difference_interval,
    over_seeds,
    spread_of,
)
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike, check_format, read_json
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.validation import checked_flag, checked_path, find, quoted, require
from vexzoo.envs.core.spec.options import HOUSEKEEPING

X_AXES = {"steps": "training steps", "cpu": "CPU seconds"}
MOST_METHODS = 64
_PICTURES = ".png", ".pdf", ".svg"

Source = PathLike | Mapping[str, Any]


@dataclass(frozen=True)
class _Result:
    """Of one method against a table of one opponent."""

    method: str
    rules: dict[str, Any]  # all that must agree for two results to be compared
    opponent: str
    seeds: int
    won: WinShare
    spread: Spread
    curve: list[dict[str, Any]]


def compare(
    methods: Sequence[Source] | Mapping[str, Source],
    *,
    plot: PathLike | None = None,
    x_axis: str = "steps",
    overwrite: bool = False,
) -> dict[str, Any]:
    """Compare runs, folders of seeds, and results of the benchmark or the arena.

    Args:
        methods: A list, or a dict by label, of paths, or of what training, `bench` or `arena`
            returned.
        plot: A PNG, PDF or SVG file for the runs' learning curves.
        x_axis: "steps", or "cpu" for the mean CPU seconds of a seed.
        overwrite: Replace the plot's file if it exists.

    Returns:
        Rows of `results`, each with its `curve`, and of `differences` between any two methods that
        met the same opponent.
    """
    x_axis = list(X_AXES)[find("x_axis", x_axis, list(X_AXES))]
    overwrite, remedy = checked_flag("overwrite", overwrite), "choose another name, or overwrite it"
    file = None if plot is None else checked_output(plot, overwrite, remedy)
    require(not file or file.suffix in _PICTURES, f"a plot's name ends in {', '.join(_PICTURES)}")
    results = [result for source in _sources(methods) for result in _read(*source)]
    rows, by_match = [], dict[tuple[str, str], dict[str, _Result]]()
    for result, setting in zip(results, _settings(results), strict=True):
        rivals = by_match.setdefault((setting, result.opponent), {})
        require(result.method not in rivals, f"two methods are called {result.method}: label them")
        rivals[result.method] = result
        names = {"setting": setting, "opponent": result.opponent, "method": result.method}
        rows.append(names | {"seeds": result.seeds, **asdict(result.won), "curve": result.curve})
    differences = []
    for (setting, opponent), rivals in by_match.items():
        for first, second in itertools.combinations(rivals.values(), 2):
            lead = first.won.share - second.won.share
            low, high = difference_interval(lead, first.spread, second.spread)
            names = {"setting": setting, "opponent": opponent, "method": first.method}
            figures = {"difference": lead, "low": low, "high": high}
            differences.append({**names, "minus": second.method, **figures})
    if file is not None:
        _draw_curves(file, rows, x_axis)
    return {"results": rows, "differences": differences}


def _sources(methods: Any) -> Iterator[tuple[str | None, Source]]:
    """Each with its label, if it was given one."""
    require(
        isinstance(methods, list | tuple | Mapping) and 0 < len(methods) <= MOST_METHODS,
        f"give a list of 1 to {MOST_METHODS} runs or results, not {quoted(methods)}",
    )
    labels = map(str, methods) if isinstance(methods, Mapping) else [None] * len(methods)
    sources = methods.values() if isinstance(methods, Mapping) else methods
    for label, source in zip(labels, sources, strict=True):
        source = getattr(source, "folder", source)  # what training returns
        if isinstance(source, str):
            typed = Description.parse(source)
            require(not typed.settings, f"{quoted(source)} takes no setting but label=")
            label, source = label or (typed.label if typed.label != source else None), typed.name
        yield label, source


def _read(label: str | None, source: Source) -> list[_Result]:
    name = "the results"
    try:
        if isinstance(source, Mapping):
            check_format(source, "results", RESULTS_FORMAT, name)
            return list(_of_matches(label, source))
        name = str(path := checked_path("a run or a result", source))
        runs = [path] if os.path.isfile(path / RUN_FILE) else []  # noqa: PTH113  (never raises)
        if os.path.isdir(path) and (runs := runs or seed_folders(path)):  # noqa: PTH112
            return list(_of_runs(label or name, runs))
        file = path / "results.json" if os.path.isdir(path) else path  # noqa: PTH112
        require(os.path.isfile(file), f"{name} is no run, folder of seeds or result")  # noqa: PTH113
        return list(_of_matches(label, read_json(file, "results", RESULTS_FORMAT)))
    except (AttributeError, LookupError, TypeError, ZeroDivisionError) as error:
        raise InputError(f"{name} is damaged ({error!r})") from error


def _win_share(row: Mapping[str, Any]) -> WinShare:
    return WinShare(*(row[field.name] + 0 for field in fields(WinShare)))


def _rules(identity: Mapping[str, Any]) -> dict[str, Any]:
    """A reward or an observation belongs to the method, and not to the game."""
    options = identity["options"].items()
    own = {name: value for name, value in options if name not in HOUSEKEEPING}
    return {key: identity[key] for key in ("game", "version", "set_hash")} | own


def _of_runs(label: str, runs: Sequence[Path]) -> Iterator[_Result]:
    require_one_method(runs)
    records = [read_run(run) for run in runs]
    first = records[0]
    label = with_warm_start(label, first.get("warm_start"))
    if first.get("results") is None:
        require(first["curve"], f"{runs[0]} has no results yet")
        label += f" (unfinished, at step {first['curve'][-1]['steps']:,})"
    curves = [{point["steps"]: point for point in record["curve"]} for record in records]
    shared_steps = sorted(set(curves[0]).intersection(*curves))

    def against(opponent: str, by_seed: Sequence[Any]) -> list[WinShare]:
        """Each seed's result, or nothing if one of them lacks it."""
        found = [{row["opponent"]: row for row in rows}.get(opponent) for rows in by_seed]
        return [_win_share(row) for row in found if row] if all(found) else []

    finals = [record.get("results") or record["curve"][-1]["results"] for record in records]
    for opponent in dict.fromkeys(row["opponent"] for row in finals[0]):
        curve = []
        for steps in shared_steps:
            points = [each[steps] for each in curves]
            if seeds := against(opponent, [point["results"] for point in points]):
                times = [point.get("cpu_seconds") for point in points]
                cpu = None if None in times else float(np.mean(times))
                curve.append({"steps": steps, "cpu": cpu, **asdict(over_seeds(seeds))})
        if seeds := against(opponent, finals):
            figures = len(seeds), over_seeds(seeds), spread_of(seeds), curve
            yield _Result(label, _rules(first["rules"]), opponent, *figures)


def _of_matches(label: str | None, results: Mapping[str, Any]) -> Iterator[_Result]:
    """Of a benchmark, the agent's own seat. Of an arena, every entrant's."""
    is_benchmark = "benchmark" in results
    rules = {each["setting"]: _rules(each["rules"]) for each in results["settings"]}
    for each in results["settings"]:
        if is_benchmark and results["benchmark"].get("parts", {}).get(each["setting"]) == "sets":
            sets = len(each.get("set_hashes", [None]))
            rules[each["setting"]] |= {"game": each["setting"], "sets": sets}
    seen = set()
    for row in (rows := matches_in(results)):
        opponent, *others = dict.fromkeys(row.opponents)
        require(not others or is_benchmark, "a lineup has no common opponent to compare against")
        opponent = "the mixed table" if others else opponent
        match = row.setting, row.agent, opponent
        is_opponent = (row.label or row.agent) != (rows[0].label or rows[0].agent)
        if match in seen or (is_benchmark and is_opponent):
            continue
        seen.add(match)
        won, by_seed = _win_share(vars(row)), row.by_seed or [row.share]
        spread = spread_of([won])
        if len(by_seed) > 1:
            of_games = won.share * (1 - won.share) / won.games / (row.variance_ratio or 1)
            spread = Spread.over(by_seed, max(of_games, won.games**-2))
        method = row.agent
        if label is not None:
            notes = row.agent.removeprefix(row.label or row.agent)
            method = label + notes if is_benchmark else f"{label}: {row.agent}"
        paid_draws = row.truncated and results.get("truncation", "draw") == "draw"
        draws = {"truncation": "draw"} if paid_draws else {}
        yield _Result(method, rules[row.setting] | draws, opponent, len(by_seed), won, spread, [])


def _settings(results: Sequence[_Result]) -> Iterator[str]:
    """For each result its game, with the rules in which the results of that game differ."""
    for result in results:
        others = [each.rules for each in results if each.rules["game"] == result.rules["game"]]
        differing = [
            f"{name}={value if isinstance(value, str) else json.dumps(value)}"
            for name, value in result.rules.items()
            if name == "truncation" or any(each.get(name, value) != value for each in others)
        ]
        yield " ".join([result.rules["game"], *differing])


def _draw_curves(file: Path, rows: Sequence[Mapping[str, Any]], x_axis: str) -> None:
    """A panel for each setting and opponent, with each method's 95% band."""
    drawn = [row for row in rows if row["curve"]]
    require(drawn, "only runs have learning curves to plot")
    methods = list(dict.fromkeys(row["method"] for row in drawn))
    matches = list(dict.fromkeys((row["setting"], row["opponent"]) for row in drawn))
    columns = min(3, len(matches))
    lines = -(-len(matches) // columns)
    figure = new_figure(4.5 * columns, 3.3 * lines + 0.5)
    panels = {match: figure.add_subplot(lines, columns, n + 1) for n, match in enumerate(matches)}
    handles = {}
    for row in drawn:
        x, axes = [point[x_axis] for point in row["curve"]], panels[row["setting"], row["opponent"]]
        require(None not in x, f"the curve of {row['method']} is too old to have CPU times")
        number = methods.index(row["method"])
        style = {"color": f"C{number % 10}", "linestyle": ("-", "--", ":", "-.")[number // 10 % 4]}
        shares = list(map(_win_share, row["curve"]))
        handles[row["method"]] = plot_curve(axes, x, shares, marker=".", **style)
    for match, fair in {(row["setting"], row["opponent"]): row["fair"] for row in drawn}.items():
        frame_curves(panels[match], ", against ".join(match), fair, X_AXES[x_axis])
    # The space keeps Matplotlib from hiding a label that starts with an underscore.
    labels = [f" {method}" for method in handles]
    figure.legend(handles.values(), labels, loc="outside lower center", ncols=columns)
    save_figure(figure, file, dpi=150)
