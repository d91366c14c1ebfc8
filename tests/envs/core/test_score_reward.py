"""`reward="score"`, in the env and the batch."""

from tests.tiny.game import GAME as TINY
from vexzoo import envs

# Seat 0 scores its 4 and its 3. Seat 1 scores its 2 after the 1, and its 4 after the 3. Seat 2's
# 4 beats the first 2, and nothing else of its own beats anything: 7, 6 and 4 points.
THREE_HANDS = {"points": [0, 0, 0], "hands": [["1", "3", "4"], ["2", "2", "4"], ["1", "1", "4"]]}
CARDS = [4, 2, 4, 1, 2, 1, 3, 4, 1]


def returns(cards, position=THREE_HANDS, **options):
    """What each seat is paid, which the env and the batch must agree on."""
    options |= {"num_players": 3, "reward": "score"}
    env, batch = envs.make(TINY, **options), envs.make_batch(TINY, 1, **options)
    env.reset(options={"position": position})
    batch.restore(env.snapshot())
    for card in cards:
        assert not any(env.rewards.values())
        env.step(card - 1)
        assert batch.step([card - 1]).rewards[0].tolist() == list(env.rewards.values())
    return list(env.rewards.values())


def test_each_seat_gets_its_score_less_the_others_mean():
    assert returns(CARDS) == [7 - (6 + 4) / 2, 6 - (7 + 4) / 2, 4 - (7 + 6) / 2]


def test_a_truncated_game_pays_nothing():
    assert returns(CARDS[:4], max_steps=4) == [0, 0, 0]


def test_a_quitter_falls_as_far_behind_as_the_rules_allow():
    # Three cards of at most 4 make a lead of at most 12. Seat 0 is ahead, and holds no 2.
    assert returns([4, 2, 1, 2], on_illegal="forfeit") == [-12, 6, 6]


def test_a_quitter_is_never_better_off_than_it_stands():
    env = envs.make("havic", reward="score", on_illegal="forfeit")
    env.reset(seed=0)
    position = env.position()
    position["seats"][1 - position["player"]]["sanity"] = 1_000_000  # beyond all play from a deal
    env.reset(options={"position": position})
    quitter = env.agent_selection
    env.step(env.last()[0]["action_mask"].argmin())
    assert env.rewards[quitter] == 21 - 1_000_000
