"""Steps per second of each interface, beside other suites' nearest games, measured in one run."""

import functools
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from vexzoo import envs
from vexzoo.benchmarks.throughput import workloads
from vexzoo.benchmarks.throughput.workloads import Workload
from vexzoo.envs.common.files import format_header
from vexzoo.envs.common.validation import checked_count, find, quoted, require
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.registry import find_game, typed_name

SECTIONS = ("aec", "batch", "playouts", "threads", "vec", "sizes", "start", "training")
SIZES = (1, 100, 10_000, 100_000)
MOST_ROUNDS = 1000
_NEEDS_THE_COMMAND = "only the command can measure this, as it builds on training: run vexzoo speed"

Maker = Callable[[], Workload]
# For a game and a seed: the makers of a section whose workloads lie in `training`, by name.
SectionMakers = Callable[[str, int], Mapping[str, Maker]]

_CONNECT_FOUR = "PettingZoo connect_four_v3"
_EIGHTS = "OpenSpiel crazy_eights, from Python"
# Pgx's games, with the steps of a batch that fill some tenths of a second.
_PGX_STEPS = {"backgammon": 4, "connect_four": 300, "leduc_holdem": 300}
_PGX = {game: f"Pgx {game}, batch of 1,024" for game in _PGX_STEPS}
_BACKGAMMON_ROLLOUTS = "OpenSpiel backgammon, C++ rollouts"
_EIGHTS_ROLLOUTS = "OpenSpiel crazy_eights, C++ rollouts"

# Each of our workloads, and what it is compared with: a peer, or another one of the same game.
_COMPARED = {
    "aec": [_CONNECT_FOUR],
    "batch": [_CONNECT_FOUR, _EIGHTS, *_PGX.values(), "floor"],
    "plain batch": ["batch", *_PGX.values()],
    "batch of 10,000": ["batch"],
    "plain batch of 10,000": ["plain batch"],
    "playouts": [_BACKGAMMON_ROLLOUTS, _EIGHTS_ROLLOUTS],
    "two threads": ["batch"],
    "two threads, 4,096 games": ["batch of 4,096"],
    "make_vec": ["DummyVecEnv"],
}

_FIRST_STEP = """
import sys, time
sys.path[:] = {path!r}
start = time.perf_counter()
from vexzoo import envs
env = envs.make({game!r})
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
print(time.perf_counter() - start)
"""


def speed(
    games: Sequence[str | Game] = envs.GAMES,
    *,
    sections: Sequence[str] = SECTIONS,
    rounds: int = 7,
    seed: int = 0,
    vec_makers: SectionMakers | None = None,
    training_makers: SectionMakers | None = None,
    progress: Callable[[str], None] = lambda doing: None,
) -> dict[str, Any]:
    """Measure the games at their default options. Run it while nothing else does.

    Args:
        games: Their names; by default the built-in four.
        sections: Some of "aec", "batch", "playouts", "threads", "vec", "sizes", "start" and
            "training"; by default all.
        rounds: How often each workload is timed. The report gives the median and the range.
        seed: Decides the deals and the random moves.
        vec_makers: The workloads of "vec", which `vexzoo speed` supplies. Without them, that
            section is listed under "missing", or refused if nothing else is asked for.
        training_makers: The same for "training".
        progress: Called with a line of text at each stage.

    Returns:
        What `vexzoo speed --json` prints: `rates`, `ratios`, `memory`, `start` and `machine`.
    """
    found = [find_game(game) for game in _listed("games", games)]
    by_name = {game.name: game for game in found}
    require(len(by_name) == len(set(found)), "two of the games have the same name")
    wanted = {SECTIONS[find("section", each, SECTIONS)] for each in _listed("sections", sections)}
    rounds, seed = checked_count("rounds", rounds, most=MOST_ROUNDS), checked_seed(seed) % 2**31
    require(callable(progress), f"progress is a function of one text, not {quoted(progress)}")
    require(wanted, "name at least one section")
    if "start" in wanted:
        for game in found:
            problem = f"a new process cannot import {game.name}, so its start cannot be timed"
            require(game.is_built_in or game.import_path, problem)
    supplied, missing = {}, {}
    for section, makers in {"vec": vec_makers, "training": training_makers}.items():
        require(makers is None or callable(makers), f"{section}_makers is a function")
        if section in wanted and makers is None:
            missing[section] = _NEEDS_THE_COMMAND
        elif section in wanted and makers is not None:
            supplied[section] = makers
    require(wanted - missing.keys(), f"{' and '.join(missing)}: {_NEEDS_THE_COMMAND}")
    ready: dict[tuple[str, str], Workload] = {}
    for key, make in _makers(by_name.values(), wanted, seed, supplied):
        progress(f"warming up {' '.join(key)}")
        try:
            ready[key] = make()
        except ImportError as error:
            missing[key[1]] = str(error).splitlines()[0]
        else:
            ready[key].run()

    rates: dict[tuple[str, str], list[float]] = {key: [] for key in ready}
    for number in range(rounds):  # interleaved, so that a slow spell hits all alike
        progress(f"round {number + 1} of {rounds}")
        for key, workload in ready.items():
            start = time.perf_counter()
            rates[key].append(workload.run() / (time.perf_counter() - start))

    report: dict[str, Any] = format_header("speed", 1) | {"machine": _machine(), "rounds": rounds}
    report["rates"] = [_row(key, workload, rates[key]) for key, workload in ready.items()]
    report |= {"ratios": list(_ratios(rates)), "missing": missing, "memory": [], "start": []}
    for game in by_name.values():
        progress(f"memory and start-up of {game.name}")
        report["memory"] += [_memory(game, size) for size in SIZES if "sizes" in wanted]
        report["start"] += [_start(game, rounds)] if "start" in wanted else []
    return report


def _listed(what: str, given: Any) -> Iterable[Any]:
    """One of them, or several."""
    listed: Iterable[Any] = [given] if isinstance(given, str | Game) else given
    require(isinstance(listed, Iterable), f"{what} are a list, not {quoted(given)}")
    return listed


def _makers(
    games: Iterable[Game], wanted: set[str], seed: int, supplied: Mapping[str, SectionMakers]
) -> Iterator[tuple[tuple[str, str], Maker]]:
    """Each workload's game ("" for a peer) and name, and how to set it up."""
    partial = functools.partial
    peers: list[tuple[set[str], str, Maker]] = [
        ({"aec", "batch"}, _CONNECT_FOUR, partial(workloads.connect_four, seed)),
        ({"batch"}, _EIGHTS, partial(workloads.open_spiel_from_python, "crazy_eights", seed)),
        *(
            ({"batch"}, _PGX[name], partial(workloads.pgx_batch, name, steps, seed))
            for name, steps in _PGX_STEPS.items()
        ),
        ({"playouts"}, _BACKGAMMON_ROLLOUTS, partial(workloads.rollouts, "backgammon", 200, seed)),
        ({"playouts"}, _EIGHTS_ROLLOUTS, partial(workloads.rollouts, "crazy_eights", 8000, seed)),
    ]
    yield from ((("", name), make) for sections, name, make in peers if sections & wanted)
    for game in games:
        ours = list(_our_makers(game, seed))
        for section, makers in supplied.items():
            ours += [({section}, *each) for each in makers(typed_name(game), seed).items()]
        yield from (((game.name, name), make) for sections, name, make in ours if sections & wanted)


def _our_makers(game: Game, seed: int) -> Iterator[tuple[set[str], str, Maker]]:
    """Those that are compared with each other are neighbours, so they are timed close together."""
    partial = functools.partial
    batched = partial(workloads.batched, game, seed)
    yield {"aec"}, "aec", partial(workloads.aec, envs.make(game), seed)
    yield {"playouts"}, "playouts", partial(workloads.playouts, game, seed)
    yield from (({"sizes"}, f"batch of {n:,}", partial(batched, size=n)) for n in SIZES)
    yield {"batch", "threads", "sizes"}, "batch", batched
    yield {"threads"}, "two threads", partial(batched, threads=2)
    if "plain" in game.observations:
        plain = partial(batched, observation="plain")
        yield {"batch", "sizes"}, "plain batch", plain
        yield {"sizes"}, "plain batch of 10,000", partial(plain, size=10_000)
    yield {"batch"}, "floor", partial(workloads.floor, game, seed)
    yield {"threads"}, "batch of 4,096", partial(batched, size=4096)
    yield {"threads"}, "two threads, 4,096 games", partial(batched, size=4096, threads=2)


def _spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": statistics.median(values), "low": min(values), "high": max(values)}


def _row(key: tuple[str, str], workload: Workload, rates: Sequence[float]) -> dict[str, Any]:
    sizes = {
        "floats": workload.floats,
        "actions": workload.actions,
        "steps_a_game": workload.steps_a_game(),
    }
    return {"game": key[0], "path": key[1]} | _spread(rates) | sizes


def _ratios(rates: Mapping[tuple[str, str], Sequence[float]]) -> Iterator[dict[str, Any]]:
    for (game, name), ours in rates.items():
        for other in _COMPARED.get(name, []):
            if theirs := rates.get((game, other)) or rates.get(("", other)):
                by_round = [our / their for our, their in zip(ours, theirs, strict=True)]
                yield {"game": game, "path": name, "to": other} | _spread(by_round)


def _memory(game: Game, size: int) -> dict[str, Any]:
    """All that a batch allocates, whether or not it has touched those pages yet."""
    tracemalloc.start()
    batch = envs.make_batch(game, size)
    batch.reset(0)
    batch.step(batch.random_actions())
    allocated, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"game": game.name, "games": size, "bytes_a_game": allocated // size}


def _start(game: Game, rounds: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        command = [
            sys.executable,
            "-c",
            _FIRST_STEP.format(game=typed_name(game), path=[*map(str, sys.path)]),
        ]
        variables = os.environ | {"VEXZOO_CACHE_DIR": cache}
        cold, *warm = (
            float(subprocess.run(command, env=variables, capture_output=True, check=True).stdout)
            for _ in range(1 + rounds)
        )
    return {"game": game.name, "cold_seconds": cold, "warm_seconds": _spread(warm)}


def processor_of(report: Mapping[str, Any]) -> str:
    """The processor in words, with its caches, on which much depends."""
    machine = report["machine"]
    caches = [f"{level} {size}" for level, size in machine.get("caches", {}).items()]
    return ", ".join([machine["processor"], f"{machine['cores']} cores", *caches])


def _machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    if (facts := Path("/proc/cpuinfo")).exists():
        names = [line for line in facts.read_text().splitlines() if line.startswith("model name")]
        processor = names[0].partition(":")[2].strip() if names else processor
    installed = {each.name.lower().replace("_", "-"): each for each in metadata.distributions()}
    packages = ("vexzoo", "numba", "numpy", "pettingzoo", "open-spiel", "pgx", "jax")
    return {
        "processor": processor,
        "cores": os.cpu_count(),
        "caches": {  # empty except on Linux
            f"L{size.with_name('level').read_text().strip()}": size.read_text().strip()
            for size in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index[2-9]/size"))
        },
        "python": platform.python_version(),
        "versions": {name: installed[name].version for name in packages if name in installed},
    }
