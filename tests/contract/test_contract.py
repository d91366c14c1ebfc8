"""Every game passes the contract suite, and the suite has something to bite on in each."""

import pettingzoo
import pytest

from tests.contract.suite import GAMES, every_game
from vexzoo import envs
from vexzoo.envs import testing

# Of a game from outside the suite cannot demand these, as it may be too small.
AT_LEAST = {
    "different redeals": 6,
    "reshuffles": 3,
    "positions that were played on": 20,
    "different events": 10,
    "information states": 10,
    "shared by several deals": 4,
    "truncations": 3,
    "forfeits": 3,
    "games that were quit": 64,
    "positions refused": 21,
    "edits that a seat knew of": 21,
    "sets refused": 21,
    "sets accepted": 21,
}


@pytest.mark.parametrize(
    "check", [check for game in GAMES for check in testing.checks_for(game)], ids=str
)
def test_contract(check):
    for what, count in check().items():
        assert count >= AT_LEAST[what], what


@every_game
def test_an_observation_is_small(game):
    assert envs.describe_game(game)["observation"] < 1000


@pytest.mark.parametrize("name", envs.GAMES)
def test_pettingzoo_makes_the_env_that_was_checked(name):
    env = pettingzoo.make("aec", f"vexzoo/{name}-v0")
    assert type(env) is envs.GameEnv
    assert env.game_spec.identity() == envs.make(name).game_spec.identity()
