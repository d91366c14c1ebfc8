"""The workloads whose speed is measured: ours, and the nearest that other suites have.

A workload's `run` does a short, fixed amount of random play and returns the steps that it took.
A step is one player's decision: dice and deals do not count.
"""

import functools
import importlib
import random
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo import envs
from vexzoo.benchmarks.throughput.playouts import play_out
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import rng_states, spread_seed
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.registry import make_game_spec

BATCH_SIZE = 1024
_AEC_STEPS = 3000
_BATCH_STEPS = 300_000  # so that a run on two threads lasts about as long as a peer's
_SETTLING_STEPS = 2000


@dataclass(frozen=True)
class Workload:
    run: Callable[[], int]
    floats: int | None  # in an observation; None where none is written
    actions: int
    steps_a_game: Callable[[], float | None]  # so far


class StepCounter:
    """Counts the steps and the finished games of a workload."""

    def __init__(self) -> None:
        self.steps = self.games = 0

    def add(self, steps: int, games: int) -> int:
        self.steps += steps
        self.games += games
        return steps

    def mean(self) -> float | None:
        return self.steps / self.games if self.games else None


def aec(env: Any, seed: int) -> Workload:
    """The usual PettingZoo loop, which is the same for our games and for theirs."""
    pick, counter = random.Random(seed).random, StepCounter()
    env.reset(seed=seed)

    def run() -> int:
        steps = games = 0
        while steps < _AEC_STEPS:
            env.reset()
            games += 1
            for _ in env.agent_iter():
                seen, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    (legal,) = seen["action_mask"].nonzero()
                    env.step(int(legal[int(pick() * len(legal))]))
                    steps += 1
        return counter.add(steps, games)

    seen = env.last()[0]
    return Workload(run, seen["observation"].size, seen["action_mask"].size, counter.mean)


@functools.lru_cache(maxsize=1)
def _settled_games(game: str | Game, seed: int) -> envs.Snapshot:
    """Games at all stages, as in a long run, and not all at their start."""
    sample = envs.make_batch(game, BATCH_SIZE)
    sample.reset(seed)
    head_starts = np.random.default_rng(seed).integers(_SETTLING_STEPS, size=BATCH_SIZE)
    for number in range(_SETTLING_STEPS):
        sample.step(np.where(number < head_starts, sample.random_actions(), -1))
    return sample.snapshot()


def batched(game: str | Game, seed: int, size: int = BATCH_SIZE, **settings: Any) -> Workload:
    batch, counter = envs.make_batch(game, size, **settings), StepCounter()
    batch.reset(seed)
    step = batch.restore(_settled_games(game, seed), np.arange(size) % BATCH_SIZE)
    rounds = max(2, min(2000, _BATCH_STEPS // size))

    def run() -> int:
        games = 0
        for _ in range(rounds):
            games += int(np.count_nonzero(batch.step(batch.random_actions()).terminated))
        return counter.add(rounds * size, games)

    return Workload(run, step.observation.shape[1], step.action_mask.shape[1], counter.mean)


def floor(game: str | Game, seed: int) -> Workload:
    """Only zeroing a batch's observations and masks: no engine that fills them can be faster."""
    step = envs.make_batch(game, BATCH_SIZE).reset(seed)

    def run() -> int:
        for _ in range(200):
            step.observation.view(np.uint8).fill(0)
            step.action_mask.fill(0)
        return 200 * BATCH_SIZE

    return Workload(run, step.observation.shape[1], step.action_mask.shape[1], StepCounter().mean)


def playouts(game: str | Game, seed: int) -> Workload:
    game_spec, counter = make_game_spec(game), StepCounter()
    states, configs, legal_actions, *_ = StateBatch(game_spec, 1).in_play
    deals, choices = (rng_states(spread_seed(seed, 1, each)) for each in ("deals", "choices"))

    def run() -> int:
        return counter.add(play_out(states, configs, legal_actions, deals, choices, 2000), 2000)

    return Workload(run, None, game_spec.num_actions, counter.mean)


def connect_four(seed: int) -> Workload:
    return aec(importlib.import_module("pettingzoo.classic.connect_four.connect_four").env(), seed)


def _to_next_decision(state: Any, rng: random.Random) -> bool:
    """Roll and deal in an OpenSpiel game. Return whether it goes on."""
    while state.is_chance_node():
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        state.apply_action(rng.choices(outcomes, chances)[0])
    return not state.is_terminal()


def open_spiel_from_python(name: str, seed: int) -> Workload:
    game, counter = importlib.import_module("pyspiel").load_game(name), StepCounter()
    rng = random.Random(seed)

    def run() -> int:
        steps = games = 0
        while steps < 5 * _AEC_STEPS:
            state = game.new_initial_state()
            games += 1
            while _to_next_decision(state, rng):
                state.observation_tensor()
                legal = state.legal_actions()
                state.apply_action(legal[int(rng.random() * len(legal))])
                steps += 1
        return counter.add(steps, games)

    return Workload(run, game.observation_tensor_size(), game.num_distinct_actions(), counter.mean)


def rollouts(name: str, games: int, seed: int) -> Workload:
    """OpenSpiel's C++ rollouts report no lengths, so those come from random games in Python."""
    pyspiel = importlib.import_module("pyspiel")
    game, rng, counter = pyspiel.load_game(name), random.Random(seed), StepCounter()
    for _ in range(1000):
        state, steps = game.new_initial_state(), 0
        while _to_next_decision(state, rng):
            state.apply_action(rng.choice(state.legal_actions()))
            steps += 1
        counter.add(steps, 1)
    # Python can reach the rollouts only through a search; one simulation evaluates its root.
    evaluator = pyspiel.RandomRolloutEvaluator(games // 20, seed)
    search = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 100, False, seed, False)

    def run() -> int:
        for _ in range(20):
            _to_next_decision(start := game.new_initial_state(), rng)
            search.mcts_search(start)
        return games * counter.steps // counter.games

    return Workload(run, None, game.num_distinct_actions(), counter.mean)


def pgx_batch(name: str, rounds: int, seed: int) -> Workload:
    with warnings.catch_warnings(action="ignore"):  # Pgx's own use of JAX
        jax, pgx = importlib.import_module("jax"), importlib.import_module("pgx")
        restarting = importlib.import_module("pgx.experimental").auto_reset
    env, counter = pgx.make(name), StepCounter()

    def play(state: Any, key: Any) -> Any:
        choice, chance = jax.random.split(key)
        action = jax.random.categorical(choice, jax.numpy.log(state.legal_action_mask * 1.0))
        return restarting(env.step, env.init)(state, action, chance)

    @jax.jit  # type: ignore[untyped-decorator]
    def step(states: Any, key: Any) -> Any:
        keys = jax.random.split(key, BATCH_SIZE + 1)
        return jax.vmap(play)(states, keys[1:]), keys[0]

    key = jax.random.PRNGKey(seed)
    current = [jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH_SIZE)), key]

    def run() -> int:
        for _ in range(rounds):
            current[:] = step(*current)
        current[0].observation.block_until_ready()
        return rounds * BATCH_SIZE

    return Workload(run, int(np.prod(env.observation_shape)), env.num_actions, counter.mean)
