"""An arena's folder: its plan, its finished chunks, and the files of results."""

import copy
import csv
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo import __version__
from vexzoo.agents.policy.loading import newest_pretrained
from vexzoo.benchmarks.arenas.contests import Chunk, Contest, all_chunks
from vexzoo.benchmarks.arenas.playing import GAVE_UP, Outcomes, Played
from vexzoo.benchmarks.tables import as_text
from vexzoo.envs.common.files import (
    PathLike,
    format_header,
    is_unfinished_write,
    read_json,
    replacing,
    write_json,
)
from vexzoo.envs.common.validation import plain, require
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Status

PLAN_FORMAT = 2
_GAME_COLUMNS = "setting", "match", "deal", "deal_seed", "rotation", "first_player", "ending"
_SEAT_COLUMNS = "agent", "member", "share", "score"
_OUR_NAMES = "games.csv", "results.json", "cross_table*.png", "chunks", "replays"
_PRETRAINED_OF_RELEASE = {"0.1.0": 1, "0.2.0": 2}  # since format 2, a plan says it


def stored_plan(folder: PathLike | None) -> dict[str, Any]:
    """The plan that a folder began with, or nothing."""
    if folder is None or not (file := Path(folder) / "arena.json").exists():
        return {}
    return read_json(file, "arena", PLAN_FORMAT)


def pretrained_in(folder: PathLike | None, game_spec: GameSpec) -> int | None:
    """The version that `pretrained` was when the folder began, so that one command resumes it."""
    plan = stored_plan(folder)
    if isinstance(versions := plan.get("pretrained"), dict):
        return versions.get(game_spec.game.name)
    return _PRETRAINED_OF_RELEASE.get(str(plan.get("vexzoo")))


def _plan_of(contests: Sequence[Contest], record: bool) -> dict[str, Any]:
    facts = {
        "settings": [contest.rules() for contest in contests],
        "agents": [
            [each.label, *((member.name, member.fingerprint) for member in each.members)]
            for contest in contests
            for each in contest.entrants
        ],
        "matches": [[match.lineup for match in contest.matches] for contest in contests],
        "games": [contest.games for contest in contests],
        "seed": [[contest.purpose, contest.seed] for contest in contests],
        "record": record,
    }
    plan: dict[str, Any] = json.loads(json.dumps(facts))  # with lists, as it is read back
    return plan


def _settings_as_of_now(stored: Any, contests: Sequence[Contest]) -> Any:
    """A stored plan's settings, as this release would write the same ones."""
    settings = copy.deepcopy(stored)
    with suppress(TypeError, KeyError, AttributeError):  # a damaged plan then simply differs
        for setting, contest in zip(settings, contests, strict=False):
            rules, ours = setting["rules"], contest.game_spec.identity()
            if setting["search_version"] == 1:  # the rule for draws is all that it differs in
                setting["search_version"] = 2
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
        self._contests = contests
        self._most_seats = max(contest.game_spec.num_players for contest in contests)
        self._has_luck = contests[0].luck_meter is not None
        self.games_file, self.results_file = path / "games.csv", path / "results.json"
        plan, stored = _plan_of(contests, record), stored_plan(path)
        # Release 0.1.0 counted every truncated game as a draw, and 0.2.0 did when asked to.
        self.paid_draws = bool(stored) and stored.get("truncation", "draw") == "draw"
        if stored:
            stored["settings"] = _settings_as_of_now(stored.get("settings"), contests)
            for key, ours in plan.items():
                require(
                    stored.get(key) == ours,
                    f"{path} holds another arena ({key!r} differs): choose another folder",
                )
        else:
            taken = [each.name for name in _OUR_NAMES for each in path.glob(name)]
            require(not taken, f"{path} has {', '.join(taken)} already: choose another folder")
            newest = {c.game_spec.game.name: newest_pretrained(c.game_spec) for c in contests}
            plan |= {"vexzoo": __version__, "truncation": "adjudicate", "pretrained": newest}
            write_json(path / "arena.json", format_header("arena", PLAN_FORMAT) | plan)
        for pattern in (".*", "chunks/.*", "replays/.*"):
            for leftover in filter(is_unfinished_write, path.glob(pattern)):
                leftover.unlink()

    @property
    def is_finished(self) -> bool:
        return self.results_file.exists()

    def stored(self) -> Iterator[tuple[Chunk, Played]]:
        """The finished chunks, each with the deals that it was played on."""
        for chunk in all_chunks(self._contests) if (self.path / "chunks").exists() else ():
            if (played := self.read(chunk)) is not None:
                yield replace(chunk, shares_deals=played.shares_deals), played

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
            if not played.shares_deals:
                arrays["own_deals"] = True
            if played.answers.any():
                arrays["answers"] = played.answers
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
            answers = arrays.pop("answers", np.zeros(timing.shape, np.int64))
            shares_deals = not arrays.pop("own_deals", False)
            outcomes = Outcomes(**arrays)
            forfeited = np.flatnonzero(outcomes.ending == Status.FORFEIT).tolist()
            errors = dict(zip(forfeited, map(str, messages), strict=True))
        except (OSError, ValueError, EOFError, KeyError, TypeError, zipfile.BadZipFile, zlib.error):
            return None
        require(
            self._forfeits or set(errors.values()) <= {GAVE_UP},
            f"{self.path} holds forfeited games: resume it with --on-agent-error forfeit",
        )
        played = Played(outcomes, timing, {}, errors, answers, shares_deals)
        return played if len(outcomes.steps) == chunk.games else None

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
                    writer.writerow(row + [as_text(played.errors.get(game, ""))] * self._forfeits)

    def _rows(self, chunk: Chunk, outcomes: Outcomes) -> Iterator[tuple[int, list[Any]]]:
        contest, seeds = chunk.contest, chunk.seeds().tolist()
        labels = np.array([as_text(entrant.label) for entrant in contest.entrants], object)
        entrants, members = chunk.seating()
        columns = [labels[entrants], members, outcomes.shares, outcomes.scores]
        if self._has_luck:  # a chunk that an error has stopped has none
            columns.append(np.full(members.shape, "") if outcomes.luck is None else outcomes.luck)
        by_seat = np.stack(columns, axis=2)
        endings = contest.game_spec.game.ending_names
        for game in np.flatnonzero(outcomes.ending != Status.RUNNING).tolist():
            deal, rotation = divmod(game, contest.game_spec.num_players)
            row = [
                *(contest.setting, chunk.match_number, chunk.deals[deal], seeds[game], rotation),
                int(outcomes.first_player[game]),
                endings[outcomes.ending[game]],
                int(outcomes.steps[game]),
                f"replays/{chunk.name(game)}.json" if self._record else "",
                *by_seat[game].ravel().tolist(),
            ]
            yield game, row
