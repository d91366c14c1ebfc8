"""Nash averaging (Balduzzi, Tuyls, Perolat and Graepel, 2018), for games of two players."""

from typing import NamedTuple

import numpy as np

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require

_MOST_AGENTS = 1000
_TOLERANCE = 1e-9


class NashAverages(NamedTuple):
    weights: Array  # the mix of the agents that none of them beats
    averages: Array  # each agent's win share against that mix: 1/2 at best


def nash_averaging(payoffs: Array) -> NashAverages:
    """Judge agents against the best mix of them, which copies of an agent cannot tilt.

    Args:
        payoffs: `[agents, agents]`: the win share of i against j, as from `payoff_matrix`.

    Returns:
        The named pair `weights` and `averages`, each float64 `[agents]`. The weights are the mix
        that no agent beats; of several such, the one with the most entropy, so that copies share
        their weight evenly. The averages are the agents' win shares against that mix.
    """
    advantages = _advantages(payoffs)
    weights = _evenest(advantages, _widest_equilibrium(advantages))
    return NashAverages(weights, 0.5 + advantages @ weights)


def _advantages(payoffs: Array) -> Array:
    """How far each share is above a half."""
    problem = f"payoffs are a square array of up to {_MOST_AGENTS:,} agents' win shares"
    try:
        require(0 < len(payoffs) <= _MOST_AGENTS, problem)
        shares = np.array(payoffs, np.float64)
        require(shares.shape == (len(shares),) * 2 and (abs(shares - 0.5) <= 0.5).all(), problem)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{problem}, not {quoted(payoffs)}") from None
    require(
        np.allclose(shares + shares.T, 1, rtol=0, atol=1e-6),
        "Nash averaging is for two players, whose shares [i, j] and [j, i] add up to 1",
    )
    advantages: Array = (shares - shares.T) / 2
    return advantages


def _widest_equilibrium(advantages: Array) -> Array:
    """An equilibrium that uses every agent that any equilibrium uses.

    In such a one each agent either has weight or loses to the mix, so the linear program raises
    the least of the sums of weight and loss.
    """
    from scipy.optimize import linprog  # only now, which keeps start-up short

    count = len(advantages)
    nobody_wins = np.c_[advantages, np.zeros(count)]
    least_sum = np.c_[advantages - np.eye(count), np.ones(count)]
    solved = linprog(
        np.r_[np.zeros(count), -1],
        A_ub=np.r_[nobody_wins, least_sum],
        b_ub=np.zeros(2 * count),
        A_eq=[np.r_[np.ones(count), 0]],
        b_eq=[1],
    )
    weights = solved.x[:count]
    weights[weights <= np.maximum(0, -advantages @ weights)] = 0
    normalised: Array = weights / weights.sum()
    return normalised


def _evenest(advantages: Array, widest: Array) -> Array:
    """The equilibrium with the most entropy."""
    from scipy.linalg import null_space
    from scipy.optimize import LinearConstraint, minimize

    used = widest > 0
    # Along these directions the weights still add up to 1, and all who are in use still draw.
    level = np.r_[advantages[np.ix_(used, used)], np.ones((1, used.sum()))]
    free = null_space(level, rcond=_TOLERANCE)
    if free.shape[1] == 0:
        return widest
    directions = np.zeros((len(widest), free.shape[1]))
    directions[used] = free

    def negative_entropy(step: Array) -> tuple[float, Array]:
        weights = np.maximum(widest[used] + free @ step, _TOLERANCE)
        return float(weights @ np.log(weights)), free.T @ np.log(weights)

    limits = np.r_[advantages[~used], -np.eye(len(widest))[used]]  # nobody wins; no weight is < 0
    solved = minimize(
        negative_entropy,
        np.zeros(free.shape[1]),
        jac=True,
        method="SLSQP",
        constraints=LinearConstraint(limits @ directions, ub=-limits @ widest),
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    weights: Array = np.maximum(widest + directions @ solved.x, 0)
    return weights
