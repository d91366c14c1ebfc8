"""The plain observation, and the facts that the default one shares with it."""

from vexzoo.envs.authoring import Floats, compiled, field_of, write_counts
from vexzoo.envs.havic.board import (
    damage_of,
    damage_to_assign,
    end_of,
    first_of,
    health_of,
    kinds_in,
    ready,
)
from vexzoo.envs.havic.layout import (
    COPY_SCALE,
    PLAIN_ENEMY_CARD,
    PLAIN_FIGHT,
    PLAIN_IN_USE,
    PLAIN_PEON,
    PLAIN_PERMANENT,
    PLAIN_SEAT,
    POINT_SCALE,
    TO_ACT,
    TOTAL_SCALE,
    Field,
)
from vexzoo.envs.havic.state import (
    DAZED,
    DECK_SIZE,
    RESOURCES,
    SEATS,
    Config,
    Family,
    Peon,
    Phase,
    Side,
    State,
)


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    write_table(state, config, seat, out)
    for distance in range(SEATS):
        side = state.sides[seat ^ distance]
        write_seat(config, side, field_of(out, config, Field.SEATS)[distance * PLAIN_SEAT.width :])
        rows = field_of(out, config, Field.OWN_PEONS.value + distance)
        for slot in range(side.num_peons):
            _write_peon(config, side.peons[slot], rows[slot * PLAIN_PEON.width :])
    if state.phase >= Phase.BLOCK.value:
        row = field_of(out, config, Field.FIGHT)
        row[PLAIN_FIGHT.slot] = (state.focus + 1) / config.num_slots
        if state.phase == Phase.ORDER:
            row[PLAIN_FIGHT.unassigned] = POINT_SCALE * damage_to_assign(state, config)
    own, enemy = state.sides[seat], state.sides[1 - seat]
    # The rows of the effects follow those of the peons, as their kinds do.
    kinds = end_of(config, Family.EFFECT) - RESOURCES
    write_counts(field_of(out, config, Field.PEON_CARDS), own.hand[RESOURCES:], kinds, COPY_SCALE)
    for kind in range(RESOURCES):
        row = field_of(out, config, Field.PROPERTIES)[kind * PLAIN_PERMANENT.width :]
        write_permanent(own, kind, POINT_SCALE, row)
        row = field_of(out, config, Field.ENEMY_PROPERTIES)[kind * PLAIN_ENEMY_CARD.width :]
        write_enemy_card(enemy, kind, POINT_SCALE, row)
    for index in range(kinds_in(config, Family.ARTICLE)):
        kind = first_of(config, Family.ARTICLE) + index
        row = field_of(out, config, Field.ARTICLES)[index * PLAIN_PERMANENT.width :]
        write_permanent(own, kind, COPY_SCALE, row)
        row = field_of(out, config, Field.ENEMY_ARTICLES)[index * PLAIN_ENEMY_CARD.width :]
        write_enemy_card(enemy, kind, COPY_SCALE, row)


@compiled
def write_table(state: State, config: Config, seat: int, out: Floats) -> None:
    """The phase, the card in use, and each seat's deck, hospital and shown cards."""
    field_of(out, config, Field.PHASE)[state.phase] = 1.0
    field_of(out, config, Field.TO_ACT)[TO_ACT.me] = int(state.player == seat)
    if state.phase == Phase.TARGET:
        row = field_of(out, config, Field.IN_USE)
        row[PLAIN_IN_USE.card] = number_of(config, state.card)
        row[PLAIN_IN_USE.picks] = COPY_SCALE * state.picks
    peon_kinds = kinds_in(config, Family.PEON)
    for distance in range(SEATS):
        side = state.sides[seat ^ distance]
        field_of(out, config, Field.DECKS)[distance * config.num_decks + side.deck] = 1.0
        hospital = field_of(out, config, Field.HOSPITALS)[distance * config.num_kinds :]
        write_counts(hospital, side.hospital, config.num_kinds, COPY_SCALE)
        shown = field_of(out, config, Field.SHOWN)[distance * peon_kinds :]
        write_counts(shown, side.shown[RESOURCES:], peon_kinds, COPY_SCALE)


@compiled
def number_of(config: Config, kind: int) -> float:
    return (int(kind) + 1) / config.num_kinds


@compiled
def write_seat(config: Config, side: Side, row: Floats) -> None:
    surplus = max(0, side.sanity - config.starting_sanity)
    row[PLAIN_SEAT.sanity] = (side.sanity - surplus) / config.starting_sanity
    row[PLAIN_SEAT.surplus] = surplus / (surplus + config.starting_sanity)
    row[PLAIN_SEAT.hand_size] = TOTAL_SCALE * side.hand_size
    row[PLAIN_SEAT.pile_size] = side.pile_size / DECK_SIZE


@compiled
def write_permanent(side: Side, kind: int, scale: float, row: Floats) -> None:
    """One of my properties or articles."""
    row[PLAIN_PERMANENT.in_hand] = COPY_SCALE * side.hand[kind]
    row[PLAIN_PERMANENT.in_play] = scale * side.in_play[kind]
    row[PLAIN_PERMANENT.ready] = scale * ready(side, kind)


@compiled
def write_enemy_card(enemy: Side, kind: int, scale: float, row: Floats) -> None:
    row[PLAIN_ENEMY_CARD.in_play] = scale * enemy.in_play[kind]
    row[PLAIN_ENEMY_CARD.spent] = scale * enemy.spent[kind]


@compiled
def _write_peon(config: Config, peon: Peon, row: Floats) -> None:
    row[PLAIN_PEON.card] = number_of(config, peon.kind)
    row[PLAIN_PEON.damage] = POINT_SCALE * damage_of(config, peon)
    row[PLAIN_PEON.toughness] = POINT_SCALE * (health_of(config, peon) - peon.assigned)
    row[PLAIN_PEON.stealth] = int(peon.stealth)
    row[PLAIN_PEON.whacked] = peon.whacked / DAZED
    row[PLAIN_PEON.hung_over] = int(peon.hung_over)
    row[PLAIN_PEON.fighting] = int(peon.attacking) + peon.blocking / config.num_slots
