"""One seed, one game."""

import contextlib
import io
import pickle
import random
import warnings
from collections.abc import Iterator

import numpy as np
from pettingzoo.test import api_test, seed_test

from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.making import make, make_batch
from vexzoo.envs.testing.playing import Options, play_on, record

_ODD_SEEDS = (0, 1, 255, 2**31, 2**32 + 7, 2**63 - 1, 2**63, 2**64 - 1)


@contextlib.contextmanager
def _global_generators_restored() -> Iterator[None]:
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


@_global_generators_restored()
def a_used_env_beside_another_plays_as_a_fresh_one(game: Game) -> None:
    for seed, other_seed in zip(_ODD_SEEDS, reversed(_ODD_SEEDS), strict=True):
        fresh, used, neighbour = (make(game) for _ in range(3))
        fresh.reset(seed=seed)
        actions = play_on(fresh, 0, 60)
        used.reset(seed=other_seed)
        play_on(used, 1, 25)
        used.reset(seed=np.uint64(seed))  # type: ignore[arg-type]
        neighbour.reset(seed=seed)
        for action in actions:
            random.seed(action)
            np.random.seed(action)
            play_on(neighbour, action, 1)
            used.step(action)
        assert record(used) == record(fresh), f"the seed {seed} gave two games"
        assert np.array_equal(used.history(None), fresh.history(None)), (
            f"the seed {seed} gave two histories"
        )


def unseeded_resets_go_on_from_the_last_seed(game: Game) -> None:
    def deals(steps_between: int) -> Iterator[bytes]:
        env = make(game)
        env.reset(seed=4)
        for _ in range(4):
            yield record(env)
            play_on(env, 0, steps_between)
            env.reset()

    first = list(deals(0))
    assert first == list(deals(9)), "the next deal depends on the play before it"
    assert len(set(first)) == 4, "a deal came twice"
    unseeded = [make(game) for _ in range(2)]
    for env in unseeded:
        env.reset()
    assert record(unseeded[0]) != record(unseeded[1]), "two envs without seeds deal the same"


def options_survive_resets_and_pickling(game: Game, options: Options) -> None:
    env = make(game, **{**options, "max_steps": 2, "reward": "shaped"})
    twin = pickle.loads(pickle.dumps(env))
    for each in (env, twin):
        each.reset(seed=1)
        each.reset()
        steps = len(play_on(each, 0, 99))
        ended_sooner = steps < 2 and each.terminations[each.agent_selection]
        assert steps == 2 or ended_sooner, f"max_steps=2 allowed {steps} steps"
    assert twin.position() == env.position(), "a pickled env plays another game"


def a_batch_deals_as_envs_do_on_any_number_of_threads(game: Game) -> None:
    env, batch = make(game), make_batch(game, 3)
    batch.reset(seed=[7, 8, 9])
    env.reset(seed=8)
    assert batch.state_batch.states[1:2].tobytes() == record(env), "a batch deals otherwise"

    def run(threads: int) -> list[list[int]]:
        many = make_batch(game, 211, threads=threads, max_steps=40, reward="shaped")
        with contextlib.closing(many):
            many.reset(seed=1)
            steps = (many.step(many.random_actions()) for _ in range(100))
            return [[hash(array.tobytes()) for array in vars(step).values()] for step in steps]

    assert run(1) == run(3), "the games depend on the number of threads"


def neighbouring_seeds_of_a_batch_share_no_deal(game: Game) -> None:
    batch = make_batch(game, 64)
    generators = set()
    for seed in (0, 1, None):
        batch.reset(seed=seed)
        generators |= set(batch.state_batch.states["generator"].tolist())
    assert len(generators) == 3 * 64, "two games have the same generator"


def pettingzoos_own_checks_pass(game: Game) -> None:
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        # Its advice is for plain array observations, and ours are dicts with a mask.
        warnings.filterwarnings("ignore", "Observation|Action mask numpy array is all zeros")
        api_test(make(game), num_cycles=60)
        seed_test(lambda: make(game), num_cycles=60)
