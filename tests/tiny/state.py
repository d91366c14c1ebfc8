"""Tiny Bids: the smallest game with hidden hands. It is ours, and lives in the tests.

Each seat holds three cards from 1 to 4. In turn, each plays one. A card higher than the one
played before it scores its value. After three rounds the most points win.
"""

from enum import IntEnum
from typing import Annotated

from vexzoo.envs.authoring import GameConfig, GameState, Grid, Ints

MAX_SEATS = 3
MAX_KINDS = 8
MAX_COPIES = 8
HAND_SIZE = 3


class Move(IntEnum):
    PLAY = 0


class Ending(IntEnum):
    HANDS_EMPTY = 1


class EventKind(IntEnum):
    DREW = 0  # secret: the card
    PLAYED = 1  # a: the card, b: its points


class Config(GameConfig):
    kinds: int
    copies: int


class State(GameState):
    to_beat: int
    points: Annotated[Ints, MAX_SEATS]
    hands: Annotated[Grid, (MAX_SEATS, MAX_KINDS)]
    discards: Annotated[Ints, MAX_KINDS]
    pile_size: int
    pile: Annotated[Ints, MAX_KINDS * MAX_COPIES]
