"""An agent's evaluation of a decision, put as advice for a person."""

from typing import NamedTuple

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.custom import AgentError
from vexzoo.envs import GameEnv
from vexzoo.envs.core.rendering.scene import short_label
from vexzoo.envs.core.spec.actions import sorted_actions

_MOST_ADVICE = 5
_LEAST_PROBABILITY = 0.005  # a smaller one would read as 0%


class Advice(NamedTuple):
    action: int
    figure: str  # its estimated win share, or else its probability


class Hint(NamedTuple):
    adviser: str  # the agent's name
    chance: float | None  # the seat's win share after the agent's move, if it has tried that move
    advice: list[Advice]  # the agent's own move first, and then the best of the others


def hint_from(adviser: Agent, env: GameEnv) -> Hint:
    name = short_label(adviser.label)
    try:
        evaluation = adviser.evaluate(env)
    except AgentError:  # an agent that cannot be copied cannot be evaluated, but it can act
        return Hint(name, None, [Advice(adviser.act(env), "")])
    probabilities = evaluation.probabilities[0]
    shares = np.full(len(probabilities), np.nan)
    if evaluation.action_values is not None:
        shares = evaluation.action_values[0]
    favourite = int(probabilities.argmax())
    is_likely = (probabilities > _LEAST_PROBABILITY) & (np.count_nonzero(probabilities) > 1)

    def figure(action: int) -> str:
        if evaluation.action_values is None:  # a search's probabilities are not how it plays
            return f"plays it {probabilities[action]:.0%}" if is_likely[action] else ""
        return "" if np.isnan(shares[action]) else f"wins {shares[action]:.0%}"

    def merit(action: int) -> tuple[bool, float, float]:
        return action == favourite, np.nan_to_num(shares[action], nan=-1), probabilities[action]

    ranked = sorted(sorted_actions(env.state_batch.legal_actions[0]), key=merit, reverse=True)
    advice = [Advice(each, figure(each)) for each in ranked if each == favourite or figure(each)]
    # Not `evaluation.values`: a network's value looks no move ahead, and misses even a sure win.
    chance = None if np.isnan(shares[favourite]) else float(shares[favourite])
    return Hint(name, chance, advice[:_MOST_ADVICE])
