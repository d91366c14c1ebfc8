"""How the checks play games and compare them."""

import functools
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.core.engine.game_records import GameRecords
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import as_bytes
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.making import make, make_batch

Options = Mapping[str, Any]
# Counts of what a check tried, such as how many of its edits were refused. They show how much a
# pass proves, which differs from game to game.
Coverage = dict[str, int]

_SAMPLED_GAMES = 8


def is_over(env: GameEnv) -> bool:
    return env.terminations[env.agent_selection] or env.truncations[env.agent_selection]


def legal_actions(env: GameEnv) -> Array:
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def random_action(env: GameEnv, rng: np.random.Generator) -> int:
    legal = legal_actions(env)
    return int(legal[rng.integers(len(legal))])


def play_on(env: GameEnv, seed: int, steps: int) -> list[int]:
    """Play up to `steps` random actions, and return them."""
    rng = np.random.default_rng(seed)
    actions: list[int] = []
    while len(actions) < steps and not is_over(env):
        actions.append(random_action(env, rng))
        env.step(actions[-1])
    return actions


def record(env: GameEnv) -> bytes:
    """The whole state. Two games are equal where these bytes are."""
    return env.state_batch.states.tobytes()


def reloaded(env: GameEnv) -> GameEnv:
    """A new env at this one's position, which has been through JSON."""
    twin = GameEnv(env.game_spec)
    twin.reset(options={"position": json.loads(json.dumps(env.position()))})
    return twin


@functools.lru_cache(maxsize=8)
def observed_as(game_spec: GameSpec, observation: str) -> GameSpec:
    return game_spec.with_options(observation=observation)


def each_observation(env: GameEnv, agent: str) -> dict[str, Array]:
    """The agent's observation under each value of that option, checked against its bounds."""
    seats, found = np.array([env.possible_agents.index(agent)]), {}
    for name in env.game_spec.game.observations:
        games = GameRecords(observed_as(env.game_spec, name), 1)
        as_bytes(games.states)[:] = as_bytes(env.state_batch.states)
        found[name] = games.observations(env.state_batch.rows, seats)[0]
        low, high = games.game_spec.layout.bounds[:, : len(found[name])]
        assert ((low <= found[name]) & (found[name] <= high)).all(), (
            f"the {name} observation of {agent} is outside its bounds, at {env.position()}"
        )
    return found


def is_inside(space: spaces.Box, vectors: Array) -> bool:
    return bool((vectors >= space.low).all() and (vectors <= space.high).all())


def sample_envs(game: Game, options: Options, count: int, seed: int = 0) -> Iterator[GameEnv]:
    """Envs from all stages of random games: the deal, the end, and each kind of decision."""
    batch = make_batch(game, _SAMPLED_GAMES, auto_reset=False, history=True, **options)
    step = batch.reset(seed=list(range(seed, seed + _SAMPLED_GAMES)))
    steps_played = batch.state_batch.states["steps"]
    starts = [block.start for block in batch.game_spec.action_ranges.values() if block]
    by_kind: dict[bytes, set[tuple[int, int]]] = {}
    for number in range(1500):
        kinds = np.maximum.reduceat(step.action_mask, starts, axis=1)
        for row in range(_SAMPLED_GAMES) if number < 100 or number % 5 == 0 else ():
            by_kind.setdefault(kinds[row].tobytes(), set()).add((row, int(steps_played[row])))
        if (step.terminated | step.truncated).all():
            break
        step = batch.step(batch.random_actions())
    rng = np.random.default_rng(seed)
    groups = [sorted(group) for group in by_kind.values()]
    groups = [groups[index] for index in rng.permutation(len(groups))]
    chosen = [(0, 0), (1, int(steps_played[1]))]
    for number in range(count - len(chosen)):
        group = groups[number % len(groups)]
        chosen.append(group[rng.integers(len(group))])
    for row, steps in chosen:
        env = make(game, **options)
        env.reset(seed=seed + row)
        for action in batch.state_batch.action_history(row)[:steps].tolist():
            env.step(action)
        yield env
