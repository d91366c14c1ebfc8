"""What the contract suite runs on, and how it plays."""

import os

import numpy as np
import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.registry import find_game

# VEXZOO_TEST_GAMES=havic,tiny runs the suite on those games alone.
NAMES = os.environ.get("VEXZOO_TEST_GAMES", ",".join([*envs.GAMES, "tiny"])).split(",")


def game_named(name):
    return TINY if name == "tiny" else find_game(name)


def label(game, options):
    values = ("+".join(map(str, v)) if isinstance(v, list | tuple) else v for v in options.values())
    return "-".join([game.name, *(f"{key}={v}" for key, v in zip(options, values, strict=True))])


GAMES = [game_named(name) for name in NAMES]
VARIANTS = [(game, dict(options)) for game in GAMES for options in game.variants]

every_game = pytest.mark.parametrize("game", GAMES, ids=NAMES)
every_variant = pytest.mark.parametrize(
    ("game", "options"), VARIANTS, ids=[label(*variant) for variant in VARIANTS]
)


def is_over(env):
    return env.terminations[env.agent_selection] or env.truncations[env.agent_selection]


def legal_actions(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def random_action(env, rng):
    legal = legal_actions(env)
    return int(legal[rng.integers(len(legal))])


def play_on(env, seed, steps):
    """Play up to `steps` random actions, and return them."""
    rng, actions = np.random.default_rng(seed), []
    while len(actions) < steps and not is_over(env):
        actions.append(random_action(env, rng))
        env.step(actions[-1])
    return actions


def record(env):
    return env.state_batch.states.tobytes()


def sample_envs(game, options, count, seed=0):
    """Envs from all stages of random games: the deal, the end, and each kind of decision."""
    batch = envs.make_batch(game, 8, auto_reset=False, history=True, **options)
    step = batch.reset(seed=list(range(seed, seed + 8)))
    starts = [block.start for block in batch.game_spec.action_ranges.values() if block]
    by_kind = {}
    rng = np.random.default_rng(seed)
    for number in range(1500):
        kinds = np.maximum.reduceat(step.action_mask, starts, axis=1)
        for row in range(8) if number < 100 or number % 5 == 0 else ():
            by_kind.setdefault(kinds[row].tobytes(), set()).add(
                (row, int(batch.state_batch.states["steps"][row]))
            )
        if (step.terminated | step.truncated).all():
            break
        step = batch.step(batch.random_actions())
    groups = [sorted(group) for group in by_kind.values()]
    groups = [groups[place] for place in rng.permutation(len(groups))]
    chosen = [(0, 0), (1, int(batch.state_batch.states["steps"][1]))]
    for number in range(count - len(chosen)):
        group = groups[number % len(groups)]
        chosen.append(group[rng.integers(len(group))])
    for row, steps in chosen:
        env = envs.make(game, **options)
        env.reset(seed=seed + row)
        for action in batch.state_batch.action_history(row)[:steps].tolist():
            env.step(action)
        yield env
