"""The search at its root: a race of the legal actions against the guide's move, the favourite.

Every action that is still in the race is tried in the same determinizations, each with its own
dice. Under these common random numbers, most of the noise drops out of the differences. The worse
half of the rivals is dropped at even intervals (sequential halving).
"""

import math
from typing import NamedTuple

import numpy as np

from vexzoo.agents.search import guides
from vexzoo.agents.search.guides import Guide
from vexzoo.agents.search.tree import Tree, clear_tree, index_of, simulate, view_hash
from vexzoo.envs.core.compiler.jit import compiled, entry, implement, slot
from vexzoo.envs.core.compiler.memory import copy_of, overwrite
from vexzoo.envs.core.rules.chance import RngState, below, random_bits
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, GameConfig, GameState, Record

# A prior on the variance, so that a few tries that agree by luck do not pass for certainty.
ASSUMED_TRIES, ASSUMED_VARIANCE = 2, 0.01
_LOG_ODDS_PER_DEVIATION = 1.7  # with which the logistic curve is nearest to the normal one


class Race(NamedTuple):
    """The settings of the search at its root.

    Before any try, a rival's gain is taken to be normal, with a mean of −m and a variance of v. Its
    posterior mean is above 0 once its gains add up to m / v times their variance: its evidence
    *threshold*.
    """

    simulations: int
    caution: float  # multiplies the threshold of the last rival
    fewest_tries: int  # with too few simulations for that, only some of the actions are tried
    threshold: float  # of any rival
    threshold_per_nat: float  # and for each nat by which its prior is below the favourite's


class Rival(Record):
    """An action other than the favourite, with sums of what it gained over that."""

    action: int
    threshold: float
    gains: float
    squared_gains: float


class Tries(Record):
    """Sums over an action's simulations: of its win shares, and the favourite's beside them."""

    visits: int  # the count, and for the action to play also the simulations left over
    count: int
    shares: float
    baseline: float
    baseline_squares: float
    products: float


def action_values(tries: Array) -> Array:
    """`[game, action]`: the estimated win share, or NaN for an action that was never tried.

    An action that was dropped early met only some of the determinizations. The favourite met all,
    so it serves as a control variate for the luck of those few.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        names = "shares", "baseline", "baseline_squares", "products"
        share, baseline, baseline_square, product = (tries[name] / tries["count"] for name in names)
        variance = baseline_square - baseline**2
        slope = np.where(variance > 1e-9, (product - share * baseline) / variance, 1.0).clip(0, 1)
    overall = np.take_along_axis(baseline, tries["count"].argmax(axis=1)[:, None], axis=1)
    values: Array = (share + slope * (overall - baseline)).clip(0, 1)
    return values


def improved_policy(tries: Array, priors: Array) -> Array:
    """`[game, action]`: each prior, times the odds that its action is better than the favourite."""
    count, gains = tries["count"].clip(1), tries["shares"] - tries["baseline"]
    # Of the gains, if an action's shares vary as much as the favourite's do.
    scatter = 2 * (
        tries["baseline_squares"] - tries["products"] + gains * tries["baseline"] / count
    )
    variance = (scatter.clip(0) + ASSUMED_TRIES * ASSUMED_VARIANCE) / (count - 1 + ASSUMED_TRIES)
    log_odds = _LOG_ODDS_PER_DEVIATION * gains / np.sqrt(count * variance)
    weights: Array = priors * np.exp(log_odds.clip(-50, 50))
    # The race is more cautious than that, and the action that it plays must stay the likeliest.
    played = tries["visits"].argmax(axis=1)[:, None] == np.arange(tries.shape[1])
    weights[played] = np.maximum(weights[played], 1.1 * (weights * ~played).max(axis=1))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


@compiled
def _note(tries: Tries, share: float, baseline: float) -> None:
    tries.visits += 1
    tries.count += 1
    tries.shares += share
    tries.baseline += baseline
    tries.baseline_squares += baseline**2
    tries.products += share * baseline


@compiled
def _line_up(
    legal: LegalActions, favourite: int, priors: Array, race: Race, rivals: Array, rng: RngState
) -> int:
    """List the actions but the one at the index `favourite` in a random order, and count them."""
    count = 0
    for index in range(legal[0]):
        if index != favourite:
            rival = rivals[below(rng, count + 1)]
            overwrite(rivals[count], rival)
            nats = math.log(priors[favourite] / max(priors[index], 1e-300))
            rival.action, rival.threshold = (
                legal[1 + index],
                race.threshold + race.threshold_per_nat * nats,
            )
            rival.gains = rival.squared_gains = 0.0
            count += 1
    return count


@compiled
def _sort_by_threshold(rivals: Array, count: int) -> None:
    for end in range(1, count):
        rival, index = copy_of(rivals[end]), end
        while index > 0 and rivals[index - 1].threshold > rival.threshold:
            overwrite(rivals[index], rivals[index - 1])
            index -= 1
        overwrite(rivals[index], rival)


@compiled
def _variance(rival: Rival, samples: int) -> float:
    """Of the rival's gain in one determinization."""
    scatter = max(0.0, rival.squared_gains - rival.gains**2 / max(1, samples))
    return (scatter + ASSUMED_TRIES * ASSUMED_VARIANCE) / (samples - 1 + ASSUMED_TRIES)


@compiled
def _drop_worst(rivals: Array, count: int, samples: int) -> None:
    worst = rivals[0]
    for index in range(1, count):
        rival = rivals[index]
        variance = (_variance(rival, samples) + _variance(worst, samples)) / 2
        if rival.gains - worst.gains < (rival.threshold - worst.threshold) * variance:
            worst = rival
    overwrite(worst, rivals[count - 1])


@compiled
def _is_better(rival: Rival, samples: int, caution: float) -> bool:
    """Whether the gain is still above zero, once it is weighed against the threshold."""
    return (
        samples >= 2 and rival.gains > caution * rival.threshold * _variance(rival, samples) + 1e-12
    )


@slot
def redeal_secrets(race: Race, state: GameState, config: GameConfig) -> None:
    """Draw afresh all that the seat to act cannot know."""


@compiled
def _redeal_secrets(race: Race, state: GameState, config: GameConfig) -> None:
    kernels.redeal(state, config, state.player)


implement(redeal_secrets, Race, _redeal_secrets)


@compiled
def _determinize(state: GameState, config: GameConfig, race: Race, rng: RngState) -> None:
    state.generator = random_bits(rng)
    redeal_secrets(race, state, config)


@compiled
def _run_race(
    state: GameState,
    config: GameConfig,
    legal: LegalActions,
    race: Race,
    tree: Tree,
    guide: Guide,
    rivals: Array,
    rng: RngState,
    tries: Array,
) -> None:
    favourite, count = guides.favourite_action(guide, state, config, legal), 0
    if legal[0] > 1:
        guides.write_priors(guide, legal[0], index_of(legal, favourite), tree.priors)
        count = _line_up(legal, index_of(legal, favourite), tree.priors, race, rivals, rng)
        _sort_by_threshold(rivals, count)
        count = min(count, max(1, race.simulations // race.fewest_tries - 1))
    stages = 1 + math.ceil(math.log2(max(1, count)))
    left, samples = race.simulations, 0
    for stage in range(1, stages + 1):
        # At least one simulation is kept back, so that the winner ends with the most visits.
        while left > count + 1 and left > race.simulations * (stages - stage) // stages:
            _determinize(state, config, race, rng)
            baseline = simulate(state, config, tree, guide, favourite, rng)
            _note(tries[favourite], baseline, baseline)
            for index in range(count):
                rival = rivals[index]
                share = simulate(state, config, tree, guide, rival.action, rng)
                rival.gains += share - baseline
                rival.squared_gains += (share - baseline) ** 2
                _note(tries[rival.action], share, baseline)
            for _ in range(tree.turns):  # past the dice that this determinization has used
                random_bits(rng)
            left, samples = left - count - 1, samples + 1
        for remaining in range(count, (count + 1) // 2, -1):
            _drop_worst(rivals, remaining, samples)
        count = (count + 1) // 2
    overruled = count > 0 and _is_better(rivals[0], samples, race.caution)
    tries[rivals[0].action if overruled else favourite].visits += left


@entry
def search(
    states: Array,
    configs: Array,
    legal_actions: Array,
    rows: Array,
    race: Race,
    tree: Tree,
    guide: Guide,
    rivals: Array,
    seeds: Array,
    tries: Array,
) -> None:
    """Fill in `tries[index, action]`. The action to play gets the most visits."""
    for index in range(len(rows)):
        state, rng = copy_of(states[rows[index]]), copy_of(seeds[0])
        # Chance comes from the seat's view, so a choice does not depend on the batch around it.
        rng.generator ^= np.uint64(view_hash(state, configs[0], tree) + int(state.steps))
        rng.generator = random_bits(rng)
        _determinize(state, configs[0], race, rng)
        clear_tree(tree)
        legal = legal_actions[rows[index]]
        _run_race(state, configs[0], legal, race, tree, guide, rivals, rng, tries[index])
