"""`search:N`: information-set Monte Carlo tree search, for every game that has a heuristic."""

import math
from typing import Any

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.baselines import heuristic_version
from vexzoo.agents.evaluation import Evaluation, one_hot
from vexzoo.agents.heuristics.kernels import PLAYOUT_ROUNDS
from vexzoo.agents.search.root import Rival, Tries, action_values, search
from vexzoo.agents.search.tree import new_tree
from vexzoo.envs.common.validation import checked_count, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch, rng_states
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, new_records

SEARCH_VERSION = 1  # rises whenever a choice changes
MOST_SIMULATIONS = 1_000_000
MOST_TURNS = 1000
_SIMULATIONS_A_CALL = 20_000  # Python hears of Ctrl-C only between compiled calls


def _checked_weight(what: str, value: Any) -> float:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    require(
        is_number and not isinstance(value, bool) and 0 <= value < math.inf,
        f"{what} must be a number of at least 0, not {quoted(value)}",
    )
    return float(value)


class SearchAgent(Agent):
    """Searches redeals of what its seat knows. One seed and one view always give one action."""

    def __init__(
        self,
        game_spec: GameSpec,
        label: str,
        seed: int | None,
        simulations: int,
        *,
        turns: int | None = None,
        caution: float = 1.0,
        exploration: float = 0.3,
    ) -> None:
        super().__init__(game_spec, label)
        heuristic_version(game_spec)
        self.simulations = checked_count("the number of simulations", simulations)
        usual_turns = PLAYOUT_ROUNDS[game_spec.game.state] * game_spec.num_players
        self.turns = usual_turns if turns is None else checked_count("turns", turns)
        require(simulations <= MOST_SIMULATIONS, f"simulations go up to {MOST_SIMULATIONS:,}")
        require(self.turns <= MOST_TURNS, f"turns go up to {MOST_TURNS:,}")
        self.caution = _checked_weight("caution", caution)
        self.exploration = _checked_weight("exploration", exploration)
        self._seeds = spread_seed(seed, 1, "search")

    def _search(self, state_batch: StateBatch, rows: Array) -> Array:
        """`[game, action]`: the `Tries` of each action."""
        game_spec = state_batch.game_spec
        heuristic_version(game_spec)  # an unpickled agent's process has yet to load the heuristic
        sizes = game_spec.num_actions, game_spec.layout.observation_size
        tree = new_tree(self.simulations, self.turns, self.exploration, *sizes)
        rivals, seeds = new_records(Rival, game_spec.num_actions), rng_states(self._seeds)
        tries = new_records(Tries, len(rows) * len(rivals)).reshape(len(rows), len(rivals))
        games = state_batch.states, game_spec.configs, state_batch.legal_actions
        at_once = max(1, _SIMULATIONS_A_CALL // self.simulations)
        for first in range(0, len(rows), at_once):
            part = slice(first, first + at_once)
            search(
                *games, rows[part], tree, rivals, seeds, self.simulations, self.caution, tries[part]
            )
        return tries

    def visits(self, state_batch: StateBatch, rows: Array) -> Array:
        """`[game, action]`: the simulations spent on it. The action to play has the most."""
        return self._search(state_batch, rows)["visits"].astype(np.int64)

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        actions: Array = state_batch.legal_actions[rows, 1].astype(np.int64)
        has_choice = state_batch.legal_actions[rows, 0] > 1
        actions[has_choice] = self.visits(state_batch, rows[has_choice]).argmax(axis=1)
        return actions

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        tries = self._search(state_batch, rows)
        actions, values = tries["visits"].argmax(axis=1), action_values(tries)
        chosen = values[np.arange(len(rows)), actions]
        return Evaluation(one_hot(actions, self.game_spec.num_actions), chosen, values)
