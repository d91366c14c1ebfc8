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
from vexzoo.training.algorithms.buffers import ENDED, OPEN, Decisions
from vexzoo.training.algorithms.player import Player
from vexzoo.training.networks.making import make_network

POSITION = {"player": 0, "points": [0, 0], "hands": [["1", "2", "4"], ["1", "2", "3"]]}


class CardsInHand:
    def initial_memory(self, count):
        return np.zeros((count, 0), np.float32)

    def outputs(self, observations, legal_actions, memory):
        return Outputs(np.zeros((len(observations), 4)), 3 * observations[:, 2], memory)


def all_seats(num_envs, **options):
    env = training.make_vec(GAME, num_envs, opponents="random", **options)
    env.pool.draw_by(np.zeros(1), self_share=1.0)
    env.seed(0)
    return env


class Played:
    """Its columns and links count from the first decision that is held."""

    def __init__(self, cards, **options):
        self.env = all_seats(1, **{"reward": "shaped"} | options)
        self.env.set_options({"position": POSITION})
        self.env.reset()
        self.decisions = Decisions(self.env, CardsInHand(), 5)
        self.player = Player(CardsInHand(), self.env.sweep)
        self.play(cards)

    def play(self, cards):
        for card in cards:
            self.decisions.add(self.env, self.player)
            self.env.step(np.array([card - 1]))
            self.decisions.pay(self.env.last_turn, self.player, gamma=0.5)

    def __getattr__(self, column):
        return getattr(self.decisions, column)[self.decisions.indices]

    def links(self):
        return np.where(
            self.following >= 0, self.following - self.decisions.start, self.following
        ).tolist()

    def lambda_returns(self, lambda_):
        self.decisions.compute_returns(0.5, lambda_)
        return self.returns


def test_a_decision_collects_its_seats_rewards_until_that_seat_decides_again():
    played = Played([2, 3, 4, 1])
    assert played.links() == [2, 3, ENDED, ENDED]
    assert 12 * played.rewards == pytest.approx([-1, -1, 2 + 12, 2 - 12])


@pytest.mark.parametrize(
    ("lambda_", "first_two"),
    [
        (0.0, [-1 / 12 + 2 / 2, -1 / 12 + 2 / 2]),
        (0.5, [-1 / 12 + (2 + 14 / 12) / 4, -1 / 12 + (2 - 10 / 12) / 4]),
        (1.0, [-1 / 12 + 14 / 24, -1 / 12 - 10 / 24]),
    ],
)
def test_returns_follow_each_seats_own_decisions(lambda_, first_two):
    returns = Played([2, 3, 4, 1]).lambda_returns(lambda_)
    assert returns == pytest.approx([*first_two, 14 / 12, -10 / 12])


def test_open_decisions_are_carried_over_with_their_rewards_and_columns():
    played = Played([2, 3, 4])
    decisions, own = played.decisions, played.decisions.column(np.int64)
    own[decisions.indices] = 10, 11, 12
    assert played.links() == [2, OPEN, OPEN]
    assert decisions.closed().tolist() == [decisions.start]
    assert played.lambda_returns(1.0) == pytest.approx([-1 / 12 + 2 / 2, 3, 2])
    decisions.drop(decisions.closed())
    played.play([1])
    assert own[decisions.indices[:2]].tolist() == [11, 12]
    assert played.links() == [2, ENDED, ENDED]
    assert 12 * played.rewards == pytest.approx([-1, 14, -10])


def test_truncation_pays_each_seat_the_value_of_what_it_then_sees():
    played = Played([2, 3, 4], reward="win", max_steps=3)
    assert played.links() == [2, ENDED, ENDED]
    assert played.rewards == pytest.approx([0, 0.5 * 2, 0.5 * 1])


def test_no_decision_is_linked_to_the_next_game_nor_across_a_reset():
    played = Played([2, 3, 4, 1])
    played.decisions.add(played.env, played.player)
    assert played.links() == [2, 3, ENDED, ENDED, OPEN]
    played = Played([2, 3])
    played.env.reset()
    played.decisions.add(played.env, played.player)
    assert (played.links(), played.rewards.tolist()) == ([ENDED, ENDED, OPEN], [3, 3, 0])


def test_rewards_before_the_first_decision_reach_sb3_but_not_that_decision():
    env = training.make_vec(GAME, 1, opponents="heuristic", seat=1, reward="shaped")
    env.set_options({"position": POSITION})
    env.reset()
    early = env.tables[0].state_batch.rewards[0, 1]
    reward = env.step(np.array([0]))[1][0]
    assert early < 0
    assert reward == pytest.approx(early + env.last_turn.seats_rewards[0, 1])


@pytest.mark.parametrize(
    ("n", "expected"),
    [
        (1, [[0, 1, 2, 3], [2, 3, 4, 3], [1, 2, 4, 8], [0, 0, 0, 1]]),
        (2, [[0, 1, 3], [4, 1, 3], [1 + 4 / 2, 2 + 8 / 2, 8], [0, 1, 1]]),
        (3, [[1, 3], [1, 3], [2 + 8 / 2, 8], [1, 1]]),
    ],
)
def test_n_step_transitions_stay_with_their_seat_and_wait_for_their_rewards(n, expected):
    # One seat has decided at 0, 2 and 4, and goes on. Another's game ended after 1 and 3.
    following, rewards = np.array([2, 3, 4, ENDED, OPEN]), np.float32([1, 2, 4, 8, 16])
    numbers, dropped = np.arange(5), []
    columns = dict.fromkeys(["observations", "legal_actions"], numbers[:, None])
    columns |= dict.fromkeys(["indices", "actions", "choices", "tables"], numbers)
    decisions = SimpleNamespace(
        following=following, rewards=rewards, drop=dropped.extend, **columns
    )
    replay = training.MaskedDQN("RowsPolicy", all_seats(1), buffer_size=8).replay_buffer
    replay.take_from(decisions, n, gamma=0.5)
    stored = replay.observations[:, 0], replay.next_observations[:, 0], replay.rewards, replay.dones
    assert [each[: replay.size(), 0].tolist() for each in stored] == expected
    assert dropped == expected[0]


@pytest.mark.parametrize(("name", "kind"), [("rows", None), ("gru", None), ("own", Remembering)])
def test_minibatches_give_each_decision_once_as_the_network_saw_it(name, kind):
    torch.manual_seed(0)
    env = all_seats(16, num_players=3)
    network = make_network(NetworkSpec.of(env.game_spec, [8], [8]), name, kind)
    for each in network.parameters():
        each.data.normal_(0, 0.5)
    env.reset()
    player = Player(network.frozen(), env.sweep)
    decisions = Decisions(env, player.network, n_steps=4)
    first_logits = decisions.column(np.float32)
    for _ in range(3):  # so that sequences begin in the middle of games too
        for _ in range(4):
            new, logits = decisions.add(env, player)
            first_logits[new] = logits[:, 0]
            env.step(decisions.legal_actions[new, 1])
            decisions.pay(env.last_turn, player, gamma=1.0)
        closed = decisions.closed()
        batches = list(decisions.minibatches(closed, 3, np.random.default_rng(0)))
        assert sorted(np.concatenate([each.indices for each in batches])) == closed.tolist()
        for batch in batches:
            logits, values = (each.detach().numpy() for each in network.score(batch))
            chose = batch.legal_actions[:, 0] > 1
            assert logits[chose, 0] == pytest.approx(first_logits[batch.indices[chose]], abs=1e-4)
            assert values == pytest.approx(decisions.values[batch.indices], abs=1e-4)
        decisions.drop(closed)
