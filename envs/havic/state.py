"""The records of a game of Havic, and its enums.

A kind of card is its place in the set: the two properties, then the peons, effects and articles.
A slot is a peon's place in its owner's row, which is in order of arrival and has no gaps.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

from vexzoo.envs.authoring import GameConfig, GameState, Grid, Ints, Record

SEATS = 2
RESOURCES = 2  # alcohol and cigarettes; resource r comes from the property of kind r
DECK_SIZE = 60
MAX_KINDS = 128
MAX_DECKS = 32
MAX_NUMBER = 99
DAZED = 2  # a peon's `whacked` when it is to miss its next unwhacking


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
    """What effects and articles do. From `STEALTH` on, the amount is the number of targets."""

    DAMAGE = 0
    RESTORE = 1
    DRAW = 2
    DISCARD = 3
    RAISE = 4
    STEALTH = 5
    WHACK = 6
    DESTROY = 7
    RETURN = 8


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


class Peon(Record):
    kind: int
    whacked: int  # the turns that must begin before it is unwhacked
    wounds: int
    raised: int
    blocking: int  # 1 + the slot of the attacker that it blocks, or 0
    assigned: int  # the damage that this attacker is to deal it
    hung_over: bool
    stealth: bool  # its own, or given
    attacking: bool


class Side(Record):
    """All that one seat has. Rows of `MAX_KINDS` are counts by kind."""

    deck: int
    sanity: int
    hand_size: int
    pile_size: int
    num_peons: int
    hand: Annotated[Ints, MAX_KINDS]
    shown: Annotated[Ints, MAX_KINDS]  # the part of the hand that the opponent saw go in
    in_play: Annotated[Ints, MAX_KINDS]  # properties and articles
    spent: Annotated[Ints, MAX_KINDS]  # those of them that are whacked, or idle as they are new
    hospital: Annotated[Ints, MAX_KINDS]
    pile: Annotated[Ints, DECK_SIZE]
    peons: Annotated[Sequence[Peon], DECK_SIZE]


class State(GameState):
    phase: int
    card: int  # in the target phase: the effect or article in use
    picks: int  # in the target phase: the targets still to pick
    focus: int  # in the block and order phases: the slot of the attacker in question
    sides: Annotated[Sequence[Side], SEATS]
