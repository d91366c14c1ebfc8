"""Ratings on the Elo scale, fitted to all the games at once.

In the model a seat wins with a chance in proportion to 10 ** (rating / 400). For two seats that
is Bradley and Terry's model, and for more it is Luce's.
"""

import math

import numpy as np

from vexzoo.envs.core.spec.records import Array

ELO = 400 / math.log(10)
_MOST_ROUNDS = 200


def fit_ratings(seats: Array, wins: Array, anchor: int | None = None) -> tuple[Array, Array]:
    """Each entrant's rating, and `[i, j]`: how far one more win of entrant j moves entrant i's.

    `seats[match, entrant]` is the number of seats that it had in each game of the match, and
    `wins[match, entrant]` the sum of those seats' shares. The mean rating is 0, or the `anchor`'s.
    """
    seats = np.asarray(seats, np.float64)
    # One imagined draw per match keeps the rating of an entrant who never wins finite.
    wins = wins + seats / seats.sum(axis=1, keepdims=True)
    games = wins.sum(axis=1, keepdims=True)
    count = seats.shape[1]
    strengths = np.zeros(count)
    for _ in range(_MOST_ROUNDS):
        chances = seats * np.exp(strengths)
        chances /= chances.sum(axis=1, keepdims=True)
        expected = games * chances
        information = np.diag(expected.sum(axis=0)) - expected.T @ chances
        slopes = np.linalg.pinv(information, rcond=1e-10, hermitian=True)
        step = slopes @ (wins - expected).sum(axis=0)
        strengths += step / max(1.0, np.abs(step).max())  # Newton's, kept from overshooting
        if np.abs(step).max() < 1e-10:
            break
    origin = np.full(count, 1 / count) if anchor is None else np.eye(count)[anchor]
    return ELO * (strengths - origin @ strengths), ELO * (slopes - origin @ slopes)
