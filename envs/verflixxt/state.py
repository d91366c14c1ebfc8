"""The records of a game of Verflixxt, and its enums.

A place is 0 for the start tile, 1 to `length` for the path, and `length + 1` for the finish.
Seat s owns the pawns numbered from `s * MAX_PAWNS`.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from vexzoo.envs.authoring import Floats, GameConfig, GameState, Grid, Ints, Record

MAX_SEATS = 8
MAX_SEATS_WITHOUT_NOCHMAL = 6
MAX_PAWNS = 3
MAX_TILES = 96
MAX_TILE_KINDS = 48
MAX_GUARDS = 24
MAX_CARDS = 240
MAX_CARD_KINDS = 32
MAX_DISCS = 32
MAX_CHIPS = 32
MAX_VERFLIXXT_TILES = 16
MAX_SIDES = 20
MAX_POINTS = 99
HAND_SIZE = 2
START = 0
NOWHERE = -1  # the place of a piece that is not in this game
NO_TILE = MAX_TILE_KINDS  # the kind of tile on the start, on the finish and beyond
SIGHT = 6  # how far ahead of a pawn the observation looks

Byte = Annotated[int, np.int8]
Short = Annotated[int, np.int16]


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
    VERFLIXXT = 4


class FlixxyDie(IntEnum):
    """Whether the seat to act moves Flixxy with the card or die in play."""

    MAY_NOT = 0
    MAY = 1
    MUST = 2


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
    ROLLED_FOR_FLIXXY = 12  # a: the `FlixxyDie`
    MOVED_FLIXXY = 13  # b: the tiles it went, c: whether that ends a lap
    TOOK_CHIP = 14  # a: its points
    PASSED_TILE = 15  # a: the tile, b: the seat that gets it


HAPPY_HAT = 0
CURSED_CAP = 1


class TileKind(Record):
    face: Short
    points: Short  # without the sign


class CardKind(Record):
    value: int
    yellow: bool
    copies: int


class Config(GameConfig):
    with_cards: bool  # hoch 2: cards, hats and discs in place of the die
    with_attack: bool
    nochmal: bool
    shuffled: bool
    num_pawns: int  # per seat
    num_guards: int
    die: int
    highest_value: int
    hat_points: Annotated[Ints, 2]
    num_tiles: int
    standard_course: Annotated[Ints, MAX_TILES]  # any Verflixxt tiles come last
    num_tile_kinds: int
    # By face, and the minus tiles from the worst. The Verflixxt tile is the last kind.
    tiles: Annotated[Sequence[TileKind], NO_TILE + 1]
    tile_copies: Annotated[Ints, MAX_TILE_KINDS]
    num_cards: int
    num_card_kinds: int
    cards: Annotated[Sequence[CardKind], MAX_CARD_KINDS]
    num_discs: int
    discs: Annotated[Ints, MAX_DISCS]  # from the top of the stack
    num_chips: int
    chips: Annotated[Ints, MAX_CHIPS]  # from the top of the stack
    num_verflixxt_tiles: int
    verflixxt_places: Annotated[Ints, MAX_VERFLIXXT_TILES]  # ascending
    flixxy_sides: int
    flixxy_die: Annotated[Ints, MAX_SIDES]

    # Floats of the observation that no move changes; see `layout.tabulate`.
    to_go: Annotated[Floats, MAX_TILES + 2, np.float32]  # by the tiles to go
    tile_columns: Annotated[Floats, (NO_TILE + 1) * 3, np.float32]  # by kind, then column
    crowds: Annotated[Floats, MAX_SEATS * MAX_PAWNS + 1, np.float32]  # by the number of pieces
    card_shares: Annotated[Floats, MAX_CARD_KINDS]  # by kind: one card, as a share of its copies


class Standing(Record):
    """A seat's points, and what the worth of a further tile depends on."""

    pawns_out: Short
    disc_points: Short
    chip_points: Short
    hat_points: Short  # of the hats that are home
    # These are worked out again whenever the seat's tiles change.
    tile_points: Short
    clover_gain: Short  # what one more clover would add
    turned_from: Short  # a new minus tile is turned if it is worse than this
    risk_tiles: Short
    risk_points: Short
    passing_gain: Short  # what passing on its last tile would add


class HeldTile(Record):
    seat: Byte
    kind: Byte


class State(GameState):
    phase: int
    value: int  # of the card or die that is being played
    may_double: bool  # a yellow card began this turn
    flixxy_die: Byte  # MAY_NOT once the turn's first card is over
    discs_taken: Byte
    chips_taken: Byte
    arrived: int  # in the hat phase, the pawn that has just moved
    length: int
    flixxy: int  # its place
    num_collected: int
    pile_size: int
    wearers: Annotated[Ints, 2]  # by hat: the pawn; NOBODY in the base game
    hands: Annotated[Grid, (MAX_SEATS, HAND_SIZE), np.int8]  # kinds in order, then NOTHING
    pawns: Annotated[Ints, MAX_SEATS * MAX_PAWNS, np.int8]  # places
    guards: Annotated[Ints, MAX_GUARDS + 1, np.int8]  # places, then NOWHERE
    course: Annotated[Ints, MAX_TILES + 1 + SIGHT, np.int8]  # by place: the kind of tile
    pawns_on: Annotated[Ints, MAX_TILES + 2, np.int8]  # by place; Flixxy counts as one
    guards_on: Annotated[Ints, MAX_TILES + 2, np.int8]  # by place
    standings: Annotated[Sequence[Standing], MAX_SEATS]
    discards: Annotated[Ints, MAX_CARD_KINDS]
    collected: Annotated[Sequence[HeldTile], MAX_TILES]  # see `holdings`
    pile: Annotated[Ints, MAX_CARDS, np.int8]
