"""The records of a game of Vudù, and its enums.

Each curse is one card. The curses that can be cast are numbered first, then the permanent ones.
A *handful* is some dice or ingredients in one integer: a hexadecimal digit counts each face.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from vexzoo.envs.authoring import (
    MAX_PLAYERS,
    Floats,
    GameConfig,
    GameState,
    Grid,
    Ints,
    Record,
)

FACES = 6
DRAW_PRICE = 2  # dice
EXPANSION_SCHOOLS = 2  # in one game

MAX_DICE = 7
MAX_INGREDIENTS = 5
MAX_SCHOOLS = 16
MAX_CURSES = 128
MAX_PERMANENTS = 48
MAX_ARTIFACTS = 96
MAX_ARTIFACT_KINDS = 32
MAX_MILESTONES = 8
MAX_BODY_PARTS = 16
MAX_POINTS = 20
MAX_CLUMSINESS = 10
CURSES_A_WORD = 60  # see `curse_sets`
SET_WORDS = -(-MAX_CURSES // CURSES_A_WORD)


class Phase(IntEnum):
    ROLL = 0  # as in SPEND, or give up a die to roll again
    SPEND = 1  # draw, cast, play an artifact, break a stubborn curse, or end the turn
    VICTIM = 2  # pick the victim of the curse in play
    CANCEL = 3  # the victim cancels the curse in play, or not
    STUBBORN = 4  # the curse in play has slipped: its victim shouts "NO!", or not
    # The choices that an artifact leaves, once it is played.
    REROLL = 5
    TURN_DIE = 6
    STEAL = 7
    LIFT = 8
    TEST = 9


class Breaking(IntEnum):
    """What a slip does."""

    PLAIN = 0
    STUBBORN = 1
    CONTAGIOUS = 2
    PERMANENT = 3


class Effect(IntEnum):
    REROLL = 0
    TURN_DIE = 1
    CANCEL = 2
    STEAL = 3
    TAKE_TARGET = 4
    LIFT = 5
    TEST = 6


class Ending(IntEnum):
    GOAL_REACHED = 1


class EventKind(IntEnum):
    LEFT_OUT = 0  # a: the school
    ROLLED = 1  # a, b: the low and the high three digits of the handful that came up
    KEPT = 2  # a, b: the dice not rolled again, as above; c: whether a die was given up
    PAID = 3  # a, b: the dice paid for a draw, as above
    DREW_CURSE = 4  # secret: the curse
    DREW_ARTIFACT = 5  # secret: the artifact
    RESHUFFLED = 6  # a: 0 for the curses, 1 for the artifacts
    CAST = 7  # a: the curse
    AIMED = 8  # a: the curse, b: the victim
    CURSED = 9  # the seat is the victim; a: the curse
    PLAYED = 10  # a: the artifact
    CANCELLED = 11  # a: the curse
    TURNED_DIE = 12  # a: the old face, b: the new one
    TOOK_TARGET = 13
    LIFTED = 14  # a: the curse
    TESTED = 15  # a: the opponent who must test
    SCORED = 16  # a: the points won or lost, b: the new total
    ENDED_TURN = 17
    SLIPPED = 18  # a: the curse
    SHOUTED_NO = 19  # a: the curse
    BROKE = 20  # a: the curse, which is discarded
    INFECTED = 21  # a: the contagious curse, b: the seat that it passes to
    BURIED = 22  # a: the contagious curse, which leaves the game


class CurseKind(Record):
    slip_chance: float
    school: int
    breaking: int
    ingredients: int  # a handful
    num_ingredients: int
    casting_points: int
    breaking_points: int  # of a permanent curse: what a slip costs
    body_parts: int  # one bit each
    dice_lost: int  # by its victim, at the start of each turn
    hits_all: bool
    sweeping_row: int  # how many of the curses before it hit every opponent


class ArtifactKind(Record):
    effect: int
    copies: int


class Config(GameConfig):
    with_expansion: bool
    clumsiness: Annotated[Floats, MAX_PLAYERS]
    crowding: float  # what each other curse on the same body part adds to the slip factor
    highest_chance: float
    goal: int
    stubborn_points: int
    num_milestones: int
    milestones: Annotated[Ints, MAX_MILESTONES]
    num_dice: int
    num_pairs: int  # the ways to pick two dice
    starting_ingredients: int
    fewest_ingredients: int
    num_schools: int
    num_base_schools: int  # they come first
    num_curses: int  # without the permanent ones
    num_permanents: int
    curses: Annotated[Sequence[CurseKind], MAX_CURSES + MAX_PERMANENTS]
    num_sweeping: int  # the curses that hit every opponent
    num_artifacts: int
    num_artifact_kinds: int
    artifacts: Annotated[Sequence[ArtifactKind], MAX_ARTIFACT_KINDS]


CurseSet = Annotated[Ints, SET_WORDS, np.int64]


class CurseDeck(Record):
    pile_size: int
    num_discards: int
    hand_sizes: Annotated[Ints, MAX_PLAYERS]
    discards: CurseSet
    buried: CurseSet  # they have left the game
    hands: Annotated[Grid, (MAX_PLAYERS, SET_WORDS), np.int64]  # a set for each seat
    pile: Annotated[Ints, MAX_CURSES, np.int8]


class ArtifactDeck(Record):
    pile_size: int
    num_discards: int
    hand_sizes: Annotated[Ints, MAX_PLAYERS]
    discards: Annotated[Ints, MAX_ARTIFACT_KINDS, np.int8]
    hands: Annotated[Grid, (MAX_PLAYERS, MAX_ARTIFACT_KINDS), np.int8]
    pile: Annotated[Ints, MAX_ARTIFACTS, np.int8]


Deck = CurseDeck | ArtifactDeck


class State(GameState):
    phase: int
    turn: int  # whose turn it is; `player` differs while an opponent answers
    curse: int  # the curse in play in the phases VICTIM, CANCEL and STUBBORN; else NOTHING
    target: int  # who holds the Target; NOBODY while it is in the middle
    schools: int  # one bit for each school in the game
    handful: int  # the unspent dice
    num_dice: int
    pattern: int  # how many they are, and which are alike: see `dice.set_dice`
    dice: Annotated[Ints, MAX_DICE, np.int8]  # the same dice as faces, in rising order
    points: Annotated[Ints, MAX_PLAYERS]
    milestone: Annotated[Ints, MAX_PLAYERS]  # the highest that the seat has reached, or 0
    num_suffered: Annotated[Ints, MAX_PLAYERS]
    curses: CurseDeck
    artifacts: ArtifactDeck
    permanents_left: int
    permanents: Annotated[Ints, MAX_PERMANENTS, np.int8]  # their pile; the first is 0 here
    casters: Annotated[Ints, MAX_CURSES, np.int8]  # by active curse
    # By age, the oldest first, and then by seat, so that the few in use share a cache line.
    suffered: Annotated[Grid, (MAX_CURSES + MAX_MILESTONES, MAX_PLAYERS), np.uint8]
