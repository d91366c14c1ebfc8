"""The exact chances of rolling the ingredients that a curse still lacks.

They depend only on the *shape* of what is lacking: two skulls and a bat are as likely as two
stars and a ghost.
"""

import functools
import itertools
from collections import defaultdict
from enum import IntEnum

import numpy as np

from vexzoo.envs.authoring import Array, compiled
from vexzoo.envs.vudu.dice import HALF_HANDFUL
from vexzoo.envs.vudu.state import DRAW_PRICE, FACES, MAX_DICE, MAX_INGREDIENTS

Shape = tuple[int, ...]  # how many are lacking of each face that is, in rising order


class Reach(IntEnum):
    AT_ONCE = 0  # with this roll
    IN_THE_END = 1  # keeping what fits, and giving up a die for each further roll
    WITH_A_DRAW = 2  # ... and with two dice to spare
    ALL_BUT_ONE = 3  # ... or lacking one ingredient, with a die to turn into it


# By how many of a face are lacking. The sums over the faces differ from shape to shape.
_KEYS = np.array([0, 1, 6, 18, 36, 54])
_NUM_KEYS = 72
_DIGITS = np.arange(HALF_HANDFUL)[:, None] >> [0, 4, 8] & 7
_HALF_KEYS = _KEYS.take(_DIGITS, mode="clip").sum(axis=1, dtype=np.uint8)  # three faces at once


@functools.cache
def _after_roll(shape: Shape, dice: int) -> dict[Shape, float]:
    """What may be lacking after a roll, with its chance."""
    if dice == 0:
        return {shape: 1.0}
    outcomes: dict[Shape, float] = defaultdict(float)
    for before, chance in _after_roll(shape, dice - 1).items():
        for face in range(FACES):
            left = (count - (index == face) for index, count in enumerate(before))
            outcomes[tuple(sorted(filter(None, left)))] += chance / FACES
    return outcomes


@functools.cache
def _in_the_end(shape: Shape, dice: int, spare: int, short: int) -> float:
    if dice < sum(shape) + spare:
        return 0.0
    chance = 0.0
    for left, likelihood in _after_roll(shape, dice).items():
        still_rolling = dice - (sum(shape) - sum(left)) - 1
        done = sum(left) <= short
        chance += likelihood * (1.0 if done else _in_the_end(left, still_rolling, spare, short))
    return chance


def _tabulate() -> Array:
    table = np.zeros((_NUM_KEYS, MAX_DICE + 1, len(Reach)))
    counts = itertools.combinations_with_replacement(range(MAX_INGREDIENTS + 1), MAX_INGREDIENTS)
    for shape in (tuple(filter(None, each)) for each in counts if sum(each) <= MAX_INGREDIENTS):
        for dice in range(MAX_DICE + 1):
            table[_KEYS[list(shape)].sum(), dice] = (
                _after_roll(shape, dice).get((), 0.0),
                _in_the_end(shape, dice, 0, 0),
                _in_the_end(shape, dice, DRAW_PRICE, 0),
                _in_the_end(shape, dice, 0, 1),
            )
    return table.astype(np.float32)  # rounded, so that no sum exceeds 1


_CHANCES = _tabulate()


@compiled
def shape_of(handful: int) -> int:
    low, high = int(handful) & (HALF_HANDFUL - 1), int(handful) >> 12
    return int(_HALF_KEYS[low]) + int(_HALF_KEYS[high])


@compiled
def chance_of(shape: int, dice: int, reach: int) -> float:
    """The chance of getting ingredients of this shape, when `dice` are rolled now."""
    return float(_CHANCES[shape, dice, reach])
