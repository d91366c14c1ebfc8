"""Put the figures of a whole `vexzoo speed` report into docs/speed.md, and draw its chart.

python -m benchmarks.studies.speed_tables speed/speed.json
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.studies.pages import DOCS, TITLES, with_parts
from vexzoo import envs
from vexzoo.benchmarks.throughput.chart import draw_speed
from vexzoo.benchmarks.throughput.report import processor_of
from vexzoo.envs.common.files import read_json, write_bytes
from vexzoo.envs.core.formats.markdown import markdown_table

Report = dict[str, Any]
Row = list[str]

_PAGE = DOCS / "speed.md"

_CONNECT_FOUR = "PettingZoo connect_four_v3"
_PGX = "Pgx {}, batch of 1,024".format
_ROLLOUTS = "OpenSpiel {}, C++ rollouts".format
_RATIOS = {
    "AEC to `connect_four_v3`": ("aec", _CONNECT_FOUR),
    "batch to `connect_four_v3`": ("batch", _CONNECT_FOUR),
    "batch to OpenSpiel's `crazy_eights` from Python": (
        "batch",
        "OpenSpiel crazy_eights, from Python",
    ),
    "batch to Pgx's `backgammon`": ("batch", _PGX("backgammon")),
    "batch to Pgx's `connect_four`": ("batch", _PGX("connect_four")),
    "plain batch to Pgx's `connect_four`": ("plain batch", _PGX("connect_four")),
    "plain batch to Pgx's `leduc_holdem`": ("plain batch", _PGX("leduc_holdem")),
    "plain batch to the default one": ("plain batch", "batch"),
    "batch of 10,000 to one of 1,024": ("batch of 10,000", "batch"),
    "the same, plain": ("plain batch of 10,000", "plain batch"),
    "two threads to one, 1,024 games": ("two threads", "batch"),
    "two threads to one, 4,096 games": ("two threads, 4,096 games", "batch of 4,096"),
    "playouts to OpenSpiel's `backgammon` rollouts": ("playouts", _ROLLOUTS("backgammon")),
    "playouts to its `crazy_eights` rollouts": ("playouts", _ROLLOUTS("crazy_eights")),
    "`make_vec` to `DummyVecEnv`": ("make_vec", "DummyVecEnv"),
}
_RATES = {
    "AEC": "aec",
    "batch of 1": "batch of 1",
    "batch of 100": "batch of 100",
    "batch of 1,024": "batch",
    "batch of 10,000": "batch of 10,000",
    "batch of 100,000": "batch of 100,000",
    "plain batch of 1,024": "plain batch",
    "plain batch of 10,000": "plain batch of 10,000",
    "floor": "floor",
    "playouts": "playouts",
    "`make_vec`": "make_vec",
    "PPO self-play": "PPO self-play",
    "lookahead self-play": "lookahead self-play",
}


def rounded(value: float) -> str:
    """To three significant digits."""
    value = float(f"{value:.3g}")
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def _by_game(rows: list[Report], **wanted: Any) -> list[Report]:
    found = {row["game"]: row for row in rows if wanted.items() <= row.items()}
    return [found[game] for game in envs.GAMES]


def _machine(report: Report) -> Iterator[Row]:
    machine = report["machine"]
    versions = {"Python": machine["python"], **machine["versions"]}
    yield ["processor", processor_of(report)]
    yield ["versions", ", ".join(map(" ".join, versions.items()))]
    yield ["rounds", str(report["rounds"])]


def _ratios(report: Report) -> Iterator[Row]:
    def spread(row: Report) -> str:
        return f"{rounded(row['median'])} ({rounded(row['low'])}–{rounded(row['high'])})"

    for label, (path, other) in _RATIOS.items():
        yield [label, *map(spread, _by_game(report["ratios"], path=path, to=other))]


def _rates(report: Report) -> Iterator[Row]:
    for label, path in _RATES.items():
        yield [label, *(rounded(row["median"]) for row in _by_game(report["rates"], path=path))]


def _sizes(report: Report) -> Iterator[Row]:
    default, plain, playouts = (
        _by_game(report["rates"], path=path) for path in ("batch", "plain batch", "playouts")
    )
    memory, start = _by_game(report["memory"], games=100_000), _by_game(report["start"])
    beyond = [m["bytes_a_game"] - 4 * d["floats"] for m, d in zip(memory, default, strict=True)]
    for label, values in {
        "floats per observation": [row["floats"] for row in default],
        "floats per plain observation": [row["floats"] for row in plain],
        "actions": [row["actions"] for row in default],
        "steps per game": [round(row["steps_a_game"]) for row in playouts],
        "bytes per game in a batch, beyond its observation": beyond,
        "seconds to the first step, cold cache": [round(row["cold_seconds"]) for row in start],
        "warm cache": [round(row["warm_seconds"]["median"], 2) for row in start],
    }.items():
        yield [label, *(f"{value:,}" for value in values)]


def _peers(report: Report) -> Iterator[Row]:
    for row in (row for row in report["rates"] if not row["game"]):
        sizes = (row[key] for key in ("floats", "actions", "steps_a_game"))
        yield [row["path"], rounded(row["median"]), *(f"{n:,.0f}" if n else "–" for n in sizes)]


_TABLES = {
    "machine": (["measured with", ""], _machine),
    "ratios": (["ratio", *TITLES], _ratios),
    "rates": (["steps per second", *TITLES], _rates),
    "sizes": (["size", *TITLES], _sizes),
    "peers": (["peer", "steps per second", "floats", "actions", "steps per game"], _peers),
}


def filled_in(report: Report) -> str:
    def table(name: str) -> str:
        header, rows = _TABLES[name]
        return markdown_table(header, list(rows(report)), is_markdown=True)

    return with_parts(_PAGE, table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the speed.json of `vexzoo speed --out`")
    report = read_json(parser.parse_args().report, "speed", 1)
    write_bytes(_PAGE, filled_in(report).encode())
    draw_speed(report, DOCS / "images" / "speed.png")


if __name__ == "__main__":
    main()
