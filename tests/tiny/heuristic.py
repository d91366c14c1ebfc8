from tests.tiny.rules import points_for
from tests.tiny.state import State
from vexzoo.agents.rules_of_thumb import register
from vexzoo.envs.core.jit import compiled


@compiled
def choose(state, config, offers):
    """The highest card if it scores, and else the lowest."""
    highest = offers[offers[0]]
    return highest if points_for(state, highest) > 0 else offers[1]


@compiled
def estimate(state, config, strengths):
    for seat in range(config.num_players):
        strengths[seat] = state.points[seat] / 2


register(State, 1, choose, estimate)
