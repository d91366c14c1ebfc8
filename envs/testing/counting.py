"""A redeal keeps all that its seat can work out, whether or not it lies open on the table.

Take many games that a seat cannot tell apart: real deals, or redeals of one position that are
played one step on. A number that is the same in all of them is one that the seat knows. So if each
redeal is right up to a step, this finds the fact that the next one forgets.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.records import Array, as_bytes
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch
from vexzoo.envs.testing.playing import Coverage, is_over, sample_envs

_SAMPLES = 40
# A suspicion from the first number of games must hold with the second, or it was chance.
_GAMES = (512, 16_384)
_SMALLEST_GROUP = 1 / 16  # of those games
_OFTEN, _FEWEST_CHANGES = 0.1, 16  # redeals of a group that change a number: a share, and a count
_EVENTS = 16


def _name_at(dtype: np.dtype[Any], byte: int) -> str:
    """Of the number in a record that holds this byte, as in ".hands[2, 3]"."""
    for name, (field, start, *_) in (dtype.fields or {}).items():
        if start <= byte < start + field.itemsize:
            entry, inner = divmod(byte - start, field.base.itemsize)
            index = [int(each) for each in np.unravel_index(entry, field.shape)]
            return f".{name}{index or ''}{_name_at(field.base, inner)}"
    return ""


def _games(env: GameEnv, seat: int, is_deal: bool, size: int) -> tuple[StateBatch, Array]:
    """Fresh deals, or what may follow the env's position, and the seat's own actions in them."""
    spec = env.game_spec.with_options(max_steps=int(env.state_batch.steps[0]) + 2)
    batch = Batch(spec, size, auto_reset=False, history=True)
    batch.reset(seed=0)
    games, own_actions = batch.state_batch, np.zeros(size, np.int64)
    if not is_deal:
        games.put(games.rows, as_bytes(env.state_batch.states))
        games.redeal(games.rows, np.full(size, seat), spread_seed(1, size))
        actions = batch.random_actions()
        own_actions = actions * (games.players == seat)
        games.play(games.rows, actions)
    return games, own_actions


def _forgotten(make: Callable[[int], tuple[StateBatch, Array]], seat: int, size: int) -> list[str]:
    games, own_actions = make(size)
    rows, seats = games.rows, np.full(size, seat)
    events = games.recent_events(rows, seats, _EVENTS)
    if np.isin(events[..., 0], games.game_spec.game.forgets_at).any():
        return []
    seen = np.column_stack([games.observations(rows, seats), events.reshape(size, -1), own_actions])
    alike: dict[bytes, list[int]] = {}
    for row, view in enumerate(seen):
        alike.setdefault(view.tobytes(), []).append(row)
    before = as_bytes(games.states).copy()
    games.redeal(rows, seats, spread_seed(2, size))
    changed = as_bytes(games.states) != before
    large = [group for group in alike.values() if len(group) >= _SMALLEST_GROUP * size]
    for group in [rows, *map(np.array, large)]:
        is_known = (before[group] == before[group[0]]).all(axis=0)
        is_lost = changed[group].sum(axis=0) >= max(_FEWEST_CHANGES, _OFTEN * len(group))
        if len(lost := np.flatnonzero(is_known & is_lost)):
            return sorted({f"state{_name_at(games.states.dtype, byte)}" for byte in lost.tolist()})
    return []


def a_redeal_keeps_what_its_seat_can_work_out(game: Game) -> Coverage:
    running = [env for env in sample_envs(game, {}, _SAMPLES) if not is_over(env)]
    cases = [(env, False) for env in running] + [(env, True) for env in running[:1]]
    for env, is_deal in reversed(cases):
        for seat in range(env.game_spec.num_players):
            make, lost = functools.partial(_games, env, seat, is_deal), []
            for size in _GAMES:
                if not (lost := _forgotten(make, seat, size)):
                    break
            assert not lost, (
                f"a redeal for seat {seat} changes {', '.join(lost[:4])}, which that seat can work "
                "out: keep it, and put it in the observation. It does so "
                + ("at the deal" if is_deal else f"one step after {env.position()}")
            )
    return {"positions that were played on": len(running)}
