"""What a seat remembers, `recent_events` and `information_state`, is all it saw and no more."""

import re

import numpy as np

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.core.engine.event_windows import PADDING
from vexzoo.envs.core.rules.events import COLUMNS, Event
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.making import make_batch
from vexzoo.envs.testing.playing import Coverage, is_over, legal_actions, record, sample_envs

_WINDOW = 12


def _counted_from(viewer: int, events: Array, spec: GameSpec) -> Array:
    """A history with the seats in it counted from `viewer`."""
    relative = events.copy()
    for event in relative:
        for name, per_seat in {"seat": 1, **spec.game.seat_columns.get(event[0], {})}.items():
            column = Event._fields.index(name)
            if event[column] >= 0:
                event[column] = (event[column] - viewer * per_seat) % (spec.num_players * per_seat)
    return relative


def recent_events_are_the_end_of_the_seats_history(game: Game) -> None:
    """It follows that they keep every secret that a history keeps."""
    batch = make_batch(game, 8, history=True)
    batch.reset(seed=0)
    rng, padding = np.random.default_rng(0), np.full((_WINDOW, COLUMNS), PADDING)
    for _ in range(60):
        seats = rng.integers(batch.num_players, size=8)
        windows = batch.recent_events(seats, _WINDOW)
        for seat, window, history in zip(seats, windows, batch.history(seats), strict=True):
            seen = _counted_from(seat, history[-_WINDOW:], batch.game_spec)
            assert np.array_equal(window, np.concatenate([padding, seen])[-_WINDOW:]), (
                f"recent events are {window.tolist()}, and the history ends with {seen.tolist()}"
            )
        for _ in range(rng.integers(12)):
            batch.step(batch.random_actions())


def _seats_named(text: str) -> list[int]:
    return [int(seat) for seat in re.findall(r"player_(\d)", text)]


def events_declare_the_columns_that_name_seats(game: Game) -> Coverage:
    """With all its seats moved one place, an event must tell of the seats one place on."""
    batch = make_batch(game, 16, auto_reset=False, history=True)
    batch.reset(seed=0)
    games, spec = batch.state_batch, batch.game_spec
    for _ in range(400):
        games.play(games.rows, batch.random_actions())
    events = np.unique(np.concatenate([games.history(row, None) for row in range(16)]), axis=0)
    for event, moved in zip(events, _counted_from(1, events, spec), strict=True):
        text = spec.event_text(event)
        expected = [(seat - 1) % spec.num_players for seat in _seats_named(text)]
        assert _seats_named(spec.event_text(moved)) == expected, (
            f'seat_columns does not say which columns name the seats in "{text}"'
        )
    return {"different events": len(events)}


def _experience(env: GameEnv, agent: str, own_action: int | None) -> tuple[object, ...]:
    """All that the agent has of a game's one step since a redeal."""
    return record(env.redeal(agent, 7)), env.history(agent).tobytes(), own_action


def check_information_states(env: GameEnv, agent: str, seed: int) -> Coverage:
    """Over some redeals and some actions in each, keys are equal exactly where pasts are."""
    key = env.information_state(agent)
    pasts: dict[bytes, list[tuple[object, ...]]] = {}
    for twin in (env.redeal(agent, seed + more) for more in range(3)):
        # With the same dice to come, some of the twins' steps look alike.
        twin.state_batch.reseed_chance(twin.state_batch.rows, np.array([seed], np.uint64))
        assert twin.information_state(agent) == key, (
            f"an information state shows a secret to {agent}, at {env.position()}"
        )
        for action in [] if is_over(twin) else legal_actions(twin)[:3].tolist():
            later = twin.clone()
            later.step(action)
            past = _experience(later, agent, action if agent == env.agent_selection else None)
            pasts.setdefault(later.information_state(agent), []).append(past)
    assert key not in pasts and all(len(set(each)) == 1 for each in pasts.values()), (
        f"an information state is the same for pasts that {agent} can tell apart, "
        f"after {env.position()}"
    )
    assert len({each[0] for each in pasts.values()}) == len(pasts), (
        f"an information state shows a secret to {agent}, after {env.position()}"
    )
    return {
        "information states": len(pasts),
        "shared by several deals": sum(len(each) > 1 for each in pasts.values()),
    }


def information_states_are_equal_exactly_where_pasts_look_alike(game: Game) -> Coverage:
    total = {"information states": 0, "shared by several deals": 0}
    for number, env in enumerate(sample_envs(game, {}, 8, seed=200)):
        for agent in dict.fromkeys([env.agent_selection, env.agents[number % len(env.agents)]]):
            for name, count in check_information_states(env, agent, number).items():
                total[name] += count
    return total
