"""Where a table's games are saved, so that none is lost and none replaces another."""

import itertools
import os
import shlex
import subprocess
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import filelock
import platformdirs

from vexzoo.envs import InputError, Replay
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.validation import PathLike, require


def games_folder() -> Path:
    chosen = os.environ.get("VEXZOO_GAMES_DIR")
    return Path(chosen or platformdirs.user_data_path("vexzoo", appauthor=False) / "games")


def how_to_go_on(replay: Replay, file: Path, flags: Sequence[str]) -> str:
    """A message with the command that resumes a saved game with these flags, or replays it."""
    path, game_spec = str(file.absolute()), replay.game_spec
    game = [] if game_spec.game.is_built_in else [game_spec.game.import_path or "MODULE:GAME"]
    card_set = None if game_spec.set_name else game_spec.options.card_set
    if replay.results is None:
        aim, words = "continue", ["play", *game, "--resume", path, "--out", path, *flags]
        words += ["-o", f"card_set={Path(card_set).absolute()}"] if card_set else []
    else:
        aim, words = "watch", ["replay", path, "--web", *(f"--game={each}" for each in game)]
        words += [f"--card-set={Path(card_set).absolute()}"] if card_set else []
    for_shell = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"The game is saved. To {aim} it:\n  vexzoo {for_shell(words)}"


def _content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _remove_lock(lock: filelock.BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


class SaveFile:
    """The file of one game: `out` or a free name beside it, or else a new one in `games_folder`.

    Other tables are locked out of it. If another program changes it, the game moves to a free name.
    """

    def __init__(self, out: Path | None = None) -> None:
        self.out = out
        self._path: Path | None = None
        self._replaceable: bytes | None = None  # what it held when it was claimed or last written
        self._unlock: Callable[[], object] | None = None

    @classmethod
    def claiming(cls, out: PathLike, overwrite: bool) -> "SaveFile":
        """Take `out` itself, or refuse it."""
        path = checked_output(out, overwrite, "choose another name, or pass overwrite=True")
        file = cls(path)
        try:
            is_free = file._locks(path)
            file._path, file._replaceable = path, _content_of(path)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        require(
            is_free, f"another table saves its game in {path}: close it, or choose another name"
        )
        return file

    def write(self, replay: Replay) -> Path:
        path = self._path
        if not (path and self._locks(path) and _content_of(path) in (None, self._replaceable)):
            name = f"{replay.game_spec.game.name}-{time.strftime('%Y%m%d-%H%M%S')}.json"
            path = self._path = self._lock_free_name(self.out or games_folder() / name)
        replay.save(path)
        self._replaceable = path.read_bytes()
        return path

    def release(self) -> None:
        if self._unlock is not None:
            self._unlock()
        self._unlock = None

    def _lock_free_name(self, first: Path) -> Path:
        self.release()
        numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
        names = itertools.chain([first], numbered)
        return next(each for each in names if not os.path.lexists(each) and self._locks(each))

    def _locks(self, path: Path) -> bool:
        """False if another table has the lock. Ours ends with the process, however that ends."""
        if self._unlock is None:
            real = path.resolve()
            real.parent.mkdir(parents=True, exist_ok=True)
            # Each request of a page comes in a thread of its own.
            lock = filelock.FileLock(real.with_name(f".{real.name}.lock"), thread_local=False)
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                return False
            except OSError:  # a file system without locks, where the check of the content must do
                return True
            self._unlock = weakref.finalize(self, _remove_lock, lock)
        return True
