"""The action space: one block of ids for each kind of move, and the list of legal ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.lanes import COMPARED, equal_in_block
from vexzoo.envs.core.spec.records import MAX_ACTIONS, GameConfig, Ints

# The legal actions: their number, then their ids, each once.
LegalActions = Ints

LEAVE = -1  # in a batch: no action for this game
QUIT = -2  # in an action history: the seat to act forfeited the game
LAST_STEP = 0  # the one action of a game that ended before its first decision


@dataclass(frozen=True)
class Block:
    """The actions of one kind of move. `meaning` says what the index within the block names."""

    count: int
    meaning: str


@compiled
def action_of(config: GameConfig, move: int, index: int = 0) -> int:
    return config.first_action[move] + int(index)


@compiled
def decode(config: GameConfig, action: int) -> tuple[int, int]:
    """The kind of move that an action is, and its index within that block."""
    move = 0
    while action >= config.first_action[move + 1]:
        move += 1
    return move, action - config.first_action[move]


@compiled
def add_legal(legal_actions: LegalActions, config: GameConfig, move: int, index: int = 0) -> None:
    legal_actions[0] += 1
    legal_actions[legal_actions[0]] = action_of(config, move, index)


@compiled
def add_legal_if(
    legal: bool, legal_actions: LegalActions, config: GameConfig, move: int, index: int
) -> None:
    """For loops in which a branch on `legal` would often be mispredicted."""
    # The next call overwrites this entry unless it is counted.
    legal_actions[legal_actions[0] + 1] = action_of(config, move, index)
    legal_actions[0] += int(legal)


@compiled
def is_legal_action(legal_actions: LegalActions, action: int) -> bool:
    count = int(legal_actions[0])
    if count < COMPARED <= len(legal_actions) and 0 <= action < MAX_ACTIONS:
        # One vector comparison, as a loop would end at an index that the CPU cannot predict.
        return (equal_in_block(legal_actions, 0, action) >> 1) & ((1 << count) - 1) != 0
    for index in range(1, count + 1):
        if legal_actions[index] == action:
            return True
    return False


def sorted_actions(legal_actions: LegalActions) -> Sequence[int]:
    return sorted(legal_actions[1 : legal_actions[0] + 1].tolist())
