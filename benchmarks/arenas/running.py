"""Running contests to their end: playing what is missing, and writing the results."""

import itertools
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from vexzoo import __version__
from vexzoo.agents.custom import AgentError
from vexzoo.benchmarks.arenas.contests import Chunk, Contest, all_chunks, chunks_on
from vexzoo.benchmarks.arenas.cross_table import draw_setting
from vexzoo.benchmarks.arenas.folder import Folder
from vexzoo.benchmarks.arenas.playing import Played, compile_for, play_chunk
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.benchmarks.arenas.workers import MOST_WORKERS, WorkerError, local_workers, ray_workers
from vexzoo.envs.common.errors import InputError, MissingExtraError
from vexzoo.envs.common.files import PathLike, format_header, write_json
from vexzoo.envs.common.outputs import checked_folder, locked
from vexzoo.envs.common.progress import ProgressBar
from vexzoo.envs.common.validation import checked_count, checked_flag, plain, quoted, require

RESULTS_FORMAT = 1
ON_AGENT_ERROR = ("raise", "forfeit")

Results = dict[str, Any]


@dataclass(frozen=True)
class RunConfig:
    """How contests are played and kept. None of this changes a game in which no agent fails."""

    out: PathLike | None
    record: bool
    workers: int | None
    ray: bool | str
    progress: bool
    on_agent_error: str

    def __post_init__(self) -> None:
        for name in ("record", "progress"):
            checked_flag(name, getattr(self, name))
        if not isinstance(self.ray, str):
            checked_flag("ray, unless it is an address,", self.ray)
        require(
            isinstance(self.on_agent_error, str) and self.on_agent_error in ON_AGENT_ERROR,
            f'on_agent_error is "raise" or "forfeit", not {quoted(self.on_agent_error)}',
        )
        require(self.out is not None or not self.record, "recording needs a folder: give --out")
        require(self.workers is None or not self.ray, "Ray sets its own number of workers")
        if self.workers is not None:
            checked_count("workers", self.workers, most=MOST_WORKERS)
        if self.out is not None:
            checked_folder(self.out)

    @property
    def forfeits(self) -> bool:
        return self.on_agent_error == "forfeit"


def run(
    contests: Sequence[Contest],
    config: RunConfig,
    extras: Callable[[Sequence[Tally]], Results],
    cross_tables: bool = False,
) -> Results:
    """Play the contests. `extras` gives the results' keys beyond those that all results have."""
    with _opened(contests, config) as folder:
        has_played = _play_missing(contests, config, folder)
        tallies = [_tally(contest, number, folder) for number, contest in enumerate(contests)]
        results: Results = plain(_results(tallies, extras(tallies)))
        if config.out is not None:
            # A finished arena's CSV file and pictures stay, with whatever their owner has added.
            renews = has_played or not folder.results_file.exists()
            if renews or not folder.games_file.exists():
                folder.write_games(_stored(contests, folder))
            if cross_tables:
                _draw_cross_tables(results, folder, renews)
            write_json(folder.results_file, results)  # last, as it says that the arena is finished
    return results


@contextmanager
def _opened(contests: Sequence[Contest], config: RunConfig) -> Iterator[Folder]:
    """The folder to play in. Without `out` it is a temporary one, kept only if the arena stops."""
    path = Path(tempfile.mkdtemp(prefix="vexzoo-arena-") if config.out is None else config.out)
    hint = f"finished games are kept: run the same again with --out {path} to resume"
    has_stopped = True
    try:
        with locked(path):
            yield Folder(path, contests, record=bool(config.record), forfeits=config.forfeits)
        has_stopped = False
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; {hint}") from None
    except WorkerError as error:
        raise WorkerError(f"{error}; {hint}") from error
    finally:
        # Chunks and replays lie in folders, so without one there is nothing to keep.
        if config.out is None and not (has_stopped and any(path.glob("*/"))):
            shutil.rmtree(path, ignore_errors=True)


def _play_missing(contests: Sequence[Contest], config: RunConfig, folder: Folder) -> bool:
    """Return whether any chunk was missing."""
    total = sum(contest.games for contest in contests)
    done, chunks_left = 0, sum(contest.chunks for contest in contests)
    for chunk, _ in _stored(contests, folder) if folder.has_chunks else ():
        done, chunks_left = done + chunk.games, chunks_left - 1
    if config.progress and done:
        print(f"{folder.path} has {done:,} of {total:,} games.", file=sys.stderr)
    if not chunks_left:
        return False
    for contest in contests:
        compile_for(contest)
    play = partial(play_chunk, record=config.record, forfeits=config.forfeits)
    if config.ray:
        pool = ray_workers(play, config.ray if isinstance(config.ray, str) else "auto")
    else:
        pool = local_workers(play, config.workers, chunks_left)
    missing = (chunk for chunk in all_chunks(contests) if folder.read(chunk) is None)
    with pool as workers, ProgressBar(config.progress, "games") as bar:
        bar.report("games", done, total)
        for chunk, played in workers(missing):
            folder.store(chunk, played)
            if not played.is_finished:
                raise _stopped_by_agent(contests, folder, chunk, played)
            done += chunk.games
            bar.report("games", done, total)
    return True


def _stopped_by_agent(
    contests: Sequence[Contest], folder: Folder, chunk: Chunk, played: Played
) -> AgentError:
    """Write the games that are finished, and return the error that says where they are."""
    ((game, problem),) = played.errors.items()
    if not folder.results_file.exists():
        folder.write_games(itertools.chain(_stored(contests, folder), [(chunk, played)]))
    replay = f"that game is in {folder.replay_file(chunk, game)}, and " * (game in played.replays)
    return AgentError(
        f"{problem}; {replay}the finished ones are in {folder.games_file}; "
        "with --on-agent-error forfeit it loses the game, and the arena goes on"
    )


def _draw_cross_tables(results: Results, folder: Folder, renews: bool) -> None:
    settings = [each["setting"] for each in results["settings"]]
    try:
        for number, setting in enumerate(settings):
            path = folder.cross_table_file(number, len(settings))
            if renews or not path.exists():
                draw_setting(path, results, setting)
    except MissingExtraError as error:  # the figures are all there without it
        print(f"vexzoo: {error}", file=sys.stderr)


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
    timing: dict[tuple[str, str, str], Any] = {}
    for tally in tallies:
        for entrant, spent in zip(tally.contest.entrants, tally.timing, strict=True):
            key = tally.contest.setting, entrant.label, entrant.own_label
            timing[key] = timing.get(key, 0) + spent
    return {
        **format_header("results", RESULTS_FORMAT),
        "vexzoo": __version__,
        "seed": contests[0].seed,
        "truncation": contests[0].truncation,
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
            {"setting": setting, "agent": agent, "label": label}
            | {"seconds_a_decision": seconds / decisions if decisions else None}
            for (setting, agent, label), (seconds, decisions) in timing.items()
        ],
    }
