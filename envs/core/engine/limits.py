"""The limits on sizes, which are checked before anything is allocated."""

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import size_of

MAX_GAMES = 2**22  # in one batch
MAX_THREADS = 1024
MAX_RECENT_EVENTS = 1_000_000

_FITS_ANYWHERE = 2**28  # bytes


def require_memory(needed: int, what: str) -> None:
    """Refuse `what`, which takes so many bytes, if this machine could never hold it."""
    if needed <= _FITS_ANYWHERE:
        return
    # Only now, as importing it would slow every start.
    import psutil  # type: ignore[import-untyped, unused-ignore]

    if needed > (total := psutil.virtual_memory().total):
        raise InputError(
            f"{what} would take {needed / 1e9:,.1f} GB of memory, "
            f"and this machine has {total / 1e9:,.1f} GB"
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
