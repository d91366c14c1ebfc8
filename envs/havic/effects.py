"""What effects and articles do to their targets."""

from vexzoo.envs.authoring import (
    Log,
    below,
    blank,
    compiled,
    int_scratch,
    overwrite,
    pick_at_random,
    report,
)
from vexzoo.envs.havic.board import aims_at, can_affect, health_of
from vexzoo.envs.havic.dealing import draw, take_from_hand
from vexzoo.envs.havic.scoring import end_game
from vexzoo.envs.havic.state import (
    DAZED,
    DECK_SIZE,
    RESOURCES,
    SEATS,
    Card,
    Config,
    Ending,
    EventKind,
    Side,
    State,
    Target,
    Verb,
)


@compiled
def affect_player(state: State, card: Card, seat: int, log: Log) -> None:
    if card.verb == Verb.DAMAGE:
        hurt_player(state, seat, card.amount, log)
    elif card.verb == Verb.RESTORE:
        state.sides[seat].sanity += card.amount
        report(log, EventKind.GAINED_SANITY, seat, card.amount)
    elif card.verb == Verb.DRAW:
        draw(state, seat, card.amount, log)
    elif card.verb == Verb.FETCH:
        for _ in range(card.amount):
            _fetch_property(state, seat, log)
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
def _fetch_property(state: State, seat: int, log: Log) -> None:
    """[O] Drop one from the deck, whacked: of the kind with fewer in play, if the deck has it."""
    side = state.sides[seat]
    scarcer = int(side.in_play[1] < side.in_play[0])
    for choice in range(RESOURCES):
        kind = scarcer ^ choice
        if _take_from_pile(state, side, kind):
            side.in_play[kind] += 1
            side.spent[kind] += 1
            report(log, EventKind.DROPPED, seat, kind)
            return


@compiled
def _take_from_pile(state: State, side: Side, kind: int) -> bool:
    """A copy at random, if there is one. That leaves the pile as good as shuffled."""
    indices, copies = int_scratch(DECK_SIZE), 0
    for index in range(side.pile_size):
        if side.pile[index] == kind:
            indices[copies] = index
            copies += 1
    if copies == 0:
        return False
    side.pile_size -= 1
    for index in range(indices[below(state, copies)], side.pile_size):
        side.pile[index] = side.pile[index + 1]
    side.pile[side.pile_size] = 0
    return True


@compiled
def sweep(state: State, config: Config, card: Card, log: Log) -> None:
    """[O] A card of the seat to act deals its damage to each of its targets."""
    for distance in range(SEATS):
        if aims_at(card, Target.OWN_PEON.value + distance):
            seat = state.player ^ distance
            sweep_side(config, card, state.sides[seat], seat, log)


@compiled
def sweep_side(config: Config, card: Card, side: Side, seat: int, log: Log) -> None:
    for slot in range(side.num_peons):
        if can_affect(card, side.peons[slot]):
            wound(side, seat, slot, card.amount, log)
    carry_off_fallen(config, side, seat, log)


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
    """It does not matter which copy goes, as all are unwhacked before their owner can use them."""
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
