"""What heuristics choose with."""

from collections.abc import Callable
from typing import Any

from vexzoo.envs.core.compiler.jit import inlined
from vexzoo.envs.core.spec.actions import LegalActions, decode
from vexzoo.envs.core.spec.records import GameConfig, GameState


# Inlined, so that `value_of` is called directly and the compile cache sees whose it is.
@inlined
def best_action(
    state: GameState,
    config: GameConfig,
    legal_actions: LegalActions,
    value_of: Callable[[Any, Any, int, int], float],
    floor: float,
) -> int:
    """The first legal action of the highest `value_of(state, config, move, index)`.

    If no value is above `floor`, it is the first legal action.
    """
    best, best_value = legal_actions[1], floor
    for entry in range(1, legal_actions[0] + 1):
        move, index = decode(config, legal_actions[entry])
        value = value_of(state, config, move, index)
        if value > best_value:
            best, best_value = legal_actions[entry], value
    return best
