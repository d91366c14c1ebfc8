"""The rollout, on one game of Tiny Bids in which the learner has both seats.

| decision | seat | plays | seat 0's lead after it | the stub's value: cards in hand |
| 0        | 0    | 2     | 2                      | 3 |
| 1        | 1    | 3     | −1                     | 3 |
| 2        | 0    | 4     | 3                      | 2 |
| 3        | 1    | 1     | 3                      | 2 |

The last two cards are forced, and seat 0 wins 6 to 5. A shaped reward pays a twelfth of each change
of the lead, and in the end the win's ±1 too.
"""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from tests.tiny.game import GAME
from tests.training.networks import Remembering
from vexzoo import training
from vexzoo.agents.policy.network import NetworkSpec, Outputs
from vexzoo.training.algorithms.dqn import n_step_transitions
from vexzoo.training.algorithms.rollout import ENDED, OPEN, Rollout, places_in_lists
from vexzoo.training.networks.making import make_network

POSITION = {"player": 0, "points": [0, 0], "hands": [["1", "2", "4"], ["1", "2", "3"]]}


class CardsInHand:
    def initial_memory(self, count):
        return np.zeros((count, 0), np.float32)

    def outputs(self, observations, legal_actions, memory):
        return Outputs(np.zeros((len(observations), 4)), 3 * observations[:, 2], memory)


def all_seats(num_envs, **options):
    env = training.make_vec(GAME, num_envs, opponents="random", **options)
    env.games.learner = 0
    env.seed(0)
    return env


def after(cards, **options):
    env = all_seats(1, **{"reward": "shaped"} | options)
    env.set_options({"position": POSITION})
    rollout = Rollout(env, CardsInHand(), steps=4, gamma=0.5, seed=0)
    rollout.restart()
    play(rollout, cards)
    return rollout


def play(rollout, cards):
    for card in cards:
        rollout.play(rollout.next_decisions(), np.array([card - 1]))


def test_a_decision_collects_its_seats_rewards_until_that_seat_decides_again():
    rollout = after([2, 3, 4, 1])
    assert rollout.following[:4].tolist() == [2, 3, ENDED, ENDED]
    assert rollout.actions[:4].tolist() == [1, 2, 3, 0]
    assert 12 * rollout.rewards[:4] == pytest.approx([-1, -1, 2 + 12, 2 - 12])


@pytest.mark.parametrize(
    ("lambda_", "first_two"),
    [
        (0.0, [-1 / 12 + 2 / 2, -1 / 12 + 2 / 2]),
        (0.5, [-1 / 12 + (2 + 14 / 12) / 4, -1 / 12 + (2 - 10 / 12) / 4]),
        (1.0, [-1 / 12 + 14 / 24, -1 / 12 - 10 / 24]),
    ],
)
def test_returns_follow_each_seats_own_decisions(lambda_, first_two):
    assert after([2, 3, 4, 1]).returns(lambda_) == pytest.approx([*first_two, 14 / 12, -10 / 12])


def test_open_decisions_are_carried_over_with_their_rewards_and_columns():
    rollout = after([2, 3, 4])
    own = rollout.column(np.int64)
    own[:3] = 10, 11, 12
    assert rollout.following[:3].tolist() == [2, OPEN, OPEN]
    assert rollout.closed().tolist() == [0]
    assert rollout.returns(1.0) == pytest.approx([-1 / 12 + 2 / 2, 3, 2])
    rollout.drop(rollout.closed())
    play(rollout, [1])
    assert (rollout.size, own[:2].tolist()) == (3, [11, 12])
    assert rollout.following[:3].tolist() == [2, ENDED, ENDED]
    assert 12 * rollout.rewards[:3] == pytest.approx([-1, 14, -10])


def test_truncation_pays_each_seat_the_value_of_what_it_then_sees():
    rollout = after([2, 3, 4], reward="win", max_steps=3)
    assert rollout.following[:3].tolist() == [2, ENDED, ENDED]
    assert rollout.rewards[:3] == pytest.approx([0, 0.5 * 2, 0.5 * 1])


def test_no_decision_is_linked_to_the_next_game():
    rollout = after([2, 3, 4, 1])
    rollout.next_decisions()
    assert rollout.following[:5].tolist() == [2, 3, ENDED, ENDED, OPEN]


@pytest.mark.parametrize(
    ("n", "expected"),
    [
        (1, [[0, 1, 2, 3], [2, 3, 4, 3], [1, 2, 4, 8], [0.5, 0.5, 0.5, 0]]),
        (2, [[0, 1, 3], [4, 1, 3], [1 + 4 / 2, 2 + 8 / 2, 8], [0.25, 0, 0]]),
        (3, [[1, 3], [1, 3], [2 + 8 / 2, 8], [0, 0]]),
    ],
)
def test_n_step_transitions_stay_with_their_seat_and_wait_for_their_rewards(n, expected):
    # One seat has decided at 0, 2 and 4, and goes on. Another's game ended after 1 and 3.
    following, rewards = np.array([2, 3, 4, ENDED, OPEN]), np.float32([1, 2, 4, 8, 16])
    rollout = SimpleNamespace(size=5, gamma=0.5, following=following, rewards=rewards)
    assert [each.tolist() for each in n_step_transitions(rollout, n)] == expected


@pytest.mark.parametrize(("name", "kind"), [("rows", None), ("gru", None), ("own", Remembering)])
def test_minibatches_give_each_decision_once_as_the_network_saw_it(name, kind):
    torch.manual_seed(0)
    env = all_seats(16, num_players=3)
    network = make_network(NetworkSpec.of(env.game_spec, [8], [8]), name, kind)
    for each in network.parameters():
        each.data.normal_(0, 0.5)
    rollout = Rollout(env, network.frozen(), steps=4, gamma=1.0, seed=0)
    chosen = rollout.column(np.float32)
    rollout.restart()
    for _ in range(3):  # so that sequences begin in the middle of games too
        for _ in range(4):
            decisions = rollout.next_decisions()
            chosen[decisions.places] = decisions.logits[:, 1]
            rollout.play(decisions, decisions.legal_actions[:, 2])
        closed = rollout.closed()
        batches = list(rollout.minibatches(closed, 16))
        assert sorted(np.concatenate([each.places for each in batches])) == closed.tolist()
        for batch in batches:
            logits, values = (each.detach().numpy() for each in network.score(batch))
            assert (places_in_lists(batch.legal_actions, rollout.actions[batch.places]) == 1).all()
            assert logits[:, 1] == pytest.approx(chosen[batch.places], abs=1e-4)
            assert values == pytest.approx(rollout.values[batch.places], abs=1e-4)
        rollout.drop(closed)
