"""The search at its root: a race of the legal actions against the heuristic's move.

Every action that is still in the race is tried in the same redeals, with the same dice, so that
most of the luck drops out of their differences. The worse half is dropped at even intervals.
"""

import math

import numpy as np

from vexzoo.agents.loops import heuristic_action
from vexzoo.agents.search.tree import Tree, clear_tree, simulate, view_hash
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.compiler.memory import copy_of
from vexzoo.envs.core.rules.chance import RngState, below, random_bits
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, GameConfig, GameState, Record

_FEWEST_TRIES = 3  # with too few simulations for that, only some of the actions are tried
# Before any try, a rival's gain is taken to be normal, with a mean of −0.02 of a win and as large
# a deviation. Its posterior mean is then above 0 when its gains add up to this many variances.
_DOUBT = 50.0
# A few worlds that agree by luck must not pass for certainty.
_ASSUMED_WORLDS, _ASSUMED_VARIANCE = 2, 0.01


class Rival(Record):
    """An action other than the heuristic's, with sums of what it gained over that."""

    action: int
    gains: float
    squared_gains: float


class Tries(Record):
    """Sums over an action's simulations: of its win shares, and the favourite's in those worlds."""

    visits: int  # the count, and for the action to play also the simulations left over
    count: int
    shares: float
    usual: float
    usual_squares: float
    products: float


def action_values(tries: Array) -> Array:
    """`[game, action]`: the estimated win share, or NaN for an action that was never tried.

    An action that was dropped early met only some of the worlds. The favourite met all, so it
    serves as a control variate for the luck of those few.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        names = "shares", "usual", "usual_squares", "products"
        share, usual, usual_square, product = (tries[name] / tries["count"] for name in names)
        variance = usual_square - usual**2
        slope = np.where(variance > 1e-9, (product - share * usual) / variance, 1.0).clip(0, 1)
    in_all_worlds = np.take_along_axis(usual, tries["count"].argmax(axis=1)[:, None], axis=1)
    values: Array = (share + slope * (in_all_worlds - usual)).clip(0, 1)
    return values


@compiled
def _note(tries: Tries, share: float, usual: float) -> None:
    tries.visits += 1
    tries.count += 1
    tries.shares += share
    tries.usual += usual
    tries.usual_squares += usual**2
    tries.products += share * usual


@compiled
def _line_up(legal_actions: LegalActions, favourite: int, rivals: Array, rng: RngState) -> int:
    """List the other legal actions in a random order, and count them."""
    count = 0
    for place in range(1, legal_actions[0] + 1):
        if legal_actions[place] != favourite:
            other = below(rng, count + 1)
            rivals[count].action = rivals[other].action
            rivals[other].action = legal_actions[place]
            rivals[count].gains = rivals[count].squared_gains = 0.0
            count += 1
    return count


@compiled
def _drop_worst(rivals: Array, count: int) -> None:
    worst, last = rivals[0], rivals[count - 1]
    for place in range(1, count):
        if rivals[place].gains < worst.gains:
            worst = rivals[place]
    worst.action, worst.gains, worst.squared_gains = last.action, last.gains, last.squared_gains


@compiled
def _new_world(state: GameState, config: GameConfig, rng: RngState) -> None:
    state.generator = random_bits(rng)
    kernels.redeal(state, config, state.player)


@compiled
def _is_better(rival: Rival, worlds: int, caution: float) -> bool:
    """Whether the gain is still above zero, once it is weighed against the doubt in any rival."""
    if worlds < 2:
        return False
    scatter = max(0.0, rival.squared_gains - rival.gains**2 / worlds)
    variance = (scatter + _ASSUMED_WORLDS * _ASSUMED_VARIANCE) / (worlds - 1 + _ASSUMED_WORLDS)
    return rival.gains > caution * _DOUBT * variance + 1e-12


@compiled
def _race(
    world: GameState,
    config: GameConfig,
    legal_actions: LegalActions,
    tree: Tree,
    rivals: Array,
    rng: RngState,
    simulations: int,
    caution: float,
    tries: Array,
) -> None:
    favourite = heuristic_action(world, config, legal_actions)
    count = min(
        _line_up(legal_actions, favourite, rivals, rng), max(1, simulations // _FEWEST_TRIES - 1)
    )
    stages = 1 + math.ceil(math.log2(max(1, count)))
    left, worlds = simulations, 0
    for stage in range(1, stages + 1):
        # At least one simulation is kept back, so that the winner ends with the most visits.
        while left > count + 1 and left > simulations * (stages - stage) // stages:
            _new_world(world, config, rng)
            usual = simulate(world, config, tree, favourite, rng)
            _note(tries[favourite], usual, usual)
            for place in range(count):
                rival = rivals[place]
                share = simulate(world, config, tree, rival.action, rng)
                rival.gains += share - usual
                rival.squared_gains += (share - usual) ** 2
                _note(tries[rival.action], share, usual)
            for _ in range(tree.turns):  # past the dice that this world has used
                random_bits(rng)
            left, worlds = left - count - 1, worlds + 1
        for remaining in range(count, (count + 1) // 2, -1):
            _drop_worst(rivals, remaining)
        count = (count + 1) // 2
    overruled = count > 0 and _is_better(rivals[0], worlds, caution)
    tries[rivals[0].action if overruled else favourite].visits += left


@entry
def search(
    states: Array,
    configs: Array,
    legal_actions: Array,
    rows: Array,
    tree: Tree,
    rivals: Array,
    seeds: Array,
    simulations: int,
    caution: float,
    tries: Array,
) -> None:
    """Fill in `tries[place, action]`. The action to play gets the most visits."""
    for place in range(len(rows)):
        row = rows[place]
        world, rng = copy_of(states[row]), copy_of(seeds[0])
        # Chance comes from the seat's view, so a choice does not depend on the batch around it.
        rng.generator ^= np.uint64(view_hash(world, configs[0], tree) + int(world.steps))
        rng.generator = random_bits(rng)
        _new_world(world, configs[0], rng)
        clear_tree(tree)
        _race(
            world,
            configs[0],
            legal_actions[row],
            tree,
            rivals,
            rng,
            simulations,
            caution,
            tries[place],
        )
