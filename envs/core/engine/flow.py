"""What happens around the rules in every game: starting, counting steps, ending and rewards."""

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.memory import blank, clear, float_scratch, int_scratch
from vexzoo.envs.core.rules.chance import RngState, below, random_bits
from vexzoo.envs.core.rules.events import Log
from vexzoo.envs.core.rules.seats import everyone, finish, includes, only
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LAST_STEP, QUIT, LegalActions, decode
from vexzoo.envs.core.spec.records import MAX_PLAYERS, Floats, GameConfig, GameState, Ints, Status


@compiled
def prepare(state: GameState, rng: RngState) -> None:
    """Make `state` the initial state of the next game that `rng` deals."""
    blank(state)
    state.generator = random_bits(rng)
    state.ending = Status.UNDEALT


@compiled
def begin(state: GameState, config: GameConfig, log: Log) -> None:
    if state.ending == Status.UNDEALT:
        state.ending = Status.RUNNING
        kernels.reset(state, config, log)


@compiled
def is_running(state: GameState) -> bool:
    return state.ending == Status.RUNNING.value


@compiled
def list_legal_actions(state: GameState, config: GameConfig, legal_actions: LegalActions) -> None:
    legal_actions[0] = 0
    if is_running(state):
        kernels.legal(state, config, legal_actions)


@compiled
def allow_last_step(legal_actions: LegalActions) -> None:
    """For a game that is over before its player has had a decision.

    A learner hears of a result only from a step, so the game has one action left, which changes
    nothing. `play_one` uses it up.
    """
    legal_actions[0], legal_actions[1] = 1, LAST_STEP


@compiled
def random_legal_action(source: GameState | RngState, legal_actions: LegalActions) -> int:
    return legal_actions[1 + below(source, legal_actions[0])]


@compiled
def apply(state: GameState, config: GameConfig, action: int, log: Log) -> None:
    """Play a legal action, or `QUIT`."""
    state.steps += 1
    if action == QUIT:
        finish(state, Status.FORFEIT, everyone(config) - only(state.player))
        return
    move, index = decode(config, action)
    kernels.step(state, config, move, index, log)
    if is_running(state) and state.steps >= config.max_steps:
        state.ending = Status.TRUNCATED


@compiled
def adjudicate(state: GameState, config: GameConfig) -> None:
    """Give a truncated game its winners. For copies only: an env's game has none."""
    if state.ending == Status.TRUNCATED:
        state.winners = kernels.adjudicate(state, config)


@compiled
def share_of(state: GameState, config: GameConfig, seat: int) -> float:
    """A seat's share of the win: 1/k for each of k winners."""
    if not includes(state.winners, seat):
        return 0.0
    winners = 0
    for other in range(config.num_players):
        winners += int(includes(state.winners, other))
    return 1.0 / winners


@compiled
def _add_leads(standings: Floats, seats: int, sign: float, leads: Floats) -> None:
    """Add each seat's standing minus the mean of the others."""
    all_together = 0.0
    for seat in range(seats):
        all_together += standings[seat]
    for seat in range(seats):
        leads[seat] += sign * (standings[seat] - (all_together - standings[seat]) / (seats - 1))


@compiled
def _add_potential_leads(state: GameState, config: GameConfig, sign: float, leads: Floats) -> None:
    potentials = float_scratch(MAX_PLAYERS)
    if state.ending == Status.FORFEIT:
        # As far behind as the rules allow, so that quitting never escapes a worse loss.
        potentials[state.player] = -config.potential_span
    else:
        for seat in range(config.num_players):
            potentials[seat] = kernels.potential(state, config, seat)
    _add_leads(potentials, config.num_players, sign, leads)


@compiled
def _pay_scores(state: GameState, config: GameConfig, rewards: Floats) -> None:
    scores, deficit = float_scratch(MAX_PLAYERS), 0.0
    for seat in range(config.num_players):
        scores[seat] = kernels.score(state, config, seat)
        deficit = max(deficit, scores[seat] - scores[state.player])
    if state.ending == Status.FORFEIT:
        # As above. A written position may be further behind than play from a deal can get.
        clear(scores)
        scores[state.player] = -max(config.score_span, config.potential_span, deficit)
    _add_leads(scores, config.num_players, 1.0, rewards)


@compiled
def advance(
    state: GameState,
    config: GameConfig,
    action: int,
    legal_actions: LegalActions,
    action_history: Ints,
    rewards: Floats,
) -> None:
    """Play an action: note it in the history, add its rewards, and list the next legal ones."""
    seats = config.num_players
    if len(action_history) > 0:
        action_history[state.steps] = action
    gains = float_scratch(MAX_PLAYERS)
    if config.shaped:
        _add_potential_leads(state, config, -1.0, gains)
    apply(state, config, action, int_scratch(0))
    if config.shaped:
        _add_potential_leads(state, config, 1.0, gains)
        for seat in range(seats):
            rewards[seat] += gains[seat] / config.potential_scale
    if state.winners != 0 and config.pays_score:
        _pay_scores(state, config, rewards)
    elif state.winners != 0:
        for seat in range(seats):
            rewards[seat] += (seats * share_of(state, config, seat) - 1) / (seats - 1)
    list_legal_actions(state, config, legal_actions)
