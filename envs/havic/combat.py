"""The attack: naming attackers, then each one's blockers, then whom each hurts, then the fight."""

from vexzoo.envs.authoring import NOTHING, Log, compiled, is_running, report
from vexzoo.envs.havic.board import active_seat, blockers_on, damage_of, damage_to_assign, health_of
from vexzoo.envs.havic.dealing import pass_turn
from vexzoo.envs.havic.effects import carry_off_fallen, hurt_player, wound
from vexzoo.envs.havic.state import Config, EventKind, Phase, Side, State


@compiled
def attack_with(state: State, slot: int, log: Log) -> None:
    peon = state.sides[state.player].peons[slot]
    peon.attacking, peon.whacked = True, 1
    state.phase = Phase.ATTACK
    report(log, EventKind.ATTACKED, state.player, peon.kind, slot)


@compiled
def block_with(state: State, slot: int, log: Log) -> None:
    peon = state.sides[state.player].peons[slot]
    peon.blocking = state.focus + 1
    report(log, EventKind.BLOCKED, state.player, peon.kind, slot, state.focus)


@compiled
def line_up(state: State, config: Config, slot: int, log: Log) -> None:
    """A blocker gets enough to send it to the hospital, or else all that is left."""
    peon = state.sides[1 - state.player].peons[slot]
    peon.assigned = min(damage_to_assign(state, config), health_of(config, peon))
    report(log, EventKind.LINED_UP, 1 - state.player, peon.kind, slot, peon.assigned)


@compiled
def next_attacker(side: Side, start: int) -> int:
    for slot in range(start, side.num_peons):
        if side.peons[slot].attacking:
            return slot
    return NOTHING


@compiled
def move_on(state: State, config: Config, log: Log) -> None:
    """Go to the next attacker, or after the last one to the next stage of the attack."""
    side = state.sides[active_seat(state)]
    following = NOTHING if state.phase == Phase.ATTACK else next_attacker(side, state.focus + 1)
    if following != NOTHING:
        state.focus = following
    elif state.phase == Phase.ORDER:
        state.focus = 0
        _fight(state, config, log)
        if is_running(state):
            pass_turn(state, config, log)
    else:
        state.phase += 1
        state.player = 1 - state.player
        state.focus = next_attacker(side, 0)


@compiled
def _fight(state: State, config: Config, log: Log) -> None:
    """[O] All damage is dealt at once."""
    seat = state.player
    own, enemy = state.sides[seat], state.sides[1 - seat]
    unblocked = 0
    for slot in range(own.num_peons):
        if own.peons[slot].attacking:
            own.peons[slot].attacking = False
            blockers, damage = blockers_on(config, enemy, slot)
            wound(own, seat, slot, damage, log)
            if blockers == 0:
                unblocked += damage_of(config, own.peons[slot])
    for slot in range(enemy.num_peons):
        wound(enemy, 1 - seat, slot, enemy.peons[slot].assigned, log)
        enemy.peons[slot].blocking = enemy.peons[slot].assigned = 0
    carry_off_fallen(config, own, seat, log)
    carry_off_fallen(config, enemy, 1 - seat, log)
    if unblocked > 0:
        hurt_player(state, 1 - seat, unblocked, log)
