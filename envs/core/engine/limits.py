"""The cores and the memory that this process may use, and the limits on sizes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import size_of

MAX_GAMES = 2**22  # in one batch
MAX_THREADS = 1024
MAX_RECENT_EVENTS = 1_000_000

_FITS_ANYWHERE = 2**28  # bytes
_OWN_CGROUPS, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    import loky  # only now, as it would slow every start

    return int(loky.cpu_count())


def usable_memory() -> int:
    """In bytes: the least of the machine's memory, a cgroup's limit, and the free address space."""
    import psutil  # type: ignore[import-untyped, unused-ignore]

    limits = [psutil.virtual_memory().total, *_cgroup_limits()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (most := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            limits.append(most - process.memory_info().vms)
    return int(min(limits))


def _cgroup_limits() -> Iterator[int]:
    """Slurm sets the limit on a group above the process's own, and Docker on the visible root."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers in ("", "memory"):  # cgroup version 2, or version 1
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            group = PurePosixPath(path.lstrip("/"))
            for each in (group, *group.parents):
                with suppress(OSError, ValueError):  # no such file, or the word "max"
                    yield int((_CGROUP_ROOT / controllers / each / name).read_text())


def require_memory(needed: int, what: str) -> None:
    """Refuse `what`, which takes `needed` bytes, if this process could never hold it."""
    if needed > _FITS_ANYWHERE and needed > (usable := usable_memory()):
        raise InputError(
            f"{what} would take {needed / 1e9:,.1f} GB of memory, "
            f"and this process has {usable / 1e9:,.1f} GB"
        )


def require_room(game_spec: GameSpec, games: int, history: bool) -> None:
    """Refuse a batch of too many games."""
    if games > MAX_GAMES:
        raise InputError(f"a batch holds at most {MAX_GAMES:,} games, not {games:,}")
    state = size_of(game_spec.game.state)
    # Beside a state and its legal actions, a batch's user keeps a copy, an observation and a mask.
    a_game = 2 * state + 3 * game_spec.num_actions + 4 * game_spec.layout.observation_size
    what = f"{games:,} games of {game_spec.game.name}"
    if history:
        a_game += state + 2 * game_spec.options.max_steps
        what += f" with histories of max_steps={game_spec.options.max_steps}"
    require_memory(games * a_game, what)
