"""The two compiled baselines: `random` and `heuristic`."""

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.evaluation import Evaluation
from vexzoo.agents.heuristics.kernels import heuristic_of
from vexzoo.agents.loops import (
    choose_by_heuristic,
    choose_randomly,
    play_by_heuristic,
    play_randomly,
)
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import rng_states, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array


class RandomAgent(Agent):
    """Picks evenly among the legal actions."""

    def __init__(self, game_spec: GameSpec, label: str, seed: int | None) -> None:
        super().__init__(game_spec, label)
        self._rng = rng_states(spread_seed(seed, 1, "choices"))

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        choose_randomly(state_batch.legal_actions, rows, self._rng, actions)
        return actions

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        masks = state_batch.observe(rows)[1]
        return Evaluation(masks / masks.sum(axis=1, keepdims=True))

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        play_randomly(*state_batch.in_play, rows, seats, self._rng)


class HeuristicAgent(Agent):
    """Plays by the game's rules of thumb. The same view always gets the same action."""

    def __init__(self, game_spec: GameSpec, label: str) -> None:
        super().__init__(game_spec, label)
        heuristic_of(game_spec.game)

    def __reduce__(self) -> tuple[type, tuple[GameSpec, str]]:
        return HeuristicAgent, (self.game_spec, self.label)  # a new process must load the heuristic

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        choose_by_heuristic(
            state_batch.states,
            state_batch.game_spec.configs,
            state_batch.legal_actions,
            rows,
            actions,
        )
        return actions

    def play(self, state_batch: StateBatch, rows: Array, seats: Array) -> None:
        play_by_heuristic(*state_batch.in_play, rows, seats)
