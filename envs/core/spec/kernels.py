"""The kernels that each game gives. Generic compiled code reaches a game only through these."""

from vexzoo.envs.core.compiler.jit import compiled, slot
from vexzoo.envs.core.rules.events import Log
from vexzoo.envs.core.rules.seats import only
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Floats, GameConfig, GameState


@slot
def reset(state: GameState, config: GameConfig, log: Log) -> None:
    """Set up a game, `player` and `first_player` too. All but the generator is zero before."""


@slot
def legal(state: GameState, config: GameConfig, legal_actions: LegalActions) -> None:
    """Call `add_legal` once for each legal action. A running game has at least one."""


@slot
def step(state: GameState, config: GameConfig, move: int, index: int, log: Log) -> None:
    """Play a legal action, and all that follows it up to the next decision or the end."""


@slot
def observe_default(state: GameState, config: GameConfig, seat: int, out: Floats) -> None:
    """Write what `seat` knows into the zeroed `out`, with whatever may help a learner."""


@slot
def observe_plain(state: GameState, config: GameConfig, seat: int, out: Floats) -> None:
    """Write what `seat` knows into the zeroed `out`, and no more."""


@compiled
def observe_nothing(state: GameState, config: GameConfig, seat: int, out: Floats) -> None:
    """`observe_plain` of a game that has none. It never runs, as the option is refused."""


@compiled
def observe(state: GameState, config: GameConfig, seat: int, out: Floats) -> None:
    # A branch and not a second build of each loop, so that the option compiles nothing.
    if config.plain:
        observe_plain(state, config, seat, out)
    else:
        observe_default(state, config, seat, out)


@slot
def privileged_state(state: GameState, config: GameConfig, seat: int, out: Floats) -> None:
    """Write the secret fields of `state()`, with seats counted from `seat`."""


@slot
def redeal(state: GameState, config: GameConfig, seat: int) -> None:
    """Draw afresh all that `seat` cannot know, from what it knows and the generator alone."""


@slot
def potential(state: GameState, config: GameConfig, seat: int) -> float:
    """How well a seat stands, from public facts. Shaped rewards follow it."""
    raise NotImplementedError


@slot
def score(state: GameState, config: GameConfig, seat: int) -> float:
    """The score that results report."""
    raise NotImplementedError


@slot
def adjudicate(state: GameState, config: GameConfig) -> int:
    """The set of seats that a truncated game goes to, such that none gains by stalling."""
    raise NotImplementedError


@compiled
def highest_scores(state: GameState, config: GameConfig) -> int:
    """The set of the seats with the highest score. It is the default of `adjudicate`."""
    best, winners = score(state, config, 0), 0
    for seat in range(config.num_players):
        points = score(state, config, seat)
        if points > best:
            best, winners = points, 0
        if points == best:
            winners |= only(seat)
    return winners


@slot
def reshuffle(state: GameState, config: GameConfig) -> None:
    """Shuffle the face-down piles of whose order no seat knows anything."""


@compiled
def shuffle_nothing(state: GameState, config: GameConfig) -> None:
    """The default of `reshuffle`."""
