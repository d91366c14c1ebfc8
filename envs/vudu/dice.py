"""The dice. A *pick* is some of the unspent dice: one bit for each, by its index in `dice`.

Loops run over all `MAX_DICE` entries, as a changing length would be mispredicted.
"""

from typing import cast

import numpy as np

from vexzoo.envs.authoring import Array, Log, below, compiled, report
from vexzoo.envs.vudu.state import DRAW_PRICE, FACES, MAX_DICE, EventKind, State

_LOW_BITS = 0x111111
_TOP_BITS = 0x888888  # no digit of a handful reaches 8
_PICK_SIZES = np.bitwise_count(np.arange(2**MAX_DICE))
HALF_HANDFUL = 0x1000  # an event holds a handful as two digits in this base


@compiled
def one(face: int) -> int:
    """The handful of one die. Handfuls are joined with `+`."""
    return 1 << 4 * int(face)


@compiled
def showing(handful: int, face: int) -> int:
    return int(handful) >> 4 * int(face) & 7


@compiled
def covers(handful: int, ingredients: int) -> bool:
    # A digit borrows its top bit if and only if it is too small.
    return ((handful | _TOP_BITS) - ingredients) & _TOP_BITS == _TOP_BITS


@compiled
def still_needed(handful: int, ingredients: int) -> int:
    """The handful of the ingredients that a handful lacks."""
    excess = (int(ingredients) | _TOP_BITS) - int(handful)
    short = excess & _TOP_BITS  # the top bit stays where the ingredients are no fewer
    return excess & (short - (short >> 3))


@compiled
def _dice_in(handful: int) -> int:
    return handful * _LOW_BITS >> 20 & 15  # the product adds all digits up in the sixth


@compiled
def lacking(handful: int, ingredients: int) -> int:
    """How many of the ingredients a handful lacks."""
    return _dice_in(still_needed(handful, ingredients))


@compiled
def faces_in(handful: int) -> int:
    """How many different faces a handful shows."""
    return _dice_in(int(handful | handful >> 1 | handful >> 2) & _LOW_BITS)


@compiled
def pick_size(pick: int) -> int:
    return int(_PICK_SIZES[pick])


@compiled
def all_dice(state: State) -> int:
    return (1 << int(state.num_dice)) - 1


@compiled
def picked(state: State, pick: int) -> int:
    """The handful that a pick is."""
    handful, pick = 0, int(pick) & all_dice(state)
    for die in range(MAX_DICE):
        handful += (pick >> die & 1) * one(state.dice[die])
    return handful


@compiled
def pick_for(state: State, ingredients: int) -> int:
    """The pick of the dice that supply any of the ingredients."""
    pick = 0
    for die in range(MAX_DICE):
        wanted = int(showing(ingredients, state.dice[die]) > 0)
        ingredients -= wanted * one(state.dice[die])
        pick |= wanted << die
    return pick & all_dice(state)


@compiled
def repeats(state: State) -> int:
    """The pick of the dice that show the same face as the one before."""
    return int(state.pattern) << 1 & all_dice(state)


@compiled
def is_lowest(pick: int, repeated: int) -> bool:
    """Whether a pick takes the first ones among like dice, and so stands for its equals."""
    return pick & repeated & ~(pick << 1) == 0


def _by_pattern(picks: Array, may_be_all: bool) -> Array:
    """For each pattern of dice: how many of the picks are lowest, and then their indices."""
    table = np.zeros((2**MAX_DICE, 1 + len(picks)), np.int16)
    for pattern, row in enumerate(table):
        everything = (1 << pattern.bit_length()) - 1
        fitting = (picks < everything + may_be_all) & is_lowest(
            cast(int, picks), pattern << 1 & everything
        )
        row[0] = fitting.sum()
        row[1 : 1 + row[0]] = np.flatnonzero(fitting)
    return table


PAIRS = np.flatnonzero(_PICK_SIZES == DRAW_PRICE)  # those of fewer dice come first
KEEPS = _by_pattern(np.arange(2**MAX_DICE - 1), may_be_all=False)  # the dice that a reroll may keep
PAYMENTS = _by_pattern(PAIRS, may_be_all=True)  # the pairs that may pay for a draw


@compiled
def set_dice(state: State, handful: int) -> None:
    state.handful, state.num_dice = handful, _dice_in(int(handful))
    so_far = int(handful) * _LOW_BITS & 0xFFFFFF  # by face: the dice that show it or a lower one
    for die in range(MAX_DICE):
        passed = ((die * _LOW_BITS | _TOP_BITS) - so_far) & _TOP_BITS  # the faces before this die
        state.dice[die] = _dice_in(passed >> 3) * int(die < state.num_dice)
    # The pattern is `repeats` with one more bit to mark its end, and without bit 0, which is 0.
    repeated = 0
    for die in range(1, MAX_DICE):
        repeated |= int(state.dice[die] == state.dice[die - 1]) << die
    state.pattern = (repeated & all_dice(state) | 1 << int(state.num_dice)) >> 1


@compiled
def report_dice(log: Log, kind: int, seat: int, handful: int, c: int) -> None:
    report(log, kind, seat, handful % HALF_HANDFUL, handful // HALF_HANDFUL, c)


@compiled
def roll(state: State, kept: int, count: int, log: Log) -> None:
    """The unspent dice become the handful `kept` and `count` fresh ones."""
    fresh = 0
    for _ in range(count):
        fresh += one(below(state, FACES))
    report_dice(log, EventKind.ROLLED, state.turn, fresh, 0)
    set_dice(state, kept + fresh)
