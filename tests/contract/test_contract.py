"""Every game passes the contract suite, and the suite has something to bite on in each."""

import pytest

from tests.contract.suite import GAMES, every_game
from vexzoo import envs
from vexzoo.envs import testing

# Of a game from outside the suite cannot demand these, as it may be too small.
AT_LEAST = {
    "different redeals": 6,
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
