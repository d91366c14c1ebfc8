"""The records of a game of Havic, and its enums.

A kind of card is its index in the set: the two properties, then the peons, effects and articles.
A slot is a peon's index in its owner's row, which is in order of arrival and has no gaps.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from vexzoo.envs.authoring import GameConfig, GameState, Grid, Ints, Record

SEATS = 2
RESOURCES = 2  # alcohol and cigarettes; resource r comes from the property of kind r
DECK_SIZE = 60
MAX_KINDS = 128
MAX_DECKS = 32
MAX_NUMBER = 99
HELD_LIST = 1 + DECK_SIZE  # the length of a list of the kinds in a hand
DAZED = 2  # a peon's `whacked` when it is to miss its next unwhacking

# A batch is as fast as its records are small. Python overflows on these: take `int(...)` first.
Small = Annotated[int, np.int8]  # a kind, a slot, or a count of a deck's cards
Points = Annotated[int, np.int16]  # of damage: at most five whole decks of `MAX_NUMBER`
Counts = Annotated[Ints, MAX_KINDS, np.int8]  # by kind


class Phase(IntEnum):
    PROPERTY = 0  # drop a property
    MAIN = 1  # play or use a card, name a first attacker, or end the turn
    TARGET = 2  # aim the card in use
    ATTACK = 3  # name more attackers
    BLOCK = 4  # the defender names the blockers of one attacker
    ORDER = 5  # say which of one attacker's blockers it hurts next


class Family(IntEnum):
    PROPERTY = 0
    PEON = 1
    EFFECT = 2
    ARTICLE = 3


class Verb(IntEnum):
    """What effects and articles do. From `STEALTH` to `RETURN`, the amount counts targets."""

    DAMAGE = 0
    RESTORE = 1
    DRAW = 2
    DISCARD = 3
    RAISE = 4
    STEALTH = 5
    WHACK = 6
    DESTROY = 7
    RETURN = 8
    FETCH = 9


class Target(IntEnum):
    YOU = 0
    OPPONENT = 1
    OWN_PEON = 2
    ENEMY_PEON = 3
    ENEMY_PROPERTY = 4
    ENEMY_ARTICLE = 5
    HOSPITAL = 6  # a peon in your own


class Ending(IntEnum):
    NO_SANITY = 1
    EMPTY_DECK = 2


class EventKind(IntEnum):
    """The seat of an event is the player whom it befalls, or the owner of its card."""

    GOT_DECK = 0  # a: the deck
    BEGAN_TURN = 1
    DREW = 2  # secret: the card
    DROPPED = 3  # a: the property
    HAD_NO_PROPERTY = 4
    PLAYED = 5  # a: the card
    USED = 6  # a: the article
    LOST_SANITY = 7  # a: how much
    GAINED_SANITY = 8  # a: how much
    DISCARDED = 9  # a: the card
    RETURNED = 10  # a: the card
    DESTROYED = 11  # a: the property or article
    # From here on, a is a peon's card and b its slot.
    WOUNDED = 12  # c: the damage
    RAISED = 13  # c: by how much
    GOT_STEALTH = 14
    WHACKED = 15
    ATTACKED = 16
    BLOCKED = 17  # c: the attacker's slot
    LINED_UP = 18  # c: the damage that it is to get from the attacker that it blocks
    FELL = 19


class Card(Record):
    cost: Annotated[Ints, RESOURCES]
    use_cost: Annotated[Ints, RESOURCES]
    price: int  # all the symbols of `cost`
    damage: int
    toughness: int
    stealth: bool
    verb: int
    amount: int
    targets: int  # one bit for each `Target`
    each: bool  # it hits all of its targets, and none is picked
    only_whacked: bool


class Config(GameConfig):
    starting_sanity: int
    starting_hand: int
    num_kinds: int
    cards: Annotated[Sequence[Card], MAX_KINDS]
    first_kind: Annotated[Ints, len(Family) + 1]  # by family
    num_decks: int
    copies: Annotated[Grid, (MAX_DECKS, MAX_KINDS)]
    chosen_decks: Annotated[Ints, SEATS]  # NOTHING for one at random
    num_slots: int  # the most peons in any deck of the set
    most_raised: int  # the most that any deck's cards can raise peons by in a turn
    has_sweeps: bool  # some card hits each of its targets


class Peon(Record):
    kind: Small
    whacked: Small  # the turns that must begin before it is unwhacked
    blocking: Small  # 1 + the slot of the attacker that it blocks, or 0
    hung_over: bool
    stealth: bool  # its own, or given
    attacking: bool
    wounds: Points
    raised: Points
    assigned: Points  # the damage that the attacker which it blocks is to deal it


class Side(Record):
    """All that one seat has. The first peons share a cache line with the numbers before them."""

    sanity: int
    deck: Small
    hand_size: Small
    pile_size: Small
    num_peons: Small
    peons: Annotated[Sequence[Peon], DECK_SIZE]
    hand: Counts
    shown: Counts  # the part of the hand that the opponent saw go in
    in_play: Counts  # properties and articles
    spent: Counts  # those of them that are whacked, or idle as they are new
    hospital: Counts
    pile: Annotated[Ints, DECK_SIZE, np.int8]


class State(GameState):
    phase: Small
    card: Small  # in the target phase: the effect or article in use
    picks: Small  # in the target phase: the targets still to pick
    focus: Small  # in the block and order phases: the slot of the attacker in question
    sides: Annotated[Sequence[Side], SEATS]
