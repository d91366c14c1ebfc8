"""The action space: one block of ids for each kind of move, and the list of legal ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.records import GameConfig, Ints

# The legal actions: their number, then their ids, each once.
Offers = Ints

LEAVE = -1  # in a batch: no action for this game
QUIT = -2  # in a game's trail: an illegal action that forfeited it


@dataclass(frozen=True)
class Block:
    """The actions of one kind of move. `meaning` says what the index within the block names."""

    count: int
    meaning: str


@compiled
def action_of(config: GameConfig, move: int, index: int = 0) -> int:
    return config.first_action[move] + index


@compiled
def decode(config: GameConfig, action: int) -> tuple[int, int]:
    """The kind of move that an action is, and its index within that block."""
    move = 0
    while action >= config.first_action[move + 1]:
        move += 1
    return move, action - config.first_action[move]


@compiled
def offer(offers: Offers, config: GameConfig, move: int, index: int = 0) -> None:
    offers[0] += 1
    offers[offers[0]] = action_of(config, move, index)


@compiled
def offer_if(legal: bool, offers: Offers, config: GameConfig, move: int, index: int) -> None:
    """For loops in which a branch on `legal` would often be mispredicted."""
    offers[offers[0] + 1] = action_of(config, move, index)  # written over unless it is counted
    offers[0] += int(legal)


@compiled
def is_offered(offers: Offers, action: int) -> bool:
    for place in range(1, offers[0] + 1):
        if offers[place] == action:
            return True
    return False


def offered(offers: Offers) -> Sequence[int]:
    return sorted(offers[1 : offers[0] + 1].tolist())
