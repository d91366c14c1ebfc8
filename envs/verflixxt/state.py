"""The records of a game of Verflixxt, and its enums.

A place is 0 for the start tile, 1 to `length` for the path, and `length + 1` for the finish.
Seat s owns the pawns numbered from `s * MAX_PAWNS`.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

from vexzoo.envs.authoring import GameConfig, GameState, Grid, Ints, Record

MAX_SEATS = 6
MAX_PAWNS = 3
MAX_TILES = 96
MAX_TILE_KINDS = 48
MAX_GUARDS = 24
MAX_CARDS = 240
MAX_CARD_KINDS = 32
MAX_DISCS = 32
MAX_POINTS = 99
HAND_SIZE = 2
START = 0


class Phase(IntEnum):
    CARD = 0  # play a card, or attack
    MOVE = 1  # pick the piece that the card or the die moves
    HAT = 2  # take, give or swap a hat, or not
    DOUBLE = 3  # after a yellow card: play the other card too, or not


class Face(IntEnum):
    MINUS = 0
    PLUS = 1
    CLOVER = 2
    RISK = 3


class Ending(IntEnum):
    ALL_HOME = 1


class EventKind(IntEnum):
    DREW = 0  # secret: the card
    REVEALED = 1  # a: the card, in the draw for the hats
    GOT_HAT = 2  # a: which of the hats, b: the pawn
    ROLLED = 3  # a: the pips
    PLAYED = 4  # a: the card
    MOVED_PAWN = 5  # a: the pawn, b: the tiles it went, c: whether it is home
    MOVED_GUARD = 6  # a: the guard, b: the tiles it went, c: whether it is out
    TOOK_TILE = 7  # a: the tile
    TOOK_DISC = 8  # a: its points
    ATTACKED = 9  # a: the attacker's pawn
    RESHUFFLED = 10
    PASSED = 11  # a: the phase in which the seat declined


HAPPY_HAT = 0
CURSED_CAP = 1


class TileKind(Record):
    face: int
    points: int  # without the sign
    copies: int


class CardKind(Record):
    value: int
    yellow: bool
    copies: int


class Config(GameConfig):
    with_cards: bool  # hoch 2: cards, hats and discs in place of the die
    with_attack: bool
    shuffled: bool
    num_pawns: int  # a seat
    num_guards: int
    die: int
    highest_value: int
    hat_points: Annotated[Ints, 2]
    num_tiles: int
    standard_course: Annotated[Ints, MAX_TILES]
    num_tile_kinds: int
    tiles: Annotated[Sequence[TileKind], MAX_TILE_KINDS]  # the minus tiles first, from the worst
    num_cards: int
    num_card_kinds: int
    cards: Annotated[Sequence[CardKind], MAX_CARD_KINDS]
    num_discs: int
    discs: Annotated[Ints, MAX_DISCS]  # from the top of the stack


class Standing(Record):
    """What follows from a seat's tiles. It is worked out again whenever the seat takes one."""

    tile_points: int
    clover_gain: int  # what one more clover would add
    turned_from: int  # a new minus tile is turned if it is worse than this
    risk_tiles: int
    risk_points: int


class State(GameState):
    phase: int
    value: int  # of the card or die that is being played
    may_double: bool  # a yellow card began this turn
    arrived: int  # in the hat phase, the pawn that has just moved
    length: int
    course: Annotated[Ints, MAX_TILES + 2]  # by place: the kind of tile
    pawns_on: Annotated[Ints, MAX_TILES + 2]  # by place
    guards_on: Annotated[Ints, MAX_TILES + 2]  # by place
    pawns: Annotated[Ints, MAX_SEATS * MAX_PAWNS]  # places
    guards: Annotated[Ints, MAX_GUARDS]  # places
    wearers: Annotated[Ints, 2]  # by hat: the pawn; NOBODY in the base game
    discs_taken: int
    disc_points: Annotated[Ints, MAX_SEATS]
    standings: Annotated[Sequence[Standing], MAX_SEATS]
    collected: Annotated[Grid, (MAX_SEATS, MAX_TILE_KINDS)]
    # What taking a tile of each kind would add to the seat's score. It follows from `collected`.
    worths: Annotated[Grid, (MAX_SEATS, MAX_TILE_KINDS)]
    hands: Annotated[Grid, (MAX_SEATS, HAND_SIZE)]  # kinds in order, then NOTHING
    discards: Annotated[Ints, MAX_CARD_KINDS]
    pile_size: int
    pile: Annotated[Ints, MAX_CARDS]
