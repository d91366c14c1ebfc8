"""`search:N`: information-set Monte Carlo tree search, guided by the heuristic or by a policy."""

import os
import sys
from pathlib import Path
from typing import Any, cast

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.evaluation import Evaluation, one_hot
from vexzoo.agents.heuristics.kernels import RANDOM_PLAYOUTS, heuristic_of
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import load_policy, load_pretrained
from vexzoo.agents.policy.rows import ROWS, RowsWeights
from vexzoo.agents.policy.win_shares import curve_of
from vexzoo.agents.search.guides import Guide
from vexzoo.agents.search.heuristic_guide import HeuristicGuide
from vexzoo.agents.search.policy_guide import PolicyGuide
from vexzoo.agents.search.root import Race, Rival, Tries, action_values, search
from vexzoo.agents.search.tree import new_tree
from vexzoo.envs.common.validation import checked_count, quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import rng_states, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, new_records

SEARCH_VERSION = 2  # rises whenever a choice changes
MOST_SIMULATIONS = 1_000_000
MOST_TURNS = 1000
_SIMULATIONS_A_CALL = 5_000  # Python hears of Ctrl-C only between compiled calls

# See `Race`. The heuristic's rivals lose 0.02 of a win on average, with as large a deviation.
_HEURISTIC_RACE = {"fewest_tries": 3, "threshold": 50.0, "threshold_per_nat": 0.0}
# A policy's rivals lose about 0.002 of a win a nat, with deviations of 0.015 to 0.06.
_POLICY_RACE = {"fewest_tries": 24, "threshold": 3.0, "threshold_per_nat": 1.0}
_POLICY_ROUNDS = 2  # of a simulation, whose moves cost more than a heuristic's


def _checked_weight(what: str, value: Any) -> float:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    require(
        is_number and not isinstance(value, bool) and 0 <= value <= sys.float_info.max,
        f"{what} must be a number of at least 0, not {quoted(value)}",
    )
    return float(value)


def _load_policy(
    game_spec: GameSpec, name: Any, version: int | None, transfer: bool
) -> PolicyAgent:
    """The policy to search with."""
    if name == "pretrained":
        return load_pretrained(game_spec, "", 0, version=version, transfer=transfer)
    require(
        isinstance(name, str) and os.path.exists(name),  # noqa: PTH110  (Path's raises on long names)
        f"policy must be pretrained or the path of a policy or a run, not {quoted(name)}",
    )
    require(version is None, "version is a setting of policy=pretrained")
    network = read_policy(Path(name))[0].network
    require(
        network == ROWS, f"the search runs no torch, and {name} has the network {quoted(network)}"
    )
    return load_policy(game_spec, "", 0, Path(name), transfer=transfer)


class SearchAgent(Agent):
    """Searches redeals of what its seat knows. One seed and one view always give one action."""

    _REDEALS = True  # docs/difficulty.py measures what secrets are worth with a search that cheats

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
        policy: str | None = None,
        version: int | None = None,
        transfer: bool = False,
    ) -> None:
        super().__init__(game_spec, label)
        self.simulations = checked_count("simulations", simulations, most=MOST_SIMULATIONS)
        self.caution = _checked_weight("caution", caution)
        self.exploration = _checked_weight("exploration", exploration)
        self._seeds = spread_seed(seed, 1, "search")
        self.policy: PolicyAgent | None = None
        game = game_spec.game
        if policy is None:
            require(
                version is None and not transfer, "version and transfer are settings of a policy="
            )
        else:
            self.policy = _load_policy(game_spec, policy, version, transfer)
            self.add_notes(*self.policy.notes)
        rounds = (
            heuristic_of(game, RANDOM_PLAYOUTS).playout_rounds if policy is None else _POLICY_ROUNDS
        )
        turns = rounds * game_spec.num_players if turns is None else turns
        self.turns = checked_count("turns", turns, most=MOST_TURNS)

    def _guide(self) -> tuple[Guide, dict[str, Any]]:
        """The guide, with working memory of its own, and the settings that suit it."""
        if self.policy is None:
            game = self.game_spec.game
            heuristic_of(game, RANDOM_PLAYOUTS)  # an unpickled agent's process has yet to load it
            # Without a heuristic the favourite is a random move, which deserves no trust.
            return HeuristicGuide(), _HEURISTIC_RACE | (
                {} if game.has_heuristic else {"threshold": 0.0}
            )
        network = cast(RowsWeights, self.policy.network)
        curve = curve_of(network, self.policy.trained_reward, self.game_spec)
        return PolicyGuide(network.packed(), curve), _POLICY_RACE

    def _search(self, state_batch: StateBatch, rows: Array) -> Array:
        """`[game, action]`: the `Tries` of each action."""
        game_spec, (guide, settings) = state_batch.game_spec, self._guide()
        race = Race(self.simulations, self.caution, redeals=self._REDEALS, **settings)
        sizes = game_spec.num_actions, game_spec.layout.observation_size
        tree = new_tree(self.simulations, self.turns, self.exploration, *sizes)
        rivals, seeds = new_records(Rival, game_spec.num_actions), rng_states(self._seeds)
        tries = new_records(Tries, len(rows) * len(rivals)).reshape(len(rows), len(rivals))
        games = state_batch.states, game_spec.configs, state_batch.legal_actions
        at_once = max(1, _SIMULATIONS_A_CALL // self.simulations)
        for first in range(0, len(rows), at_once):
            part = slice(first, first + at_once)
            search(*games, rows[part], race, tree, guide, rivals, seeds, tries[part])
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
