"""An observation holds all that its seat knows, and nothing else.

`redeal` says what a seat knows. In a family of games that differ in little, two must look the same
to a seat exactly if they are redealt the same. Comparing each with each finds a missing fact even
where every change of it also shows elsewhere: two different discards leave piles of equal size.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.formats.record_data import RecordPosition
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, as_bytes
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch
from vexzoo.envs.testing.edits import differences, edits_of_each_key, facts_of
from vexzoo.envs.testing.playing import (
    Coverage,
    Options,
    is_over,
    legal_actions,
    observed_as,
    sample_envs,
)

_SAMPLES = 40  # for each choice of options


def _running(games: StateBatch, count: int) -> Array:
    """Those among the first states, copied as bytes so that their padding stays zero."""
    kept: Array = as_bytes(games.states)[:count][games.running[:count]]
    return kept.reshape(-1).view(games.states.dtype)


def _accepted(game_spec: GameSpec, positions: list[dict[str, Any]]) -> Array:
    games, count = StateBatch(game_spec, len(positions)), 0
    for position in positions:
        with suppress(InputError):
            games.put_position(count, position, seed=0)
            count += 1
    return _running(games, count)


def _successors(env: GameEnv) -> Array:
    """They differ in what no single edit can change, such as whom a card was played on."""
    actions = legal_actions(env)
    games = StateBatch(env.game_spec, len(actions))
    games.play(games.branch_from(env.state_batch, np.zeros_like(actions)), actions)
    return _running(games, len(games))


def _openings(game_spec: GameSpec) -> Iterator[Array]:
    """Games after the same few steps, which differ in little, if there are no positions to edit."""
    batch = Batch(game_spec, 256, auto_reset=False)
    batch.reset(seed=0)
    games = batch.state_batch
    for _ in range(4):
        is_kept = games.running & (games.first_players == games.first_players[0])
        yield as_bytes(games.states)[is_kept].reshape(-1).view(games.states.dtype)
        games.play(games.rows, batch.random_actions())


def families(game: Game) -> Iterator[tuple[GameSpec, Array]]:
    """States of running games: a position with its edits, or what its legal actions lead to."""
    rng = np.random.default_rng(0)
    variants: list[Options] = [{}, game.variants[0], game.variants[-1]]
    for options in {
        repr(game.options.checked(each, "options")): each for each in variants
    }.values():
        sampled = [env for env in sample_envs(game, options, _SAMPLES) if not is_over(env)]
        game_spec, positions = sampled[0].game_spec, [env.position() for env in sampled]
        if game.position is RecordPosition:
            yield from ((game_spec, each) for each in _openings(game_spec) if len(each) > 1)
        edits = edits_of_each_key(list(map(facts_of, positions)), rng)
        for env, position, edited in zip(sampled, positions, edits, strict=True):
            similar = _accepted(game_spec, [position, *(position | each for each in edited)])
            yield from ((game_spec, each) for each in (similar, _successors(env)) if len(each) > 1)


def _first_alike(rows: Array) -> list[int]:
    """For each row, the index of the first that is equal to it."""
    firsts: dict[bytes, int] = {}
    return [firsts.setdefault(row.tobytes(), index) for index, row in enumerate(rows)]


def check_family(game_spec: GameSpec, states: Array) -> int:
    """Return how many differences the seats could know of."""
    games, noticed = StateBatch(game_spec, len(states)), 0
    for seat in range(game_spec.num_players):
        seats = np.full(len(games), seat, np.int64)
        games.put(games.rows, as_bytes(states))
        seen = _first_alike(games.observations(games.rows, seats))
        games.redeal(games.rows, seats, np.zeros(len(games), np.uint64))
        known = _first_alike(as_bytes(games.states))
        for state, looks_like, is_like in zip(states, seen, known, strict=True):
            if looks_like != is_like:
                pair = states[min(looks_like, is_like)], state
                one, other = map(game_spec.write_position, pair)
                fault = "misses what it knows" if looks_like < is_like else "shows a secret"
                raise AssertionError(
                    f"the {game_spec.options.observation} observation of seat {seat} {fault}: "
                    f"{differences(facts_of(one), facts_of(other))}"
                )
        noticed += len(set(known)) - 1
    return noticed


def observations_hold_exactly_what_their_seats_know(game: Game) -> Coverage:
    noticed = 0
    for game_spec, states in families(game):
        for observation in game.observations:
            noticed += check_family(observed_as(game_spec, observation), states)
    return {"edits that a seat knew of": noticed}
