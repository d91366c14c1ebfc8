"""Reading a policy's values as win shares.

A value is the expected future return, under the reward that the policy was trained with. A shaped
reward has already paid for the seat's present lead, so that is added back. A logistic curve,
fitted to the policy's own games, turns the sum, the seat's *outlook*, into a share of the win.
"""

import math
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, GameConfig, GameState

_GAMES = 256
_MAX_STEPS = 3000  # not the caller's limit, which must not change the curve


class WinShareCurve(NamedTuple):
    intercept: float
    slope: float
    shaped: bool  # whether the policy was trained with shaped rewards


_curves: WeakKeyDictionary[Network, WinShareCurve] = WeakKeyDictionary()


@compiled
def outlook(state: GameState, config: GameConfig, value: float, shaped: bool) -> float:
    """For the seat to act: the return of the whole game that its value stands for."""
    lead = 0.0
    for seat in range(config.num_players if shaped else 0):
        weight = 1.0 if seat == state.player else -1.0 / (config.num_players - 1)
        lead += weight * kernels.potential(state, config, seat) / config.potential_scale
    return value + lead


@compiled
def win_share(curve: WinShareCurve, outlooks: Any) -> Any:
    """For one outlook, or from Python for an array. Unlike `exp`, `tanh` cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * (curve.intercept + curve.slope * outlooks))


@entry
def _add_leads(states: Array, configs: Array, rows: Array, shaped: bool, values: Array) -> None:
    for index in range(len(rows)):
        values[index] = outlook(states[rows[index]], configs[0], values[index], shaped)


def _outlooks(state_batch: StateBatch, rows: Array, values: Array, shaped: bool) -> Array:
    outlooks = np.array(values, np.float64)
    _add_leads(state_batch.states, state_batch.game_spec.configs, rows, shaped, outlooks)
    return outlooks


def win_shares(
    network: Network, trained_reward: str, state_batch: StateBatch, rows: Array, values: Array
) -> Array:
    """The win shares of the seats to act, from the network's values in these running games."""
    curve = curve_of(network, trained_reward, state_batch.game_spec)
    shares: Array = win_share(curve, _outlooks(state_batch, rows, values, curve.shaped))
    return shares


def curve_of(network: Network, trained_reward: str, game_spec: GameSpec) -> WinShareCurve:
    """The network's curve at its table. Unless its file had that, the first call fits it."""
    if network not in _curves:
        _curves[network] = _fit_curve(network, trained_reward == "shaped", game_spec)
    return _curves[network]


def keep_curve(network: Network, curve: WinShareCurve) -> None:
    _curves[network] = curve


def _fit_curve(network: Network, shaped: bool, game_spec: GameSpec) -> WinShareCurve:
    """To all decisions of games on fixed deals, in which every seat plays the best logit."""
    games = StateBatch(game_spec.with_options(max_steps=_MAX_STEPS), _GAMES)
    games.seed(spread_seed(0, _GAMES, "win shares"))
    games.deal(games.rows)
    games.skip_forced(games.rows)
    memories = np.stack([network.initial_memory(_GAMES)] * game_spec.num_players, axis=1)
    decisions = [(games.rows[:0], games.players[:0], np.zeros(0))]
    while len(rows := np.flatnonzero(games.running)):
        seats, legal = games.players[rows], games.legal_actions[rows]
        outputs = network.outputs(games.observe(rows)[0], legal, memories[rows, seats])
        memories[rows, seats] = outputs.memory
        decisions.append((rows, seats, _outlooks(games, rows, outputs.values, shaped)))
        actions = legal[np.arange(len(rows)), 1 + outputs.logits.argmax(axis=1)]
        games.play(rows, actions.astype(np.int64), skip_forced=True)
    rows, seats, outlooks = map(np.concatenate, zip(*decisions, strict=True))
    shares, decided = games.results(games.rows)["shares"][rows, seats], ~games.truncated[rows]
    intercept, slope = _logistic_fit(outlooks[decided], shares[decided], game_spec.num_players)
    return WinShareCurve(intercept, slope, shaped)


def _logistic_fit(outlooks: Array, shares: Array, num_players: int) -> tuple[float, float]:
    from scipy.optimize import minimize  # slow to import, and most users of a policy never ask

    # What a true value of the win reward gives around the fair share. It is a weak prior, which
    # decides where the games tell nothing: when all were truncated, or the value is constant.
    prior = np.array([-math.log(num_players - 1), num_players])

    def loss(weights: Array) -> Any:
        logits = weights[0] + weights[1] * outlooks
        surprise = (np.logaddexp(0, logits) - shares * logits).sum()
        return (surprise + ((weights - prior) ** 2).sum()) / (1 + len(shares))

    # Rounded, so that the last bits of another machine's arithmetic change no choice of a search.
    intercept, slope = minimize(loss, prior).x.round(2).tolist()
    return intercept, slope
