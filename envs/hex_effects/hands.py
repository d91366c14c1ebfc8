"""Cards entering and leaving hands, and who knows what of them.

Knowledge is a least number of each kind, never a mark on a card: with marks, playing one of two
like cards would tell which of them it was. Each update reads only what its viewer saw, and each
update of `glimpses` only what the whole table saw.
"""

from vexzoo.envs.authoring import (
    Ints,
    Log,
    add_counts,
    compiled,
    only,
    report,
    report_secret,
    seat_after,
    total,
)
from vexzoo.envs.hex_effects.state import MAX_KINDS, Config, EventKind, Seat, State


@compiled
def add_card(seat: Seat, kind: int, copies: int) -> None:
    seat.hand[kind] = int(seat.hand[kind]) + copies
    seat.hand_size += copies
    seat.kinds = seat.kinds & ~only(kind) | only(kind) * int(seat.hand[kind] > 0)


@compiled
def _one_fewer(cards: int) -> int:
    return max(0, int(cards) - 1)


@compiled
def show_card(state: State, config: Config, holder: int, kind: int) -> None:
    """The table sees that a hand holds a card of this kind."""
    seat = state.seats[holder]
    if seat.known[holder, kind] > 0:
        return
    for viewer in range(config.num_players):
        seat.known[viewer, kind] = max(1, seat.known[viewer, kind])
        # For all that the table can tell, this is one of the cards that the viewer knew of.
        seat.glimpses[viewer] = _one_fewer(seat.glimpses[viewer])


@compiled
def gain_openly(state: State, config: Config, holder: int, kind: int) -> None:
    _change_openly(state.seats[holder], config, kind, 1)


@compiled
def lose_openly(state: State, config: Config, holder: int, kind: int) -> None:
    show_card(state, config, holder, kind)
    _change_openly(state.seats[holder], config, kind, -1)


@compiled
def _change_openly(seat: Seat, config: Config, kind: int, copies: int) -> None:
    add_card(seat, kind, copies)
    for viewer in range(config.num_players):
        seat.known[viewer, kind] = int(seat.known[viewer, kind]) + copies


@compiled
def play_card(state: State, config: Config, holder: int, kind: int) -> None:
    """Move a card from a hand to the discards."""
    lose_openly(state, config, holder, kind)
    state.discards[kind] += 1


@compiled
def discard(state: State, config: Config, holder: int, kind: int, log: Log) -> None:
    play_card(state, config, holder, kind)
    report(log, EventKind.DISCARDED, holder, kind)


@compiled
def look_at_hand(state: State, config: Config, viewer: int, holder: int, log: Log) -> None:
    seat = state.seats[holder]
    seat.glimpses[viewer] = seat.hand_size - total(seat.known[holder], config.num_kinds)
    for kind in range(config.num_kinds):
        seat.known[viewer, kind] = seat.hand[kind]
        for _ in range(seat.hand[kind]):
            report_secret(log, EventKind.SAW, viewer, kind, only(viewer) | only(holder), holder)


@compiled
def take_secretly(
    state: State, config: Config, taker: int, holder: int, kind: int, log: Log
) -> None:
    """Move a card between two hands, seen by those two seats alone."""
    loser, gainer = state.seats[holder], state.seats[taker]
    public_before = total(loser.known[holder], config.num_kinds)
    for viewer in range(config.num_players):
        if viewer != taker:
            _lower_each_bound(loser, config, viewer)
    # The taker's knowledge shrinks by one card at most, however much the table's does.
    no_longer_public = public_before - total(loser.known[holder], config.num_kinds)
    loser.glimpses[taker] = _one_fewer(loser.glimpses[taker] + no_longer_public)
    loser.known[taker, kind] = _one_fewer(loser.known[taker, kind])
    gainer.known[holder, kind] += 1
    gainer.glimpses[holder] += 1
    add_card(loser, kind, -1)
    add_card(gainer, kind, 1)
    report_secret(log, EventKind.TOOK, taker, kind, only(taker) | only(holder), holder)


@compiled
def _lower_each_bound(seat: Seat, config: Config, viewer: int) -> None:
    """A card has left the hand unseen, and could have been any of those that the viewer knew."""
    seat.glimpses[viewer] = 0
    for kind in range(config.num_kinds):
        seat.known[viewer, kind] = _one_fewer(seat.known[viewer, kind])


@compiled
def count_unseen(state: State, config: Config, viewer: int, unseen: Ints) -> None:
    """Add how many of each kind the viewer cannot place. It reads no hidden card."""
    add_counts(unseen, config.copies, MAX_KINDS, 1)
    add_counts(unseen, state.discards, MAX_KINDS, -1)
    add_counts(unseen, state.paid, MAX_KINDS, -1)
    add_counts(unseen, state.in_shadows, MAX_KINDS, -1)
    add_counts(unseen, state.seats[viewer].hand, MAX_KINDS, -1)
    for distance in range(1, config.num_players):
        rival = state.seats[seat_after(config, viewer, distance)]
        add_counts(unseen, rival.known[viewer], MAX_KINDS, -1)


@compiled
def hexes_treated_by(config: Config, cards: Ints) -> int:
    """The set of Hexes for which there is a Remedy among these cards."""
    hexes = 0
    for kind in range(config.num_hexes, config.disaster):
        hexes |= config.treats[kind] * int(cards[kind] > 0)
    return hexes
