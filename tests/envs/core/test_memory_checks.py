"""The contract suite's checks of a seat's memory can fail."""

import dataclasses

import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.registry import find_game
from vexzoo.envs.testing import memory


def with_every_secret(env, agent):
    return env.state().tobytes()


def with_later_secrets(env, agent):
    return env.state().tobytes() if env.results()["steps"] else b""


def forgetting_what_was_played(env, agent):
    return bytes([env.results()["steps"]])


@pytest.mark.parametrize(
    ("key", "problem"),
    [
        (with_every_secret, "shows a secret to player_0, at"),
        (with_later_secrets, "shows a secret to player_0, after"),
        (forgetting_what_was_played, "is the same for pasts that player_0 can tell apart"),
    ],
)
def test_an_information_state_that_tells_too_much_or_too_little_is_caught(
    key, problem, monkeypatch
):
    env = envs.make(TINY)
    env.reset(options={"position": {"points": [0, 0], "hands": [list("123"), list("124")]}})
    memory.check_information_states(env, "player_0", 0)
    monkeypatch.setattr(envs.GameEnv, "information_state", key)
    with pytest.raises(AssertionError, match=problem):
        memory.check_information_states(env, "player_0", 0)


def test_a_secret_among_recent_events_is_caught(monkeypatch):
    recent_events = envs.Batch.recent_events

    def with_the_others_secrets(batch, seats, k):
        events = recent_events(batch, seats, k)
        events[..., 5] = events[..., 5].clip(recent_events(batch, 1 - seats, k)[..., 5])
        return events

    monkeypatch.setattr(envs.Batch, "recent_events", with_the_others_secrets)
    with pytest.raises(AssertionError, match="the history ends with"):
        memory.recent_events_are_the_end_of_the_seats_history(TINY)


def test_an_undeclared_seat_in_an_event_is_caught():
    game = dataclasses.replace(find_game("hex_effects"), seat_columns={})
    with pytest.raises(AssertionError, match="seat_columns does not say"):
        memory.events_declare_the_columns_that_name_seats(game)
