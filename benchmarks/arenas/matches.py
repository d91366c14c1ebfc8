"""Fair matches, in which every agent gets every seat equally often."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vexzoo.agents.agent import Agent, play_seats
from vexzoo.agents.loading import AgentLike, game_spec_of, load
from vexzoo.benchmarks.stats.intervals import Sample, WinShare
from vexzoo.envs.common.validation import checked_count
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import checked_seed, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, Status

MOST_GAMES = 10**9  # in one match
MOST_DEALS_AT_ONCE = 256


def deals_for(games: int, num_players: int) -> int:
    """How many deals give at least so many games."""
    return -(-checked_count("games", games, most=MOST_GAMES) // num_players)


def deal_seeds(seed: int, deals: range, purpose: str) -> Array:
    """For each of these deals of an endless series, its seed for `env.reset`."""
    size = MOST_DEALS_AT_ONCE
    blocks = range(deals.start // size, (deals.stop - 1) // size + 1)
    seeds = np.concatenate([spread_seed(seed, size, f"{purpose} {block}") for block in blocks])
    # 48 bits: a spreadsheet keeps only 15 digits.
    short: Array = seeds[deals.start % size :][: len(deals)] >> np.uint64(16)
    return short


def game_seeds(seed: int, deals: range, purpose: str, seats: int, own: str | None) -> Array:
    """The seed of each game: of each deal, once for each seat.

    A user's code could carry a hand from one seat to the next. So where it plays, `own` names the
    match, and each game is dealt anew, unlike any game of another match.
    """
    if own is None:
        return np.repeat(deal_seeds(seed, deals, purpose), seats)
    series = (f"{purpose} {own} rotation {rotation}" for rotation in range(seats))
    return np.stack([deal_seeds(seed, deals, each) for each in series], axis=1).ravel()


def rotated(lineups: Array) -> Array:
    """The seating of each game: `lineups[deal]` as it is, then moved on one seat, and so on."""
    seats = lineups.shape[1]
    places = (np.arange(seats) - np.arange(seats)[:, None]) % seats
    return lineups[:, places].reshape(-1, seats)


def dealt_games(game_spec: GameSpec, seeds: Array, history: bool) -> StateBatch:
    state_batch = StateBatch(game_spec, len(seeds), history)
    state_batch.seed(seeds)
    state_batch.deal(state_batch.rows)
    return state_batch


def need_history(agents: Sequence[Agent]) -> bool:
    return any(agent.needs_history for agent in agents)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How a batch's games went, with one row a game."""

    shares: Array  # [game, seat]
    scores: Array  # [game, seat]
    first_player: Array
    ending: Array
    steps: Array
    luck: Array | None = None  # [game, seat]: the part of each share, where it is measured

    @classmethod
    def of(cls, games: StateBatch) -> "Outcomes":
        """A truncated game goes to the seats that its game names."""
        results, shares = games.results(games.rows), games.adjudicated_shares(games.rows)
        first_player = results["turn_order"][:, 0]
        return cls(shares, results["scores"], first_player, games.endings.copy(), results["steps"])

    def equals(self, other: "Outcomes") -> bool:
        theirs = other.arrays()
        return all(
            np.allclose(each, theirs.get(key, np.nan)) for key, each in self.arrays().items()
        )

    def arrays(self) -> dict[str, Array]:
        return {name: array for name, array in vars(self).items() if array is not None}

    @property
    def forfeited(self) -> Array:
        """`[game, seat]`: whether the seat lost by a forfeit, which all the others win."""
        lost: Array = (self.ending == Status.FORFEIT)[:, None] & (self.shares == 0)
        return lost


def by_deal(shares: Array, seated: Array) -> Array:
    """For each deal, the mean over its games of the shares that `seated[game, seat]` marks."""
    means: Array = (shares * seated).sum(axis=1).reshape(-1, shares.shape[1]).mean(axis=1)
    return means


def versus(
    env: object, agent: AgentLike, opponent: AgentLike, *, games: int = 1000, seed: int = 0
) -> WinShare:
    """The win share of one agent against a table of another, played in this process.

    `env` is an env of any kind or a batch. `games` is rounded up to a multiple of the seats. No
    training, arena or benchmark plays these deals.
    """
    game_spec, seed = game_spec_of(env), checked_seed(seed)
    seats, deals = game_spec.num_players, deals_for(games, game_spec.num_players)
    agent_seeds = spread_seed(seed, 2, "versus agents").tolist()
    agents = [load(agent, game_spec, agent_seeds[0]), load(opponent, game_spec, agent_seeds[1])]
    # With the sides swapped, a user's object gets other deals too.
    users = [each.label if each.runs_users_code else None for each in agents]
    sides = users if all(users) else [each is not None for each in users]
    sample, own = Sample([(0, 0), (0, 1)], [1, 1], seats), str(sides) if any(users) else None
    for first in range(0, deals, MOST_DEALS_AT_ONCE):
        some = range(deals)[first : first + MOST_DEALS_AT_ONCE]
        seeds = game_seeds(seed, some, "versus", seats, own)
        batch = dealt_games(game_spec, seeds, need_history(agents))
        seating = rotated(np.tile(np.minimum(np.arange(seats), 1), (len(some), 1)))
        play_seats(batch, agents, seating, batch.rows)
        shares = batch.adjudicated_shares(batch.rows)
        sample.add(np.stack([by_deal(shares, seating == side) for side in (0, 1)], axis=1))
    return sample.win_share(0, 1 / seats)
