"""What each of Vudù's moves does."""

from vexzoo.envs.authoring import (
    NOTHING,
    Log,
    compiled,
    decode,
    int_scratch,
    is_running,
    report,
    seat_after,
)
from vexzoo.envs.vudu.actions import Move, dice_rolled, is_plainly_done, list_aims, phase_after
from vexzoo.envs.vudu.curses import put_on
from vexzoo.envs.vudu.dealing import (
    discard_artifact,
    discard_curse,
    draw_artifact,
    draw_curse,
    take_from_hand,
)
from vexzoo.envs.vudu.dice import PAIRS, one, picked, report_dice, roll, set_dice
from vexzoo.envs.vudu.scoring import add_points
from vexzoo.envs.vudu.slips import answer_slip, break_curse, end_curse, resume_turn, run_test
from vexzoo.envs.vudu.state import (
    FACES,
    MAX_CURSES,
    MAX_DICE,
    Config,
    Effect,
    EventKind,
    Phase,
    State,
)

_MOST_AIMS = 1 + max(MAX_CURSES, 2**MAX_DICE)


@compiled
def step(state: State, config: Config, move: int, index: int, log: Log) -> None:
    while move != NOTHING:
        _play(state, config, move, index, log)
        move, index = _forced_move(state, config)


@compiled
def _forced_move(state: State, config: Config) -> tuple[int, int]:
    """The one move that public facts leave, which is played without asking; or NOTHING."""
    phase = state.phase
    if not is_running(state) or phase == Phase.ROLL:
        return NOTHING, 0
    if phase == Phase.SPEND:
        return Move.END_TURN.value if is_plainly_done(state, config) else NOTHING, 0
    if phase == Phase.CANCEL or phase == Phase.STUBBORN or phase == Phase.TURN_DIE:
        return NOTHING, 0
    aims = int_scratch(_MOST_AIMS)
    list_aims(state, config, aims)
    move, index = decode(config, aims[1])
    return move if aims[0] == 1 else NOTHING, index


@compiled
def _play(state: State, config: Config, move: int, index: int, log: Log) -> None:
    if move == Move.REROLL:
        reroll(state, index, log)
    elif move == Move.DRAW_CURSE:
        pay_for_draw(state, PAIRS[index], log)
        draw_curse(state, config, log)
    elif move == Move.DRAW_ARTIFACT:
        pay_for_draw(state, PAIRS[index], log)
        draw_artifact(state, config, log)
    elif move == Move.CAST:
        cast(state, config, index, log)
    elif move == Move.OPPONENT:
        aim(state, config, seat_after(config, state.player, 1 + index), log)
    elif move == Move.ARTIFACT:
        play_artifact(state, config, index, log)
    elif move == Move.TURN_DIE:
        turn_die(state, state.dice[index // FACES], index % FACES, log)
    elif move == Move.SHED:
        shed(state, config, index, log)
    elif move == Move.END_TURN:
        report(log, EventKind.ENDED_TURN, state.turn)
        set_dice(state, 0)
        run_test(state, config, state.turn, 0, log)
    elif state.phase == Phase.CANCEL:
        strike(state, config, state.player, log)
    else:
        answer_slip(state, config, move == Move.SHOUT_NO, log)


@compiled
def reroll(state: State, kept: int, log: Log) -> None:
    gives_up_a_die, handful = state.phase == Phase.ROLL, picked(state, kept)
    report_dice(log, EventKind.KEPT, state.turn, handful, int(gives_up_a_die))
    roll(state, handful, dice_rolled(state, kept), log)
    if not gives_up_a_die or state.num_dice == 1:
        resume_turn(state)


@compiled
def pay_for_draw(state: State, pair: int, log: Log) -> None:
    paid = picked(state, pair)
    report_dice(log, EventKind.PAID, state.turn, paid, 0)
    set_dice(state, state.handful - paid)
    resume_turn(state)


@compiled
def cast(state: State, config: Config, curse: int, log: Log) -> None:
    caster = state.turn
    take_from_hand(state.curses, caster, curse)
    set_dice(state, state.handful - config.curses[curse].ingredients)
    report(log, EventKind.CAST, caster, curse)
    state.phase, state.curse = Phase.VICTIM, curse
    if config.curses[curse].hits_all:
        for distance in range(1, config.num_players):
            _afflict(state, seat_after(config, caster, distance), log)
        _finish_casting(state, config, log)


@compiled
def aim(state: State, config: Config, opponent: int, log: Log) -> None:
    if state.phase == Phase.STEAL:
        resume_turn(state)
        add_points(state, config, opponent, -1, log)
        add_points(state, config, state.turn, 1, log)
    elif state.phase == Phase.TEST:
        report(log, EventKind.TESTED, state.turn, opponent)
        run_test(state, config, opponent, 0, log)
    else:
        report(log, EventKind.AIMED, state.turn, state.curse, opponent)
        # Whoever holds any artifact is asked, so that being asked tells nothing.
        if state.artifacts.hand_sizes[opponent] > 0:
            state.phase, state.player = Phase.CANCEL, opponent
        else:
            strike(state, config, opponent, log)


@compiled
def strike(state: State, config: Config, victim: int, log: Log) -> None:
    _afflict(state, victim, log)
    _take_target(state, victim, log)
    _finish_casting(state, config, log)


@compiled
def _afflict(state: State, victim: int, log: Log) -> None:
    put_on(state, victim, state.curse)
    report(log, EventKind.CURSED, victim, state.curse)


@compiled
def _take_target(state: State, seat: int, log: Log) -> None:
    state.target = seat
    report(log, EventKind.TOOK_TARGET, seat)


@compiled
def _finish_casting(state: State, config: Config, log: Log) -> None:
    state.casters[state.curse] = state.turn
    add_points(state, config, state.turn, config.curses[state.curse].casting_points, log)
    resume_turn(state)


@compiled
def play_artifact(state: State, config: Config, kind: int, log: Log) -> None:
    seat, effect = state.player, config.artifacts[kind].effect
    discard_artifact(state.artifacts, seat, kind)
    report(log, EventKind.PLAYED, seat, kind)
    if effect == Effect.CANCEL:
        report(log, EventKind.CANCELLED, seat, state.curse)
        discard_curse(state.curses, state.curse)
        resume_turn(state)
    elif effect == Effect.TAKE_TARGET:
        _take_target(state, seat, log)
        resume_turn(state)
    else:
        state.phase = phase_after(effect)


@compiled
def turn_die(state: State, old_face: int, new_face: int, log: Log) -> None:
    report(log, EventKind.TURNED_DIE, state.turn, old_face, new_face)
    set_dice(state, state.handful - one(old_face) + one(new_face))
    resume_turn(state)


@compiled
def shed(state: State, config: Config, curse: int, log: Log) -> None:
    """Lift a curse with the artifact just played, or else break a stubborn one on purpose."""
    if state.phase == Phase.LIFT:
        report(log, EventKind.LIFTED, state.turn, curse)
        end_curse(state, config, curse)
    else:
        break_curse(state, config, state.turn, curse, log)
    resume_turn(state)
