"""An arena's folder: its plan, its finished chunks, and the files of results."""

import copy
import csv
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vexzoo import __version__
from vexzoo.benchmarks.arenas.contests import ADJUDICATE, DRAW, Chunk, Contest
from vexzoo.benchmarks.arenas.matches import Outcomes
from vexzoo.benchmarks.arenas.playing import Played
from vexzoo.envs.common.files import (
    PathLike,
    format_header,
    is_unfinished_write,
    read_json,
    replacing,
    write_json,
)
from vexzoo.envs.common.validation import plain, require
from vexzoo.envs.core.spec.records import Status

PLAN_FORMAT = 1
_GAME_COLUMNS = "setting", "match", "deal", "deal_seed", "rotation", "first_player", "ending"
_SEAT_COLUMNS = "agent", "member", "share", "score"
_OUR_NAMES = "games.csv", "results.json", "cross_table*.png", "chunks", "replays"
_FORMULA_MARKS = ("=", "+", "-", "@")
_BEFORE_THESE_KEYS = {"truncation": DRAW}  # how a plan that lacks them was played
_PRETRAINED_OF_RELEASE = {"0.1.0": 1}


def _read_plan(path: Path) -> dict[str, Any]:
    return _BEFORE_THESE_KEYS | read_json(path, "arena", PLAN_FORMAT)


class Defaults(NamedTuple):
    """What an arena means where it says nothing."""

    truncation: str = ADJUDICATE
    pretrained: int | None = None  # the version; None for the newest


def defaults_of(folder: PathLike | None) -> Defaults:
    """Those that the folder began with, so that the same command resumes it."""
    if folder is None or not (plan_file := Path(folder) / "arena.json").exists():
        return Defaults()
    plan = _read_plan(plan_file)
    pretrained = _PRETRAINED_OF_RELEASE.get(str(plan.get("vexzoo")))
    return Defaults(DRAW if plan["truncation"] == DRAW else ADJUDICATE, pretrained)


def _plan_of(contests: Sequence[Contest], record: bool) -> dict[str, Any]:
    facts = {
        "vexzoo": __version__,
        "settings": [contest.rules() for contest in contests],
        "agents": [
            [each.label, *((member.name, member.fingerprint) for member in each.members)]
            for contest in contests
            for each in contest.entrants
        ],
        "matches": [[match.lineup for match in contest.matches] for contest in contests],
        "games": [contest.games for contest in contests],
        "seed": [[contest.purpose, contest.seed] for contest in contests],
        "truncation": contests[0].truncation,
        "record": record,
    }
    plan: dict[str, Any] = json.loads(json.dumps(facts))  # with lists, as it is read back
    return format_header("arena", PLAN_FORMAT) | plan


def _settings_as_of_now(stored: Any, contests: Sequence[Contest]) -> Any:
    """A stored plan's settings, as this release would write the same ones."""
    settings = copy.deepcopy(stored)
    with suppress(TypeError, KeyError, AttributeError):  # a damaged plan then simply differs
        for setting, contest in zip(settings, contests, strict=False):
            rules, ours = setting["rules"], contest.game_spec.identity()
            rules.pop("import_path", None)  # a game's module may move
            rules |= {key: ours[key] for key in ours.keys() & {"import_path"}}
            fields = contest.game_spec.game.options.model_fields
            for name in ours["options"]:  # an option that is newer than the plan was at its default
                rules["options"].setdefault(name, plain(fields[name].default))
    return settings


class Folder:
    """Opens a new folder, or one that holds the same arena. It never overwrites another.

    The caller holds the folder's lock.
    """

    def __init__(
        self, path: Path, contests: Sequence[Contest], *, record: bool, forfeits: bool
    ) -> None:
        self.path, self._record, self._forfeits = path, record, forfeits
        self._most_seats = max(contest.game_spec.num_players for contest in contests)
        self._has_luck = contests[0].luck_meter is not None
        self.games_file, self.results_file = path / "games.csv", path / "results.json"
        plan, plan_file = _plan_of(contests, record), path / "arena.json"
        if plan_file.exists():
            self._require_same(_read_plan(plan_file), plan, contests)
        else:
            taken = [each.name for name in _OUR_NAMES for each in path.glob(name)]
            require(not taken, f"{path} has {', '.join(taken)} already: choose another folder")
            write_json(plan_file, plan)
        for pattern in (".*", "chunks/.*", "replays/.*"):
            for leftover in filter(is_unfinished_write, path.glob(pattern)):
                leftover.unlink()

    def _require_same(
        self, stored: dict[str, Any], plan: dict[str, Any], contests: Sequence[Contest]
    ) -> None:
        stored["settings"] = _settings_as_of_now(stored.get("settings"), contests)
        for key, ours in plan.items():
            # The release does not count: all that a result depends on has a version of its own.
            require(
                key == "vexzoo" or stored.get(key) == ours,
                f"{self.path} holds another arena ({key!r} differs): choose another folder",
            )
        members = (m for contest in contests for each in contest.entrants for m in each.members)
        require(
            not self.results_file.exists() or all(each.pickled is None for each in members),
            f"{self.path} holds a finished arena, and its agents' objects may have changed since: "
            "choose another folder",
        )

    @property
    def has_chunks(self) -> bool:
        return (self.path / "chunks").exists()

    def cross_table_file(self, setting: int, settings: int) -> Path:
        return self.path / ("cross_table.png" if settings == 1 else f"cross_table_{setting}.png")

    def _chunk_file(self, chunk: Chunk) -> Path:
        return self.path / "chunks" / f"{chunk.name()}.npz"

    def replay_file(self, chunk: Chunk, game: int) -> Path:
        return self.path / "replays" / f"{chunk.name(game)}.json"

    def store(self, chunk: Chunk, played: Played) -> None:
        for game, replay in played.replays.items():
            replay.save(self.replay_file(chunk, game))
        if played.is_finished:  # last, as this file says that the chunk is done
            arrays: dict[str, Any] = played.outcomes.arrays() | {"timing": played.timing}
            if played.errors:
                arrays["errors"] = np.array(list(played.errors.values()))
            with replacing(self._chunk_file(chunk)) as temporary:
                np.savez_compressed(temporary, **arrays)

    def read(self, chunk: Chunk) -> Played | None:
        """A finished chunk. One whose file is damaged counts as not played."""
        try:
            with self._chunk_file(chunk).open("rb") as file, np.load(file) as stored:
                arrays = dict(stored)
            timing, messages = arrays.pop("timing"), arrays.pop("errors", [])
            outcomes = Outcomes(**arrays)
            forfeited = np.flatnonzero(outcomes.ending == Status.FORFEIT).tolist()
            errors = dict(zip(forfeited, map(str, messages), strict=True))
        except (OSError, ValueError, EOFError, KeyError, TypeError, zipfile.BadZipFile, zlib.error):
            return None
        require(
            self._forfeits or not errors,
            f"{self.path} holds forfeited games: resume it with --on-agent-error forfeit",
        )
        return Played(outcomes, timing, {}, errors) if len(outcomes.steps) == chunk.games else None

    def write_games(self, finished: Iterable[tuple[Chunk, Played]]) -> None:
        """One row for each finished game."""
        seats = range(self._most_seats)
        header = [*_GAME_COLUMNS, "steps", "replay"]
        columns = [*_SEAT_COLUMNS, *["luck"] * self._has_luck]
        header += [f"{column}_{seat}" for seat in seats for column in columns]
        with (
            replacing(self.games_file) as temporary,
            temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
            # All text is quoted, so that a semicolon in a label starts no cell of its own.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(header + ["error"] * self._forfeits)
            for chunk, played in finished:
                for game, row in self._rows(chunk, played.outcomes):
                    row += [""] * (len(header) - len(row))
                    writer.writerow(row + [_as_text(played.errors.get(game, ""))] * self._forfeits)

    def _rows(self, chunk: Chunk, outcomes: Outcomes) -> Iterator[tuple[int, list[Any]]]:
        contest, seeds = chunk.contest, chunk.seeds().tolist()
        labels = np.array([_as_text(entrant.label) for entrant in contest.entrants], object)
        entrants, members = chunk.seating()
        columns = [labels[entrants], members, outcomes.shares, outcomes.scores]
        if self._has_luck:  # a chunk that an error has stopped has none
            columns.append(np.full(members.shape, "") if outcomes.luck is None else outcomes.luck)
        by_seat = np.stack(columns, axis=2)
        endings = contest.game_spec.game.ending_names
        for game in np.flatnonzero(outcomes.ending != Status.RUNNING).tolist():
            deal, rotation = divmod(game, contest.game_spec.num_players)
            row = [
                *(contest.setting, chunk.match_number, chunk.deals[deal], seeds[deal], rotation),
                int(outcomes.first_player[game]),
                endings[outcomes.ending[game]],
                int(outcomes.steps[game]),
                f"replays/{chunk.name(game)}.json" if self._record else "",
                *by_seat[game].ravel().tolist(),
            ]
            yield game, row


def _as_text(label: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return f"'{label}" if label.startswith(_FORMULA_MARKS) else label
