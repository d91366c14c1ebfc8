"""The plan of an arena: who meets whom on which deals, cut into chunks."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.search.agent import SEARCH_VERSION
from vexzoo.benchmarks.arenas.entrants import Entrant, Member
from vexzoo.benchmarks.arenas.luck import LuckMeter
from vexzoo.benchmarks.arenas.matches import MOST_DEALS_AT_ONCE, game_seeds, rotated
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

# Chunks depend on the number of deals alone, as agents are seeded afresh for each.
_CHUNKS_A_MATCH = 32
_FEWEST_DEALS_A_CHUNK = 4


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
    luck_meter: LuckMeter | None
    part: str = ""  # tells it from other contests of its setting and purpose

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
        size = min(max(self.deals // _CHUNKS_A_MATCH, _FEWEST_DEALS_A_CHUNK), MOST_DEALS_AT_ONCE)
        return range(0, self.deals, size)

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
        versions = {"heuristic_version": heuristic, "search_version": SEARCH_VERSION}
        luck = {} if self.luck_meter is None else {"reduce_variance": self.luck_meter.facts()}
        return {"setting": self.setting, "rules": self.game_spec.identity(), **versions, **luck}


@dataclass(frozen=True)
class Chunk:
    """Some deals of one match: what a worker plays at once, and what is stored."""

    contest: Contest
    contest_number: int
    match_number: int
    deals: range
    shares_deals: bool  # whether each deal is played from every seat; see `game_seeds`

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
        contest, lineup = self.contest, self.match.lineup
        users = [contest.entrants[each].runs_users_code for each in lineup]
        own = None if self.shares_deals else f"{contest.setting} {contest.part} {lineup} {users}"
        return game_seeds(contest.seed, self.deals, contest.purpose, len(lineup), own)

    def seating(self) -> tuple[Array, Array]:
        """`[game, seat]`: the entrant, and which of its training seeds."""
        lineup = list(self.match.lineup)
        entrants = rotated(np.tile(lineup, (len(self.deals), 1)))
        return entrants, rotated(self.contest.members(self.deals)[lineup].T)


def chunks_on(contest: Contest, number: int, deals: range) -> list[Chunk]:
    users = {index for index, each in enumerate(contest.entrants) if each.runs_users_code}
    return [
        Chunk(contest, number, index, deals, users.isdisjoint(match.lineup))
        for index, match in enumerate(contest.matches)
    ]


def all_chunks(contests: Sequence[Contest]) -> Iterator[Chunk]:
    for number, contest in enumerate(contests):
        for deals in contest.stretches():
            yield from chunks_on(contest, number, deals)
