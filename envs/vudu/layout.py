"""The fields of Vudù's observation, and their columns."""

from dataclasses import replace
from enum import IntEnum

from vexzoo.envs.authoring import Columns, ObservationField, columns, numbered
from vexzoo.envs.vudu.actions import Move
from vexzoo.envs.vudu.state import FACES, MAX_POINTS, Config, Phase

POINT_SCALE = 0.25  # for a card's points
CARD_SCALE = 0.2
DIE_SCALE = 0.5
AGE_SCALE = 0.25
# In place of a victim.
DISCARDED, BURIED, BEING_CAST = -1.0, -0.5, -0.25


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


_TEMPER = "1 if it is stubborn, −1 if it is contagious"

DICE = columns(face=(FACES, "the dice that show each face"), total="all of them")
STOCKS = columns(
    curses="the share of the curses that is in their pile",
    artifacts="the share of the artifacts that is in theirs",
)
IN_PLAY = columns(
    casting_points="its casting points",
    breaking_points="its breaking points",
    slip_chance="its slip chance: the card's, or once it has slipped the victim's",
    temper=_TEMPER,
    caster_points="its caster's points, as a share of the goal",
)
PLAIN_SEAT = columns(
    points="its points, as a share of the goal",
    milestone="its highest milestone, as a share of the goal",
    has_target="it holds the Target",
    has_turn="it has the turn",
    to_act="it is to act",
    curses="its curses in hand",
    artifacts="its artifacts in hand",
    clumsiness="its clumsiness",
)
SEAT = columns(
    PLAIN_SEAT,
    slip_chance="the chance that the curse being cast would slip on it",
    expected_loss="the points that its next test is expected to cost it",
    pays_me="those that this test is expected to pay me",
    pays_others="and to pay others",
    expected_gain="the points that it can expect from everybody's next test",
)
REROLL = columns(
    rolled="the share of the dice that it rolls",
    chance="the best chance of completing a curse, if I go on rerolling for it",
    expected_worth="the best such chance times worth",
    chance_with_draw="the best chance of completing one with two dice to spare",
    worth_at_once="the sum of worth times the chance with this very roll",
)
PAYMENT = columns(
    worth="the worth of my best curse that the dice left pay for",
    worth_lacking_one="that of the best for which they lack at most one",
    faces="the share of the faces that they show",
)
TURNED_DIE = columns(
    worth="the worth of my best curse then paid for, or a quarter of it if it still lacks one"
)
PLAIN_ARTIFACT = columns(
    in_hand="copies in my hand",
    discarded="the share of its copies that is in the discards",
)
ARTIFACT = columns(
    PLAIN_ARTIFACT,
    gain="for one of mine that changes dice: the worth that changing one die could add",
)
CURSE = columns(
    where="1 in my hand, −1 on me",
    breaking_points="its breaking points",
    slip_chance="in hand: the card's slip chance; on me: mine",
    temper=_TEMPER,
    points="in hand: its casting points; on me: its caster's points, as a share of the goal",
    ingredients="in hand: its ingredients, in twos",
    lacking="in hand: those that my dice lack, in twos",
)
WHEREABOUTS = columns(
    victim="its victim; or −1 in the discards, −0.5 out of the game, −0.25 being cast",
    age="its age, negative if it has just slipped",
    caster="its caster",
)
PERMANENT = columns(victim="its victim", age="its age")


def observation_fields(config: Config) -> dict[Field, ObservationField]:
    seats, curses, kinds = config.num_players, config.num_curses, config.num_artifact_kinds
    card = 2 * POINT_SCALE * MAX_POINTS  # the most that one curse is worth
    most = float(MAX_POINTS * seats * (curses + config.num_milestones))  # all curses slip at once
    oldest = max(1.0, AGE_SCALE * (curses + config.num_milestones))

    def rows(count: int, row: Columns, meaning: str, high: float, *moves: Move) -> ObservationField:
        return ObservationField((count, row), meaning, high=high, rows_for=moves)

    def pile(size: int) -> ObservationField:
        meaning = "from the top: (kind + 1) / kinds"
        return ObservationField(numbered("depth", size), meaning, secret=True)

    return {
        Field.PHASE: ObservationField(Phase, "one-hot"),
        Field.DICE: ObservationField(DICE, "the unspent dice, in twos", high=4.0),
        Field.STOCKS: ObservationField(STOCKS, "what is left to draw"),
        Field.SCHOOLS: ObservationField(
            numbered("school", config.num_schools), "the schools in this game"
        ),
        Field.IN_PLAY: ObservationField(
            IN_PLAY, "the curse being cast, or that slipped", -1.0, card
        ),
        Field.ME: ObservationField(SEAT, "my own seat", high=most),
        Field.OPPONENTS: rows(seats - 1, SEAT, "by opponent", most, Move.OPPONENT),
        Field.REROLLS: rows(
            2 ** int(config.num_dice) - 1,
            REROLL,
            "by reroll open to me, over those of my curses that can use every kept die",
            most,
            Move.REROLL,
        ),
        Field.PAYMENTS: rows(
            config.num_pairs,
            PAYMENT,
            "by pair of dice that I could pay",
            card,
            Move.DRAW_CURSE,
            Move.DRAW_ARTIFACT,
        ),
        Field.TURNED_DICE: rows(
            config.num_dice * FACES,
            TURNED_DIE,
            "by die, then new face, while I turn one",
            card,
            Move.TURN_DIE,
        ),
        Field.ARTIFACTS: rows(kinds, ARTIFACT, "by kind of artifact", most, Move.ARTIFACT),
        Field.CURSES: ObservationField(
            (curses, CURSE),
            "by curse, if it is in my hand or on me",
            -1.0,
            card,
            rows_for=(Move.CAST, Move.SHED),
        ),
        Field.WHEREABOUTS: ObservationField(
            (curses, WHEREABOUTS), "by curse: what everybody knows of it", -oldest, oldest
        ),
        Field.SWEEPING: rows(
            config.num_sweeping,
            numbered("seat", seats),
            "by curse that hits every opponent: its age on each seat",
            oldest,
        ),
        Field.PERMANENTS: rows(config.num_permanents, PERMANENT, "by permanent curse", oldest),
        Field.CURSE_HANDS: ObservationField(
            (seats, numbered("curse", curses)), "by seat: the curses in hand", secret=True
        ),
        Field.CURSE_PILE: pile(curses),
        Field.ARTIFACT_HANDS: ObservationField(
            (seats, numbered("artifact", kinds)), "by seat: copies in hand", high=most, secret=True
        ),
        Field.ARTIFACT_PILE: pile(config.num_artifacts),
        Field.PERMANENT_PILE: pile(config.num_permanents),
    }


def plain_fields(config: Config) -> dict[Field, ObservationField]:
    """The default's fields that hold facts, with only their columns of facts."""
    default = observation_fields(config)

    def rows(field: Field, row: Columns) -> ObservationField:
        return replace(default[field], shape=(default[field].dimensions[0], row))

    return {
        **{name: default[name] for name in (Field.PHASE, Field.DICE, Field.STOCKS, Field.SCHOOLS)},
        Field.ME: replace(default[Field.ME], shape=PLAIN_SEAT),
        Field.OPPONENTS: rows(Field.OPPONENTS, PLAIN_SEAT),
        Field.ARTIFACTS: rows(Field.ARTIFACTS, PLAIN_ARTIFACT),
        Field.CURSES: ObservationField(
            (config.num_curses, columns(in_hand="it is in my hand")),
            "by curse",
            rows_for=(Move.CAST,),
        ),
        Field.WHEREABOUTS: replace(default[Field.WHEREABOUTS], rows_for=(Move.SHED,)),
        Field.SWEEPING: default[Field.SWEEPING],
        Field.PERMANENTS: default[Field.PERMANENTS],
    }
