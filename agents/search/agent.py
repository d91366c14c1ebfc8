"""`search:N`: information-set Monte Carlo tree search, guided by the heuristic or by any agent."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.baselines import HeuristicAgent
from vexzoo.agents.evaluation import Evaluation
from vexzoo.agents.heuristics.kernels import RANDOM_PLAYOUTS, heuristic_of
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.rows import RowsWeights
from vexzoo.agents.policy.win_shares import curve_of
from vexzoo.agents.search.batched import batched_search
from vexzoo.agents.search.guides import Guide
from vexzoo.agents.search.heuristic_guide import HeuristicGuide
from vexzoo.agents.search.policy_guide import PolicyGuide
from vexzoo.agents.search.root import Race, Rival, Tries, action_values, improved_policy, search
from vexzoo.agents.search.tree import new_tree
from vexzoo.agents.view import View, true_games
from vexzoo.envs.common.validation import checked_count, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import rng_states, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, new_records

SEARCH_VERSION = 2  # rises whenever a choice changes
MOST_SIMULATIONS = 1_000_000
MOST_TURNS = 1000
_SIMULATIONS_PER_CALL = 5_000  # Python hears of Ctrl-C only between compiled calls

# See `Race`. The heuristic's rivals lose 0.02 of a win on average, with as large a deviation.
HEURISTIC_RACE: dict[str, Any] = {"fewest_tries": 3, "threshold": 50.0, "threshold_per_nat": 0.0}
# A policy's rivals lose about 0.002 of a win per nat, with deviations of 0.015 to 0.06.
_POLICY_RACE = {"fewest_tries": 24, "threshold": 3.0, "threshold_per_nat": 1.0}
_POLICY_ROUNDS = 2  # of a simulation, whose moves cost more than a heuristic's


def _checked_weight(what: str, value: Any) -> float:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    require(
        is_number and not isinstance(value, bool) and 0 <= value <= sys.float_info.max,
        f"{what} must be a number of at least 0, not {quoted(value)}",
    )
    return float(value)


class SearchAgent(Agent):
    """Searches determinizations of what its seat knows. A seed and a view decide its action."""

    others: Agent | None = None  # plays the other seats in the simulations, in place of the guide

    def __init__(
        self,
        game_spec: GameSpec,
        label: str,
        seed: int | None,
        simulations: int,
        policy: Agent | None = None,
        *,
        turns: int | None = None,
        caution: float = 1.0,
        exploration: float = 0.3,
    ) -> None:
        super().__init__(game_spec, label)
        self.simulations = checked_count("simulations", simulations, most=MOST_SIMULATIONS)
        self.caution = _checked_weight("caution", caution)
        self.exploration = _checked_weight("exploration", exploration)
        self._seeds = spread_seed(seed, 1, "search")
        self.policy, game = policy, game_spec.game
        if policy is not None:
            self.needs_history = policy.needs_history
            self.add_notes(*policy.notes)
        rounds = (
            heuristic_of(game, RANDOM_PLAYOUTS).playout_rounds if policy is None else _POLICY_ROUNDS
        )
        turns = rounds * game_spec.num_players if turns is None else turns
        self.turns = checked_count("turns", turns, most=MOST_TURNS)

    @property
    def runs_users_code(self) -> bool:
        return self.policy is not None and self.policy.runs_users_code

    def _games_of(self, view: View) -> AbstractContextManager[tuple[StateBatch, Array]]:
        # A guide's memory and history are with the true games. It gets only the seat's view.
        if self.policy is not None and (self.policy.has_memory or self.needs_history):
            return nullcontext(true_games(view))
        return super()._games_of(view)

    def _race(self) -> Race:
        settings = HEURISTIC_RACE if self.policy is None else _POLICY_RACE
        if self.policy is None and not self.game_spec.game.has_heuristic:
            settings = settings | {"threshold": 0.0}  # the favourite is only a random move
        return Race(self.simulations, self.caution, **settings)

    def _search(self, state_batch: StateBatch, rows: Array) -> tuple[Array, Array | None]:
        """`[game, action]`: the `Tries` of each action, and the priors if they are at hand."""
        game_spec, policy = state_batch.game_spec, self.policy
        race = self._race()
        guide: Guide
        if policy is None:
            heuristic_of(game_spec.game, RANDOM_PLAYOUTS)  # a new process has yet to load it
            guide = HeuristicGuide()
        elif (
            self.others is None
            and isinstance(policy, PolicyAgent)
            and isinstance(policy.network, RowsWeights)
        ):
            curve = curve_of(policy.network, policy.trained_reward, self.game_spec)
            guide = PolicyGuide(policy.network.packed(), curve)
        else:
            with policy.lock:
                seed = int(self._seeds[0])
                return batched_search(
                    state_batch, rows, policy, self.others, race, self.turns, seed
                )
        sizes = game_spec.num_actions, game_spec.layout.observation_size
        tree = new_tree(self.simulations, self.turns, self.exploration, *sizes)
        rivals, seeds = new_records(Rival, game_spec.num_actions), rng_states(self._seeds)
        tries = new_records(Tries, len(rows) * len(rivals)).reshape(len(rows), len(rivals))
        games = state_batch.states, game_spec.configs, state_batch.legal_actions
        at_once = max(1, _SIMULATIONS_PER_CALL // self.simulations)
        for first in range(0, len(rows), at_once):
            part = slice(first, first + at_once)
            search(*games, rows[part], race, tree, guide, rivals, seeds, tries[part])
        return tries, None

    def _priors(self, state_batch: StateBatch, rows: Array) -> Array:
        """Of a compiled guide."""
        if self.policy is not None:
            return self.policy.assess(state_batch, rows).probabilities
        priors: Array = state_batch.observe(rows)[1].astype(np.float64)
        if self.game_spec.game.has_heuristic:
            favourites = HeuristicAgent(self.game_spec, "").choose(state_batch, rows)
            priors *= (1 - HeuristicGuide().prior) / (priors.sum(axis=1, keepdims=True) - 1).clip(1)
            priors[np.arange(len(rows)), favourites] = HeuristicGuide().prior
        return priors

    def visits(self, state_batch: StateBatch, rows: Array) -> Array:
        """`[game, action]`: the simulations spent on it. The action to play has the most."""
        return self._search(state_batch, rows)[0]["visits"].astype(np.int64)

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        actions: Array = state_batch.legal_actions[rows, 1].astype(np.int64)
        has_choice = state_batch.legal_actions[rows, 0] > 1
        if has_choice.any():
            actions[has_choice] = self.visits(state_batch, rows[has_choice]).argmax(axis=1)
        return actions

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        tries, priors = self._search(state_batch, rows)
        priors = self._priors(state_batch, rows) if priors is None else priors
        actions, values = tries["visits"].argmax(axis=1), action_values(tries)
        chosen = values[np.arange(len(rows)), actions]
        return Evaluation(improved_policy(tries, priors), chosen, values)
