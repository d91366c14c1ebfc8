"""An agent's evaluation of a decision, put as advice for a person."""

from typing import NamedTuple

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.custom import AgentError
from vexzoo.envs import GameEnv
from vexzoo.envs.core.spec.actions import sorted_actions


class Advice(NamedTuple):
    action: int
    figure: str  # its estimated win share and its probability, where the agent has them


class Hint(NamedTuple):
    adviser: str  # the agent's label
    chance: float | None  # the seat's estimated win share
    advice: list[Advice]  # the agent's own move first, and then the others from the best down


def hint_from(adviser: Agent, env: GameEnv) -> Hint:
    try:
        evaluation = adviser.evaluate(env)
    except AgentError:  # an agent that cannot be copied cannot be evaluated, but it can act
        return Hint(adviser.label, None, [Advice(adviser.act(env), "")])
    probabilities = evaluation.probabilities[0]
    worths = np.full(len(probabilities), np.nan)
    if evaluation.action_values is not None:
        worths = evaluation.action_values[0]
    favourite = int(probabilities.argmax())
    is_mixed = np.count_nonzero(probabilities) > 1

    def figure(action: int) -> str:
        parts = [] if np.isnan(worths[action]) else [f"wins {worths[action]:.0%}"]
        parts += [f"plays it {probabilities[action]:.0%}"] if is_mixed else []
        return ", ".join(parts)

    def merit(action: int) -> tuple[bool, float, float]:
        return action == favourite, np.nan_to_num(worths[action], nan=-1), probabilities[action]

    ranked = sorted(sorted_actions(env.state_batch.legal_actions[0]), key=merit, reverse=True)
    advice = [Advice(each, figure(each)) for each in ranked if each == favourite or figure(each)]
    chance = np.nan if evaluation.values is None else float(evaluation.values[0])
    return Hint(adviser.label, None if np.isnan(chance) else chance, advice)
