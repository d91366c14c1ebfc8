from tests.tiny.rules import points_for
from tests.tiny.state import State
from vexzoo.agents.heuristics.kernels import register
from vexzoo.envs.authoring import compiled


@compiled
def choose(state, config, legal_actions):
    """The highest card if it scores, and else the lowest."""
    highest = legal_actions[legal_actions[0]]
    return highest if points_for(state, highest) > 0 else legal_actions[1]


@compiled
def estimate(state, config, strengths):
    for seat in range(config.num_players):
        strengths[seat] = state.points[seat] / 2


register(State, 1, choose, estimate)
