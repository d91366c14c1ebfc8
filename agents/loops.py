"""The baselines' compiled loops over a table's games."""

from vexzoo.agents.rules_of_thumb import choose
from vexzoo.envs.core.flow import advance, is_running, random_offer
from vexzoo.envs.core.jit import compiled, entry
from vexzoo.envs.core.moves import Offers
from vexzoo.envs.core.records import Array, GameConfig, GameState
from vexzoo.envs.core.seats import includes


@compiled
def heuristic_action(state: GameState, config: GameConfig, offers: Offers) -> int:
    return offers[1] if offers[0] == 1 else choose(state, config, offers)


@compiled
def goes_on(state: GameState, offers: Offers, seats: int) -> bool:
    return is_running(state) and (offers[0] == 1 or includes(seats, state.player))


@entry
def choose_randomly(offers: Array, rows: Array, stream: Array, actions: Array) -> None:
    for place in range(len(rows)):
        actions[place] = random_offer(stream[0], offers[rows[place]])


@entry
def choose_by_rules(
    states: Array, configs: Array, offers: Array, rows: Array, actions: Array
) -> None:
    for place in range(len(rows)):
        actions[place] = heuristic_action(states[rows[place]], configs[0], offers[rows[place]])


@entry
def play_randomly(
    states: Array,
    configs: Array,
    offers: Array,
    trails: Array,
    rewards: Array,
    rows: Array,
    seats: Array,
    stream: Array,
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        while goes_on(states[row], offers[row], seats[place]):
            action = random_offer(stream[0], offers[row])
            advance(states[row], configs[0], action, offers[row], trails[row], rewards[row])


@entry
def play_by_rules(
    states: Array,
    configs: Array,
    offers: Array,
    trails: Array,
    rewards: Array,
    rows: Array,
    seats: Array,
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        while goes_on(states[row], offers[row], seats[place]):
            action = heuristic_action(states[row], configs[0], offers[row])
            advance(states[row], configs[0], action, offers[row], trails[row], rewards[row])
