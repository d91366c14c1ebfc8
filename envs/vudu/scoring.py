"""Points, the permanent curses that they bring, and the win."""

from vexzoo.envs.authoring import Log, compiled, finish, only, report, take_top
from vexzoo.envs.vudu.curses import put_on
from vexzoo.envs.vudu.state import Config, Ending, EventKind, State


@compiled
def score(state: State, config: Config, seat: int) -> float:
    return float(state.points[seat])


@compiled
def add_points(state: State, config: Config, seat: int, points: int, log: Log) -> None:
    """Win or lose points. The goal wins at once, before any permanent curse is drawn."""
    if points == 0:
        return
    state.points[seat] += points
    report(log, EventKind.SCORED, seat, points, state.points[seat])
    wins = state.points[seat] >= config.goal
    for index in range(config.num_milestones):
        if state.milestone[seat] < config.milestones[index] <= state.points[seat]:
            state.milestone[seat] = config.milestones[index]
            if not wins:
                _draw_permanent(state, config, seat, log)
    if wins:
        finish(state, Ending.GOAL_REACHED, only(seat))


@compiled
def _draw_permanent(state: State, config: Config, seat: int, log: Log) -> None:
    if state.permanents_left > 0:
        curse = config.num_curses + take_top(state.permanents, state.permanents_left)
        state.permanents_left -= 1
        put_on(state, seat, curse)
        report(log, EventKind.CURSED, seat, curse)
