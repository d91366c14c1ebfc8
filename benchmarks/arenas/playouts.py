"""The value function of `reduce_variance`: mean shares when stand-ins play a game to its end."""

from collections.abc import Iterator, Sequence

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.rollouts import GAMES_AT_ONCE, roll_out
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.records import Array


class Playouts:
    """Each line of play has a row of `seating`, with indices of `stand_ins`, and a uint64 seed.

    It is played out `count` times, each with other dice and another order of the piles. Lines with
    one seed meet the same ones (common random numbers), which makes their difference less noisy.
    """

    def __init__(self, stand_ins: Sequence[Agent], count: int) -> None:
        self._stand_ins, self.count = stand_ins, count
        self._offsets = spread_seed(0, count, "worlds")

    def of_fresh_deals(self, seating: Array, seeds: Array) -> Array:
        """`[line, seat]`: the values before the deal."""
        values = []
        for games, lines, chance in self._batches(seeds):
            games.seed(chance)
            games.deal(games.rows)
            values.append(self._play_out(games, seating[lines], chance, games.players.copy()))
        return np.concatenate(values)

    def after(self, states: Array, actions: Array, seating: Array, seeds: Array) -> Array:
        """`[line, seat]`: the values of actions in these states, which are rows of bytes."""
        values = []
        for games, lines, chance in self._batches(seeds):
            games.put(games.rows, states[lines])
            games.reshuffle(games.rows, chance)
            movers = games.players.copy()
            games.play(games.rows, actions[lines], skip_forced=True)
            values.append(self._play_out(games, seating[lines], chance, movers))
        return np.concatenate(values)

    def _batches(self, seeds: Array) -> Iterator[tuple[StateBatch, Array, Array]]:
        """Games to play in, with the line and the seed of each."""
        at_once = max(1, GAMES_AT_ONCE // self.count)
        for first in range(0, len(seeds), at_once):
            lines = np.arange(len(seeds))[first : first + at_once]
            chance = (seeds[lines, None] + self._offsets).ravel()
            games = StateBatch(self._stand_ins[0].game_spec, len(chance))
            yield games, np.repeat(lines, self.count), chance

    def _play_out(self, games: StateBatch, seating: Array, chance: Array, movers: Array) -> Array:
        roll_out(games, self._stand_ins, seating, chance, movers)
        shares = games.adjudicated_shares(games.rows)
        values: Array = shares.reshape(-1, self.count, shares.shape[1]).mean(axis=1)
        return values
