"""What a seat remembers: `recent_events` and `information_state`."""

import itertools
import pickle

import numpy as np
import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import agents, envs
from vexzoo.agents.agent import play_seats
from vexzoo.envs.core.engine import event_windows

DREW, PLAYED = 0, 1
NONE = [-1] * 6


def at(*hands, **position):
    env = envs.make(TINY, num_players=len(hands))
    position |= {"points": [0] * len(hands), "hands": [list(hand) for hand in hands]}
    env.reset(seed=0, options={"position": position})
    return env


def after(env, *cards):
    env = env.clone()
    for card in cards:
        env.step(card - 1)
    return env


def expected(batch, seats, k):
    """From the whole histories, for a game in which only the column `seat` names a seat."""
    windows = np.full((batch.num_envs, k, 6), -1, np.int32)
    for window, seat, history in zip(windows, seats, batch.history(seats), strict=True):
        history[:, 1] = (history[:, 1] - seat) % batch.num_players
        window[k - len(history[-k:]) :] = history[-k:]
    return windows


def test_the_newest_event_is_last_and_seats_are_counted_from_the_viewer():
    env = after(at("134", "224", "113"), 3, 4)
    # Seat 0's 3 scored 3, and seat 1's 4 scored 4. From seat 2, they are one and two seats on.
    assert env.recent_events("player_2", 3).tolist() == [
        NONE,
        [PLAYED, 1, 2, 3, 0, 0],
        [PLAYED, 2, 3, 4, 0, 0],
    ]
    assert env.recent_events("player_1", 1).tolist() == [[PLAYED, 0, 3, 4, 0, 0]]
    assert env.recent_events("player_1", 1).dtype == np.int32


def test_pawns_are_counted_from_the_viewer_too():
    env = envs.make("verflixxt", edition="base", num_players=4)
    env.reset(seed=0)
    mover = env.possible_agents.index(env.agent_selection)
    env.step(env.last()[0]["action_mask"].argmax())  # its first pawn
    for places in range(4):
        events = env.recent_events(f"player_{(mover - places) % 4}", 8)
        (moved,) = events[events[:, 0] == env.game_spec.game.events.MOVED_PAWN]
        assert moved[1:3].tolist() == [places, 3 * places]  # each seat has three pawns


def test_a_seat_gets_its_own_secrets_and_no_others():
    env = envs.make(TINY)
    env.reset(seed=0)
    drawn = env.history(None)[3:, 5].tolist()
    assert env.recent_events("player_1", 6).tolist() == [
        *[[DREW, 1, 0, 0, 0, -1]] * 3,
        *[[DREW, 0, 0, 0, 0, card] for card in drawn],
    ]


@pytest.mark.parametrize("every", [1, 4, 11])
def test_windows_follow_the_games_however_often_and_however_far_back_one_asks(every):
    batch = envs.make_batch(TINY, 5, history=True, num_players=3, skip_forced=True, threads=2)
    batch.reset(seed=0)
    rng = np.random.default_rng(0)
    for step, k in zip(range(45), itertools.cycle([2, 5, 5, 1, 5, 30, 3])):
        batch.step(np.where(rng.random(5) < 0.8, batch.random_actions(), -1))
        if step % 13 == 12:
            batch.redeal([0, -1, 1, -1, -1], step)
        if step == 20:
            batch.restore(batch.snapshot()[::-1], [0, 1, -1, -1, 4])
        if step == 30:
            batch = pickle.loads(pickle.dumps(batch))
        if step % every == 0:
            seats = rng.integers(3, size=5)
            assert np.array_equal(batch.recent_events(seats, k), expected(batch, seats, k))
    batch.close()


def test_windows_follow_the_moves_of_agents_own_loops():
    batch = envs.make_batch(TINY, 4, history=True, auto_reset=False)
    batch.reset(seed=0)
    batch.recent_events(0, 4)
    games = batch.state_batch
    play_seats(games, [agents.load("random", batch, seed=0)], np.zeros((4, 2), int), games.rows)
    assert (batch.recent_events(1, 4)[:, :, 0] == PLAYED).all()
    assert np.array_equal(batch.recent_events(1, 4), expected(batch, [1] * 4, 4))


def test_a_step_may_report_more_events_than_the_log_first_holds(monkeypatch):
    monkeypatch.setattr(event_windows, "_FIRST_LOG_CAPACITY", 1)
    batch = envs.make_batch(TINY, 3, history=True)
    batch.reset(seed=0)
    assert np.array_equal(batch.recent_events(0, 8), expected(batch, [0] * 3, 8))


def test_no_step_is_played_again_twice():
    env = envs.make(TINY)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    before = env.recent_events("player_0", 9), env.information_state("player_0")
    env.state_batch.initial_states["generator"] += 1  # so that going back would deal other cards
    assert not np.array_equal(env.history(None)[:, 5][:3], before[0][2:5, 5])
    for each in (env, env.clone()):
        assert np.array_equal(each.recent_events("player_0", 9), before[0])
        assert each.information_state("player_0") == before[1]


def test_recent_events_need_a_history_and_a_count():
    batch = envs.make_batch(TINY, 2)
    batch.reset()
    with pytest.raises(envs.InputError, match="history=True"):
        batch.recent_events(0, 4)
    with pytest.raises(envs.InputError, match="k must be a whole number of at least 1"):
        at("134", "224").recent_events("player_0", 0)


def test_information_states_match_the_pasts_that_a_seat_can_tell_apart():
    """In Tiny Bids a seat knows its first hand and every card played, and nothing else."""
    pasts_by_key, keys_by_past = {}, {}

    def visit(env, hand, played):
        key, past = env.information_state("player_0"), (hand, played)
        pasts_by_key.setdefault(key, set()).add(past)
        keys_by_past.setdefault(past, set()).add(key)
        if len(played) < 4:
            for card in np.flatnonzero(env.last()[0]["action_mask"]) + 1:
                visit(after(env, card), hand, (*played, card))

    for hand, other in itertools.product(["123", "124"], ["124", "134", "334"]):
        visit(at(hand, other), hand, ())
    assert len(pasts_by_key) > 100
    assert {len(each) for each in (*pasts_by_key.values(), *keys_by_past.values())} == {1}


def test_an_information_state_does_not_depend_on_when_one_asked_before():
    asked = at("134", "224")
    for card in (1, 2, 4):
        asked.information_state("player_1")
        asked.step(card - 1)
    never = after(at("134", "224"), 1, 2, 4)
    copied = pickle.loads(pickle.dumps(asked))
    assert len({env.information_state("player_1") for env in (asked, never, copied)}) == 1
    assert never.information_state("player_1") != never.information_state("player_0")
    asked.reset(seed=3), never.reset(seed=3)
    assert asked.information_state("player_1") == never.information_state("player_1")


def test_a_redeal_keeps_the_seats_information_state_and_gives_away_no_other():
    env, other = after(at("134", "224"), 1, 2), after(at("134", "233"), 1, 2)
    twin = env.redeal("player_0", 1).redeal("player_0", 2)
    assert after(twin, 4).information_state("player_0") == (
        after(env, 4).information_state("player_0")
    )
    assert env.information_state("player_1") != other.information_state("player_1")
    twins = env.redeal("player_0", 1), other.redeal("player_0", 1)
    assert twins[0].information_state("player_1") == twins[1].information_state("player_1")


def test_the_choice_of_a_deal_partner_is_in_every_seats_information_state():
    env = envs.make("hex_effects", num_players=3)
    env.reset(seed=0)
    actions = {move.name: ids for move, ids in env.game_spec.action_ranges.items()}
    mask = env.last()[0]["action_mask"]
    env.step(next(action for action in actions["OFFER"] if mask[action]))
    first, second = env.clone(), env.clone()
    first.step(actions["PARTNER"][0]), second.step(actions["PARTNER"][1])
    for agent in env.agents:
        assert np.array_equal(first.history(agent), second.history(agent))
        assert first.information_state(agent) != second.information_state(agent)
