"""Piles and hands.

A hand or a discard pile is a row of counts by kind of card. A face-down pile is a row of kinds
with a size; its top card is the last, and the entries beyond hold 0, so that equal positions are
equal records.
"""

from vexzoo.envs.core.compiler.integers import lowest_of
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.lanes import COMPARED, equal_in_block
from vexzoo.envs.core.rules.chance import below, shuffle
from vexzoo.envs.core.spec.records import NOTHING, GameState, Ints

_KINDS_A_SET = 56


@compiled
def total(counts: Ints, kinds: int) -> int:
    cards = 0
    for kind in range(kinds):
        cards += int(counts[kind])
    return cards


@compiled
def kinds_held(counts: Ints, first: int, end: int) -> int:
    """The set of the kinds from `first` on that are held, with `first` as bit 0. At most 62."""
    held, first, end = 0, int(first), int(end)
    if len(counts) < COMPARED:
        for kind in range(first, end):
            held |= int(counts[kind] != 0) << (kind - first)
        return held
    missing = 0
    for start in range(first, end, COMPARED):
        block = min(start, len(counts) - COMPARED)
        missing |= equal_in_block(counts, block, 0) >> (start - block) << (start - first)
    return ~missing & ((1 << (end - first)) - 1)


@compiled
def list_kinds(listed: Ints, counts: Ints, kinds: int) -> None:
    """Write how many kinds are held, and then those kinds."""
    count = 0
    for first in range(0, kinds, _KINDS_A_SET):
        held = kinds_held(counts, first, min(kinds, first + _KINDS_A_SET))
        while held != 0:
            count += 1
            listed[count], held = first + lowest_of(held), held & (held - 1)
    listed[0] = count


@compiled
def shuffle_into(state: GameState, pile: Ints, counts: Ints, kinds: int) -> int:
    """Move all of `counts` into an empty pile, shuffle it and return its size."""
    size = 0
    for kind in range(kinds):
        for _ in range(counts[kind]):
            pile[size] = kind
            size += 1
        counts[kind] = 0
    shuffle(state, pile, size)
    return size


@compiled
def take_top(pile: Ints, size: int) -> int:
    """Remove the top card of a pile of `size` cards. The caller lowers the size."""
    kind = int(pile[size - 1])
    pile[size - 1] = 0
    return kind


@compiled
def pool_pile(pool: Ints, pile: Ints, size: int) -> None:
    """Empty a pile into a pool of counts. A pool has no order, so a redeal from it keeps none."""
    for index in range(size):
        pool[pile[index]] += 1
        pile[index] = 0


@compiled
def move_all(source: Ints, target: Ints, kinds: int) -> int:
    """Move every card from one row of counts to another, and return how many moved."""
    moved = 0
    for kind in range(kinds):
        moved += int(source[kind])
        target[kind] += source[kind]
        source[kind] = 0
    return moved


@compiled
def deal_from(pile: Ints, size: int, hand: Ints, cards: int) -> int:
    """Move the top `cards` of a pile into a hand, and return the pile's new size."""
    size, cards = int(size), int(cards)
    for dealt in range(cards):
        hand[take_top(pile, size - dealt)] += 1
    return size - cards


@compiled
def pick_at_random(state: GameState, counts: Ints, cards: int) -> int:
    """The kind of one card among the `cards` that `counts` holds. It is not removed."""
    index = below(state, cards)
    for kind in range(len(counts)):
        index -= int(counts[kind])
        if index < 0:
            return kind
    return NOTHING
