"""Opening a replay's file: finding its game and its set, and checking each step."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike, read_json
from vexzoo.envs.common.validation import checked_path, quoted, require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.interfaces.aec import Replay as Replay
from vexzoo.envs.interfaces.recordings import REPLAY_FORMAT, ReplayFile
from vexzoo.envs.registry import find_game, find_stored_game


def load_replay(
    path: PathLike, *, card_set: PathLike | None = None, game: str | Game | None = None
) -> Replay:
    """Read a replay, and check that each step fits the rules.

    Args:
        path: The replay's file.
        card_set: The file of its set, if that is neither at its stored path nor beside the replay.
        game: Its game, if that is neither installed nor registered.
    """
    stored = ReplayFile.checked(read_json(path, "replay", REPLAY_FORMAT), str(path))
    try:
        found = find_stored_game(stored.rules.model_dump()) if game is None else find_game(game)
        if card_set is None or (isinstance(card_set, str) and not card_set):
            spec = _spec_with_stored_set(found, stored, Path(path).parent)
        else:
            spec = _spec(found, stored, os.fspath(checked_path("card_set", card_set)))
        stored.require_whole(spec.num_players)
        facts = stored.seed, stored.position, stored.actions, stored.results
        replay = Replay(spec, *facts, stored.agents, stored.note)
        _require_results(replay)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return replay


def _spec(game: Game, stored: ReplayFile, card_set: str | None) -> GameSpec:
    spec = GameSpec.of(game, stored.rules.options | {"card_set": card_set})
    spec.require_rules(stored.rules.model_dump(), "the replay")
    return spec


def _spec_with_stored_set(game: Game, stored: ReplayFile, folder: Path) -> GameSpec:
    """The set's hash tells which file is meant, where several have its name."""
    try:
        return _spec(game, stored, stored.card_set)
    except InputError as error:
        problem = error
    if stored.card_set is not None:
        # This reads the paths of all systems, as a replay may come from another.
        typed = PureWindowsPath(stored.card_set)
        candidates = [folder / typed.as_posix(), folder / typed.name]
        shipped = game.shipped_set(stored.card_set)  # which a file of its name would hide
        for beside in dict.fromkeys(candidates if shipped is None else [*candidates, shipped]):
            with suppress(OSError):  # a name that this system cannot even look up
                if beside.is_file():
                    try:
                        return _spec(game, stored, str(beside))
                    except InputError as error:
                        problem = error
    require(
        not isinstance(problem.__cause__, FileNotFoundError),
        f"its set {stored.card_set} is gone: put that file beside the replay, or name it with "
        "--card-set FILE (vexzoo replay), -o card_set=FILE (vexzoo play) or card_set=",
    )
    raise problem


def _require_results(replay: Replay) -> None:
    reached = replay.env_at().results()
    for key, stored in (replay.results or {}).items():
        require(
            reached.get(key) == stored,
            f"step {len(replay)}, the last, leads to {key}={quoted(reached.get(key))}, "
            f"and the replay says {quoted(stored)}",
        )
