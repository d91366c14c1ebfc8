"""Whole random games in compiled code, without observations."""

from vexzoo.envs.core.flow import apply, begin, is_running, list_offers, prepare, random_offer
from vexzoo.envs.core.jit import entry
from vexzoo.envs.core.memory import int_scratch
from vexzoo.envs.core.records import Array


@entry
def play_out(
    states: Array, configs: Array, offers: Array, deals: Array, choices: Array, games: int
) -> int:
    """Deal and play `games` games in the first row, and return their steps."""
    state, config, steps = states[0], configs[0], 0
    for _ in range(games):
        prepare(state, deals[0])
        begin(state, config, int_scratch(0))
        while is_running(state):
            list_offers(state, config, offers[0])
            apply(state, config, random_offer(choices[0], offers[0]), int_scratch(0))
        steps += state.steps
    return steps
