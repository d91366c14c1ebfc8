"""A loop that calls a heuristic's `estimate`, which otherwise only the far larger search does."""

from vexzoo.agents.heuristics.kernels import estimate
from vexzoo.envs.common.arrays import Array
from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.engine.flow import is_running


@entry
def estimate_games(states: Array, configs: Array, strengths: Array) -> None:
    for row in range(len(states)):
        if is_running(states[row]):
            estimate(states[row], configs[0], strengths[row])
