"""The one-seat envs as paths for `benchmarks.speed`. A step is one decision of the learner."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from vexzoo.benchmarks.throughput.workloads import Path, Tally
from vexzoo.envs.common.errors import import_extra
from vexzoo.training.wrappers.making import make_gym, make_vec

_GAMES = 256


def _stepping(vec: Any, rounds: int, seed: int) -> Path:
    """Step a VecEnv as MaskablePPO does, with random legal actions in place of its network."""
    masks_of = import_extra("sb3_contrib.common.maskable.utils", "train", "speed").get_action_masks
    rng, tally = np.random.default_rng(seed), Tally()
    vec.seed(seed)
    floats = vec.reset().shape[1]

    def run() -> int:
        games = 0
        for _ in range(rounds):
            masks = masks_of(vec)
            chances = masks * (1 + rng.random(masks.shape, np.float32))
            games += int(vec.step(chances.argmax(axis=1))[2].sum())
        return tally.add(rounds * _GAMES, games)

    return Path(run, floats, int(vec.action_space.n), tally.mean)


def vec_speed_paths(game: str, seed: int) -> dict[str, Callable[[], Path]]:
    """`make_vec`, and SB3's `DummyVecEnv` over `make_gym`: 256 games against heuristics."""

    def dummy() -> Path:
        vec_envs = import_extra("stable_baselines3.common.vec_env", "train", "DummyVecEnv")
        one = functools.partial(make_gym, game, opponents="heuristic")
        return _stepping(vec_envs.DummyVecEnv([one] * _GAMES), 20, seed)

    def native() -> Path:
        return _stepping(make_vec(game, _GAMES, opponents="heuristic"), 20, seed)

    return {"make_vec": native, "DummyVecEnv": dummy}
