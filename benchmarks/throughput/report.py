"""Steps a second of each path, beside other suites' nearest games, measured in one run."""

import functools
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path as FilePath
from typing import Any

from pettingzoo.env_registry.exceptions import FailedToImport

from vexzoo import envs
from vexzoo.benchmarks.throughput import workloads as paths
from vexzoo.benchmarks.throughput.workloads import Path
from vexzoo.envs.common.files import format_header
from vexzoo.envs.common.validation import checked_count, find
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.registry import find_game

SECTIONS = ("aec", "batch", "playouts", "threads", "vec", "sizes", "start")
SIZES = (1, 100, 10_000, 100_000)

Maker = Callable[[], Path]
# For a game and a seed: the makers of `make_vec` and of `DummyVecEnv`, which lie in `training`.
VecMakers = Callable[[str, int], Mapping[str, Maker]]

_CONNECT_FOUR = "PettingZoo connect_four_v3"
_EIGHTS = "OpenSpiel crazy_eights, from Python"
_PGX = "Pgx backgammon, batch of 1,024"
_BACKGAMMON_ROLLOUTS = "OpenSpiel backgammon, C++ rollouts"
_EIGHTS_ROLLOUTS = "OpenSpiel crazy_eights, C++ rollouts"

# Each of our paths, and what it is compared with: a peer, or another path of the same game.
_COMPARED = {
    "aec": [_CONNECT_FOUR],
    "batch": [_CONNECT_FOUR, _EIGHTS, _PGX, "floor"],
    "playouts": [_BACKGAMMON_ROLLOUTS, _EIGHTS_ROLLOUTS],
    "two threads": ["batch"],
    "make_vec": ["DummyVecEnv"],
}

_FIRST_STEP = """
import time
start = time.perf_counter()
from vexzoo import envs
env = envs.make({game!r})
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
print(time.perf_counter() - start)
"""


def speed(
    games: Sequence[str] = envs.GAMES,
    *,
    sections: Sequence[str] = SECTIONS,
    rounds: int = 7,
    seed: int = 0,
    vec_makers: VecMakers | None = None,
    progress: Callable[[str], None] = lambda doing: None,
) -> dict[str, Any]:
    """Measure the games at their default options. Run it while nothing else does.

    The section "vec" is measured only with `vec_makers`, which `vexzoo speed` supplies.
    """
    games = [find_game(game).name for game in ([games] if isinstance(games, str) else games)]
    wanted = {SECTIONS[find("section", section, SECTIONS)] for section in sections}
    rounds, seed = checked_count("rounds", rounds), checked_seed(seed) % 2**31
    ready: dict[tuple[str, str], Path] = {}
    missing = {}
    for key, make in _makers(games, wanted, seed, vec_makers):
        progress(f"warming up {' '.join(key)}")
        try:
            ready[key] = make()
        except (ImportError, FailedToImport) as error:
            missing[key[1]] = str(error).splitlines()[0]
        else:
            ready[key].run()

    rates: dict[tuple[str, str], list[float]] = {key: [] for key in ready}
    for number in range(rounds):  # interleaved, so that a slow spell hits all paths alike
        progress(f"round {number + 1} of {rounds}")
        for key, path in ready.items():
            start = time.perf_counter()
            rates[key].append(path.run() / (time.perf_counter() - start))

    report: dict[str, Any] = format_header("speed", 1) | {"machine": _machine(), "rounds": rounds}
    report["rates"] = [_row(key, path, rates[key]) for key, path in ready.items()]
    report |= {"ratios": list(_ratios(rates)), "missing": missing, "memory": [], "start": []}
    for game in games:
        progress(f"memory and start-up of {game}")
        report["memory"] += [_memory(game, size) for size in SIZES if "sizes" in wanted]
        report["start"] += [_start(game, rounds)] if "start" in wanted else []
    return report


def _makers(
    games: Sequence[str], wanted: set[str], seed: int, vec_makers: VecMakers | None
) -> Iterator[tuple[tuple[str, str], Maker]]:
    """Each path's game ("" for a peer) and name, and how to set it up."""
    partial = functools.partial
    peers: list[tuple[set[str], str, Maker]] = [
        ({"aec", "batch"}, _CONNECT_FOUR, partial(paths.connect_four, seed)),
        ({"batch"}, _EIGHTS, partial(paths.open_spiel_from_python, "crazy_eights", seed)),
        ({"batch"}, _PGX, partial(paths.pgx_batch, "backgammon", seed)),
        ({"playouts"}, _BACKGAMMON_ROLLOUTS, partial(paths.rollouts, "backgammon", 200, seed)),
        ({"playouts"}, _EIGHTS_ROLLOUTS, partial(paths.rollouts, "crazy_eights", 8000, seed)),
    ]
    yield from ((("", name), make) for sections, name, make in peers if sections & wanted)
    for game in games:
        batched = partial(paths.batched, game, seed)
        ours: list[tuple[set[str], str, Maker]] = [
            ({"aec"}, "aec", partial(paths.aec, envs.make(game), seed)),
            ({"batch", "threads"}, "batch", batched),
            ({"threads"}, "two threads", partial(batched, threads=2)),
            ({"batch"}, "floor", partial(paths.floor, game, seed)),
            ({"playouts"}, "playouts", partial(paths.playouts, game, seed)),
            *(({"sizes"}, f"batch of {n:,}", partial(batched, size=n)) for n in SIZES),
        ]
        if vec_makers is not None:
            ours += [({"vec"}, name, make) for name, make in vec_makers(game, seed).items()]
        yield from (((game, name), make) for sections, name, make in ours if sections & wanted)


def _spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": statistics.median(values), "low": min(values), "high": max(values)}


def _row(key: tuple[str, str], path: Path, rates: Sequence[float]) -> dict[str, Any]:
    sizes = {"floats": path.floats, "actions": path.actions, "steps_a_game": path.steps_a_game()}
    return {"game": key[0], "path": key[1]} | _spread(rates) | sizes


def _ratios(rates: Mapping[tuple[str, str], Sequence[float]]) -> Iterator[dict[str, Any]]:
    for (game, path), ours in rates.items():
        for other in _COMPARED.get(path, []):
            if theirs := rates.get((game, other)) or rates.get(("", other)):
                by_round = [our / their for our, their in zip(ours, theirs, strict=True)]
                yield {"game": game, "path": path, "to": other} | _spread(by_round)


def _memory(game: str, size: int) -> dict[str, Any]:
    """All that a batch allocates, whether or not it has touched those pages yet."""
    tracemalloc.start()
    batch = envs.make_batch(game, size)
    batch.reset(0)
    batch.step(batch.random_actions())
    allocated, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"game": game, "games": size, "bytes_a_game": allocated // size}


def _start(game: str, rounds: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", _FIRST_STEP.format(game=game)]
        variables = os.environ | {"VEXZOO_CACHE_DIR": cache}
        cold, *warm = (
            float(subprocess.run(command, env=variables, capture_output=True, check=True).stdout)
            for _ in range(1 + rounds)
        )
    return {"game": game, "cold_seconds": cold, "warm_seconds": _spread(warm)}


def _machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    if (facts := FilePath("/proc/cpuinfo")).exists():
        names = [line for line in facts.read_text().splitlines() if line.startswith("model name")]
        processor = names[0].partition(":")[2].strip() if names else processor
    installed = {each.name.lower().replace("_", "-"): each for each in metadata.distributions()}
    packages = ("vexzoo", "numba", "numpy", "pettingzoo", "open-spiel", "pgx", "jax")
    return {
        "processor": processor,
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "versions": {name: installed[name].version for name in packages if name in installed},
    }
