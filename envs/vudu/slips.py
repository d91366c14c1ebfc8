"""Testing a seat for slips, and the ways in which curses break."""

from vexzoo.envs.authoring import NOTHING, Log, compiled, is_running, report, seat_after, uniform
from vexzoo.envs.vudu.curse_sets import add_curse
from vexzoo.envs.vudu.curses import curse_on, index_on, penalty, put_on, slip_chance, take_off
from vexzoo.envs.vudu.dealing import begin_turn, discard_curse
from vexzoo.envs.vudu.scoring import add_points
from vexzoo.envs.vudu.state import Breaking, Config, EventKind, Phase, State


@compiled
def resume_turn(state: State) -> None:
    state.phase, state.player, state.curse = Phase.SPEND, state.turn, NOTHING


@compiled
def run_test(state: State, config: Config, seat: int, index: int, log: Log) -> None:
    """Test the seat's curses from `index` on, until one asks its victim or all are done.

    A seat is tested on its own turn only to end it. No curse reaches it during its test, as it
    scores nothing there and never infects itself.
    """
    resume_turn(state)
    while index < state.num_suffered[seat] and is_running(state):
        curse, before = curse_on(state, seat, index), state.num_suffered[seat]
        if uniform(state) < slip_chance(state, config, seat, curse):
            report(log, EventKind.SLIPPED, seat, curse)
            if config.curses[curse].breaking == Breaking.STUBBORN:
                state.phase, state.player, state.curse = Phase.STUBBORN, seat, curse
                return
            _settle_slip(state, config, seat, curse, log)
        index += int(state.num_suffered[seat] == before)
    if seat == state.turn and is_running(state):
        begin_turn(state, config, seat_after(config, seat), log)


@compiled
def _settle_slip(state: State, config: Config, seat: int, curse: int, log: Log) -> None:
    if config.curses[curse].breaking == Breaking.PERMANENT:
        add_points(state, config, seat, -penalty(state, config, seat, curse), log)
    else:
        break_curse(state, config, seat, curse, log)


@compiled
def break_curse(state: State, config: Config, seat: int, curse: int, log: Log) -> None:
    caster = state.casters[curse]
    if config.curses[curse].breaking == Breaking.CONTAGIOUS:
        _spread(state, seat, curse, log)
    else:
        report(log, EventKind.BROKE, seat, curse)
        end_curse(state, config, curse)
    add_points(state, config, caster, config.curses[curse].breaking_points, log)


@compiled
def _spread(state: State, seat: int, curse: int, log: Log) -> None:
    """A contagious curse passes to the Target's holder, unless that is its caster or breaker."""
    take_off(state, seat, curse)
    if state.target == seat or state.target == state.casters[curse]:
        state.casters[curse] = 0
        add_curse(state.curses.buried, curse)
        report(log, EventKind.BURIED, seat, curse)
    else:
        put_on(state, state.target, curse)
        report(log, EventKind.INFECTED, seat, curse, state.target)


@compiled
def end_curse(state: State, config: Config, curse: int) -> None:
    """Discard an active curse, from all whom it is on."""
    for seat in range(config.num_players):
        take_off(state, seat, curse)
    state.casters[curse] = 0
    discard_curse(state.curses, curse)


@compiled
def answer_slip(state: State, config: Config, shouts_no: bool, log: Log) -> None:
    """Settle the slip of a stubborn curse, and go on with the test."""
    seat, curse = state.player, state.curse
    index = index_on(state, seat, curse)
    if shouts_no:
        report(log, EventKind.SHOUTED_NO, seat, curse)
        add_points(state, config, state.casters[curse], config.stubborn_points, log)
    else:
        break_curse(state, config, seat, curse, log)
    run_test(state, config, seat, index + int(shouts_no), log)
