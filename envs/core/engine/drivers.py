"""The compiled loops over a state batch's games. They check nothing: their callers do."""

from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.compiler.lanes import COMPARED
from vexzoo.envs.core.compiler.memory import clear, copy_of, int_scratch, overwrite, prefetch
from vexzoo.envs.core.engine.flow import (
    adjudicate,
    advance,
    apply,
    begin,
    is_running,
    list_legal_actions,
    prepare,
    random_legal_action,
    share_of,
)
from vexzoo.envs.core.rules.chance import random_bits
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LEAVE, LegalActions, is_legal_action
from vexzoo.envs.core.spec.records import NOBODY, Array, Floats, GameConfig, GameState, Ints

ALL_LEGAL = -1

_LISTS_AHEAD = 48  # for loops that do little but wait for each game's legal actions


@compiled
def prefetch_legal_actions(legal_actions: Array, row: int) -> None:
    """Fetch the head of a game's list, which is mostly all of it."""
    start = row * legal_actions.strides[0]
    prefetch(legal_actions, start)
    prefetch(legal_actions, start + (COMPARED - 1) * legal_actions.itemsize)


@compiled
def deal_one(
    states: Array,
    config: GameConfig,
    legal_actions: Array,
    rngs: Array,
    initial_states: Array,
    row: int,
) -> None:
    prepare(states[row], rngs[row])
    if len(initial_states) > 0:
        overwrite(initial_states[row], states[row])
    begin(states[row], config, int_scratch(0))
    list_legal_actions(states[row], config, legal_actions[row])


@entry
def deal(
    states: Array,
    configs: Array,
    legal_actions: Array,
    rngs: Array,
    initial_states: Array,
    rows: Array,
) -> None:
    for row in rows:
        deal_one(states, configs[0], legal_actions, rngs, initial_states, row)


@entry
def relist(states: Array, configs: Array, legal_actions: Array, rows: Array) -> None:
    for row in rows:
        list_legal_actions(states[row], configs[0], legal_actions[row])


@entry
def first_illegal(legal_actions: Array, rows: Array, actions: Array, start: int) -> int:
    """The first index from `start` on whose action is neither legal nor `LEAVE`."""
    for index in range(start, len(rows)):
        prefetch_legal_actions(legal_actions, rows[index] + _LISTS_AHEAD)
        action = actions[index]
        if action != LEAVE and not is_legal_action(legal_actions[rows[index]], action):
            return index
    return ALL_LEGAL


@compiled
def play_one(
    state: GameState,
    config: GameConfig,
    legal_actions: LegalActions,
    action_history: Ints,
    rewards: Floats,
    action: int,
    skip_forced: bool,
) -> None:
    if action != LEAVE and not is_running(state):
        legal_actions[0] = 0  # see `allow_last_step`
    while action != LEAVE and is_running(state):
        advance(state, config, action, legal_actions, action_history, rewards)
        action = legal_actions[1] if skip_forced and legal_actions[0] == 1 else LEAVE


@entry
def play(
    states: Array,
    configs: Array,
    legal_actions: Array,
    action_histories: Array,
    rewards: Array,
    rows: Array,
    actions: Array,
    skip_forced: bool,
) -> None:
    for index in range(len(rows)):
        row, action = rows[index], actions[index]
        play_one(
            states[row],
            configs[0],
            legal_actions[row],
            action_histories[row],
            rewards[row],
            action,
            skip_forced,
        )


@compiled
def observe_one(
    state: GameState,
    config: GameConfig,
    legal_actions: LegalActions,
    seat: int,
    out: Floats,
    mask: Ints,
) -> None:
    """`out` and `mask` must be all zeros."""
    kernels.observe(state, config, seat, out)
    if seat == state.player or not is_running(state):  # any seat may take a last step
        for listed in range(1, legal_actions[0] + 1):
            mask[legal_actions[listed]] = 1


@entry
def observe(
    states: Array,
    configs: Array,
    legal_actions: Array,
    rows: Array,
    seats: Array,
    observations: Array,
    masks: Array,
) -> None:
    """Write each game's view for its seat, or for the seat to act where that is `NOBODY`."""
    for index in range(len(rows)):
        row = rows[index]
        seat = states[row].player if seats[index] == NOBODY else seats[index]
        clear(observations[index])
        clear(masks[index])
        observe_one(
            states[row], configs[0], legal_actions[row], seat, observations[index], masks[index]
        )


@entry
def privileged_state(states: Array, configs: Array, rows: Array, out: Array) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        kernels.observe(state, configs[0], state.player, out[index])
        kernels.privileged_state(state, configs[0], state.player, out[index])


@entry
def redeal(states: Array, configs: Array, rows: Array, seats: Array, rngs: Array) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        # The second output, so that a redeal with a game's own seed shares no dice with it.
        random_bits(rngs[index])
        state.generator = random_bits(rngs[index])
        kernels.redeal(state, configs[0], seats[index])


@entry
def reshuffle(states: Array, configs: Array, rows: Array) -> None:
    for row in rows:
        kernels.reshuffle(states[row], configs[0])


@entry
def shares_and_scores(
    states: Array, configs: Array, rows: Array, adjudicates: bool, shares: Array, scores: Array
) -> None:
    for index in range(len(rows)):
        state = copy_of(states[rows[index]])
        if adjudicates:
            adjudicate(state, configs[0])
        for seat in range(configs[0].num_players):
            shares[index, seat] = share_of(state, configs[0], seat)
            scores[index, seat] = kernels.score(state, configs[0], seat)


@entry
def replay_events(
    initial_states: Array, configs: Array, row: int, actions: Array, log: Array
) -> None:
    """Play a game again from its initial state, this time with a log."""
    state = copy_of(initial_states[row])
    begin(state, configs[0], log)
    for action in actions:
        apply(state, configs[0], action, log)


@entry
def pick_randomly(legal_actions: Array, rngs: Array, rows: Array, actions: Array) -> None:
    for index in range(len(rows)):
        prefetch_legal_actions(legal_actions, rows[index] + _LISTS_AHEAD)
        rng, legal = rngs[rows[index]], legal_actions[rows[index]]
        actions[index] = random_legal_action(rng, legal) if legal[0] > 0 else LEAVE
