"""Trying actions out in copies of the learner's games, all with the same luck."""

from dataclasses import dataclass

import numpy as np

from vexzoo.agents.agent import Agent, play_seats
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.records import Array, Status, as_bytes
from vexzoo.training.wrappers.seat import SeatGames


@dataclass(frozen=True)
class Leaves:
    """Where some trials stopped, as the learner's seat sees it."""

    rewards: Array  # paid on the way there
    observations: Array
    undecided: Array
    waiting: Array  # another seat is to act


def pick_trials(
    scores: Array, masks: Array, most: int, reach: float, chance: np.random.Generator
) -> tuple[Array, Array]:
    """Pairs of a game and an action: each game's favourite and some rivals, or nothing.

    A rival that is d behind has the chance exp(−d / reach), so little goes on clear decisions.
    """
    rows, actions = np.nonzero(masks)
    behind = scores.max(axis=1)[rows] - scores[rows, actions]
    urge = chance.exponential(size=len(rows)) - behind / reach
    urge[actions == scores.argmax(axis=1)[rows]] = np.inf
    picked = np.flatnonzero(urge > 0)
    picked = picked[np.lexsort((-urge[picked], rows[picked]))]
    rows, actions = rows[picked], actions[picked]
    rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = (rank < most) & (np.bincount(rows)[rows] > 1)
    return rows[kept], actions[kept]


class Trials:
    """The copies keep the true secrets. Only labels come of them, and never a choice in a game."""

    def __init__(self, games: SeatGames, most: int, chance: np.random.Generator) -> None:
        self._games, self._chance = games, chance
        self._state_batch = StateBatch(games.game_spec, most * len(games.rows))

    def play(self, rows: Array, actions: Array, policy: Agent, legs: int) -> Leaves:
        """Play each action in a copy of its game, and then some legs.

        The first leg is the policy's, until another seat is to act. The second is the opponents',
        until the learner is to act again, and so on.
        """
        games, state_batch = self._games, self._state_batch
        copies, seats = state_batch.rows[: len(rows)], games.seats[rows]
        states = as_bytes(state_batch.states)[: len(rows)]
        np.take(as_bytes(games.state_batch.states), rows, axis=0, out=states, mode="clip")
        state_batch.rewards.fill(0.0)
        state_batch.play(copies, actions, skip_forced=True)
        for leg in range(legs):
            if leg % 2 == 0:
                policy.play(state_batch, copies, 1 << seats)
            else:
                # Keeps the dice of a game's copies in step, however many each has rolled.
                rng = self._chance.integers(2**64, size=len(games.rows), dtype=np.uint64)
                state_batch.states["generator"][copies] = rng[rows]
                play_seats(state_batch, games.agents, games.seating[rows], copies)
        endings = state_batch.endings[copies]
        return Leaves(
            rewards=state_batch.rewards[copies, seats],
            observations=state_batch.observe(copies, seats)[0],
            undecided=(endings == Status.RUNNING.value) | (endings == Status.TRUNCATED.value),
            waiting=(endings == Status.RUNNING.value) & (state_batch.players[copies] != seats),
        )
