"""The default observation of Vudù: the facts of `plain`, and what follows from them.

`layout` says what each column means.
"""

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Ints,
    compiled,
    field_of,
    int_scratch,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.vudu.curse_sets import CURSE_LIST, list_curses, mark_curses
from vexzoo.envs.vudu.curses import curse_on, is_being_cast, is_permanent, penalty, slip_chance
from vexzoo.envs.vudu.dice import lacking
from vexzoo.envs.vudu.layout import (
    ARTIFACT,
    CARD_SCALE,
    CURSE,
    DIE_SCALE,
    IN_PLAY,
    POINT_SCALE,
    SEAT,
    Field,
)
from vexzoo.envs.vudu.plain import write_active_curse, write_artifact, write_seat, write_table
from vexzoo.envs.vudu.previews import (
    best_within,
    list_near,
    write_payments,
    write_rerolls,
    write_turned_dice,
)
from vexzoo.envs.vudu.state import Breaking, Config, Effect, Phase, State


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    hand, near = int_scratch(CURSE_LIST), int_scratch(CURSE_LIST)
    list_curses(hand, state.curses.hands[seat])
    if seat == state.turn:
        list_near(state, config, hand, near)
    write_table(state, config, out)
    for distance in range(config.num_players):
        _write_seat(state, config, seat, distance, out)
    _write_hand(state, config, seat, hand, field_of(out, config, Field.CURSES))
    _write_artifacts(state, config, seat, near, field_of(out, config, Field.ARTIFACTS))
    if state.curse != NOTHING:
        _write_curse_in_play(state, config, field_of(out, config, Field.IN_PLAY))
    if seat != state.player:
        return
    if state.phase == Phase.ROLL or state.phase == Phase.REROLL:
        write_rerolls(state, config, hand, field_of(out, config, Field.REROLLS))
    if state.phase == Phase.ROLL or state.phase == Phase.SPEND:
        write_payments(state, config, near, field_of(out, config, Field.PAYMENTS))
    if state.phase == Phase.TURN_DIE:
        write_turned_dice(state, config, hand, field_of(out, config, Field.TURNED_DICE))


@compiled
def _write_seat(state: State, config: Config, viewer: int, distance: int, out: Floats) -> None:
    """The field OPPONENTS follows ME, so together they have one row for each seat."""
    seat = seat_after(config, viewer, distance)
    rows = field_of(out, config, Field.ME)
    row = rows[distance * SEAT.width :]
    write_seat(state, config, seat, row)
    if is_being_cast(state):
        row[SEAT.slip_chance] = slip_chance(state, config, seat, state.curse)
    for index in range(state.num_suffered[seat]):
        curse = curse_on(state, seat, index)
        chance = slip_chance(state, config, seat, curse)
        if is_permanent(config, curse):
            row[SEAT.expected_loss] += chance * penalty(state, config, seat, curse)
        else:
            points = config.curses[curse].breaking_points
            caster = places_from(config, viewer, state.casters[curse])
            row[SEAT.pays_me if caster == 0 else SEAT.pays_others] += chance * points
            rows[caster * SEAT.width + SEAT.expected_gain] += chance * points
            if distance == 0:
                mine = field_of(out, config, Field.CURSES)[curse * CURSE.width :]
                _write_curse_on_me(state, config, curse, chance, mine)
        write_active_curse(state, config, viewer, distance, index, out)


@compiled
def _temper(config: Config, curse: int) -> int:
    breaking = config.curses[curse].breaking
    return int(breaking == Breaking.STUBBORN) - int(breaking == Breaking.CONTAGIOUS)


@compiled
def _write_hand(state: State, config: Config, seat: int, hand: Ints, rows: Floats) -> None:
    my_dice = state.handful * int(state.turn == seat)
    for held in range(1, hand[0] + 1):
        kind, row = config.curses[hand[held]], rows[hand[held] * CURSE.width :]
        row[CURSE.where] = 1.0
        row[CURSE.breaking_points] = POINT_SCALE * kind.breaking_points
        row[CURSE.slip_chance] = kind.slip_chance
        row[CURSE.temper] = _temper(config, hand[held])
        row[CURSE.points] = POINT_SCALE * kind.casting_points
        row[CURSE.ingredients] = DIE_SCALE * kind.num_ingredients
        row[CURSE.lacking] = DIE_SCALE * lacking(my_dice, kind.ingredients)


@compiled
def _write_curse_on_me(
    state: State, config: Config, curse: int, chance: float, row: Floats
) -> None:
    row[CURSE.where] = -1.0
    row[CURSE.breaking_points] = POINT_SCALE * config.curses[curse].breaking_points
    row[CURSE.slip_chance] = chance
    row[CURSE.temper] = _temper(config, curse)
    row[CURSE.points] = min(1.0, state.points[state.casters[curse]] / config.goal)


@compiled
def _write_artifacts(state: State, config: Config, seat: int, near: Ints, rows: Floats) -> None:
    now, with_one_more = best_within(config, near, state.handful, state.num_dice)
    for kind in range(config.num_artifact_kinds):
        row, effect = rows[kind * ARTIFACT.width :], config.artifacts[kind].effect
        write_artifact(state, config, seat, kind, row)
        changes_dice = (effect == Effect.TURN_DIE) | (effect == Effect.REROLL)
        held = state.artifacts.hands[seat, kind] > 0
        row[ARTIFACT.gain] = (with_one_more - now) * int(held & changes_dice)


@compiled
def _write_curse_in_play(state: State, config: Config, row: Floats) -> None:
    curse = state.curse
    kind, caster = config.curses[curse], state.turn
    row[IN_PLAY.casting_points] = POINT_SCALE * kind.casting_points
    row[IN_PLAY.breaking_points] = POINT_SCALE * kind.breaking_points
    row[IN_PLAY.slip_chance] = kind.slip_chance
    row[IN_PLAY.temper] = _temper(config, curse)
    if not is_being_cast(state):
        caster = state.casters[curse]
        row[IN_PLAY.slip_chance] = slip_chance(state, config, state.player, curse)
    row[IN_PLAY.caster_points] = state.points[caster] / config.goal


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    curses, artifacts, kinds = state.curses, state.artifacts, config.num_artifact_kinds
    for distance in range(config.num_players):
        holder = seat_after(config, seat, distance)
        row = field_of(out, config, Field.CURSE_HANDS)[distance * config.num_curses :]
        mark_curses(curses.hands[holder], 1.0, row, 1)
        row = field_of(out, config, Field.ARTIFACT_HANDS)[distance * kinds :]
        write_counts(row, artifacts.hands[holder], kinds, CARD_SCALE)
    row = field_of(out, config, Field.CURSE_PILE)
    write_pile(row, curses.pile, curses.pile_size, config.num_curses)
    row = field_of(out, config, Field.ARTIFACT_PILE)
    write_pile(row, artifacts.pile, artifacts.pile_size, kinds)
    row = field_of(out, config, Field.PERMANENT_PILE)
    write_pile(row, state.permanents, state.permanents_left, config.num_permanents)
