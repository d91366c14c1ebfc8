"""Making envs and batches by a game's name."""

from typing import Any

from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch
from vexzoo.envs.registry import make_game_spec


def make(game: str | Game, **options: Any) -> GameEnv:
    """A game as a PettingZoo AEC env. `game` is a name, "module:GAME" or a `Game`."""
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
    """Many games at once, for your own learner or search."""
    return Batch(
        make_game_spec(game, **options),
        num_envs,
        threads=threads,
        auto_reset=auto_reset,
        skip_forced=skip_forced,
        history=history,
    )
