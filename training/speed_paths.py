"""Workloads for `benchmarks.speed`. A step is one decision of the learner."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.benchmarks.throughput.workloads import StepCounter, Workload
from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.registry import find_game
from vexzoo.training.runs.plan import Request
from vexzoo.training.wrappers.making import make_gym, make_vec
from vexzoo.training.wrappers.pools import baselines_of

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
    """`vexzoo selfplay` at its defaults, between checkpoints: a rollout and its update."""
    import_extra("sb3_contrib", "train", "the speed of training")
    from vexzoo.training.runs.league import LeagueRun
    from vexzoo.training.runs.process import limiting_threads

    request = Request.of(
        "selfplay", game, None, None, {"algo": algo, "seed": seed, "steps": 10**12}
    )
    (plan,) = request.new_plans(Path(), seeds=None)  # nothing is written there
    league = LeagueRun(plan, lambda *_: None)
    league.prepare_network()
    callback = league.start()

    def run() -> int:
        with limiting_threads(1):
            league.learn_from_a_rollout(callback)
        decisions: int = league.rollout.steps * league.env.num_envs
        return decisions

    spec = plan.game_spec
    return Workload(run, spec.layout.observation_size, spec.num_actions, lambda: None)


def training_speed_paths(game: str, seed: int) -> dict[str, Callable[[], Workload]]:
    return {
        "PPO self-play": functools.partial(_learning, game, "ppo", seed),
        "lookahead self-play": functools.partial(_learning, game, "lookahead", seed),
    }
