"""Running contests to their end: playing what is missing, and writing the results."""

import itertools
import shlex
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from vexzoo import __version__
from vexzoo.agents.custom import AgentError
from vexzoo.benchmarks.arenas.contests import Chunk, Contest, all_chunks
from vexzoo.benchmarks.arenas.folder import Folder
from vexzoo.benchmarks.arenas.playing import GAVE_UP, Played, compile_for, play_chunk
from vexzoo.benchmarks.arenas.results import cross_table
from vexzoo.benchmarks.arenas.resuming import chunks_to_check, require_same_games
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.benchmarks.arenas.workers import MOST_WORKERS, WorkerError, local_workers, ray_workers
from vexzoo.benchmarks.plots import draw_cross_table
from vexzoo.envs.common.errors import InputError, MissingExtraError
from vexzoo.envs.common.files import PathLike, format_header, read_json, write_json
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
    same_agents: bool

    def __post_init__(self) -> None:
        for name in ("record", "progress", "same_agents"):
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
        is_unchecked = bool(config.same_agents) and any(folder.stored())
        has_played = _play_missing(contests, config, folder)
        if folder.paid_draws and folder.is_finished:  # its figures are by a rule that we lack
            return read_json(folder.results_file, "results", RESULTS_FORMAT)
        tallies = [_tally(contest, number, folder) for number, contest in enumerate(contests)]
        marks = {"resumed_unchecked": True} if is_unchecked else {}
        results: Results = plain(_results(tallies, extras(tallies) | marks))
        if config.out is not None:
            # A finished arena's CSV file and pictures stay, with whatever their owner has added.
            renews = has_played or not folder.is_finished
            if renews or not folder.games_file.exists():
                folder.write_games(folder.stored())
            if cross_tables:
                _draw_cross_tables(tallies, folder, renews)
            write_json(folder.results_file, results)  # last, as it says that the arena is finished
    return results


class _Terminated(BaseException):
    """SIGTERM, as from a scheduler. Unlike `SystemExit`, it is not blamed on an agent."""


def _terminate(*_: object) -> None:
    raise _Terminated


@contextmanager
def _opened(contests: Sequence[Contest], config: RunConfig) -> Iterator[Folder]:
    """The folder to play in. Without `out` it is a temporary one, kept only if the arena stops."""
    path = Path(tempfile.mkdtemp(prefix="vexzoo-arena-") if config.out is None else config.out)
    quoted_path = shlex.quote(str(path))
    hint = f"finished games are kept: run the same again with --out {quoted_path} to resume"
    has_stopped = True
    try:
        with locked(path), ExitStack() as after:
            if threading.current_thread() is threading.main_thread():
                before = signal.signal(signal.SIGTERM, _terminate)  # Ray's, if that is in use
                after.callback(signal.signal, signal.SIGTERM, before or signal.SIG_DFL)
            yield Folder(path, contests, record=bool(config.record), forfeits=config.forfeits)
        has_stopped = False
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; {hint}") from None
    except _Terminated:
        print(f"vexzoo: terminated; {hint}", file=sys.stderr)
        raise SystemExit(128 + signal.SIGTERM) from None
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
    for chunk, _ in folder.stored():
        done, chunks_left = done + chunk.games, chunks_left - 1
    if config.progress and done:
        print(f"{folder.path} has {done:,} of {total:,} games.", file=sys.stderr)
    if folder.paid_draws and folder.is_finished:
        chunks_left = 0
    checks = list(chunks_to_check(folder, config.same_agents))
    if not chunks_left and not checks:
        return False
    for contest in contests:
        compile_for(contest)
    play = partial(play_chunk, record=config.record, forfeits=config.forfeits)
    if config.ray:
        pool = ray_workers(play, config.ray if isinstance(config.ray, str) else "auto")
    else:
        pool = local_workers(play, config.workers, max(chunks_left, len(checks)))
    missing = (chunk for chunk in all_chunks(contests) if folder.read(chunk) is None)
    with pool as workers, ProgressBar(config.progress, "games") as bar:
        bar.report("checking stored games" if checks else "games", done, total)
        for chunk, played in workers(iter(checks)):
            require_same_games(folder, chunk, played)
        for chunk, played in workers(missing) if chunks_left else ():
            folder.store(chunk, played)
            if not played.is_finished:
                raise _stopped_by_agent(folder, chunk, played)
            done += chunk.games
            bar.report("games", done, total)
    return chunks_left > 0


def _stopped_by_agent(folder: Folder, chunk: Chunk, played: Played) -> AgentError:
    """Write the games that are finished, and return the error that says where they are."""
    ((game, problem),) = (each for each in played.errors.items() if each[1] != GAVE_UP)
    if not folder.is_finished:
        folder.write_games(itertools.chain(folder.stored(), [(chunk, played)]))
    replay = f"that game is in {folder.replay_file(chunk, game)}, and " * (game in played.replays)
    return AgentError(
        f"{problem}; {replay}the finished ones are in {folder.games_file}; "
        "with --on-agent-error forfeit it loses the game, and the arena goes on"
    )


def _draw_cross_tables(tallies: Sequence[Tally], folder: Folder, renews: bool) -> None:
    try:
        for number, tally in enumerate(tallies):
            path, rows = folder.cross_table_file(number, len(tallies)), tally.matches()
            title = f"{tally.contest.setting}: {tally.games:,} games per match, with 95% intervals"
            if renews or not path.exists():
                draw_cross_table(path, *cross_table(rows), rows[0].fair, title)
    except MissingExtraError as error:  # the figures are all there without it
        print(f"vexzoo: {error}", file=sys.stderr)


def _tally(contest: Contest, number: int, folder: Folder) -> Tally:
    def stored(chunk: Chunk) -> Played:
        if (played := folder.read(chunk)) is None:
            raise InputError(f"the chunk {chunk.name()} has gone from {folder.path}: run again")
        return played

    tally = Tally(contest)
    tally.add_all(stored, number)
    return tally


def _results(tallies: Sequence[Tally], extras: Results) -> Results:
    contests = [tally.contest for tally in tallies]
    timing: dict[tuple[str, str, str], Any] = {}
    agents: dict[str, dict[str, None]] = {}  # plain `pretrained` can differ from table to table
    for tally in tallies:
        for entrant, spent in zip(tally.contest.entrants, tally.timing, strict=True):
            descriptions = (member.description for member in entrant.members)
            agents.setdefault(entrant.label, {}).update(dict.fromkeys(descriptions))
            key = tally.contest.setting, entrant.label, entrant.own_label
            timing[key] = timing.get(key, 0) + spent
    return {
        **format_header("results", RESULTS_FORMAT),
        "vexzoo": __version__,
        "seed": contests[0].seed,
        "truncation": "adjudicate",
        "settings": list({contest.setting: contest.rules() for contest in contests}.values()),
        "agents": {label: list(descriptions) for label, descriptions in agents.items()},
        "members": list(
            {str(row): row for each in contests for row in each.member_rows()}.values()
        ),
        "matches": [row.as_json() for tally in tallies for row in tally.matches()],
        **extras,
        # The only part that differs from run to run.
        "timing": [
            {"setting": setting, "agent": agent, "label": label}
            | {"seconds_a_decision": seconds / decisions if decisions else None}
            for (setting, agent, label), (seconds, decisions) in timing.items()
        ],
    }
