"""The race of `root.py` for a guide that is not compiled, such as a user's network.

It has no tree below the root. All the simulations of a stage, in all games, move in step, so the
guide is asked about thousands of positions at once.
"""

import zlib

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.rollouts import GAMES_AT_ONCE, roll_out
from vexzoo.agents.search.root import ASSUMED_VARIANCE, ASSUMED_WORLDS, Race, Tries
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.records import Array, new_records


class _Greedy(Agent):
    """Plays its guide's likeliest action."""

    def __init__(self, guide: Agent) -> None:
        super().__init__(guide.game_spec, guide.label)
        self._guide = guide

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        if isinstance(self._guide, PolicyAgent):  # which needs no values, and keeps its memory
            return self._guide.best_actions(state_batch, rows)
        actions: Array = self._guide.assess(state_batch, rows).probabilities.argmax(axis=1)
        return actions

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        """One move, forced or not, so that every turn is counted."""
        actions = state_batch.legal_actions[rows, 1].astype(np.int64)
        if (has_choice := state_batch.legal_actions[rows, 0] > 1).any():
            actions[has_choice] = self.choose(state_batch, rows[has_choice])
        state_batch.play(rows, actions)


def batched_search(
    games: StateBatch, rows: Array, guide: Agent, race: Race, turns: int, seed: int
) -> tuple[Array, Array]:
    """`[game, action]`: the `Tries` of each action, and the guide's probabilities."""
    thoughts, (observations, masks) = guide.assess(games, rows), games.observe(rows)
    priors, each = thoughts.probabilities, np.arange(len(rows))
    favourites = _Greedy(guide).choose(games, rows) if guide.has_memory else priors.argmax(axis=1)
    nats = np.log(priors[each, favourites, None] / priors.clip(1e-300))
    thresholds = np.where(masks, race.threshold + race.threshold_per_nat * nats, np.inf)
    thresholds[each, favourites] = np.inf
    most = max(1, race.simulations // race.fewest_tries - 1)
    rivals = _best(-thresholds, np.minimum(masks.sum(axis=1) - 1, most))
    stages = 1 + np.ceil(np.log2(rivals.sum(axis=1).clip(1))).astype(np.int64)
    # Chance comes from the seat's view, so a choice does not depend on the batch around it.
    views = [
        zlib.crc32(*view) for view in zip(observations, games.steps[rows].tolist(), strict=True)
    ]
    tries = new_records(Tries, masks.size).reshape(masks.shape)
    squared_gains = np.zeros(masks.shape)
    for stage in range(stages.max()):
        tried = rivals.copy()
        tried[each, favourites] = True
        worlds = (race.simulations // stages // tried.sum(axis=1)).clip(1) * (stage < stages)
        game, action = (np.repeat(x, worlds[np.nonzero(tried)[0]]) for x in np.nonzero(tried))
        world = np.concatenate(
            [np.tile(np.arange(n), k) for n, k in zip(worlds, tried.sum(axis=1), strict=True)]
        )
        seeds = spread_seed(seed, worlds.max(), f"stage {stage}")[world]
        seeds ^= np.array(views, np.uint64)[game] << np.uint64(32)
        limit = None if thoughts.values is None else turns
        shares = _simulated(games, rows[game], action, seeds, guide, limit)
        by_world, is_favourite = np.zeros((len(rows), worlds.max())), action == favourites[game]
        by_world[game[is_favourite], world[is_favourite]] = shares[is_favourite]
        baseline = by_world[game, world]
        sums = {"count": 1, "shares": shares, "baseline": baseline, "products": shares * baseline}
        for name, terms in (sums | {"baseline_squares": baseline**2}).items():
            np.add.at(tries[name], (game, action), terms)
        np.add.at(squared_gains, (game, action), (shares - baseline) ** 2)
        gains, count = tries["shares"] - tries["baseline"], tries["count"].clip(1)
        scatter = (squared_gains - gains**2 / count).clip(0) + ASSUMED_WORLDS * ASSUMED_VARIANCE
        evidence = np.where(rivals, gains * (count - 1 + ASSUMED_WORLDS) / scatter, -np.inf)
        rivals = _best(evidence - thresholds, (rivals.sum(axis=1) + 1) // 2)
    last = each, rivals.argmax(axis=1)
    needed = race.caution * np.where(rivals[last], thresholds[last], 0)
    overruled = rivals[last] & (count[last] >= 2) & (evidence[last] > needed + 1e-9)
    tries["visits"] = tries["count"]
    tries["visits"][each, np.where(overruled, last[1], favourites)] += 1
    return tries, priors


def _best(scores: Array, counts: Array) -> Array:
    """Marks the `counts[game]` highest scores of each game."""
    ranks: Array = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    return ranks < counts[:, None]


def _simulated(
    source: StateBatch, rows: Array, actions: Array, seeds: Array, guide: Agent, turns: int | None
) -> Array:
    """The win share that each action brings the seat to act, in the redeal of its seed."""
    spec, shares = source.game_spec, np.empty(len(rows))
    games = StateBatch(spec, min(len(rows), GAMES_AT_ONCE), guide.needs_history)
    seating = np.zeros((len(games), spec.num_players), np.int64)
    for first in range(0, len(rows), len(games)):
        part = slice(first, first + len(games))
        own, seats = games.branch_from(source, rows[part]), source.players[rows[part]]
        games.redeal(own, seats.astype(np.int64), seeds[part])
        games.play(own, actions[part])
        roll_out(games, [_Greedy(guide)], seating, seeds[part], seats, turns)
        found = games.adjudicated_shares(own)[own, seats]
        if len(unfinished := own[games.running[own]]):
            values = guide.assess(games, unfinished).values
            found[unfinished] = np.nan if values is None else values
        shares[part] = np.nan_to_num(found, nan=1 / spec.num_players)
    return shares
