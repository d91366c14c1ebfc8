"""A contest's figures, summed up stretch by stretch."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from vexzoo.benchmarks.arenas.contests import Chunk, Contest, chunks_on
from vexzoo.benchmarks.arenas.playing import Played
from vexzoo.benchmarks.arenas.results import MatchResult, payoffs_of
from vexzoo.benchmarks.stats.control_variates import ControlVariate
from vexzoo.benchmarks.stats.intervals import Sample, t_quantile
from vexzoo.benchmarks.stats.nash import nash_averaging
from vexzoo.benchmarks.stats.ratings import fit_ratings
from vexzoo.envs.core.spec.records import Array, Status


def _by_deal(shares: Array, seated: Array) -> Array:
    """For each deal, the mean over its games of the shares that `seated[game, seat]` marks."""
    means: Array = (shares * seated).sum(axis=1).reshape(-1, shares.shape[1]).mean(axis=1)
    return means


class Tally:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        self._seats = seats = contest.game_spec.num_players
        self._sides = [
            (number, entrant)
            for number, match in enumerate(contest.matches)
            for entrant in dict.fromkeys(match.lineup)
        ]
        seeds = [len(entrant.members) for entrant in contest.entrants]
        self._sample = self._plain = Sample(self._sides, seeds, seats)
        if contest.luck_meter is not None:  # the shares that are reported are those without luck
            self._sample = Sample(self._sides, seeds, seats, contest.luck_meter.playouts)
        self._control = ControlVariate(np.array(self._sides)[:, 0])
        # By side, summed over its games.
        self._scores, self._squared_shares = np.zeros((2, len(self._sides)))
        self._steps, self._truncated = np.zeros((2, len(self._sides)))
        self._forfeits, self._opponent_forfeits = np.zeros((2, len(self._sides)))
        self._won_by_turn, self._sat_by_turn = np.zeros((2, len(self._sides), seats))
        self._answers = np.zeros((len(self._sides), 2), np.int64)
        self.timing = np.zeros((len(contest.entrants), 2))
        self._first_errors: dict[int, str] = {}  # by side

    def add_all(self, play: Callable[[Chunk], Played], contest_number: int = 0) -> None:
        """Go through the contest. If `play` raises an error, the earlier stretches stay counted."""
        for deals in self.contest.stretches():
            chunks = chunks_on(self.contest, contest_number, deals)
            self._add([(chunk, play(chunk)) for chunk in chunks])

    @property
    def games(self) -> int:
        """Of each match, so far."""
        return self._sample.games

    def _add(self, stretch: Sequence[tuple[Chunk, Played]]) -> None:
        """Add the same deals of every match, in the order of the matches."""
        shares, luck = [], []
        for side, (match, entrant) in enumerate(self._sides):
            chunk, played = stretch[match]
            entrant = chunk.match.lineup[self.contest.matches[match].lineup.index(entrant)]
            outcomes, seated = played.outcomes, chunk.seating()[0] == entrant
            turn = (np.arange(self._seats) - outcomes.first_player[:, None]) % self._seats
            shares.append(_by_deal(outcomes.shares, seated))
            if outcomes.luck is not None:
                luck.append(_by_deal(outcomes.luck, seated))
            self._scores[side] += outcomes.scores[seated].sum()
            self._squared_shares[side] += np.square(outcomes.shares[seated]).sum()
            self._answers[side] += played.answers[entrant]
            self._steps[side] += outcomes.steps.sum()
            self._truncated[side] += (outcomes.ending == Status.TRUNCATED).sum()
            self._forfeits[side] += outcomes.forfeited[seated].sum()
            self._opponent_forfeits[side] += outcomes.forfeited[~seated].sum()
            for game in np.flatnonzero((outcomes.forfeited & seated).any(axis=1))[:1].tolist():
                self._first_errors.setdefault(side, played.errors[game])
            np.add.at(self._won_by_turn[side], turn[seated], outcomes.shares[seated])
            np.add.at(self._sat_by_turn[side], turn[seated], 1)
        plain, members = np.stack(shares, axis=1), self.contest.members(stretch[0][0].deals)
        self._plain.add(plain, members)
        if luck:
            self._sample.add(self._control.adjusted(plain, np.stack(luck, axis=1)), members)
        for _, played in stretch:
            self.timing += played.timing

    def matches(self) -> list[MatchResult]:
        """A row for each reported side of each match."""
        return [
            self._row(side)
            for side, (match, entrant) in enumerate(self._sides)
            if entrant in self.contest.matches[match].reported
        ]

    def _row(self, side: int) -> MatchResult:
        contest, sample = self.contest, self._sample
        match, entrant = self._sides[side]
        lineup = contest.matches[match].lineup
        after = lineup.index(entrant) + 1
        opponents = [contest.entrants[each] for each in lineup[after:] + lineup[: after - 1]]
        if len({table.matches[match] for table in contest.tables}) > 1:
            opponents = [each for each in contest.entrants if each is not contest.entrants[entrant]]
        several = len(contest.entrants[entrant].members) > 1
        by_turn = zip(self._won_by_turn[side], self._sat_by_turn[side], strict=True)
        return MatchResult(
            setting=contest.setting,
            match=match,
            agent=contest.entrants[entrant].label,
            label=contest.entrants[entrant].own_label,
            opponents=[each.label for each in opponents],
            opponent_labels=[each.own_label for each in opponents],
            deals=sample.deals,
            mean_score=self._scores[side] / sample.games,
            mean_steps=self._steps[side] / sample.games,
            truncated=int(self._truncated[side]),
            forfeits=int(self._forfeits[side]),
            opponent_forfeits=int(self._opponent_forfeits[side]),
            answers=int(self._answers[side, 0]),
            bad_answers=int(self._answers[side, 1]),
            first_error=self._first_errors.get(side),
            by_turn_order=[won / sat if sat else None for won, sat in by_turn],
            by_seed=sample.seed_means(entrant)[:, side].tolist() if several else None,
            variance_ratio=self._variance_ratio(side),
            **asdict(sample.win_share(side, 1 / self._seats)),
            **self._plain_figures(side),
        )

    def _plain_figures(self, side: int) -> dict[str, Any]:
        """Beside a share without its luck: the one with it, and how many times more that varies."""
        if self._sample is self._plain:
            return {}
        won, left = self._plain.win_share(side, 1 / self._seats), self._sample.deal_variance(side)
        return {
            "plain_share": won.share,
            "plain_low": won.low,
            "plain_high": won.high,
            "variance_reduction": self._plain.deal_variance(side) / left if left > 1e-12 else None,
        }

    def _variance_ratio(self, side: int) -> float | None:
        """How many times more games the same precision would take with a new deal for each."""
        of_a_game = self._squared_shares[side] / self._plain.games - self._plain.means[side] ** 2
        of_a_deal = self._plain.deal_variance(side)
        return float(of_a_game / self._seats / of_a_deal) if of_a_deal > 1e-12 else None

    def ratings(self, anchor: int | None) -> list[dict[str, Any]]:
        """A row for each entrant, the best first."""
        contest, sample = self.contest, self._sample
        count = len(contest.entrants)
        seats = np.array([np.bincount(match.lineup, minlength=count) for match in contest.matches])
        matches, entrants = np.array(self._sides).T
        wins = np.zeros(seats.shape)
        wins[matches, entrants] = sample.means.clip(0, 1) * sample.games
        ratings, slopes = fit_ratings(seats, wins, anchor)
        rows = []
        for entrant in np.argsort(-ratings.round(6), kind="stable"):
            # Near the fit a rating is a weighted sum of the shares, whose spread is known.
            variance, degrees = sample.spread(slopes[entrant, entrants] * sample.games)
            rating, half = ratings[entrant], t_quantile(degrees) * variance**0.5
            figures = {"rating": rating, "low": rating - half, "high": rating + half}
            # Rounded, as the last digits depend on the machine's linear algebra.
            rounded = {key: round(float(value), 3) + 0.0 for key, value in figures.items()}
            rows.append({"setting": contest.setting} | contest.entrants[entrant].names() | rounded)
        return rows

    def nash_averages(self) -> list[dict[str, Any]]:
        """A row for each entrant, in a game of two players."""
        if self._seats != 2:
            return []
        contest = self.contest
        weights, averages = np.round(nash_averaging(payoffs_of(self.matches())), 6) + 0.0
        return [
            {"setting": contest.setting, **entrant.names(), "weight": weight, "average": average}
            for entrant, weight, average in zip(contest.entrants, weights, averages, strict=True)
        ]
