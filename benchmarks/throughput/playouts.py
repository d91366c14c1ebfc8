"""Whole random games in compiled code, without observations."""

from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.compiler.memory import int_scratch
from vexzoo.envs.core.engine.flow import (
    apply,
    begin,
    is_running,
    list_legal_actions,
    prepare,
    random_legal_action,
)
from vexzoo.envs.core.spec.records import Array


@entry
def play_out(
    states: Array, configs: Array, legal_actions: Array, deals: Array, choices: Array, games: int
) -> int:
    """Deal and play `games` games in the first row, and return their steps."""
    state, config, steps = states[0], configs[0], 0
    for _ in range(games):
        prepare(state, deals[0])
        begin(state, config, int_scratch(0))
        while is_running(state):
            list_legal_actions(state, config, legal_actions[0])
            apply(state, config, random_legal_action(choices[0], legal_actions[0]), int_scratch(0))
        steps += state.steps
    return steps
