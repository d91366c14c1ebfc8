"""What a seat sees of a game of Vudù. Cards' points are in fours, and cards in hand in fives."""

from enum import IntEnum

from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Ints,
    ObservationField,
    compiled,
    includes,
    int_scratch,
    list_kinds,
    piece,
    places_from,
    seat_after,
    write_counts,
    write_pile,
)
from vexzoo.envs.vudu.actions import Move
from vexzoo.envs.vudu.curses import (
    HAND_LIST,
    is_permanent,
    list_hand,
    penalty,
    place_on,
    slip_chance,
)
from vexzoo.envs.vudu.dice import lacking, showing
from vexzoo.envs.vudu.previews import (
    PAYMENT,
    POINT,
    REROLL,
    best_within,
    write_payments,
    write_rerolls,
    write_turned_dice,
)
from vexzoo.envs.vudu.state import (
    FACES,
    MAX_POINTS,
    Breaking,
    Config,
    Deck,
    Effect,
    Phase,
    State,
)

_CARD = 0.2
_DIE = 0.5
_AGE = 0.25
_DISCARDED, _BURIED, _BEING_CAST = -1.0, -0.5, -0.25

# Floats a row.
_SEAT = 13
_CURSE = 7
_WHERE = 3
_ARTIFACT = 3


class Field(IntEnum):
    PHASE = 0
    DICE = 1
    STOCKS = 2
    SCHOOLS = 3
    IN_PLAY = 4
    ME = 5
    OPPONENTS = 6
    REROLLS = 7
    PAYMENTS = 8
    TURNED_DICE = 9
    ARTIFACTS = 10
    CURSES = 11
    WHEREABOUTS = 12
    SWEEPING = 13
    PERMANENTS = 14
    CURSE_HANDS = 15
    CURSE_PILE = 16
    ARTIFACT_HANDS = 17
    ARTIFACT_PILE = 18
    PERMANENT_PILE = 19


def parts(config: Config) -> dict[Field, ObservationField]:
    seats, curses, kinds = config.num_players, config.num_curses, config.num_artifact_kinds
    card = 2 * POINT * MAX_POINTS  # the most that one curse is worth
    most = float(MAX_POINTS * seats * (curses + config.num_milestones))  # all curses slip at once
    oldest = max(1.0, _AGE * (curses + config.num_milestones))
    return {
        Field.PHASE: ObservationField(
            len(Phase), "one-hot: " + ", ".join(p.name.lower() for p in Phase)
        ),
        Field.DICE: ObservationField(
            FACES + 1, "the unspent dice by face, and in all, in twos", high=4.0
        ),
        Field.STOCKS: ObservationField(
            2, "the shares of the curses and of the artifacts in their piles"
        ),
        Field.SCHOOLS: ObservationField(config.num_schools, "the schools in this game"),
        Field.IN_PLAY: ObservationField(
            5,
            "the curse being cast, or that slipped: casting points; breaking points; slip "
            "chance; stubborn (1) or contagious (−1); its caster's points, as a share of the goal",
            -1.0,
            card,
        ),
        Field.ME: ObservationField(_SEAT, "my *standing*", high=most),
        Field.OPPONENTS: ObservationField(
            (seats - 1, _SEAT), "each opponent's *standing*", high=most, rows_for=(Move.OPPONENT,)
        ),
        Field.REROLLS: ObservationField(
            (2 ** int(config.num_dice) - 1, REROLL),
            "for each reroll open to me, the *odds* of my curses",
            high=most,
            rows_for=(Move.REROLL,),
        ),
        Field.PAYMENTS: ObservationField(
            (config.num_pairs, PAYMENT),
            "for each pair that I could pay, with the dice left: the *worth* of my best curse "
            "that they pay for; of the best that lacks at most one; the share of faces they show",
            high=card,
            rows_for=(Move.DRAW_CURSE, Move.DRAW_ARTIFACT),
        ),
        Field.TURNED_DICE: ObservationField(
            (config.num_dice * FACES, 1),
            "while I turn a die: the *worth* of my best curse then paid for, or a quarter of it "
            "if it still lacks one ingredient",
            high=card,
            rows_for=(Move.TURN_DIE,),
        ),
        Field.ARTIFACTS: ObservationField(
            (kinds, _ARTIFACT),
            "copies in my hand; the share in the discards; for one of mine that changes dice, "
            "the *worth* that changing one die could add to what I can cast",
            high=most,
            rows_for=(Move.ARTIFACT,),
        ),
        Field.CURSES: ObservationField(
            (curses, _CURSE),
            "in my hand (1) or on me (−1); and if so: breaking points; slip chance; stubborn (1) "
            "or contagious (−1); in hand: casting points, ingredients, those that the dice lack "
            "(both in twos); on me: its caster's points, as a share of the goal",
            -1.0,
            card,
            rows_for=(Move.CAST, Move.SHED),
        ),
        Field.WHEREABOUTS: ObservationField(
            (curses, _WHERE),
            "an active curse's *victim*, *age* and *caster*; in place of the victim, −1 in the "
            "discards, −0.5 out of the game, −0.25 being cast; the age is negative if it slipped",
            -oldest,
            oldest,
        ),
        Field.SWEEPING: ObservationField(
            (config.num_sweeping, seats),
            "for each curse that hits every opponent, its *age* on each seat",
            high=oldest,
        ),
        Field.PERMANENTS: ObservationField(
            (config.num_permanents, 2), "a permanent curse's *victim* and *age*", high=oldest
        ),
        Field.CURSE_HANDS: ObservationField(
            (seats, curses), "the curses in each hand", secret=True
        ),
        Field.CURSE_PILE: ObservationField(curses, "from the top: (kind + 1) / kinds", secret=True),
        Field.ARTIFACT_HANDS: ObservationField(
            (seats, kinds), "the artifacts in each hand", high=most, secret=True
        ),
        Field.ARTIFACT_PILE: ObservationField(
            config.num_artifacts, "as the curses' pile", secret=True
        ),
        Field.PERMANENT_PILE: ObservationField(
            config.num_permanents, "as the curses' pile", secret=True
        ),
    }


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    hand = int_scratch(HAND_LIST)
    list_hand(state, config, seat, hand)
    _write_table(state, config, out)
    for places in range(config.num_players):
        _write_standing(state, config, seat, places, out)
    _write_hand(state, config, seat, hand, piece(out, config, Field.CURSES))
    _write_artifacts(state, config, seat, hand, piece(out, config, Field.ARTIFACTS))
    if state.curse != NOTHING:
        _write_curse_in_play(state, config, out)
    if seat != state.player:
        return
    if state.phase == Phase.ROLL or state.phase == Phase.REROLL:
        write_rerolls(state, config, hand, piece(out, config, Field.REROLLS))
    if state.phase == Phase.ROLL or state.phase == Phase.SPEND:
        write_payments(state, config, hand, piece(out, config, Field.PAYMENTS))
    if state.phase == Phase.TURN_DIE:
        write_turned_dice(state, config, hand, piece(out, config, Field.TURNED_DICE))


@compiled
def _write_table(state: State, config: Config, out: Floats) -> None:
    piece(out, config, Field.PHASE)[state.phase] = 1.0
    row = piece(out, config, Field.DICE)
    for face in range(FACES):
        row[face] = _DIE * showing(state.handful, face)
    row[FACES] = _DIE * state.num_dice
    row = piece(out, config, Field.STOCKS)
    row[0] = state.curses.pile_size / config.num_curses
    row[1] = state.artifacts.pile_size / max(1, config.num_artifacts)
    row = piece(out, config, Field.SCHOOLS)
    for school in range(config.num_schools):
        row[school] = int(includes(state.schools, school))
    _mark_curses(config, state.curses.discards, _DISCARDED, out)
    _mark_curses(config, state.buried, _BURIED, out)


@compiled
def _mark_curses(config: Config, counts: Ints, mark: float, out: Floats) -> None:
    curses = int_scratch(HAND_LIST)
    list_kinds(curses, counts, config.num_curses)
    for place in range(1, curses[0] + 1):
        piece(out, config, Field.WHEREABOUTS)[curses[place] * _WHERE] = mark


@compiled
def _write_standing(state: State, config: Config, viewer: int, places: int, out: Floats) -> None:
    """The piece OPPONENTS follows ME, so together they have one row for each seat."""
    seat = seat_after(config, viewer, places)
    row = piece(out, config, Field.ME)[places * _SEAT :]
    row[0] = state.points[seat] / config.goal
    row[1] = state.milestone[seat] / config.goal
    row[2], row[3] = int(state.target == seat), int(state.turn == seat)
    row[4] = int(state.player == seat)
    row[5] = _CARD * state.curses.hand_sizes[seat]
    row[6] = _CARD * state.artifacts.hand_sizes[seat]
    row[7] = config.clumsiness[seat]
    if state.phase == Phase.VICTIM or state.phase == Phase.CANCEL:
        row[8] = slip_chance(state, config, seat, state.curse)
    for place in range(state.num_suffered[seat]):
        curse = state.suffered[seat, place]
        chance = slip_chance(state, config, seat, curse)
        if is_permanent(config, curse):
            row[9] += chance * penalty(state, config, seat, curse)
        else:
            points = config.curses[curse].breaking_points
            caster = places_from(config, viewer, state.casters[curse])
            row[10 + int(caster != 0)] += chance * points
            piece(out, config, Field.ME)[caster * _SEAT + 12] += chance * points
        _write_active_curse(state, config, viewer, places, place, out)


@compiled
def _write_active_curse(
    state: State, config: Config, viewer: int, places: int, place: int, out: Floats
) -> None:
    curse = state.suffered[seat_after(config, viewer, places), place]
    victim, age = (places + 1) / config.num_players, _AGE * (place + 1)
    if is_permanent(config, curse):
        row = piece(out, config, Field.PERMANENTS)[2 * (curse - config.num_curses) :]
        row[0], row[1] = victim, age
        return
    row = piece(out, config, Field.WHEREABOUTS)[curse * _WHERE :]
    row[2] = (places_from(config, viewer, state.casters[curse]) + 1) / config.num_players
    if not config.curses[curse].hits_all:
        row[0], row[1] = victim, -age if curse == state.curse else age
        return
    for number in range(config.num_sweeping):
        if config.sweeping[number] == curse:
            piece(out, config, Field.SWEEPING)[number * config.num_players + places] = age


@compiled
def _temper(config: Config, curse: int) -> int:
    breaking = config.curses[curse].breaking
    return int(breaking == Breaking.STUBBORN) - int(breaking == Breaking.CONTAGIOUS)


@compiled
def _write_hand(state: State, config: Config, seat: int, hand: Ints, rows: Floats) -> None:
    """The curses that the seat could cast or shed."""
    for held in range(1, hand[0] + 1):
        kind, row = config.curses[hand[held]], rows[hand[held] * _CURSE :]
        row[0], row[1], row[2] = 1.0, POINT * kind.breaking_points, kind.slip_chance
        row[3], row[4] = _temper(config, hand[held]), POINT * kind.casting_points
        row[5] = _DIE * kind.num_ingredients
        row[6] = _DIE * lacking(state.handful * int(state.turn == seat), kind.ingredients)
    for place in range(state.num_suffered[seat]):
        curse = state.suffered[seat, place]
        if not is_permanent(config, curse):
            row = rows[curse * _CURSE :]
            row[0], row[1] = -1.0, POINT * config.curses[curse].breaking_points
            row[2], row[3] = slip_chance(state, config, seat, curse), _temper(config, curse)
            row[4] = min(1.0, state.points[state.casters[curse]] / config.goal)


@compiled
def _write_artifacts(state: State, config: Config, seat: int, hand: Ints, rows: Floats) -> None:
    gain = 0.0
    if seat == state.turn and state.artifacts.hand_sizes[seat] > 0:
        now, with_one_more = best_within(config, hand, state.handful, state.num_dice)
        gain = with_one_more - now
    for kind in range(config.num_artifact_kinds):
        row, effect = rows[kind * _ARTIFACT :], config.artifacts[kind].effect
        held = state.artifacts.hands[seat, kind]
        row[0] = _CARD * held
        row[1] = state.artifacts.discards[kind] / config.artifacts[kind].copies
        changes_dice = effect == Effect.TURN_DIE or effect == Effect.REROLL
        row[2] = gain * int(held > 0) * int(changes_dice)


@compiled
def _write_curse_in_play(state: State, config: Config, out: Floats) -> None:
    curse, row = state.curse, piece(out, config, Field.IN_PLAY)
    kind, caster = config.curses[curse], state.turn
    row[0], row[1] = POINT * kind.casting_points, POINT * kind.breaking_points
    row[2], row[3] = kind.slip_chance, _temper(config, curse)
    if place_on(state, state.player, curse) == NOTHING:
        piece(out, config, Field.WHEREABOUTS)[curse * _WHERE] = _BEING_CAST
    else:
        caster, row[2] = state.casters[curse], slip_chance(state, config, state.player, curse)
    row[4] = state.points[caster] / config.goal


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
    _write_hands(config, curses, kinds, seat, 1.0, piece(out, config, Field.CURSE_HANDS))
    write_pile(piece(out, config, Field.CURSE_PILE), curses.pile, curses.pile_size, kinds)
    artifacts, kinds = state.artifacts, config.num_artifact_kinds
    _write_hands(config, artifacts, kinds, seat, _CARD, piece(out, config, Field.ARTIFACT_HANDS))
    write_pile(piece(out, config, Field.ARTIFACT_PILE), artifacts.pile, artifacts.pile_size, kinds)
    row = piece(out, config, Field.PERMANENT_PILE)
    write_pile(row, state.permanents, state.permanents_left, config.num_permanents)
