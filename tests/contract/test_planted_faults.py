"""The suite must be able to fail: plant one fault at a time, and see its check catch it."""

import numpy as np
import pytest

from tests.contract import checks
from tests.contract.suite import every_game, legal_actions, play_on
from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.registry import make_game_spec


class LeakyObservation(envs.GameEnv):
    def observe(self, agent):
        seen = super().observe(agent)
        secrets = self.state()[len(seen["observation"]) :]
        seen["observation"][0] += 1e-3 * (secrets @ np.sqrt(np.arange(len(secrets))))
        return seen


class LeakyHistory(envs.GameEnv):
    def history(self, agent):
        events = super().history(agent)
        events[:, 4] = self.state_batch.states[0].hands[1] @ range(8)
        return events


class WrongMaskBit(envs.GameEnv):
    def observe(self, agent):
        seen = super().observe(agent)
        if agent == self.agent_selection:
            seen["action_mask"][self.flipped] ^= 1
        return seen


class LostFinalReward(envs.GameEnv):
    def last(self, observe=True):
        seen, reward, *rest = super().last(observe)
        return seen, max(reward, 0.0), *rest


def started(kind, game):
    env = kind(make_game_spec(game))
    env.reset(seed=1)
    play_on(env, 0, 2)
    return env


@every_game
def test_a_leak_is_caught(game):
    with pytest.raises(AssertionError, match="a redeal changed the view"):
        for seed in range(5):  # a redeal may happen to deal the same cards
            checks.check_secrets(started(LeakyObservation, game), "player_0", seed)


def test_a_secret_in_a_history_is_caught():
    with pytest.raises(AssertionError, match="a history shows a secret"):
        for seed in range(5):
            checks.check_history_keeps_secrets(started(LeakyHistory, TINY), "player_0", seed)


@every_game
@pytest.mark.parametrize("bit", ["missing", "extra"])
def test_a_wrong_mask_bit_is_caught(game, bit):
    env = started(envs.GameEnv, game)
    legal = legal_actions(env)
    env.flipped = legal[0] if bit == "missing" else env.last()[0]["action_mask"].argmin()
    env.__class__ = WrongMaskBit
    with pytest.raises(AssertionError, match="the mask and the offers differ"):
        checks.check_mask(env)


@every_game
def test_a_lost_final_reward_is_caught(game):
    with pytest.raises(AssertionError, match=r"last\(\) and rewards disagree"):
        for seed in range(3):  # a draw has no loss to lose
            checks.aec_returns(LostFinalReward(make_game_spec(game)), seed)
