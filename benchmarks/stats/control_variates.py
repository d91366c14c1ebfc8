"""Subtracting luck from shares, as far as earlier deals have shown that to help."""

import numpy as np

from vexzoo.envs.core.spec.records import Array

_ASSUMED_VARIANCE = 0.25  # as of a few imagined deals, in which all of the luck was real


class ControlVariate:
    """For the sides of several matches. `matches[side]` is the number of its match.

    The weight of the luck is the slope of the shares on it, between 0 and 1. It comes from earlier
    deals alone, as one that the same deals had fitted would bias the mean. All sides of a match get
    the same one, so their shares still add up to 1.
    """

    def __init__(self, matches: Array) -> None:
        self._matches, self._deals = matches, 0
        self._shares, self._luck, self._products, self._squares = np.zeros((4, len(matches)))

    def adjusted(self, shares: Array, luck: Array) -> Array:
        """`shares[deal, side]` without their luck, whose mean is 0. It then learns from them."""
        adjusted: Array = shares - self._weights() * luck
        self._deals += len(shares)
        self._shares += shares.sum(axis=0)
        self._luck += luck.sum(axis=0)
        self._products += (shares * luck).sum(axis=0)
        self._squares += np.square(luck).sum(axis=0)
        return adjusted

    def _weights(self) -> Array:
        mean_luck = self._luck / max(1, self._deals)
        covariance, variance = (
            np.bincount(self._matches, sums) + _ASSUMED_VARIANCE
            for sums in (
                self._products - self._shares * mean_luck,
                self._squares - self._luck * mean_luck,
            )
        )
        weights: Array = (covariance / variance).clip(0, 1)[self._matches]
        return weights
