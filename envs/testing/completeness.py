"""An observation holds all that its seat knows, and nothing else.

`redeal` says what a seat knows. Among positions that differ in little, two must look the same to
a seat exactly if they are redealt the same. Comparing each with each finds a missing fact even
where every edit of it also shows elsewhere: two different discards leave piles of equal size.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, as_bytes
from vexzoo.envs.registry import make_game_spec
from vexzoo.envs.testing.edits import differences, edits_of_each_key, facts_of
from vexzoo.envs.testing.playing import Coverage, is_over, observed_as, sample_envs

Position = dict[str, Any]


def _playable(game_spec: GameSpec, positions: list[Position]) -> tuple[list[Position], Array]:
    """The positions that are accepted and not over, and their states as rows of bytes."""
    games, kept = StateBatch(game_spec, len(positions)), []
    for position in positions:
        with suppress(InputError):
            games.put_position(len(kept), position, seed=0)
            if games.running[len(kept)]:
                kept.append(position)
    return kept, as_bytes(games.states)[: len(kept)]


def families(game: Game) -> Iterator[tuple[GameSpec, list[Position], Array]]:
    """Positions from random games, each with its edits. Every key is edited in some of them."""
    rng = np.random.default_rng(0)
    for options in {str(each): each for each in (game.variants[0], game.variants[-1], {})}.values():
        game_spec = make_game_spec(game, **options)
        sampled = [env.position() for env in sample_envs(game, options, 40) if not is_over(env)]
        edits = edits_of_each_key(list(map(facts_of, sampled)), rng)
        for position, edited in zip(sampled, edits, strict=True):
            yield game_spec, *_playable(game_spec, [position, *(position | e for e in edited)])


def _first_alike(rows: Array) -> list[int]:
    """For each row, the place of the first that is equal to it."""
    firsts: dict[bytes, int] = {}
    return [firsts.setdefault(row.tobytes(), place) for place, row in enumerate(rows)]


def check_family(game_spec: GameSpec, positions: list[Position], states: Array) -> int:
    """Return how many different things the seats could know."""
    games, different = StateBatch(game_spec, len(states)), 0
    for seat in range(game_spec.num_players):
        seats = np.full(len(games), seat, np.int64)
        games.put(games.rows, states)
        seen = _first_alike(games.observations(games.rows, seats))
        games.redeal(games.rows, seats, np.zeros(len(games), np.uint64))
        known = _first_alike(as_bytes(games.states))
        for position, looks_like, is_like in zip(positions, seen, known, strict=True):
            other = positions[min(looks_like, is_like)]
            fault = "misses what it knows" if looks_like < is_like else "shows a secret"
            assert looks_like == is_like, (
                f"the {game_spec.options.observation} observation of seat {seat} {fault}: "
                f"{differences(other, position)}"
            )
        different += len(set(known)) - 1
    return different


def observations_hold_exactly_what_their_seats_know(game: Game) -> Coverage:
    noticed = 0
    for game_spec, positions, states in families(game):
        for observation in game.observations:
            noticed += check_family(observed_as(game_spec, observation), positions, states)
    return {"edits that a seat knew of": noticed}
