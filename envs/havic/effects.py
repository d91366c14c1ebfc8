"""What effects and articles do to their targets."""

from vexzoo.envs.authoring import Log, blank, compiled, overwrite, pick_at_random, report
from vexzoo.envs.havic.board import health_of
from vexzoo.envs.havic.dealing import draw, take_from_hand
from vexzoo.envs.havic.scoring import end_game
from vexzoo.envs.havic.state import DAZED, Card, Config, Ending, EventKind, Side, State, Verb


@compiled
def affect_player(state: State, card: Card, seat: int, log: Log) -> None:
    if card.verb == Verb.DAMAGE:
        hurt_player(state, seat, card.amount, log)
    elif card.verb == Verb.RESTORE:
        state.sides[seat].sanity += card.amount
        report(log, EventKind.GAINED_SANITY, seat, card.amount)
    elif card.verb == Verb.DRAW:
        draw(state, seat, card.amount, log)
    else:
        _discard_at_random(state, seat, card.amount, log)


@compiled
def hurt_player(state: State, seat: int, damage: int, log: Log) -> None:
    side = state.sides[seat]
    side.sanity = max(0, side.sanity - damage)
    report(log, EventKind.LOST_SANITY, seat, damage)
    if side.sanity == 0:
        end_game(state, Ending.NO_SANITY)


@compiled
def _discard_at_random(state: State, seat: int, cards: int, log: Log) -> None:
    side = state.sides[seat]
    for _ in range(min(cards, side.hand_size)):
        kind = pick_at_random(state, side.hand, side.hand_size)
        take_from_hand(side, kind)
        side.hospital[kind] += 1
        report(log, EventKind.DISCARDED, seat, kind)


@compiled
def affect_peon(state: State, config: Config, card: Card, seat: int, slot: int, log: Log) -> None:
    side = state.sides[seat]
    peon = side.peons[slot]
    if card.verb == Verb.DAMAGE:
        wound(side, seat, slot, card.amount, log)
        carry_off_fallen(config, side, seat, log)
    elif card.verb == Verb.RAISE:
        peon.raised += card.amount
        report(log, EventKind.RAISED, seat, peon.kind, slot, card.amount)
    elif card.verb == Verb.STEALTH:
        peon.stealth = True
        report(log, EventKind.GOT_STEALTH, seat, peon.kind, slot)
    else:
        peon.whacked = DAZED
        report(log, EventKind.WHACKED, seat, peon.kind, slot)


@compiled
def wound(side: Side, seat: int, slot: int, damage: int, log: Log) -> None:
    if damage > 0:
        side.peons[slot].wounds += damage
        report(log, EventKind.WOUNDED, seat, side.peons[slot].kind, slot, damage)


@compiled
def carry_off_fallen(config: Config, side: Side, seat: int, log: Log) -> None:
    """Peons whose damage has reached their toughness go to the hospital, and the row closes up."""
    standing = 0
    for slot in range(side.num_peons):
        peon = side.peons[slot]
        if health_of(config, peon) > 0:
            overwrite(side.peons[standing], peon)
            standing += 1
        else:
            side.hospital[peon.kind] += 1
            report(log, EventKind.FELL, seat, peon.kind, slot)
    for slot in range(standing, side.num_peons):
        blank(side.peons[slot])
    side.num_peons = standing


@compiled
def destroy(side: Side, seat: int, kind: int, log: Log) -> None:
    """Which copy goes is all one, as all are unwhacked before their owner can use them."""
    side.in_play[kind] -= 1
    side.spent[kind] = max(0, side.spent[kind] - 1)
    side.hospital[kind] += 1
    report(log, EventKind.DESTROYED, seat, kind)


@compiled
def return_to_hand(side: Side, seat: int, kind: int, log: Log) -> None:
    side.hospital[kind] -= 1
    side.hand[kind] += 1
    side.shown[kind] += 1
    side.hand_size += 1
    report(log, EventKind.RETURNED, seat, kind)
