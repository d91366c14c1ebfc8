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
# These start processes, or try thousands of edits.
SLOW_ON_A_REAL_GAME = {
    "no_index_is_negative_or_too_large",
    "the_rules_are_the_same_as_plain_python",
    "observations_hold_exactly_what_their_seats_know",
    "a_redeal_keeps_what_its_seat_can_work_out",
    "an_edited_position_is_refused_or_playable_and_observed",
    "an_edited_set_is_refused_or_playable",
}


def cases_of(game):
    """The quick tests have every third variant, and all of the tiny game."""
    checks = testing.checks_for(game)
    whole_game, *variants = dict.fromkeys(check.subject for check in checks)
    for check in checks:
        is_quick = check.subject in (whole_game, *variants[::3])
        is_quick = game.name == "tiny" or (is_quick and check.name not in SLOW_ON_A_REAL_GAME)
        yield pytest.param(check, id=str(check), marks=[] if is_quick else [pytest.mark.slow])


@pytest.mark.parametrize("check", [case for game in GAMES for case in cases_of(game)])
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
