"""The baselines' compiled loops over a state batch."""

from vexzoo.agents.heuristics.kernels import choose
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.engine.flow import advance, is_running, random_legal_action
from vexzoo.envs.core.rules.seats import includes
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, GameConfig, GameState


@compiled
def heuristic_action(state: GameState, config: GameConfig, legal_actions: LegalActions) -> int:
    return legal_actions[1] if legal_actions[0] == 1 else choose(state, config, legal_actions)


@compiled
def goes_on(state: GameState, legal_actions: LegalActions, seats: int) -> bool:
    return is_running(state) and (legal_actions[0] == 1 or includes(seats, state.player))


@entry
def choose_randomly(legal_actions: Array, rows: Array, rng: Array, actions: Array) -> None:
    for index in range(len(rows)):
        actions[index] = random_legal_action(rng[0], legal_actions[rows[index]])


@entry
def choose_by_heuristic(
    states: Array, configs: Array, legal_actions: Array, rows: Array, actions: Array
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        actions[index] = heuristic_action(states[row], configs[0], legal_actions[row])


@entry
def play_randomly(
    states: Array,
    configs: Array,
    legal_actions: Array,
    action_histories: Array,
    rewards: Array,
    rows: Array,
    seats: Array,
    rng: Array,
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        state, legal = states[row], legal_actions[row]
        while goes_on(state, legal, seats[index]):
            action = random_legal_action(rng[0], legal)
            advance(state, configs[0], action, legal, action_histories[row], rewards[row])


@entry
def play_by_heuristic(
    states: Array,
    configs: Array,
    legal_actions: Array,
    action_histories: Array,
    rewards: Array,
    rows: Array,
    seats: Array,
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        state, legal = states[row], legal_actions[row]
        while goes_on(state, legal, seats[index]):
            action = heuristic_action(state, configs[0], legal)
            advance(state, configs[0], action, legal, action_histories[row], rewards[row])
