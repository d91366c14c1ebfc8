"""A search that responds to one known agent: it plays the other seats with that agent itself.

This is a local best response (arXiv 1612.07547 and 2004.09677), with one simplification: it takes
hidden cards to be dealt evenly, and infers nothing from how the others have played.
"""

import time

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.baselines import HeuristicAgent
from vexzoo.agents.custom import CustomAgent
from vexzoo.agents.evaluation import Evaluation, one_hot
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.rows import RowsWeights
from vexzoo.agents.search.agent import HEURISTIC_RACE, SearchAgent
from vexzoo.agents.search.root import Race
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.actions import QUIT
from vexzoo.envs.core.spec.records import Array


class OutOfTimeError(Exception):
    """A `Timed` agent was asked after its deadline."""


class Timed(Agent):
    """Plays as an agent does until a `time.monotonic()`. It evaluates by the moves alone."""

    def __init__(self, agent: Agent, deadline: float) -> None:
        super().__init__(agent.game_spec, agent.label)
        self._agent, self._deadline, self.needs_history = agent, deadline, agent.needs_history

    @property
    def runs_users_code(self) -> bool:
        return self._agent.runs_users_code

    def choose(self, state_batch: StateBatch, rows: Array) -> Array:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError
        return self._agent.choose(state_batch, rows)

    def assess(self, state_batch: StateBatch, rows: Array) -> Evaluation:
        actions = self.choose(state_batch, rows)
        actions = np.where(actions == QUIT, state_batch.legal_actions[rows, 1], actions)
        return Evaluation(one_hot(actions, self.game_spec.num_actions))


class _SearchByMoves(SearchAgent):
    """Its guide states no probabilities, so a rival needs as much evidence as the heuristic's."""

    def _race(self) -> Race:
        return Race(self.simulations, self.caution, **HEURISTIC_RACE)


def search_response(target: Agent, simulations: int, seed: int, deadline: float) -> SearchAgent:
    """A search that the target guides, and whose simulations have the target in the other seats.

    A target that searches is modelled by its own guide, as searches within a search cost too much.
    """
    made = target.game_spec, f"search:{simulations}", seed, simulations
    model = target.policy if isinstance(target, SearchAgent) else target
    if model is None or type(model) is HeuristicAgent:
        return SearchAgent(*made)
    timed = Timed(model, deadline)
    if isinstance(model, PolicyAgent):
        search = SearchAgent(*made, model)
        if model.temperature == 0 and isinstance(model.network, RowsWeights):
            return search  # compiled, with every seat playing the best logit
    elif isinstance(model, CustomAgent) and hasattr(model.player, "evaluate"):
        search = SearchAgent(*made, model)
    else:
        search = _SearchByMoves(*made, timed)
    search.others = timed
    return search
