"""The rows of the observation that show what each use of the dice could reach for my curses.

A *hand* here is a list: the number of curses, then the curses.
"""

from typing import Any

import numpy as np

from vexzoo.envs.authoring import Floats, Ints, compiled
from vexzoo.envs.vudu.actions import dice_rolled
from vexzoo.envs.vudu.chances import Reach, chance_of, shape_of
from vexzoo.envs.vudu.dice import (
    KEEPS,
    PAIRS,
    PAYMENTS,
    faces_in,
    is_lowest,
    lacking,
    one,
    pick_for,
    picked,
    repeats,
)
from vexzoo.envs.vudu.layout import PAYMENT, POINT_SCALE, REROLL, TURNED_DIE
from vexzoo.envs.vudu.state import DRAW_PRICE, FACES, Config, Phase, State


@compiled
def _points_of(config: Config, curse: int) -> int:
    return config.curses[curse].casting_points + config.curses[curse].breaking_points


@compiled
def list_near(state: State, config: Config, hand: Ints, near: Ints) -> None:
    """List the curses for which the dice lack at most one: no others count in `best_within`."""
    count = 0
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        near[count + 1] = hand[held]  # overwritten unless it is counted
        fits = kind.num_ingredients <= state.num_dice
        count += int(fits & (lacking(state.handful, kind.ingredients) <= 1))
    near[0] = count


@compiled
def best_within(config: Config, hand: Ints, handful: int, dice: int) -> tuple[float, float]:
    """The worth of the best curse that the dice pay for: as they are, and with one changed."""
    now = with_one_changed = 0
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        short = lacking(handful, kind.ingredients)
        worth = _points_of(config, hand[held]) * int(kind.num_ingredients <= dice)
        now = max(now, worth * int(short == 0))
        with_one_changed = max(with_one_changed, worth * int(short <= 1))
    return POINT_SCALE * now, POINT_SCALE * with_one_changed


@compiled
def write_rerolls(state: State, config: Config, hand: Ints, rows: Floats) -> None:
    keeps, repeated = KEEPS[state.pattern], repeats(state)
    for index in range(1, keeps[0] + 1):
        kept = int(keeps[index])
        rows[kept * REROLL.width + REROLL.rolled] = dice_rolled(state, kept) / config.num_dice
    for held in range(1, hand[0] + 1):
        # Only the ways to keep dice that the curse can use: each subset of `fitting`.
        fitting = pick_for(state, config.curses[hand[held]].ingredients)
        kept = fitting
        while kept >= 0:
            if is_lowest(kept, repeated) & (dice_rolled(state, kept) > 0):
                _add_chances(state, config, hand[held], kept, rows[kept * REROLL.width :])
            kept = (kept - 1) & fitting if kept > 0 else -1


@compiled
def _raise_to(row: Floats, column: int, least: float) -> None:
    single: Any = np.float32(least)  # a maximum in one precision needs no branch
    row[column] = single if single > row[column] else row[column]


@compiled
def _add_chances(state: State, config: Config, curse: int, kept: int, row: Floats) -> None:
    kind, rolled = config.curses[curse], dice_rolled(state, kept)
    worth = POINT_SCALE * _points_of(config, curse)
    shape = shape_of(kind.ingredients - picked(state, kept))
    at_once = in_the_end = chance_of(shape, rolled, Reach.AT_ONCE.value)
    with_a_draw = at_once * int(state.num_dice - kind.num_ingredients >= DRAW_PRICE)
    if state.phase == Phase.ROLL:
        in_the_end = chance_of(shape, rolled, Reach.IN_THE_END.value)
        with_a_draw = chance_of(shape, rolled, Reach.WITH_A_DRAW.value)
    _raise_to(row, REROLL.chance, in_the_end)
    _raise_to(row, REROLL.expected_worth, in_the_end * worth)
    _raise_to(row, REROLL.chance_with_draw, with_a_draw)
    row[REROLL.worth_at_once] += at_once * worth


@compiled
def write_payments(state: State, config: Config, hand: Ints, rows: Floats) -> None:
    pairs, dice_left = PAYMENTS[state.pattern], state.num_dice - DRAW_PRICE
    for index in range(1, pairs[0] + 1):
        left = state.handful - picked(state, PAIRS[pairs[index]])
        row = rows[pairs[index] * PAYMENT.width :]
        worths = best_within(config, hand, left, dice_left)
        row[PAYMENT.worth], row[PAYMENT.worth_lacking_one] = worths
        row[PAYMENT.faces] = faces_in(left) / FACES


@compiled
def write_turned_dice(state: State, config: Config, hand: Ints, rows: Floats) -> None:
    for die in range(state.num_dice):
        for face in range(FACES):
            turned = state.handful - one(state.dice[die]) + one(face)
            now, with_one_more = best_within(config, hand, turned, state.num_dice)
            start = (die * FACES + face) * TURNED_DIE.width
            rows[start + TURNED_DIE.worth] = max(now, with_one_more / 4)
