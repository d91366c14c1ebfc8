"""Trying actions out in copies of the learner's games, under common random numbers."""

import copy
from dataclasses import dataclass

import numpy as np

from vexzoo.agents.agent import CALLER, Agent, play_seats
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.envs.seat import SeatGames


@dataclass(frozen=True)
class Leaves:
    """Where some trials stopped, as the seat that made them sees it."""

    rewards: Array  # paid on the way there
    observations: Array
    undecided: Array
    waiting: Array  # another seat is to act


def pick_trials(logits: Array, most: int, reach: float, rng: np.random.Generator) -> Array:
    """For each decision, the indices of its favourite and of some rivals, and then −1.

    A rival that is d behind has the chance exp(−d / reach), so little goes on clear decisions.
    One without a rival has no trial.
    """
    behind = logits.max(axis=1, keepdims=True) - logits
    scores = rng.exponential(size=logits.shape) - behind / reach
    scores[np.arange(len(logits)), logits.argmax(axis=1)] = np.inf
    picked = np.argsort(-scores, axis=1)[:, :most]
    is_picked = np.take_along_axis(scores, picked, axis=1) > 0
    return np.where(is_picked & (is_picked.sum(axis=1, keepdims=True) > 1), picked, -1)


class Trials:
    """Copies of the games and of the agents.

    The copies keep the true secrets. Only labels come of them, and never a choice in a game.
    """

    def __init__(self, games: SeatGames, most: int, rng: np.random.Generator) -> None:
        self._games, self._rng = games, rng
        self._copies = StateBatch(games.game_spec, most)
        self._agents: list[Agent] = []

    def play(self, rows: Array, actions: Array, network: Network, legs: int) -> Leaves:
        """Play each action in a copy of its game, and then some legs.

        The first leg is the seat's own, until another seat is to act. The second is the others',
        until the seat is to act again, and so on. The network plays greedily.
        """
        games, copies = self._games, self._copies
        policy = PolicyAgent(games.game_spec, "self", 0, network)
        self._agents += map(copy.deepcopy, games.agents[len(self._agents) :])
        agents, seats = [*self._agents, policy], games.acting[rows]
        opponents = np.where(games.seating[rows] == CALLER, len(self._agents), games.seating[rows])
        own = copies.branch_from(games.state_batch, rows)
        is_own = np.arange(games.game_spec.num_players) == seats[:, None]
        copies.play(own, actions.astype(np.int64), skip_forced=True)
        for leg in range(legs):
            if leg % 2 == 0:
                play_seats(copies, [policy], np.where(is_own, 0, CALLER), own)
            else:
                # Keeps the dice of a game's copies in step, however many each has rolled.
                seeds = self._rng.integers(2**64, size=len(games.dealt), dtype=np.uint64)
                copies.reseed_chance(own, seeds[rows])
                play_seats(copies, agents, np.where(is_own, CALLER, opponents), own)
        running = copies.running[own]
        return Leaves(
            rewards=copies.rewards[own, seats],
            observations=copies.observe(own, seats)[0],
            undecided=running | copies.truncated[own],
            waiting=running & (copies.players[own] != seats),
        )
