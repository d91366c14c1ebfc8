"""Running contests to their end: playing what is missing, and writing the results."""

import itertools
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import progress
from rich.console import Console

from vexzoo import __version__
from vexzoo.agents.custom import AgentError
from vexzoo.benchmarks.arenas.contests import Chunk, Contest, all_chunks, chunks_on
from vexzoo.benchmarks.arenas.folder import Folder
from vexzoo.benchmarks.arenas.playing import Played, compile_for
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.benchmarks.arenas.workers import WorkerError, all_cores, local_crew, ray_crew
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike, format_header, write_json
from vexzoo.envs.common.validation import checked_count, plain, require

RESULTS_FORMAT = 1
_SECONDS_BETWEEN_LINES = 30  # of progress, where there is no terminal for a bar

Results = dict[str, Any]


@dataclass(frozen=True)
class RunConfig:
    """Where contests are played and kept. None of this changes a result."""

    out: PathLike | None
    record: bool
    workers: int | None
    ray: bool | str
    progress: bool

    def __post_init__(self) -> None:
        require(self.out is not None or not self.record, "recording needs a folder: give --out")
        require(self.workers is None or not self.ray, "Ray sets its own number of workers")
        if self.workers is not None:
            checked_count("workers", self.workers)


def run(
    contests: Sequence[Contest], venue: RunConfig, extras: Callable[[Sequence[Tally]], Results]
) -> Results:
    """Play the contests. `extras` gives the results' keys beyond those that all results have."""
    with _opened(contests, venue) as folder:
        _play_missing(contests, venue, folder)
        tallies = [_tally(contest, number, folder) for number, contest in enumerate(contests)]
        results: Results = plain(_results(tallies, extras(tallies)))
        if venue.out is not None:
            folder.write_games(_stored(contests, folder))
            write_json(folder.results_file, results)
    return results


@contextmanager
def _opened(contests: Sequence[Contest], venue: RunConfig) -> Iterator[Folder]:
    """The folder to play in. Without `out` it is a temporary one, kept only if the arena stops."""
    path = Path(tempfile.mkdtemp(prefix="vexzoo-arena-") if venue.out is None else venue.out)
    hint = f"finished games are kept: run the same again with --out {path} to resume"
    has_stopped = True
    try:
        yield Folder(path, contests, venue.record)
        has_stopped = False
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; {hint}") from None
    except WorkerError as error:
        raise WorkerError(f"{error}; {hint}") from error
    finally:
        # Chunks and replays lie in folders, so without one there is nothing to keep.
        if venue.out is None and not (has_stopped and any(path.glob("*/"))):
            shutil.rmtree(path, ignore_errors=True)


def _play_missing(contests: Sequence[Contest], venue: RunConfig, folder: Folder) -> None:
    def missing() -> Iterator[Chunk]:
        return (chunk for chunk in all_chunks(contests) if folder.read(chunk) is None)

    sizes = [chunk.games for chunk in missing()]
    total = sum(contest.games for contest in contests)
    if venue.progress and sum(sizes) < total:
        print(f"{folder.path} has {total - sum(sizes):,} of {total:,} games.", file=sys.stderr)
    if not sizes:
        return
    for contest in contests:
        compile_for(contest)
    if venue.ray:
        hired = ray_crew("auto" if venue.ray is True else venue.ray, venue.record)
    else:
        hired = local_crew(min(venue.workers or all_cores(), len(sizes)), venue.record)
    with hired as crew, _progress_bar(venue.progress, total, total - sum(sizes)) as advance:
        for chunk, played in crew(missing()):
            folder.store(chunk, played)
            if played.failure is not None:
                game, problem = played.failure
                folder.write_games(itertools.chain(_stored(contests, folder), [(chunk, played)]))
                raise AgentError(
                    f"{problem}; that game is in {folder.replay_file(chunk, game)}, "
                    f"and the finished ones are in {folder.games_file}"
                )
            advance(chunk.games)


@contextmanager
def _progress_bar(shown: bool, total: int, done: int) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    is_live = shown and console.is_terminal
    bar = progress.Progress("games", *columns, console=console, transient=True, disable=not is_live)
    task = bar.add_task("", total=total, completed=done)
    told = time.monotonic()

    def advance(games: int) -> None:
        nonlocal told
        bar.advance(task, games)
        if shown and not is_live and time.monotonic() > told + _SECONDS_BETWEEN_LINES:
            told = time.monotonic()
            print(f"{bar.tasks[0].completed:,} of {total:,} games", file=sys.stderr, flush=True)

    with bar if is_live else nullcontext():
        yield advance


def _stored(contests: Sequence[Contest], folder: Folder) -> Iterator[tuple[Chunk, Played]]:
    for chunk in all_chunks(contests):
        if (played := folder.read(chunk)) is not None:
            yield chunk, played


def _tally(contest: Contest, number: int, folder: Folder) -> Tally:
    tally = Tally(contest)
    for deals in contest.stretches():
        stretch = []
        for chunk in chunks_on(contest, number, deals):
            if (played := folder.read(chunk)) is None:
                raise InputError(f"the chunk {chunk.name()} has gone from {folder.path}: run again")
            stretch.append((chunk, played))
        tally.add(stretch)
    return tally


def _results(tallies: Sequence[Tally], extras: Results) -> Results:
    contests = [tally.contest for tally in tallies]
    timing: dict[tuple[str, str], Any] = {}
    for tally in tallies:
        for entrant, spent in zip(tally.contest.entrants, tally.timing, strict=True):
            key = tally.contest.setting, entrant.label
            timing[key] = timing.get(key, 0) + spent
    return {
        **format_header("results", RESULTS_FORMAT),
        "vexzoo": __version__,
        "seed": contests[0].seed,
        "settings": list({contest.setting: contest.rules() for contest in contests}.values()),
        "agents": {
            entrant.label: [member.name for member in entrant.members]
            for contest in contests
            for entrant in contest.entrants
        },
        "matches": [row for tally in tallies for row in tally.matches()],
        **extras,
        # The only part that differs from run to run.
        "timing": [
            {"setting": setting, "agent": agent, "seconds_a_decision": seconds / n if n else None}
            for (setting, agent), (seconds, n) in timing.items()
        ],
    }
