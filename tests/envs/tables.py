"""Helpers for rule tests, which start from a written position and name their actions."""

import numpy as np

from vexzoo import envs
from vexzoo.envs.core.spec.actions import decode


def table_at(game, position, seed=0, **options):
    env = envs.make(game, **options)
    env.reset(seed=seed, options={"position": position})
    return env


def action(env, move, index=0):
    return env.game_spec.action_ranges[move][index]


def play(env, move, index=0):
    env.step(action(env, move, index))


def legal(env):
    """The legal actions, as a set of (kind of move, index)."""
    mask = env.observe(env.agent_selection)["action_mask"]
    moves = list(env.game_spec.blocks)
    decoded = (decode(env.game_spec.config, each) for each in np.flatnonzero(mask))
    return {(moves[move], int(index)) for move, index in decoded}


def story(env, agent=None):
    return [env.event_text(event) for event in env.history(agent)]
