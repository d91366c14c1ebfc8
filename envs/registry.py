"""The list of games, and making them by name."""

import importlib
from typing import Any

import pettingzoo

from vexzoo.envs.common.validation import unknown
from vexzoo.envs.core.spec.game import Game, env_id
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch

GAMES = ("verflixxt", "hex_effects", "havic", "vudu")


def find_game(game: str | Game) -> Game:
    """The game of that name. Its folder is imported only now, which keeps start-up short."""
    if isinstance(game, Game):
        return game
    if game not in GAMES:
        raise unknown("game", game, GAMES)
    found: Game = importlib.import_module(f"vexzoo.envs.{game}.game").GAME
    return found


def make_game_spec(game: str | Game, /, **options: Any) -> GameSpec:
    return GameSpec.of(find_game(game), options)


def make(game: str | Game, **options: Any) -> GameEnv:
    """A game as a PettingZoo AEC env."""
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


for _name in GAMES:
    pettingzoo.register("aec", env_id(_name), make, kwargs={"game": _name})
