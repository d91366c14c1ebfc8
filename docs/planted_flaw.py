"""The Hex Effects heuristic with one planted flaw, for an exploiter to find."""

from typing import Any

import numpy as np

from vexzoo import agents, envs
from vexzoo.envs.hex_effects.actions import Move


class Gullible:
    """Plays as the heuristic does, but accepts every deal that it can."""

    def __init__(self) -> None:
        env = envs.make("hex_effects")
        self._heuristic = agents.load("heuristic", env)
        self._accept = env.game_spec.action_ranges[Move.ACCEPT].start

    def act(self, view: agents.View) -> Any:
        usual = self._heuristic.act(view.redeal(0))  # it chooses the same on any redeal
        return np.where(view.action_mask[:, self._accept], self._accept, usual)
