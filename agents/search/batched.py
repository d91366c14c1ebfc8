"""The race of `root.py` for a guide that is not compiled, such as a user's network.

It has no tree below the root. All the simulations of a stage, in all games, move in step, so the
guide is asked about thousands of positions at once.
"""

import zlib

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.rollouts import GAMES_AT_ONCE, roll_out
from vexzoo.agents.search.root import ASSUMED_TRIES, ASSUMED_VARIANCE, Race, Tries
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.records import Array, new_records


class _Stepwise(Agent):
    """Plays an agent's moves, or with `greedy` its likeliest ones."""

    def __init__(self, agent: Agent, greedy: bool) -> None:
        super().__init__(agent.game_spec, agent.label)
        self._agent, self._greedy = agent, greedy

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        if not self._greedy:
            return self._agent.choose(state_batch, rows)
        if isinstance(self._agent, PolicyAgent):  # which needs no values, and keeps its memory
            return self._agent.best_actions(state_batch, rows)
        actions: Array = self._agent.assess(state_batch, rows).probabilities.argmax(axis=1)
        return actions

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        """One move, forced or not, so that every turn is counted."""
        actions = state_batch.legal_actions[rows, 1].astype(np.int64)
        if (has_choice := state_batch.legal_actions[rows, 0] > 1).any():
            actions[has_choice] = self.choose(state_batch, rows[has_choice])
        state_batch.play(rows, actions)


def batched_search(
    games: StateBatch,
    rows: Array,
    guide: Agent,
    others: Agent | None,
    race: Race,
    turns: int,
    seed: int,
) -> tuple[Array, Array]:
    """`[game, action]`: the `Tries` of each action, and the guide's probabilities.

    `others` plays the other seats in the simulations. By default the guide does.
    """
    own = _Stepwise(guide, greedy=True)
    players = [own] if others is None else [own, _Stepwise(others, greedy=False)]
    thoughts, (observations, masks) = guide.assess(games, rows), games.observe(rows)
    priors, each = thoughts.probabilities, np.arange(len(rows))
    favourites = own.choose(games, rows) if guide.has_memory else priors.argmax(axis=1)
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
        samples = (race.simulations // stages // tried.sum(axis=1)).clip(1) * (stage < stages)
        game, action = (np.repeat(x, samples[np.nonzero(tried)[0]]) for x in np.nonzero(tried))
        sample = np.concatenate(
            [np.tile(np.arange(n), k) for n, k in zip(samples, tried.sum(axis=1), strict=True)]
        )
        seeds = spread_seed(seed, samples.max(), f"stage {stage}")[sample]
        seeds ^= np.array(views, np.uint64)[game] << np.uint64(32)
        limit = None if thoughts.values is None else turns
        shares = _simulated(games, rows[game], action, seeds, guide, players, limit)
        by_sample, is_favourite = np.zeros((len(rows), samples.max())), action == favourites[game]
        by_sample[game[is_favourite], sample[is_favourite]] = shares[is_favourite]
        baseline = by_sample[game, sample]
        sums = {"count": 1, "shares": shares, "baseline": baseline, "products": shares * baseline}
        for name, terms in (sums | {"baseline_squares": baseline**2}).items():
            np.add.at(tries[name], (game, action), terms)
        np.add.at(squared_gains, (game, action), (shares - baseline) ** 2)
        gains, count = tries["shares"] - tries["baseline"], tries["count"].clip(1)
        scatter = (squared_gains - gains**2 / count).clip(0) + ASSUMED_TRIES * ASSUMED_VARIANCE
        evidence = np.where(rivals, gains * (count - 1 + ASSUMED_TRIES) / scatter, -np.inf)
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
    source: StateBatch,
    rows: Array,
    actions: Array,
    seeds: Array,
    guide: Agent,
    players: list[_Stepwise],
    turns: int | None,
) -> Array:
    """The win share that each action brings the seat to act, in the determinization of its seed."""
    spec, shares = source.game_spec, np.empty(len(rows))
    games = StateBatch(spec, min(len(rows), GAMES_AT_ONCE), guide.needs_history)
    for first in range(0, len(rows), len(games)):
        part = slice(first, first + len(games))
        own, seats = games.branch_from(source, rows[part]), source.players[rows[part]]
        games.redeal(own, seats.astype(np.int64), seeds[part])
        games.play(own, actions[part])
        seating = (np.arange(spec.num_players) != seats[:, None]) * (len(players) - 1)
        roll_out(games, players, seating, seeds[part], seats, turns)
        found = games.adjudicated_shares(own)[own, seats]
        if len(unfinished := own[games.running[own]]):
            values = guide.assess(games, unfinished).values
            found[unfinished] = np.nan if values is None else values
        shares[part] = np.nan_to_num(found, nan=1 / spec.num_players)
    return shares
