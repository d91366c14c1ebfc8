"""Making envs and batches from a game's name."""

from typing import Any

from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch
from vexzoo.envs.registry import make_game_spec


def make(game: str | Game, **options: Any) -> GameEnv:
    """Make a game as a PettingZoo AEC env.

    Args:
        game: A game's name, an import path such as "module:GAME", or a `Game`.
        **options: The game's options, such as `num_players=3`. Its page lists them.
    """
    return GameEnv(make_game_spec(game, **options))


def make_batch(
    game: str | Game,
    num_envs: int = 1024,
    *,
    threads: int = 1,
    auto_reset: bool = True,
    skip_forced: bool = False,
    history: bool = False,
    **options: Any,
) -> Batch:
    """Make a batch, which steps many games in one call, for your own learner or search.

    Args:
        game: A game's name, an import path such as "module:GAME", or a `Game`.
        num_envs: The number of games.
        threads: The number of threads that step them. It never changes a result.
        auto_reset: Replace each finished game with a new one in the same step.
        skip_forced: Play each decision that has only one legal action without asking.
        history: Keep each game's past, which `history` and `recent_events` need.
        **options: The game's options, as for `make`.
    """
    return Batch(
        make_game_spec(game, **options),
        num_envs,
        threads=threads,
        auto_reset=auto_reset,
        skip_forced=skip_forced,
        history=history,
    )
