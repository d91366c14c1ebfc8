"""The compiled loops over a table's games. They check nothing: `Table` does that first."""

from vexzoo.envs.core import kernels
from vexzoo.envs.core.chance import random_bits
from vexzoo.envs.core.flow import (
    advance,
    apply,
    begin,
    is_running,
    list_offers,
    prepare,
    random_offer,
    share_of,
)
from vexzoo.envs.core.jit import compiled, entry
from vexzoo.envs.core.memory import clear, copy_of, int_scratch, overwrite, prefetch
from vexzoo.envs.core.moves import LEAVE, Offers, is_offered
from vexzoo.envs.core.records import NOBODY, Array, Floats, GameConfig, GameState, Ints

ALL_LEGAL = -1


@compiled
def deal_one(
    states: Array, config: GameConfig, offers: Array, streams: Array, origins: Array, row: int
) -> None:
    prepare(states[row], streams[row])
    if len(origins) > 0:
        overwrite(origins[row], states[row])
    begin(states[row], config, int_scratch(0))
    list_offers(states[row], config, offers[row])


@entry
def deal(
    states: Array, configs: Array, offers: Array, streams: Array, origins: Array, rows: Array
) -> None:
    for row in rows:
        deal_one(states, configs[0], offers, streams, origins, row)


@entry
def relist(states: Array, configs: Array, offers: Array, rows: Array) -> None:
    for row in rows:
        list_offers(states[row], configs[0], offers[row])


@entry
def first_illegal(offers: Array, rows: Array, actions: Array, start: int) -> int:
    """The first place from `start` on whose action is neither offered nor `LEAVE`."""
    for place in range(start, len(rows)):
        if actions[place] != LEAVE and not is_offered(offers[rows[place]], actions[place]):
            return place
    return ALL_LEGAL


@compiled
def play_one(
    state: GameState,
    config: GameConfig,
    offers: Offers,
    trail: Ints,
    rewards: Floats,
    action: int,
    skip_forced: bool,
) -> None:
    while action != LEAVE and is_running(state):
        advance(state, config, action, offers, trail, rewards)
        action = offers[1] if skip_forced and offers[0] == 1 else LEAVE


@entry
def play(
    states: Array,
    configs: Array,
    offers: Array,
    trails: Array,
    rewards: Array,
    rows: Array,
    actions: Array,
    skip_forced: bool,
) -> None:
    for place in range(len(rows)):
        row, action = rows[place], actions[place]
        play_one(
            states[row], configs[0], offers[row], trails[row], rewards[row], action, skip_forced
        )


@compiled
def observe_one(
    state: GameState, config: GameConfig, offers: Offers, seat: int, out: Floats, mask: Ints
) -> None:
    """`out` and `mask` must be all zeros."""
    kernels.observe(state, config, seat, out)
    if seat == state.player:
        for listed in range(1, offers[0] + 1):
            mask[offers[listed]] = 1


@entry
def observe(
    states: Array,
    configs: Array,
    offers: Array,
    rows: Array,
    seats: Array,
    observations: Array,
    masks: Array,
) -> None:
    """Write each game's view for its seat, or for the seat to act where that is `NOBODY`."""
    for place in range(len(rows)):
        row = rows[place]
        if place + 1 < len(rows):
            prefetch(states[rows[place + 1]])
        seat = states[row].player if seats[place] == NOBODY else seats[place]
        clear(observations[place])
        clear(masks[place])
        observe_one(states[row], configs[0], offers[row], seat, observations[place], masks[place])


@entry
def reveal(states: Array, configs: Array, rows: Array, out: Array) -> None:
    for place in range(len(rows)):
        state = states[rows[place]]
        kernels.observe(state, configs[0], state.player, out[place])
        kernels.reveal(state, configs[0], state.player, out[place])


@entry
def redeal(states: Array, configs: Array, rows: Array, seats: Array, streams: Array) -> None:
    for place in range(len(rows)):
        state = states[rows[place]]
        # The second output, so that a redeal with a game's own seed shares no dice with it.
        random_bits(streams[place])
        state.generator = random_bits(streams[place])
        kernels.redeal(state, configs[0], seats[place])


@entry
def tally(states: Array, configs: Array, rows: Array, shares: Array, scores: Array) -> None:
    for place in range(len(rows)):
        for seat in range(configs[0].num_players):
            shares[place, seat] = share_of(states[rows[place]], configs[0], seat)
            scores[place, seat] = kernels.score(states[rows[place]], configs[0], seat)


@entry
def retell(origins: Array, configs: Array, row: int, actions: Array, log: Array) -> None:
    """Play a game again from its origin, this time with a log."""
    state = copy_of(origins[row])
    begin(state, configs[0], log)
    for action in actions:
        apply(state, configs[0], action, log)


@entry
def pick_randomly(offers: Array, streams: Array, rows: Array, actions: Array) -> None:
    for place in range(len(rows)):
        row = rows[place]
        actions[place] = random_offer(streams[row], offers[row]) if offers[row, 0] > 0 else LEAVE
