from tests.tiny.rules import points_for
from vexzoo.envs.authoring import Heuristic, compiled


@compiled
def choose(state, config, legal_actions):
    """The highest card if it scores, and else the lowest."""
    highest = legal_actions[legal_actions[0]]
    return highest if points_for(state, highest) > 0 else legal_actions[1]


@compiled
def estimate(state, config, strengths):
    for seat in range(config.num_players):
        strengths[seat] = state.points[seat] / 2


HEURISTIC = Heuristic(version=1, choose=choose, estimate=estimate, playout_rounds=4)
