"""Workloads for `benchmarks.speed`. A step is one decision of the learner."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from vexzoo.benchmarks.throughput.workloads import StepCounter, Workload
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.registry import find_game
from vexzoo.training.envs.making import make_gym, make_vec
from vexzoo.training.envs.pools import baselines_of
from vexzoo.training.runs.plan import new_plans
from vexzoo.training.runs.request import Request

_GAMES = 256


def _stepping(vec: Any, rounds: int, seed: int) -> Workload:
    """Step a VecEnv as MaskablePPO does, with random legal actions in place of its network."""
    masks_of = import_extra("sb3_contrib.common.maskable.utils", "train", "speed").get_action_masks
    rng, counter = np.random.default_rng(seed), StepCounter()
    vec.seed(seed)
    floats = vec.reset().shape[1]

    def run() -> int:
        games = 0
        for _ in range(rounds):
            masks = masks_of(vec)
            chances = masks * (1 + rng.random(masks.shape, np.float32))
            games += int(vec.step(chances.argmax(axis=1))[2].sum())
        return counter.add(rounds * _GAMES, games)

    return Workload(run, floats, int(vec.action_space.n), counter.mean)


def vec_speed_paths(game: str, seed: int) -> dict[str, Callable[[], Workload]]:
    """`make_vec`, and SB3's `DummyVecEnv` over `make_gym`: 256 games against heuristics.

    A game without a heuristic has `random` in its place.
    """
    opponent = baselines_of(find_game(game))[-1]

    def dummy() -> Workload:
        vec_envs = import_extra("stable_baselines3.common.vec_env", "train", "DummyVecEnv")
        one = functools.partial(make_gym, game, opponents=opponent)
        return _stepping(vec_envs.DummyVecEnv([one] * _GAMES), 20, seed)

    def native() -> Workload:
        return _stepping(make_vec(game, _GAMES, opponents=opponent), 20, seed)

    return {"make_vec": native, "DummyVecEnv": dummy}


def _learning(game: str, algo: str, seed: int) -> Workload:
    """`vexzoo selfplay` with the learner in all seats: a rollout and its update."""
    import_extra("sb3_contrib", "train", "the speed of training")
    from stable_baselines3.common.logger import Logger

    from vexzoo.training.runs.models import one_thread
    from vexzoo.training.runs.run import Run

    request = Request.of("selfplay", game, None, None, {"algo": algo, "seed": seed})
    (plan,) = new_plans(request, None, seeds=None, cores=False)  # nothing is written
    model = Run(plan).model
    model.set_logger(Logger(None, []))

    def run() -> int:
        before = model.num_timesteps
        with one_thread():
            model.learn(1, reset_num_timesteps=False)
        return model.num_timesteps - before

    spec = plan.game_spec
    return Workload(run, spec.layout.observation_size, spec.num_actions, lambda: None)


def training_speed_paths(game: str, seed: int) -> dict[str, Callable[[], Workload]]:
    return {
        "PPO self-play": functools.partial(_learning, game, "ppo", seed),
        "lookahead self-play": functools.partial(_learning, game, "lookahead", seed),
    }
