"""The plan of an arena: who meets whom on which deals, cut into chunks."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.search.agent import SEARCH_VERSION
from vexzoo.benchmarks.arenas.entrants import Entrant
from vexzoo.benchmarks.arenas.luck import LuckMeter
from vexzoo.benchmarks.arenas.matches import MOST_DEALS_AT_ONCE, deal_seeds, rotated
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

# Chunks depend on the number of deals alone, as agents are seeded afresh for each.
_CHUNKS_A_MATCH = 32
_FEWEST_DEALS_A_CHUNK = 4

# A truncated game goes to the seats that its game names, or is a draw among all.
ADJUDICATE, DRAW = TRUNCATIONS = "adjudicate", "draw"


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
    """Matches under one set of rules, all on the same deals."""

    setting: str  # names the rules in tables
    game_spec: GameSpec
    entrants: Sequence[Entrant]
    matches: Sequence[Match]
    deals: int
    seed: int
    purpose: str  # contests with different purposes share no deals
    truncation: str
    luck_meter: LuckMeter | None

    def __post_init__(self) -> None:
        for entrant in self.entrants:
            least = len(entrant.members) * self.game_spec.num_players
            require(
                self.deals >= len(entrant.members),
                f"each seed of {entrant.label} needs a deal: ask for at least {least} games",
            )

    @property
    def adjudicates(self) -> bool:
        return self.truncation == ADJUDICATE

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

    def rules(self) -> dict[str, Any]:
        """All that the results depend on, beside the entrants and the deals."""
        game = self.game_spec.game
        heuristic = game.load_heuristic().version if game.has_heuristic else None
        search = SEARCH_VERSION if self.adjudicates else 1
        versions = {"heuristic_version": heuristic, "search_version": search}
        luck = {} if self.luck_meter is None else {"reduce_variance": self.luck_meter.facts()}
        return {"setting": self.setting, "rules": self.game_spec.identity(), **versions, **luck}


@dataclass(frozen=True)
class Chunk:
    """Some deals of one match: what a worker plays at once, and what is stored."""

    contest: Contest
    contest_number: int
    match_number: int
    deals: range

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
        return deal_seeds(self.contest.seed, self.deals, self.contest.purpose)

    def seating(self) -> tuple[Array, Array]:
        """`[game, seat]`: the entrant, and which of its training seeds."""
        lineup = list(self.match.lineup)
        entrants = rotated(np.tile(lineup, (len(self.deals), 1)))
        return entrants, rotated(self.contest.members(self.deals)[lineup].T)


def chunks_on(contest: Contest, number: int, deals: range) -> list[Chunk]:
    return [Chunk(contest, number, match, deals) for match in range(len(contest.matches))]


def all_chunks(contests: Sequence[Contest]) -> Iterator[Chunk]:
    for number, contest in enumerate(contests):
        for deals in contest.stretches():
            yield from chunks_on(contest, number, deals)
