"""What a game of Leduc poker consists of."""

from enum import IntEnum
from typing import Annotated, Literal

from vexzoo.envs.authoring import GameConfig, GameOptions, GameState, Grid, Ints, MaxSteps

SEATS = 2
CARDS = 6
ROUNDS = 2
MOST_RAISES = 2  # in a round
MOST_BETS = 4  # in a round: call, raise, raise, and the answer
ANTE = 1
RAISE_SIZES = (2, 4)  # by round
MOST_STAKE = ANTE + MOST_RAISES * sum(RAISE_SIZES)


class Card(IntEnum):
    """Spades and hearts of each rank. A card's rank is its value // 2."""

    JS = 0
    JH = 1
    QS = 2
    QH = 3
    KS = 4
    KH = 5


CARD_NAMES = [card.name.capitalize() for card in Card]


class Move(IntEnum):
    FOLD = 0
    CALL = 1
    RAISE = 2


class Ending(IntEnum):
    FOLD = 1
    SHOWDOWN = 2


class EventKind(IntEnum):
    DEALT = 0  # secret: the card
    BET = 1  # a: the move, b: the chips that it cost
    TURNED_UP = 2  # a: the public card
    SHOWED = 3  # a: the seat's card


class State(GameState):
    cards: Annotated[Ints, SEATS]
    public: int  # NOTHING in the first round
    betting_round: int
    stakes: Annotated[Ints, SEATS]
    num_bets: Annotated[Ints, ROUNDS]
    bets: Annotated[Grid, (ROUNDS, MOST_BETS)]  # the moves so far: a seat must recall them all


class Options(GameOptions):
    num_players: Literal[2] = 2
    max_steps: MaxSteps = ROUNDS * MOST_BETS


def configure(config: GameConfig, options: Options, cards: object) -> None:
    # The most by which the seats' scores can differ: one wins what the other loses.
    config.potential_span = config.potential_scale = 2 * MOST_STAKE
