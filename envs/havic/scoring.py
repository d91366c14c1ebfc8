"""Sanity as the score, and who wins by it."""

from vexzoo.envs.authoring import compiled, finish, only
from vexzoo.envs.havic.state import Config, Phase, State


@compiled
def sanest(state: State) -> int:
    """The set of seats with the most sanity. They win, however the game ends."""
    lead = state.sides[0].sanity - state.sides[1].sanity
    return (only(0) if lead >= 0 else 0) | (only(1) if lead <= 0 else 0)


@compiled
def end_game(state: State, ending: int) -> None:
    state.phase = Phase.MAIN
    state.card = state.picks = 0
    finish(state, ending, sanest(state))


@compiled
def score(state: State, config: Config, seat: int) -> float:
    return float(state.sides[seat].sanity)


@compiled
def potential(state: State, config: Config, seat: int) -> float:
    return float(min(state.sides[seat].sanity, config.starting_sanity))
