"""Games as one seat sees them, while agents play the others. Both one-seat envs stand on this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.agent import CALLER, Agent, play_seats
from vexzoo.agents.loading import load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Network
from vexzoo.envs.common.errors import IllegalActionError
from vexzoo.envs.common.validation import checked_count, checked_integers, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering.modes import render
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import checked_reset_options
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.envs.pools import Pool


def writable(state: dict[str, Any]) -> dict[str, Any]:
    """An unpickled object's attributes. Protocol 5 may give its arrays back read-only."""
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in state.items()}


def position_in(options: Mapping[str, Any] | None) -> Any:
    """The position among the options of a reset, or None."""
    return checked_reset_options(options).get("position")


@dataclass(frozen=True)
class Turn:
    """What a step brought, for each game."""

    rewards: Array  # of the learner's own seat; a game's first step includes all earlier ones
    seats_rewards: Array  # [game, seat]: those that followed this step's action
    ended: Array
    truncated: Array
    final_observations: Array  # [truncated game, seat, float]


@dataclass(frozen=True)
class Snapshot:
    """A league's member: a network that plays at every table of its run."""

    label: str
    network: Network
    temperature: float


def seated(member: Any, game_spec: GameSpec, seed: int) -> Agent:
    if not isinstance(member, Snapshot):
        return load(member, game_spec, seed)
    return PolicyAgent(
        game_spec, member.label, seed, member.network.at(game_spec), member.temperature
    )


class SeatGames:
    """The games at one table. It has room for `size`, and plays those that are `dealt`.

    Between calls, the learner has a choice to make in each of them, or the game is over.
    """

    def __init__(self, game_spec: GameSpec, size: int, pool: Pool, seat: int | None) -> None:
        if seat is not None:
            seat = checked_count("seat", seat, least=0)
            require(seat < game_spec.num_players, f"seat is from 0 to {game_spec.num_players - 1}")
        self.game_spec, self.pool, self._fixed_seat = game_spec, pool, seat
        self.state_batch = StateBatch(game_spec, size, history=True)  # users' agents may ask for it
        self.dealt = np.ones(size, np.bool_)
        self.seats = np.zeros(size, np.int64)
        # Each game's opponent: an index into `agents`, or `CALLER` where the learner has all seats.
        self.drawn = np.zeros(size, np.int64)
        self._early_rewards = np.zeros((size, game_spec.num_players))  # before the first decision
        self.seating = np.zeros((size, game_spec.num_players), np.int64)
        self._in_play = np.zeros(size, np.bool_)  # dealt, and its end not yet reported
        self.seed(None, spread_seed(None, size))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def seed(self, seed: int | None, deals: Array) -> None:
        """Seed the deals, and from `seed` the seating and the opponents that are given by name."""
        seeds = spread_seed(seed, len(self.pool.members), "opponents").tolist()
        pairs = zip(self.pool.members, seeds, strict=True)
        self.agents = [seated(member, self.game_spec, each) for member, each in pairs]
        self._rng = np.random.default_rng(spread_seed(seed, 1, "seating"))
        self.state_batch.seed(deals)

    def seat_new_members(self) -> None:
        for member in self.pool.members[len(self.agents) :]:
            self.agents.append(seated(member, self.game_spec, int(self._rng.integers(2**63))))

    @property
    def rows(self) -> Array:
        return np.flatnonzero(self.dealt)

    @property
    def acting(self) -> Array:
        """The learner's seat to act in each game, or its own seat where the game is over."""
        return np.where(self.state_batch.running, self.state_batch.players, self.seats)

    def deal(self, rows: Array, positions: Sequence[Any] = ()) -> None:
        """Start new games: from these positions, where they are not None."""
        self._in_play[rows] = False
        self.state_batch.deal(rows)
        for row, position in zip(rows.tolist(), positions, strict=False):
            if position is not None:
                self.state_batch.put_position(row, position, None)
        self.sit_down(rows)

    def sit_down(self, rows: Array) -> None:
        """Draw a seat and an opponent for new games, and play up to the learner's first choice."""
        seats = self._rng.integers(self.game_spec.num_players, size=len(rows))
        self.seats[rows] = seats if self._fixed_seat is None else self._fixed_seat
        choices = np.append(np.arange(len(self.agents)), CALLER)
        self.drawn[rows] = self._rng.choice(choices, len(rows), p=self.pool.probabilities)
        self.seating[rows] = self.drawn[rows, None]
        self.seating[rows, self.seats[rows]] = CALLER
        if len(lone := rows[self.pool.sits_alone[self.drawn[rows]]]):
            count = self.game_spec.num_players
            theirs = (self.seats[lone] + self._rng.integers(1, count, len(lone))) % count
            self.seating[lone] = CALLER
            self.seating[lone, theirs] = self.drawn[lone]
        self.dealt[rows] = True
        self._in_play[rows] = False  # until the opponents have played without an error
        play_seats(self.state_batch, self.agents, self.seating, rows)
        self.state_batch.allow_a_last_step(rows)
        self._early_rewards[rows] = self.state_batch.rewards[rows]
        self._in_play[rows] = True

    def checked(self, actions: Any) -> Array:
        """Of an action for each row, dealt or not, those to play. It changes nothing."""
        rows, games = self.rows, self.state_batch
        require(self._in_play[rows].all(), "no game is running: call reset()")
        array = checked_integers("actions", actions, len(self.dealt), IllegalActionError)[rows]
        if (outside := (array < 0) | (array >= self.game_spec.num_actions)).any():
            raise games.illegal(int(rows[outside][0]), int(array[outside][0]))
        return games.validated(rows, array)

    def step(self, checked: Array) -> Turn:
        """Rows that are not dealt have zeros in the answer."""
        rows, games = self.rows, self.state_batch
        self._in_play[:] = False  # an opponent's error leaves its own seat to act
        games.play(rows, checked, skip_forced=True)
        play_seats(games, self.agents, self.seating, rows)
        rewards, self._in_play = games.take_rewards() * self.dealt[:, None], games.running
        seats_rewards = rewards - self._early_rewards * self.dealt[:, None]
        self._early_rewards[:] = 0.0
        own, truncated = rewards[games.rows, self.seats], games.truncated & self.dealt
        ended, final = ~games.running & self.dealt, self._all_seats_see(np.flatnonzero(truncated))
        return Turn(own, seats_rewards, ended, truncated, final)

    def _all_seats_see(self, rows: Array) -> Array:
        shape = len(rows), self.game_spec.num_players
        seats = np.tile(range(shape[1]), shape[0])
        observations, _ = self.state_batch.observe(np.repeat(rows, shape[1]), seats)
        return observations.reshape(*shape, observations.shape[1])

    def observe(self, rows: Array) -> tuple[Array, Array]:
        """Fresh observations and boolean masks for the learner."""
        observations, masks = self.state_batch.observe(rows, self.acting[rows])
        return observations, masks.view(np.bool_)

    def last_infos(self, rows: Array) -> list[dict[str, Any]]:
        """For each finished game: the learner's seat, share and opponent, and results."""
        results = {name: column.tolist() for name, column in self.state_batch.results(rows).items()}
        seats, drawn = self.seats[rows].tolist(), self.drawn[rows].tolist()
        shares = self.state_batch.adjudicated_shares(rows).tolist()
        return [
            {
                "seat": seats[index],
                "share": shares[index][seats[index]],
                "opponent": "self" if drawn[index] == CALLER else self.agents[drawn[index]].label,
                "results": {name: column[index] for name, column in results.items()},
            }
            for index in range(len(rows))
        ]

    def render(self, row: int) -> Any:
        with self.state_batch.lock:
            require(self.state_batch.game_ids[row] >= 0, "call reset() first")
            return render(self.state_batch, row, int(self.seats[row]))
