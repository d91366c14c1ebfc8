"""Playing copies of a game onward, so that moves can be compared under the same chance."""

from collections.abc import Sequence

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

GAMES_AT_ONCE = 4096


def dealt_games(game_spec: GameSpec, seeds: Array, history: bool = False) -> StateBatch:
    """A new game for each uint64 seed."""
    games = StateBatch(game_spec, len(seeds), history)
    games.seed(seeds)
    games.deal(games.rows)
    return games


def roll_out(
    games: StateBatch,
    agents: Sequence[Agent],
    seating: Array,
    seeds: Array,
    first_movers: Array,
    turns: int | None = None,
) -> None:
    """Play the first `len(seeds)` games, in which `first_movers` have just moved, to their ends.

    `seating[row, seat]` is an index of `agents`. Games with one uint64 seed meet the same dice
    (common random numbers). With `turns`, a game stops at its first mover's first choice after so
    many changes of the seat to act.
    """
    rows, movers, changes = games.rows[: len(seeds)], first_movers.copy(), np.zeros_like(seeds)
    while len(rows := rows[games.running[rows]]):
        # New dice for each turn keep two games in step, however many each has rolled.
        begun = rows[games.players[rows] != movers[rows]]
        changes[begun] += np.uint64(1)
        games.reseed_chance(begun, seeds[begun] + changes[begun])
        movers[rows] = games.players[rows]
        if turns is not None:
            chooses = (movers[rows] == first_movers[rows]) & (games.legal_actions[rows, 0] > 1)
            rows = rows[(changes[rows] < turns) | ~chooses]
        seats = movers[rows].astype(np.int64)
        to_act = seating[rows, seats]
        for index in np.flatnonzero(np.bincount(to_act)).tolist():
            own = to_act == index
            agents[index].play(games, rows[own], 1 << seats[own])
