"""A batch's whole step as one compiled loop.

Each game is played, replaced and observed while its record is in the processor's cache, and a
thread needs the GIL only to begin and to end.
"""

from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.compiler.memory import clear, overwrite, prefetch_half
from vexzoo.envs.core.engine.drivers import deal_one, observe_one, play_one, prefetch_legal_actions
from vexzoo.envs.core.engine.flow import allow_last_step, is_running
from vexzoo.envs.core.engine.threads import claim, close_step, open_step
from vexzoo.envs.core.spec.records import Array, Status

# A record is fetched so many games early, or the rules would wait for its lines one at a time.
_AHEAD = 2


@entry
def step_games(
    states: Array,
    configs: Array,
    legal_actions: Array,
    action_histories: Array,
    due: Array,
    rngs: Array,
    initial_states: Array,
    game_ids: Array,
    finished: Array,
    skip_forced: bool,
    auto_reset: bool,
    players: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
    actions: Array,
    shares: Array,
    thread: int,
) -> bool:
    """From `players` to `truncated`, the arguments are the fields of a `Timestep`."""
    config, start, end = configs[0], 0, 0
    open_step(shares, thread)
    while True:
        start, end = claim(shares, thread, end - start)
        if start == end:
            return close_step(shares, thread)
        for row in range(start, end):
            clear(observations[row])
            clear(masks[row])
        for row in range(start, end):
            prefetch_legal_actions(legal_actions, row + _AHEAD)
            prefetch_half(states, row + _AHEAD, 0)
            state, legal, history = states[row], legal_actions[row], action_histories[row]
            play_one(state, config, legal, history, due[row], actions[row], skip_forced)
            for seat in range(config.num_players):
                rewards[row, seat], due[row, seat] = due[row, seat], 0.0
            truncated[row] = state.ending == Status.TRUNCATED
            terminated[row] = not is_running(state) and not truncated[row]
            if not is_running(state):
                overwrite(finished[row], state)
            if not is_running(state) and auto_reset:
                deal_one(states, config, legal_actions, rngs, initial_states, row)
                game_ids[row] += len(states)
                if skip_forced and legal[0] == 1:
                    play_one(state, config, legal, history, due[row], legal[1], skip_forced)
                if not is_running(state):
                    allow_last_step(legal)
            players[row] = state.player
            prefetch_half(states, row + _AHEAD, 1)
            observe_one(state, config, legal, state.player, observations[row], masks[row])
