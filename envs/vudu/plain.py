"""The facts that a seat knows of a game of Vudù: its plain observation, and part of the default."""

from vexzoo.envs.authoring import (
    Floats,
    compiled,
    field_of,
    includes,
    places_from,
    seat_after,
)
from vexzoo.envs.vudu.curse_sets import mark_curses
from vexzoo.envs.vudu.curses import curse_on, is_being_cast, is_permanent
from vexzoo.envs.vudu.dice import showing
from vexzoo.envs.vudu.layout import (
    AGE_SCALE,
    BEING_CAST,
    BURIED,
    CARD_SCALE,
    DICE,
    DIE_SCALE,
    DISCARDED,
    PERMANENT,
    PLAIN_ARTIFACT,
    PLAIN_SEAT,
    STOCKS,
    WHEREABOUTS,
    Field,
)
from vexzoo.envs.vudu.state import FACES, Config, State


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    write_table(state, config, out)
    rows = field_of(out, config, Field.ME)  # and OPPONENTS, which follows it
    for distance in range(config.num_players):
        other = seat_after(config, seat, distance)
        write_seat(state, config, other, rows[distance * PLAIN_SEAT.width :])
        for index in range(state.num_suffered[other]):
            write_active_curse(state, config, seat, distance, index, out)
    rows = field_of(out, config, Field.ARTIFACTS)
    for kind in range(config.num_artifact_kinds):
        write_artifact(state, config, seat, kind, rows[kind * PLAIN_ARTIFACT.width :])
    mark_curses(state.curses.hands[seat], 1.0, field_of(out, config, Field.CURSES), 1)


@compiled
def write_table(state: State, config: Config, out: Floats) -> None:
    """All that belongs to no seat."""
    field_of(out, config, Field.PHASE)[state.phase] = 1.0
    row = field_of(out, config, Field.DICE)
    for face in range(FACES):
        row[DICE.face + face] = DIE_SCALE * showing(state.handful, face)
    row[DICE.total] = DIE_SCALE * state.num_dice
    row = field_of(out, config, Field.STOCKS)
    row[STOCKS.curses] = state.curses.pile_size / config.num_curses
    row[STOCKS.artifacts] = state.artifacts.pile_size / max(1, config.num_artifacts)
    row = field_of(out, config, Field.SCHOOLS)
    for school in range(config.num_schools):
        row[school] = int(includes(state.schools, school))
    victims = field_of(out, config, Field.WHEREABOUTS)[WHEREABOUTS.victim :]
    mark_curses(state.curses.discards, DISCARDED, victims, WHEREABOUTS.width)
    mark_curses(state.curses.buried, BURIED, victims, WHEREABOUTS.width)
    if is_being_cast(state):
        victims[state.curse * WHEREABOUTS.width] = BEING_CAST


@compiled
def write_seat(state: State, config: Config, seat: int, row: Floats) -> None:
    row[PLAIN_SEAT.points] = state.points[seat] / config.goal
    row[PLAIN_SEAT.milestone] = state.milestone[seat] / config.goal
    row[PLAIN_SEAT.has_target] = int(state.target == seat)
    row[PLAIN_SEAT.has_turn] = int(state.turn == seat)
    row[PLAIN_SEAT.to_act] = int(state.player == seat)
    row[PLAIN_SEAT.curses] = CARD_SCALE * state.curses.hand_sizes[seat]
    row[PLAIN_SEAT.artifacts] = CARD_SCALE * state.artifacts.hand_sizes[seat]
    row[PLAIN_SEAT.clumsiness] = config.clumsiness[seat]


@compiled
def write_artifact(state: State, config: Config, seat: int, kind: int, row: Floats) -> None:
    row[PLAIN_ARTIFACT.in_hand] = CARD_SCALE * state.artifacts.hands[seat, kind]
    row[PLAIN_ARTIFACT.discarded] = state.artifacts.discards[kind] / config.artifacts[kind].copies


@compiled
def write_active_curse(
    state: State, config: Config, viewer: int, distance: int, index: int, out: Floats
) -> None:
    curse = curse_on(state, seat_after(config, viewer, distance), index)
    victim, age = (distance + 1) / config.num_players, AGE_SCALE * (index + 1)
    if is_permanent(config, curse):
        start = (curse - config.num_curses) * PERMANENT.width
        row = field_of(out, config, Field.PERMANENTS)[start:]
        row[PERMANENT.victim] = victim
        row[PERMANENT.age] = age
        return
    row = field_of(out, config, Field.WHEREABOUTS)[curse * WHEREABOUTS.width :]
    caster = places_from(config, viewer, state.casters[curse])
    row[WHEREABOUTS.caster] = (caster + 1) / config.num_players
    if config.curses[curse].hits_all:
        start = config.curses[curse].sweeping_row * config.num_players
        field_of(out, config, Field.SWEEPING)[start + distance] = age
    else:
        row[WHEREABOUTS.victim] = victim
        row[WHEREABOUTS.age] = -age if curse == state.curse else age
