"""Making the one-seat envs by name."""

from typing import TYPE_CHECKING, Any

import gymnasium

from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.core.spec.game import Game, env_id
from vexzoo.envs.registry import GAMES, make_game_spec
from vexzoo.training.wrappers.gym_env import SeatEnv
from vexzoo.training.wrappers.seat import DEFAULT_POOL, Opponents

if TYPE_CHECKING:
    from vexzoo.training.wrappers.vec_env import SeatVecEnv


def make_gym(
    game: str | Game,
    *,
    opponents: Opponents = DEFAULT_POOL,
    seat: int | None = None,
    **options: Any,
) -> SeatEnv:
    """One seat of a game as a Gymnasium env with `action_masks()`.

    A list of opponents is a pool: each game draws one entry for all the other seats. The
    learner's seat is drawn afresh each game unless `seat` is set.
    """
    return SeatEnv(make_game_spec(game, **options), opponents, seat)


def make_vec(
    game: str | Game,
    num_envs: int = 256,
    *,
    opponents: Opponents = DEFAULT_POOL,
    seat: int | None = None,
    **options: Any,
) -> "SeatVecEnv":
    """Many games of `make_gym` as one SB3 VecEnv, whose opponents play in batches."""
    game_spec = make_game_spec(game, **options)
    import_extra("stable_baselines3", "train", "make_vec")
    from vexzoo.training.wrappers.vec_env import SeatVecEnv

    return SeatVecEnv(game_spec, num_envs, opponents, seat)


for _name in GAMES:
    gymnasium.register(env_id(_name), "vexzoo.training:make_gym", kwargs={"game": _name})
