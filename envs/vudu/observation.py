"""What a seat sees of a game of Vudù. `layout` says what each column means."""

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Ints,
    compiled,
    field_of,
    includes,
    int_scratch,
    list_kinds,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.vudu.curses import (
    HAND_LIST,
    is_permanent,
    list_hand,
    penalty,
    place_on,
    slip_chance,
)
from vexzoo.envs.vudu.dice import lacking, showing
from vexzoo.envs.vudu.layout import (
    AGE_SCALE,
    ARTIFACT,
    BEING_CAST,
    BURIED,
    CARD_SCALE,
    CURSE,
    DICE,
    DIE_SCALE,
    DISCARDED,
    IN_PLAY,
    PERMANENT,
    POINT_SCALE,
    SEAT,
    STOCKS,
    WHEREABOUTS,
    Field,
)
from vexzoo.envs.vudu.previews import (
    best_within,
    write_payments,
    write_rerolls,
    write_turned_dice,
)
from vexzoo.envs.vudu.state import (
    FACES,
    Breaking,
    Config,
    Deck,
    Effect,
    Phase,
    State,
)


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    hand = int_scratch(HAND_LIST)
    list_hand(state, config, seat, hand)
    _write_shared(state, config, out)
    for places in range(config.num_players):
        _write_seat(state, config, seat, places, out)
    _write_hand(state, config, seat, hand, field_of(out, config, Field.CURSES))
    _write_artifacts(state, config, seat, hand, field_of(out, config, Field.ARTIFACTS))
    if state.curse != NOTHING:
        _write_curse_in_play(state, config, out)
    if seat != state.player:
        return
    if state.phase == Phase.ROLL or state.phase == Phase.REROLL:
        write_rerolls(state, config, hand, field_of(out, config, Field.REROLLS))
    if state.phase == Phase.ROLL or state.phase == Phase.SPEND:
        write_payments(state, config, hand, field_of(out, config, Field.PAYMENTS))
    if state.phase == Phase.TURN_DIE:
        write_turned_dice(state, config, hand, field_of(out, config, Field.TURNED_DICE))


@compiled
def _write_shared(state: State, config: Config, out: Floats) -> None:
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
    _mark_curses(config, state.curses.discards, DISCARDED, out)
    _mark_curses(config, state.buried, BURIED, out)


@compiled
def _mark_curse(config: Config, curse: int, mark: float, out: Floats) -> None:
    field_of(out, config, Field.WHEREABOUTS)[curse * WHEREABOUTS.width + WHEREABOUTS.victim] = mark


@compiled
def _mark_curses(config: Config, counts: Ints, mark: float, out: Floats) -> None:
    curses = int_scratch(HAND_LIST)
    list_kinds(curses, counts, config.num_curses)
    for place in range(1, curses[0] + 1):
        _mark_curse(config, curses[place], mark, out)


@compiled
def _write_seat(state: State, config: Config, viewer: int, places: int, out: Floats) -> None:
    """The field OPPONENTS follows ME, so together they have one row for each seat."""
    seat = seat_after(config, viewer, places)
    rows = field_of(out, config, Field.ME)
    row = rows[places * SEAT.width :]
    row[SEAT.points] = state.points[seat] / config.goal
    row[SEAT.milestone] = state.milestone[seat] / config.goal
    row[SEAT.has_target] = int(state.target == seat)
    row[SEAT.has_turn] = int(state.turn == seat)
    row[SEAT.to_act] = int(state.player == seat)
    row[SEAT.curses] = CARD_SCALE * state.curses.hand_sizes[seat]
    row[SEAT.artifacts] = CARD_SCALE * state.artifacts.hand_sizes[seat]
    row[SEAT.clumsiness] = config.clumsiness[seat]
    if state.phase == Phase.VICTIM or state.phase == Phase.CANCEL:
        row[SEAT.slip_chance] = slip_chance(state, config, seat, state.curse)
    for place in range(state.num_suffered[seat]):
        curse = state.suffered[seat, place]
        chance = slip_chance(state, config, seat, curse)
        if is_permanent(config, curse):
            row[SEAT.expected_loss] += chance * penalty(state, config, seat, curse)
        else:
            points = config.curses[curse].breaking_points
            caster = places_from(config, viewer, state.casters[curse])
            row[SEAT.pays_me if caster == 0 else SEAT.pays_others] += chance * points
            rows[caster * SEAT.width + SEAT.expected_gain] += chance * points
        _write_active_curse(state, config, viewer, places, place, out)


@compiled
def _write_active_curse(
    state: State, config: Config, viewer: int, places: int, place: int, out: Floats
) -> None:
    curse = state.suffered[seat_after(config, viewer, places), place]
    victim, age = (places + 1) / config.num_players, AGE_SCALE * (place + 1)
    if is_permanent(config, curse):
        start = (curse - config.num_curses) * PERMANENT.width
        row = field_of(out, config, Field.PERMANENTS)[start:]
        row[PERMANENT.victim] = victim
        row[PERMANENT.age] = age
        return
    row = field_of(out, config, Field.WHEREABOUTS)[curse * WHEREABOUTS.width :]
    caster = places_from(config, viewer, state.casters[curse])
    row[WHEREABOUTS.caster] = (caster + 1) / config.num_players
    if not config.curses[curse].hits_all:
        row[WHEREABOUTS.victim] = victim
        row[WHEREABOUTS.age] = -age if curse == state.curse else age
        return
    for number in range(config.num_sweeping):
        if config.sweeping[number] == curse:
            field_of(out, config, Field.SWEEPING)[number * config.num_players + places] = age


@compiled
def _temper(config: Config, curse: int) -> int:
    breaking = config.curses[curse].breaking
    return int(breaking == Breaking.STUBBORN) - int(breaking == Breaking.CONTAGIOUS)


@compiled
def _write_hand(state: State, config: Config, seat: int, hand: Ints, rows: Floats) -> None:
    """The curses that the seat could cast or shed."""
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
    for place in range(state.num_suffered[seat]):
        curse = state.suffered[seat, place]
        if not is_permanent(config, curse):
            row = rows[curse * CURSE.width :]
            row[CURSE.where] = -1.0
            row[CURSE.breaking_points] = POINT_SCALE * config.curses[curse].breaking_points
            row[CURSE.slip_chance] = slip_chance(state, config, seat, curse)
            row[CURSE.temper] = _temper(config, curse)
            row[CURSE.points] = min(1.0, state.points[state.casters[curse]] / config.goal)


@compiled
def _write_artifacts(state: State, config: Config, seat: int, hand: Ints, rows: Floats) -> None:
    gain = 0.0
    if seat == state.turn and state.artifacts.hand_sizes[seat] > 0:
        now, with_one_more = best_within(config, hand, state.handful, state.num_dice)
        gain = with_one_more - now
    for kind in range(config.num_artifact_kinds):
        row, effect = rows[kind * ARTIFACT.width :], config.artifacts[kind].effect
        held = state.artifacts.hands[seat, kind]
        row[ARTIFACT.in_hand] = CARD_SCALE * held
        row[ARTIFACT.discarded] = state.artifacts.discards[kind] / config.artifacts[kind].copies
        changes_dice = effect == Effect.TURN_DIE or effect == Effect.REROLL
        row[ARTIFACT.gain] = gain * int(held > 0) * int(changes_dice)


@compiled
def _write_curse_in_play(state: State, config: Config, out: Floats) -> None:
    curse, row = state.curse, field_of(out, config, Field.IN_PLAY)
    kind, caster = config.curses[curse], state.turn
    row[IN_PLAY.casting_points] = POINT_SCALE * kind.casting_points
    row[IN_PLAY.breaking_points] = POINT_SCALE * kind.breaking_points
    row[IN_PLAY.slip_chance] = kind.slip_chance
    row[IN_PLAY.temper] = _temper(config, curse)
    if place_on(state, state.player, curse) == NOTHING:
        _mark_curse(config, curse, BEING_CAST, out)
    else:
        caster = state.casters[curse]
        row[IN_PLAY.slip_chance] = slip_chance(state, config, state.player, curse)
    row[IN_PLAY.caster_points] = state.points[caster] / config.goal


@compiled
def _write_hands(
    config: Config, deck: Deck, kinds: int, seat: int, scale: float, rows: Floats
) -> None:
    for places in range(config.num_players):
        hand = deck.hands[seat_after(config, seat, places)]
        write_counts(rows[places * kinds :], hand, kinds, scale)


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    curses, kinds = state.curses, config.num_curses
    _write_hands(config, curses, kinds, seat, 1.0, field_of(out, config, Field.CURSE_HANDS))
    write_pile(field_of(out, config, Field.CURSE_PILE), curses.pile, curses.pile_size, kinds)
    artifacts, kinds = state.artifacts, config.num_artifact_kinds
    rows = field_of(out, config, Field.ARTIFACT_HANDS)
    _write_hands(config, artifacts, kinds, seat, CARD_SCALE, rows)
    row = field_of(out, config, Field.ARTIFACT_PILE)
    write_pile(row, artifacts.pile, artifacts.pile_size, kinds)
    row = field_of(out, config, Field.PERMANENT_PILE)
    write_pile(row, state.permanents, state.permanents_left, config.num_permanents)
