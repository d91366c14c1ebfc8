"""A network's memory of each game and seat."""

import numpy as np

from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.records import NOTHING, Array


class Memories:
    """For the games of one state batch. A new game starts from the network's initial memory.

    A forced move leaves no trace, since training and matches play those without asking. A seat
    that is asked twice about one decision remembers it once.
    """

    def __init__(self, games: StateBatch, network: Network) -> None:
        slots = len(games), games.game_spec.num_players
        blank = network.initial_memory(1)[0]
        self._before, self._after = np.zeros((2, *slots, *blank.shape), blank.dtype)
        self._game_ids, self._steps = np.full((2, *slots), NOTHING)

    def is_new(self, games: StateBatch, rows: Array, seats: Array) -> Array:
        new: Array = self._game_ids[rows, seats] != games.game_ids[rows]
        return new

    def recall(self, games: StateBatch, rows: Array, seats: Array, network: Network) -> Array:
        memory: Array = self._after[rows, seats]
        if memory.size:
            again = self._steps[rows, seats] == games.states["steps"][rows]
            memory[again] = self._before[rows[again], seats[again]]
            if (new := self.is_new(games, rows, seats)).any():
                memory[new] = network.initial_memory(int(new.sum()))
        return memory

    def keep(self, games: StateBatch, rows: Array, before: Array, after: Array) -> None:
        """Note the memory of the seats to act, before and after their decisions."""
        if before.size:
            chose = games.legal_actions[rows, 0] > 1
            rows = rows[chose]
            slots = rows, games.players[rows]
            self._before[slots], self._after[slots] = before[chose], after[chose]
            self._game_ids[slots] = games.game_ids[rows]
            self._steps[slots] = games.states["steps"][rows]
