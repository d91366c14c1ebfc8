"""A network as an agent."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.evaluation import Evaluation
from vexzoo.agents.policy.loops import play_by_network, sample_actions
from vexzoo.agents.policy.memories import Memories
from vexzoo.agents.policy.network import Network, Outputs, listed_actions, log_softmax
from vexzoo.agents.policy.rows import RowsWeights
from vexzoo.agents.policy.win_shares import win_shares
from vexzoo.agents.view import View, true_games
from vexzoo.envs.common.importing import is_import_path
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import rng_states, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array


class PolicyAgent(Agent):
    """Plays the action with the best logit, or samples if `temperature` is above 0.

    Its network's values are returns under `trained_reward`, discounted by `trained_gamma`.
    """

    def __init__(
        self,
        game_spec: GameSpec,
        label: str,
        seed: int | None,
        network: Network,
        temperature: float = 0.0,
        trained_reward: str | None = None,
        trained_gamma: float = 1.0,
    ) -> None:
        super().__init__(game_spec, label)
        self.network, self.temperature = network, float(temperature)
        self.trained_reward = trained_reward or game_spec.options.reward
        self.trained_gamma = trained_gamma
        self._rng = rng_states(spread_seed(seed, 1, "choices"))
        self._memories = Memories()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_rng": self._rng["generator"]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._rng = rng_states(state["_rng"])

    @property
    def has_memory(self) -> bool:
        return self.network.initial_memory(1).size > 0

    @property
    def runs_users_code(self) -> bool:
        return is_import_path(self.network.name)

    def _games_of(self, view: View) -> AbstractContextManager[tuple[StateBatch, Array]]:
        # The memory is with the true games, of which a network gets only the seat's observation.
        return nullcontext(true_games(view)) if self.has_memory else super()._games_of(view)

    def _outputs(self, games: StateBatch, rows: Array) -> tuple[Array, Outputs]:
        """The memory of each seat to act, and what the network makes of its decision."""
        self._memories.catch_up(games, rows, self.network)
        memory = self._memories.recall(games, rows, games.players[rows], self.network)
        observations, _ = games.observe(rows)
        return memory, self.network.outputs(observations, games.legal_actions[rows], memory)

    def sample(self, legal_actions: Array, logits: Array) -> Array:
        actions = np.empty(len(logits), np.int64)
        sample_actions(legal_actions, logits, self.temperature, self._rng, actions)
        return actions

    def _logits(self, games: StateBatch, rows: Array) -> Array:
        """For a decision that it is to remember."""
        before, outputs = self._outputs(games, rows)
        self._memories.keep(games, rows, before, outputs.memory)
        return outputs.logits

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        return self.sample(state_batch.legal_actions[rows], self._logits(state_batch, rows))

    def best_actions(self, games: StateBatch, rows: Array) -> Array:
        """What it would choose at temperature 0."""
        best: Array = games.legal_actions[rows, 1 + self._logits(games, rows).argmax(axis=1)]
        return best.astype(np.int64)

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        if isinstance(self.network, RowsWeights):
            net = self.network.packed()
            play_by_network(*state_batch.in_play, rows, seats, net, self.temperature, self._rng)
        else:
            super().play(state_batch, rows, seats)

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        """The probabilities are the softmax at its temperature, or at 1 if it plays greedily."""
        _, outputs = self._outputs(state_batch, rows)
        actions, filled = listed_actions(state_batch.legal_actions[rows])
        listed = np.exp(log_softmax(outputs.logits.astype(np.float64) / (self.temperature or 1)))
        probabilities = np.zeros((len(rows), self.game_spec.num_actions))
        probabilities[np.nonzero(filled)[0], actions[filled]] = listed[filled]
        values = win_shares(self.network, self.trained_reward, state_batch, rows, outputs.values)
        return Evaluation(probabilities, values)
