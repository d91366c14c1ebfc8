"""Games as one seat sees them, while agents play the others. Both one-seat envs stand on this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.agent import CALLER, Agent, play_seats
from vexzoo.agents.loading import load
from vexzoo.envs.common.errors import IllegalActionError
from vexzoo.envs.common.validation import checked_count, checked_integers, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering.modes import render
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import checked_reset_options
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.envs.pools import Opponents, probabilities_of, weighted_pool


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


class SeatGames:
    """Between calls, the learner has a choice to make in each game, or the game is over."""

    def __init__(
        self, game_spec: GameSpec, size: int, opponents: Opponents, seat: int | None
    ) -> None:
        if seat is not None:
            seat = checked_count("seat", seat, least=0)
            require(seat < game_spec.num_players, f"seat is from 0 to {game_spec.num_players - 1}")
        self.game_spec, self._fixed_seat = game_spec, seat
        pool = weighted_pool(opponents)
        self._pool = [each.agent for each in pool]
        self.state_batch = StateBatch(game_spec, size, history=True)  # users' agents may ask for it
        self.rows = self.state_batch.rows
        self.seats = np.zeros(size, np.int64)
        # Each game's opponent: an index into `agents`, or `CALLER` where the learner has all seats.
        self.drawn = np.zeros(size, np.int64)
        self.draw_by(probabilities_of(pool), self_share=0.0 if pool else 1.0)
        self._early_rewards = np.zeros((size, game_spec.num_players))  # before the first decision
        self.seating = np.zeros((size, game_spec.num_players), np.int64)
        self._in_play = np.zeros(size, np.bool_)  # dealt, and its end not yet reported
        self.seed(None, spread_seed(None, size))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def seed(self, seed: int | None, deals: Array) -> None:
        """Seed the deals, and from `seed` the seating and the opponents that are given by name."""
        seeds = spread_seed(seed, len(self._pool), "opponents").tolist()
        pairs = zip(self._pool, seeds, strict=True)
        self.agents: list[Agent] = [load(agent, self.game_spec, each) for agent, each in pairs]
        self._rng = np.random.default_rng(spread_seed(seed, 1, "seating"))
        self.state_batch.seed(deals)

    def admit(self, agent: Agent) -> None:
        """Add an opponent to the pool. It is not drawn until `draw_by` says so."""
        self._pool.append(agent)
        self.agents.append(agent)
        self.probabilities: Array = np.insert(self.probabilities, -1, 0.0)

    def draw_by(self, probabilities: Array, self_share: float) -> None:
        """Set how often new games meet each of `agents`, and how often the learner itself."""
        self.probabilities = np.append(probabilities, self_share)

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
        self.drawn[rows] = self._rng.choice(choices, len(rows), p=self.probabilities)
        self.seating[rows] = self.drawn[rows, None]
        self.seating[rows, self.seats[rows]] = CALLER
        self._in_play[rows] = False  # until the opponents have played without an error
        play_seats(self.state_batch, self.agents, self.seating, rows)
        self.state_batch.allow_a_last_step(rows)
        self._early_rewards[rows] = self.state_batch.rewards[rows]
        self._in_play[rows] = True

    def step(self, actions: Any) -> Turn:
        games = self.state_batch
        require(self._in_play.all(), "no game is running: call reset()")
        checked = games.validated(self.rows, self._checked(actions))
        self._in_play[:] = False  # an opponent's error leaves its own seat to act
        games.play(self.rows, checked, skip_forced=True)
        play_seats(games, self.agents, self.seating, self.rows)
        rewards, self._in_play = games.take_rewards(), games.running
        seats_rewards = rewards - self._early_rewards
        self._early_rewards[:] = 0.0
        own, final = rewards[self.rows, self.seats], self._all_seats_see(games.truncated)
        return Turn(own, seats_rewards, ~games.running, games.truncated, final)

    def _all_seats_see(self, chosen: Array) -> Array:
        shape = int(chosen.sum()), self.game_spec.num_players
        rows, seats = np.repeat(self.rows[chosen], shape[1]), np.tile(range(shape[1]), shape[0])
        observations, _ = self.state_batch.observe(rows, seats)
        return observations.reshape(*shape, observations.shape[1])

    def _checked(self, actions: Any) -> Array:
        array = checked_integers("actions", actions, len(self.rows), IllegalActionError)
        if array.min() < 0 or array.max() >= self.game_spec.num_actions:
            row = int(np.argmax((array < 0) | (array >= self.game_spec.num_actions)))
            raise self.state_batch.illegal(row, int(array[row]))
        return array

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
