"""95% intervals over deals and over training seeds, from sums that do not grow with the games."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vexzoo.envs.core.spec.records import Array


def t_quantile(degrees: float) -> float:
    """Student's 97.5% point, for degrees of freedom that are rounded down to at least 1."""
    from scipy.special import stdtrit  # only now, which keeps start-up short

    return float(stdtrit(max(1, math.floor(degrees + 1e-9)), 0.975))


def wilson(share: float, games: float, quantile: float) -> tuple[float, float]:
    """The score interval for a share of so many independent games. It stays within 0 to 1."""
    pull = quantile**2 / games
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * max(0.0, share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))


@dataclass(frozen=True)
class WinShare:
    """An agent's share of the wins, from 0 to 1.

    Attributes:
        share: The mean over the games. Each of k joint winners gets 1/k of a game.
        low: The lower end of its 95% interval.
        high: The upper end of that interval.
        fair: The share that each of equal agents would get: 1 over the number of seats.
        games: The number of games played.
    """

    share: float
    low: float
    high: float
    fair: float
    games: int

    def win_share(self) -> "WinShare":
        """These five figures alone, without those that a subclass adds."""
        return WinShare(self.share, self.low, self.high, self.fair, self.games)

    def percent(self) -> str:
        """The share and its interval as text, as in `52.5 (48.1–56.9)`."""
        return f"{100 * self.share:.1f} ({100 * self.low:.1f}–{100 * self.high:.1f})"


def _of_method(share: float, games: int, fair: float, variance: float, degrees: float) -> WinShare:
    """With Wilson's interval, for as many independent games as have this variance."""
    effective_games = share * (1 - share) / variance if 0 < share < 1 else games
    return WinShare(share, *wilson(share, effective_games, t_quantile(degrees)), fair, games)


class Spread(NamedTuple):
    """How precise the mean share of some training seeds is."""

    of_games: float  # its variance if all the seeds were equally strong
    of_seeds: float  # its variance as their shares show it, which has the games' luck in it too
    degrees: float  # of freedom, of the latter

    @classmethod
    def over(cls, by_seed: Sequence[float] | Array, of_games: float) -> "Spread":
        if len(by_seed) == 1:
            return cls(of_games, of_games, math.inf)
        return cls(of_games, float(np.var(by_seed, ddof=1)) / len(by_seed), len(by_seed) - 1)

    @property
    def variance(self) -> float:
        """Seeds can agree by luck, but their mean is never more precise than its games make it."""
        return max(self.of_games, self.of_seeds)


def spread_of(seeds: Sequence[WinShare]) -> Spread:
    of_games = sum(((each.high - each.low) / 2 / t_quantile(1e6)) ** 2 for each in seeds)
    return Spread.over([each.share for each in seeds], of_games / len(seeds) ** 2)


def over_seeds(seeds: Sequence[WinShare]) -> WinShare:
    """The share of a method, from those of its training seeds, by the same rule as in an arena."""
    first = seeds[0]
    if len(seeds) == 1:
        return first.win_share()
    share, games = float(np.mean([each.share for each in seeds])), sum(e.games for e in seeds)
    return _of_method(share, games, first.fair, spread_of(seeds).variance, len(seeds) - 1)


def difference_interval(difference: float, *spreads: Spread) -> tuple[float, float]:
    """Welch's interval over the seeds of two methods, or that of their games if it is wider."""
    from scipy.special import stdtrit

    half = t_quantile(1e6) * math.sqrt(sum(each.of_games for each in spreads))
    if denominator := sum(each.of_seeds**2 / each.degrees for each in spreads):
        variance = sum(each.of_seeds for each in spreads)
        half = max(half, float(stdtrit(variance**2 / denominator, 0.975)) * math.sqrt(variance))
    return max(-1.0, difference - half), min(1.0, difference + half)


class Sample:
    """The win shares of several sides, deal by deal. A side is one entrant in one match.

    `sides` are pairs (match, entrant), and `seeds[entrant]` is its number of training seeds.
    Shares without their luck can be as precise as a mean of so many `playouts`.
    """

    def __init__(
        self,
        sides: Sequence[tuple[int, int]],
        seeds: Sequence[int],
        games_per_deal: int,
        playouts: int = 1,
    ) -> None:
        matches, entrants = np.array(sides).T
        self._same_match = matches[:, None] == matches
        self._games_per_deal, self._playouts = games_per_deal, playouts
        self.deals = 0
        self._sums = np.zeros(len(sides))
        self._products = np.zeros((len(sides), len(sides)))
        several = [entrant for entrant, count in enumerate(seeds) if count > 1]
        self._meets = {each: np.isin(matches, matches[entrants == each]) for each in several}
        self._seed_sums = {each: np.zeros((seeds[each], len(sides))) for each in several}
        self._seed_deals = {each: np.zeros(seeds[each]) for each in several}

    def add(self, shares: Array, members: Sequence[Array] | Array = ()) -> None:
        """Add `shares[deal, side]`. `members[entrant][deal]` is the training seed that played."""
        vars(self).pop("_covariance", None)
        self.deals += len(shares)
        self._sums += shares.sum(axis=0)
        # Not `@`: the order in which BLAS adds depends on its threads.
        self._products += np.einsum("di,dj->ij", shares, shares)
        for entrant, sums in self._seed_sums.items():
            np.add.at(sums, members[entrant], shares)
            np.add.at(self._seed_deals[entrant], members[entrant], 1)

    @property
    def games(self) -> int:
        return self.deals * self._games_per_deal

    @property
    def means(self) -> Array:
        return self._sums / self.deals

    def seed_means(self, entrant: int) -> Array:
        """`[seed, side]`: the mean shares on the deals that each of an entrant's seeds played."""
        means: Array = self._seed_sums[entrant] / self._seed_deals[entrant][:, None]
        return means

    def deal_variance(self, side: int) -> float:
        return float(self._products[side, side] / self.deals - self.means[side] ** 2)

    def _smoothed_means(self) -> Array:
        sides = self._same_match.sum(axis=1)
        means: Array = (self.means.clip(0, 1) * self.games + 0.5) / (self.games + 0.5 * sides)
        return means

    @functools.cached_property
    def _covariance(self) -> Array:
        """Of the means. One imagined deal of independent games keeps it from being zero."""
        means, smoothed = self.means, self._smoothed_means()
        measured = (self._products / self.deals - np.outer(means, means)) / max(1, self.deals - 1)
        independent = self._same_match * (np.diag(smoothed) - np.outer(smoothed, smoothed))
        # A side that won all its games or none, or nearly so, says little of how deals differ.
        rare_wins = np.minimum(means, 1 - means).clip(0) * self.games
        weight = np.minimum(1 + rare_wins**2, self.deals) ** -0.5
        imagined = np.outer(weight, weight) * independent / (self.games * self._playouts)
        covariance: Array = measured + imagined
        return covariance

    def _variance(self, weights: Array) -> float:
        """Of `weights @ means`, from the deals alone."""
        (used,) = weights.nonzero()  # a share uses one side, of thousands in a large arena
        return float(weights[used] @ self._covariance[np.ix_(used, used)] @ weights[used])

    def spread(self, weights: Array) -> tuple[float, float]:
        """The variance of `weights @ means`, and its degrees of freedom."""
        variance = max(0.0, self._variance(weights))
        denominator = []  # the terms of Satterthwaite's formula
        for entrant, meets in self._meets.items():
            own = weights * meets
            by_seed = self.seed_means(entrant) @ own
            # The seeds played different deals, so their spread has the deals' luck in it already.
            of_deals = self._variance(own)
            between = Spread.over(by_seed, of_deals).variance
            variance += between - of_deals
            denominator.append(between**2 / (len(by_seed) - 1))
        degrees = self.deals - 1.0
        if sum(denominator) > 0:
            fewest = min(len(deals) for deals in self._seed_deals.values()) - 1
            degrees = min(degrees, max(fewest, variance**2 / sum(denominator)))
        return variance, degrees

    def win_share(self, side: int, fair: float) -> WinShare:
        share, smoothed = float(self.means[side]), float(self._smoothed_means()[side])
        variance, degrees = self.spread(np.eye(1, len(self._sums), side)[0])
        if 0 < share < 1 and any(meets[side] for meets in self._meets.values()):
            return _of_method(share, self.games, fair, variance, degrees)
        # A share without its luck is unbiased, so it can lie outside what its interval can.
        games = smoothed * (1 - smoothed) / variance
        ends = wilson(min(max(share, 0.0), 1.0), games, t_quantile(degrees))
        return WinShare(share, *ends, fair, self.games)
