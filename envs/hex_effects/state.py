"""The records of a game of Hex Effects, and its enums.

Kinds of card are numbered: the Hexes, the Remedies, then Disaster, Jinx and Snake Oil. A set of
Hexes or kinds has one bit for each, like a set of seats.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from vexzoo.envs.authoring import MAX_PLAYERS, GameConfig, GameState, Grid, Ints, Record

MAX_HEXES = 12
MAX_REMEDIES = 32
MAX_KINDS = MAX_HEXES + MAX_REMEDIES + 4  # with one to spare, a row is whole vectors
MAX_CARDS = 256
MAX_AMOUNT = 20
ALCHEMY_CARDS = 3
BARE = 0  # no cover: kind 0 is a Hex, which covers nothing


class Phase(IntEnum):
    MAIN = 0  # make a move, offer a card, or end the turn
    PARTNER = 1  # pick who is offered the card
    WANT = 2  # name the card that is wanted for it
    ANSWER = 3  # accept the deal, or decline
    ALCHEMY = 4  # pick the cards that an alchemy discards
    JINX = 5  # the victim of a Disaster plays a Jinx, or not
    DISCARD = 6  # a punishment: discard from the hand
    UNCOVER = 7  # a punishment: discard Remedies from the Shadow
    TAKE = 8  # a punishment: take from a hand that is shown
    LIMIT = 9  # discard down to the hand limit


class Effect(IntEnum):
    LOSE_TURNS = 0
    FEWER_MOVES = 1
    FEWER_DRAWS = 2
    TAKE_RANDOM = 3
    TAKE_CHOSEN = 4
    DISCARD_RANDOM = 5
    DISCARD_CHOSEN = 6
    DISCARD_REMEDIES = 7


WAITING_EFFECTS = 3  # the first effects wait for the sufferer's next turn


class Ending(IntEnum):
    ALL_TREATED = 1


class EventKind(IntEnum):
    DEALT_HEX = 0  # a: the Hex
    DREW = 1  # secret: the card
    RESHUFFLED = 2
    BEGAN_TURN = 3
    LOST_TURN = 4
    TREATED = 5  # a: the Hex, b: the card
    GAVE_HEX = 6  # a: the Hex, b: the receiver
    INFLICTED = 7  # a: the Hex, b: the victim
    JINXED = 8
    SUFFERED = 9  # a: the Hex
    UNCOVERED = 10  # a: the Hex, b: the card that was discarded from it
    SAW = 11  # a: the holder; secret: the card
    TOOK = 12  # a: the holder; secret: the card
    DISCARDED = 13  # a: the card
    BEGAN_ALCHEMY = 14  # a: the Hex to be robbed, b: its owner; both −1 for Hex alchemy
    STOLE = 15  # a: the Remedy, b: its owner
    OFFERED = 16  # a: the card
    ASKED = 17  # a: the card that is wanted, b: the partner
    ACCEPTED = 18  # a: the card received, b: the card given, c: the seat that offered
    PASSED = 19  # a: the phase in which the seat declined


# By kind. A byte is enough: of at most 256 cards, some are Hexes and some are not.
Counts = Annotated[Ints, MAX_KINDS, np.uint8]
KindSet = Annotated[int, np.int64]
HexSet = Annotated[int, np.int16]
HexCount = Annotated[int, np.int8]


class Punishment(Record):
    effect: int
    amount: int


class Config(GameConfig):
    with_deals: bool
    shadow_size: int
    starting_hand: int
    draws: int  # per turn
    moves: int  # per turn
    hand_limit: int
    num_hexes: int
    num_remedies: int
    num_kinds: int
    kinds: KindSet  # those that have copies
    num_cards: int
    disaster: int  # this and the next two: that card's kind
    jinx: int
    snake_oil: int
    punishments: Annotated[Sequence[Punishment], MAX_HEXES]
    copies: Annotated[Ints, MAX_KINDS]
    treats: Annotated[Ints, MAX_KINDS]  # the set of Hexes that a kind can cover
    causes: Annotated[Ints, MAX_KINDS]  # the set of Hexes on its "may cause" list
    hex_of: Annotated[Ints, MAX_KINDS]  # for a Remedy, the Hex that it treats


class Shadow(Record):
    hexes: HexSet
    covers: Annotated[Ints, MAX_HEXES, np.int8]  # by Hex: the kind of card on it, or BARE
    # These follow from the above, and are worked out again at each change.
    untreated: HexSet
    remedied: HexSet  # under a Remedy
    vulnerable: HexSet  # those that it can be given
    num_untreated: HexCount
    num_remedies: HexCount
    num_oils: HexCount
    concerns: KindSet  # those that it can be given, or that treat it


class Seat(Record):
    kinds: KindSet  # those in its hand
    hand_size: Annotated[int, np.int16]
    waiting: Annotated[Ints, WAITING_EFFECTS]  # by effect: its amount
    # By viewer: how many cards beyond the public ones everybody can tell that it knows of.
    glimpses: Annotated[Ints, MAX_PLAYERS, np.uint8]
    shadow: Shadow
    hand: Counts
    # By viewer and kind: the least number that it knows this hand to hold. The holder's own row
    # is what the whole table knows.
    known: Annotated[Grid, (MAX_PLAYERS, MAX_KINDS), np.uint8]


class State(GameState):
    phase: int
    turn: int  # the seat whose turn it is; `player` differs while another seat reacts
    moves_left: int
    may_deal: bool
    # The half-made move or deal. What it does not use is NOBODY, NOTHING or 0.
    opponent: int  # the partner, the victim, or the seat to be robbed
    target: int  # the Hex that a Disaster triggers, or that is to be robbed
    offered: int
    wanted: int
    picks_left: int
    jinxed: bool  # the inflictor has yet to suffer
    deck_size: int
    paid: Counts  # face up, until the alchemy is complete
    discards: Counts
    in_shadows: Counts  # all seats' Hexes and covers
    seats: Annotated[Sequence[Seat], MAX_PLAYERS]
    deck: Annotated[Ints, MAX_CARDS, np.int8]
