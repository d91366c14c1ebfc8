"""Disasters, Jinxes and punishments.

The functions that play return whether a decision is still open. Whether one is depends on public
facts alone: hand sizes and Shadows.
"""

from vexzoo.envs.authoring import Log, compiled, pick_at_random, report
from vexzoo.envs.hex_effects.hands import discard, look_at_hand, play_card, take_secretly
from vexzoo.envs.hex_effects.shadows import is_remedy, set_cover
from vexzoo.envs.hex_effects.state import (
    BARE,
    WAITING_EFFECTS,
    Config,
    Effect,
    EventKind,
    Phase,
    Punishment,
    Seat,
    State,
)


@compiled
def counterpart(state: State, seat: int) -> int:
    """The other one of the two seats in a Disaster or a deal."""
    return state.opponent if seat == state.turn else state.turn


@compiled
def is_taking(effect: int) -> bool:
    return effect == Effect.TAKE_RANDOM.value or effect == Effect.TAKE_CHOSEN.value


@compiled
def toll(seat: Seat, punishment: Punishment) -> int:
    """How many turns, moves, draws, cards or Remedies a punishment would cost the seat now."""
    # Without branches on the effect, which would be mispredicted.
    waits, uncovers = (
        punishment.effect < WAITING_EFFECTS,
        punishment.effect == Effect.DISCARD_REMEDIES,
    )
    at_stake = seat.hand_size + int(uncovers) * (seat.shadow.num_remedies - seat.hand_size)
    taken = min(punishment.amount, at_stake)
    added = max(0, punishment.amount - seat.waiting[int(waits) * punishment.effect])
    return taken + int(waits) * (added - taken)


@compiled
def inflict(state: State, config: Config, victim: int, hex_: int, log: Log) -> bool:
    play_card(state, config, state.turn, config.disaster)
    state.opponent, state.target = victim, hex_
    report(log, EventKind.INFLICTED, state.turn, hex_, victim)
    if state.seats[victim].hand_size == 0:
        return suffer(state, config, victim, log)
    state.phase, state.player = Phase.JINX, victim
    return True


@compiled
def play_jinx(state: State, config: Config, log: Log) -> None:
    play_card(state, config, state.player, config.jinx)
    state.jinxed = True
    report(log, EventKind.JINXED, state.player)


@compiled
def suffer(state: State, config: Config, sufferer: int, log: Log) -> bool:
    seat, punishment = state.seats[sufferer], config.punishments[state.target]
    report(log, EventKind.SUFFERED, sufferer, state.target)
    for hex_ in range(config.num_hexes):
        if seat.shadow.covers[hex_] == config.snake_oil:
            uncover(state, config, sufferer, hex_, log)
    amount = toll(seat, punishment)
    if punishment.effect < WAITING_EFFECTS:
        seat.waiting[punishment.effect] += amount
        return False
    if punishment.effect == Effect.DISCARD_REMEDIES:
        return _lose_remedies(state, config, sufferer, amount, log)
    return _lose_cards(state, config, sufferer, punishment.effect, amount, log)


@compiled
def _ask_to_pick(state: State, phase: int, picker: int, cards: int) -> bool:
    state.phase, state.player, state.picks_left = phase, picker, cards
    return True


@compiled
def _lose_remedies(state: State, config: Config, sufferer: int, amount: int, log: Log) -> bool:
    shadow = state.seats[sufferer].shadow
    if amount < shadow.num_remedies:
        return _ask_to_pick(state, Phase.UNCOVER, sufferer, amount)
    for hex_ in range(config.num_hexes):
        if is_remedy(config, shadow.covers[hex_]):
            uncover(state, config, sufferer, hex_, log)
    return False


@compiled
def _lose_cards(
    state: State, config: Config, sufferer: int, effect: int, amount: int, log: Log
) -> bool:
    seat, inflictor = state.seats[sufferer], counterpart(state, sufferer)
    if effect == Effect.TAKE_CHOSEN and amount < seat.hand_size:
        look_at_hand(state, config, inflictor, sufferer, log)
        return _ask_to_pick(state, Phase.TAKE, inflictor, amount)
    if effect == Effect.DISCARD_CHOSEN and amount < seat.hand_size:
        return _ask_to_pick(state, Phase.DISCARD, sufferer, amount)
    for _ in range(amount):
        kind = pick_at_random(state, seat.hand, seat.hand_size)
        if is_taking(effect):
            take_secretly(state, config, inflictor, sufferer, kind, log)
        else:
            discard(state, config, sufferer, kind, log)
    return False


@compiled
def pick(state: State, config: Config, kind: int, log: Log) -> bool:
    """The seat to act picks one of the cards that a punishment costs."""
    if state.phase == Phase.TAKE:
        take_secretly(state, config, state.player, counterpart(state, state.player), kind, log)
    elif state.phase == Phase.UNCOVER:
        uncover(state, config, state.player, config.hex_of[kind], log)
    else:
        discard(state, config, state.player, kind, log)
    state.picks_left -= 1
    return state.picks_left > 0


@compiled
def uncover(state: State, config: Config, owner: int, hex_: int, log: Log) -> None:
    shadow = state.seats[owner].shadow
    state.discards[shadow.covers[hex_]] += 1
    report(log, EventKind.UNCOVERED, owner, hex_, shadow.covers[hex_])
    set_cover(state, config, owner, hex_, BARE)
