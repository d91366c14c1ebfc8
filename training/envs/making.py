"""Making the one-seat envs by name."""

from typing import TYPE_CHECKING, Any

import gymnasium

from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.registry import find_game, for_each_game, make_game_spec
from vexzoo.envs.sweeps import Sweep, SweepLike
from vexzoo.training.envs.gym_env import SeatEnv
from vexzoo.training.envs.pools import Opponents, baselines_of, weighted_pool

if TYPE_CHECKING:
    from vexzoo.training.envs.vec_env import SeatVecEnv


def make_gym(
    game: str | Game,
    *,
    opponents: Opponents | None = None,
    seat: int | None = None,
    **options: Any,
) -> SeatEnv:
    """One seat of a game as a Gymnasium env with `action_masks()`.

    A list of opponents, or a dict with their weights, is a pool: each game draws one entry for
    all the other seats. By default it is `random` and `heuristic`. The learner's seat is drawn
    afresh each game unless `seat` is set. `options` are the game's.

    An observation is float32 [floats], and `action_masks()` gives bool [actions].
    """
    game_spec = make_game_spec(game, **options)
    return SeatEnv(game_spec, _pool(game_spec.game, opponents), seat)


def make_vec(
    game: str | Game,
    num_envs: int = 256,
    *,
    opponents: Opponents | None = None,
    seat: int | None = None,
    sweep: SweepLike | None = None,
    **options: Any,
) -> "SeatVecEnv":
    """Many games of `make_gym` as one SB3 VecEnv, whose opponents play in batches.

    Observations are float32 [envs, floats], and `action_masks()` gives bool [envs, actions].

    Args:
        game: Its name, or `module:GAME`.
        num_envs: How many games run at once.
        opponents: As in `make_gym`.
        seat: The learner's seat. By default each game draws one.
        sweep: Options to vary from game to game, as `{"card_set": "generated:0-999"}`. All these
            tables must have equal spaces. A game's last info names its `table`.
        **options: The game's.
    """
    tables = Sweep(find_game(game), options, sweep)
    tables.require_equal_spaces("make_vec sweeps only tables with equal spaces (train takes any)")
    import_extra("stable_baselines3", "train", "make_vec")
    from vexzoo.training.envs.vec_env import SeatVecEnv

    return SeatVecEnv(tables, num_envs, _pool(tables.game, opponents), seat)


def _pool(game: Game, opponents: Opponents | None) -> Opponents:
    require(opponents is None or weighted_pool(opponents), "give at least one opponent")
    return baselines_of(game) if opponents is None else opponents


def _register(name: str, env_id: str) -> None:
    gymnasium.register(env_id, "vexzoo.training:make_gym", kwargs={"game": name})


make_gym.metadata = SeatEnv.metadata  # type: ignore[attr-defined]  # Gymnasium looks for it here
for_each_game(_register)
