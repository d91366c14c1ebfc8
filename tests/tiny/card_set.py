from typing import Annotated

from tests.tiny.state import HAND_SIZE, MAX_COPIES, MAX_KINDS, MAX_SEATS
from vexzoo.envs.authoring import GameOptions, GameSet, MaxSteps, between


class Options(GameOptions):
    num_players: Annotated[int, between(2, MAX_SEATS)] = 2
    max_steps: MaxSteps = 100


class CardSet(GameSet):
    highest_card: Annotated[int, between(3, MAX_KINDS)]
    copies: Annotated[int, between(3, MAX_COPIES)]


def configure(config, options, cards):
    config.kinds, config.copies = cards.highest_card, cards.copies
    config.potential_span = config.potential_scale = HAND_SIZE * cards.highest_card


def card_names(config):
    return [str(kind + 1) for kind in range(config.kinds)]
