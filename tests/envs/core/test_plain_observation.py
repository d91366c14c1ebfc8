"""The option `observation="plain"`, on the tiny game."""

from dataclasses import replace
from enum import IntEnum

import pytest

from tests.tiny import observation, state
from tests.tiny.game import GAME as TINY
from vexzoo import agents, envs
from vexzoo.envs.authoring import ObservationField

HAND = {"player": 0, "points": [0, 0], "to_beat": 2, "hands": [["1", "3", "3"], ["2", "2", "4"]]}


def at_the_position(**options):
    env = envs.make(TINY, **options)
    env.reset(options={"position": HAND})
    return env


def tiny_with(**changes):
    """A state of its own, as a state has one implementation of each kernel."""
    return replace(TINY, state=type("Other", (state.State,), {}), **changes)


def test_it_has_the_declared_fields_and_the_same_secrets():
    plain, default = at_the_position(observation="plain"), at_the_position()
    seen = plain.observe("player_0")["observation"]
    cards = envs.observation_layout(TINY, observation="plain")["cards"]
    assert cards.columns == ("held", "discarded", "to_beat") and cards.actions == {"play": range(4)}
    assert (3 * cards.read(seen)[:, 0]).tolist() == [1, 0, 2, 0]
    assert cards.read(seen)[:, 2].tolist() == [0, 1, 0, 0]
    assert len(seen) == 2 * 3 + 4 * 3 and plain.state_space.contains(plain.state())
    assert plain.state().tolist() == [*seen, *default.state()[-2 * 4 :]]


def test_games_pass_between_the_two_observations():
    plain, default = envs.make(TINY, observation="plain"), at_the_position()
    plain.reset(options={"position": default.position()})
    batch = envs.make_batch(TINY, 2, observation="plain")
    step = batch.restore(default.snapshot())
    assert (step.observation == plain.observe("player_0")["observation"]).all()
    default.reset(options={"position": plain.position()})
    assert plain.replay().env_at().game_spec.options.observation == "plain"


@pytest.mark.parametrize("name", ["random", "search:4"])
def test_an_agent_is_refused_on_the_other_observation(name):
    plain, default = at_the_position(observation="plain"), at_the_position()
    agent = agents.load(name, plain)
    for use in (agent.act, lambda env: agents.load(agent, env)):
        with pytest.raises(envs.InputError, match="is for observation='plain', not 'default'"):
            use(default)


def test_a_game_without_one_says_so():
    game = tiny_with(plain_fields=None, observe_plain=None)
    with pytest.raises(envs.InputError, match="tiny has no plain observation"):
        envs.make(game, observation="plain")
    with pytest.raises(envs.InputError, match="both plain_fields and observe_plain"):
        tiny_with(plain_fields=None)


def test_one_observation_can_serve_as_both():
    game = tiny_with(plain_fields=TINY.observation_fields, observe_plain=TINY.observe)
    layouts = [
        envs.observation_layout(game, privileged=True, observation=o) for o in game.observations
    ]
    assert layouts[0] == layouts[1]


def test_a_plain_field_may_not_take_a_secret_ones_number():
    clash = IntEnum("Field", {"TURN": observation.Field.HANDS}).TURN
    game = tiny_with(plain_fields=lambda config: {clash: ObservationField(1, "")})
    with pytest.raises(envs.InputError, match="the number of a secret field"):
        envs.make(game, observation="plain")
