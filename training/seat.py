"""Games as one seat sees them, while agents play the others. Both one-seat envs stand on this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.agent import CALLER, Agent, play_seats
from vexzoo.agents.loading import AgentLike, load
from vexzoo.envs.core.chance import spread_seed
from vexzoo.envs.core.drawing_modes import render
from vexzoo.envs.core.errors import IllegalActionError
from vexzoo.envs.core.options import checked_reset_options
from vexzoo.envs.core.records import Array, Status
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.table import Table
from vexzoo.envs.core.validation import checked_count, checked_integers, require

Opponents = AgentLike | Sequence[AgentLike]
DEFAULT_POOL = ("random", "heuristic")


def as_pool(opponents: Opponents) -> list[Any]:
    return list(opponents) if isinstance(opponents, list | tuple) else [opponents]


def position_in(options: Mapping[str, Any] | None) -> Any:
    """The position among the options of a reset, or None."""
    return checked_reset_options(options).get("position")


@dataclass(frozen=True)
class Turn:
    """What a step brought, for each game."""

    rewards: Array
    ended: Array
    truncated: Array


class SeatGames:
    """Between calls, the learner has a choice to make in each game, or the game is over."""

    def __init__(self, setup: Setup, size: int, opponents: Opponents, seat: int | None) -> None:
        if seat is not None:
            seat = checked_count("seat", seat, least=0)
            require(seat < setup.num_players, f"seat is from 0 to {setup.num_players - 1}")
        self.setup, self._fixed_seat = setup, seat
        self._pool = as_pool(opponents)
        require(self._pool, "give at least one opponent")
        self.table = Table(setup, size, history=True)  # users' agents may ask for it
        self.rows = self.table.rows
        self.seats = np.zeros(size, np.int64)
        self.drawn = np.zeros(size, np.int64)  # each game's opponent, by its place in `agents`
        self.odds: Array | None = None  # of drawing each of `agents`; even if None
        self.seating = np.zeros((size, setup.num_players), np.int64)
        self._in_play = np.zeros(size, np.bool_)  # dealt, and its end not yet reported
        self.seed(None, spread_seed(None, size))

    def seed(self, seed: int | None, deals: Array) -> None:
        """Seed the deals, and from `seed` the seating and the opponents that are given by name."""
        seeds = spread_seed(seed, len(self._pool), "opponents").tolist()
        pairs = zip(self._pool, seeds, strict=True)
        self.agents: list[Agent] = [load(agent, self.setup, each) for agent, each in pairs]
        self._chance = np.random.default_rng(spread_seed(seed, 1, "seating"))
        self.table.seed(deals)

    def admit(self, agent: Agent) -> None:
        """Add an opponent to the pool."""
        self._pool.append(agent)
        self.agents.append(agent)

    def deal(self, rows: Array) -> None:
        self.table.deal(rows)
        self.sit_down(rows)

    def sit_down(self, rows: Array) -> None:
        """Draw a seat and an opponent for new games, and play up to the learner's first choice."""
        seats = self._chance.integers(self.setup.num_players, size=len(rows))
        self.seats[rows] = seats if self._fixed_seat is None else self._fixed_seat
        self.drawn[rows] = self._chance.choice(len(self.agents), len(rows), p=self.odds)
        self.seating[rows] = self.drawn[rows, None]
        self.seating[rows, self.seats[rows]] = CALLER
        self._in_play[rows] = True
        play_seats(self.table, self.agents, self.seating, rows)
        self.table.offer_a_last_step(rows)

    def step(self, actions: Any) -> Turn:
        table = self.table
        require(self._in_play.all(), "no game is running: call reset()")
        table.play(self.rows, table.refereed(self.rows, self._checked(actions)), skip_forced=True)
        play_seats(table, self.agents, self.seating, self.rows)
        rewards = table.rewards[self.rows, self.seats]
        table.rewards.fill(0.0)
        ended = table.endings != Status.RUNNING.value
        table.offers[ended, 0] = 0
        self._in_play = ~ended
        return Turn(rewards, ended, table.endings == Status.TRUNCATED.value)

    def _checked(self, actions: Any) -> Array:
        array = checked_integers("actions", actions, len(self.rows), IllegalActionError)
        if array.min() < 0 or array.max() >= self.setup.num_actions:
            row = int(np.argmax((array < 0) | (array >= self.setup.num_actions)))
            raise self.table.illegal(row, int(array[row]))
        return array

    def observe(self, rows: Array) -> tuple[Array, Array]:
        """Fresh observations and boolean masks for the learner."""
        observations, masks = self.table.observe(rows, self.seats[rows])
        masks[self._in_play[rows] & (self.table.endings[rows] != Status.RUNNING.value), 0] = 1
        return observations, masks.view(np.bool_)

    def last_infos(self, rows: Array) -> list[dict[str, Any]]:
        """For each of these finished games: the learner's seat, its opponent and the results."""
        results = {name: column.tolist() for name, column in self.table.results(rows).items()}
        seats, drawn = self.seats[rows].tolist(), self.drawn[rows].tolist()
        return [
            {
                "seat": seats[place],
                "opponent": self.agents[drawn[place]].label,
                "results": {name: column[place] for name, column in results.items()},
            }
            for place in range(len(rows))
        ]

    def render(self, row: int) -> Any:
        require(self.table.game_ids[row] >= 0, "call reset() first")
        return render(self.table, row, int(self.seats[row]))
