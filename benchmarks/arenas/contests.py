"""The plan of any matches: who meets whom on which deals, cut into chunks."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.search.agent import SEARCH_VERSION
from vexzoo.benchmarks.arenas.entrants import Entrant, Member
from vexzoo.benchmarks.arenas.luck import LuckMeter
from vexzoo.envs.common.validation import checked_count, require
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

MOST_GAMES = 10**9  # in one match
MOST_DEALS_AT_ONCE = 256
# Chunks depend on the number of deals alone, as agents are seeded afresh for each.
_CHUNKS_PER_MATCH = 32
_FEWEST_DEALS_PER_CHUNK = 4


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


@dataclass(frozen=True)
class Match:
    lineup: tuple[int, ...]  # the entrant in each seat, before the table is rotated
    reported: tuple[int, ...]  # the entrants whose results are listed: each has one seat


def round_robin(entrants: int, seats: int) -> list[Match]:
    """Each entrant against a table of each other. With two seats, both ways are one match."""
    if seats == 2:
        return [Match(pair, pair) for pair in itertools.combinations(range(entrants), 2)]
    return [alone_against(*pair, seats) for pair in itertools.permutations(range(entrants), 2)]


def alone_against(entrant: int, opponent: int, seats: int) -> Match:
    return Match((entrant, *[opponent] * (seats - 1)), (entrant,))


@dataclass(frozen=True, eq=False)
class Contest:
    """Matches under one set of rules. Those without a user's code are all on the same deals."""

    setting: str  # names the rules in tables
    game_spec: GameSpec
    entrants: Sequence[Entrant]
    matches: Sequence[Match]
    deals: int
    seed: int
    purpose: str  # contests with different purposes share no deals
    luck_meter: LuckMeter | None = None
    part: str = ""  # tells it from other contests of its setting and purpose
    chunk_deals: int | None = None  # by default a match has about 32 chunks
    # Contests like this one but for the set or the lineup. They play its stretches in turn.
    tables: Sequence["Contest"] = ()

    def __post_init__(self) -> None:
        for entrant in self.entrants:
            least = len(entrant.members) * self.game_spec.num_players
            require(
                self.deals >= len(entrant.members),
                f"each seed of {entrant.label} needs a deal: ask for at least {least} games",
            )

    @property
    def games(self) -> int:
        return self.deals * self.game_spec.num_players * len(self.matches)

    @property
    def chunks(self) -> int:
        return len(self._starts) * len(self.matches)

    @property
    def _starts(self) -> range:
        size = self.chunk_deals or max(self.deals // _CHUNKS_PER_MATCH, _FEWEST_DEALS_PER_CHUNK)
        return range(0, self.deals, min(size, MOST_DEALS_AT_ONCE))

    def stretches(self) -> Iterator[range]:
        """The deals, in the pieces that are played as one batch."""
        starts = self._starts
        return (range(self.deals)[first : first + starts.step] for first in starts)

    def members(self, deals: range) -> Array:
        """`[entrant, deal]`: which of its training seeds plays. They take turns."""
        counts = np.array([len(entrant.members) for entrant in self.entrants])[:, None]
        # Each such entrant skips on at a pace of its own, so that its seeds meet all of another's.
        paces = np.cumsum(counts > 1)[:, None] - 1
        numbers = np.array(deals)
        members: Array = (numbers + paces * (numbers // counts)) % counts
        return members

    def member_rows(self) -> list[dict[str, Any]]:
        """Exactly who played. A stand-in of `reduce_variance` has no label."""
        members: list[tuple[str | None, Member]]
        members = [(each.label, member) for each in self.entrants for member in each.members]
        members += [] if self.luck_meter is None else [(None, self.luck_meter.member)]
        return [
            {"setting": self.setting, "agent": label, "description": member.description}
            | {"fingerprint": member.fingerprint}
            for label, member in members
        ]

    def rules(self) -> dict[str, Any]:
        """All that the results depend on, beside the entrants and the deals."""
        game = self.game_spec.game
        heuristic = game.load_heuristic().version if game.has_heuristic else None
        versions: dict[str, Any] = {
            "heuristic_version": heuristic,
            "search_version": SEARCH_VERSION,
        }
        luck = {} if self.luck_meter is None else {"reduce_variance": self.luck_meter.facts()}
        hashes = list(dict.fromkeys(each.game_spec.identity()["set_hash"] for each in self.tables))
        versions |= {"set_hashes": hashes} if len(hashes) > 1 else {}
        return {"setting": self.setting, "rules": self.game_spec.identity(), **versions, **luck}


@dataclass(frozen=True)
class Chunk:
    """Some deals of one match: what a worker plays at once, and what is stored."""

    contest: Contest
    contest_number: int
    match_number: int
    deals: range
    shares_deals: bool  # whether each deal is played from every seat; see `seeds`

    @property
    def match(self) -> Match:
        return self.contest.matches[self.match_number]

    @property
    def games(self) -> int:
        return len(self.deals) * self.contest.game_spec.num_players

    def name(self, game: int | None = None) -> str:
        """For files: of the chunk, or of one of its games."""
        start = f"{self.contest_number}-{self.match_number}"
        if game is None:
            return f"{start}-{self.deals.start}"
        deal, rotation = divmod(game, self.contest.game_spec.num_players)
        return f"{start}-{self.deals[deal]}-{rotation}"

    def seeds(self) -> Array:
        """The seed of each game: of each deal, once for each seat.

        A user's code could carry a hand from one seat to the next. So where it plays, each game is
        dealt anew, unlike any game of another match.
        """
        contest, lineup = self.contest, self.match.lineup
        if self.shares_deals:
            return np.repeat(deal_seeds(contest.seed, self.deals, contest.purpose), len(lineup))
        users = [contest.entrants[each].runs_users_code for each in lineup]
        own = f"{contest.purpose} {contest.setting} {contest.part} {lineup} {users} rotation"
        series = [deal_seeds(contest.seed, self.deals, f"{own} {n}") for n in range(len(lineup))]
        return np.stack(series, axis=1).ravel()

    def seating(self) -> tuple[Array, Array]:
        """`[game, seat]`: the entrant, and which of its training seeds.

        Each deal has the lineup as it is, then moved on one seat, and so on.
        """
        seats = np.arange(len(self.match.lineup))
        rotations = np.array(self.match.lineup)[(seats - seats[:, None]) % len(seats)]
        members = self.contest.members(self.deals).T[:, rotations]
        return np.tile(rotations, (len(self.deals), 1)), members.reshape(-1, len(seats))


def chunks_on(contest: Contest, number: int, deals: range) -> list[Chunk]:
    if contest.tables:
        contest = contest.tables[deals.start // contest._starts.step % len(contest.tables)]
    users = {index for index, each in enumerate(contest.entrants) if each.runs_users_code}
    return [
        Chunk(contest, number, index, deals, users.isdisjoint(match.lineup))
        for index, match in enumerate(contest.matches)
    ]


def all_chunks(contests: Sequence[Contest]) -> Iterator[Chunk]:
    for number, contest in enumerate(contests):
        for deals in contest.stretches():
            yield from chunks_on(contest, number, deals)
