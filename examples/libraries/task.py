"""The task that each library learns, and the check that it has."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vexzoo import agents, benchmarks, envs

GAME = "verflixxt"
OPTIONS: dict[str, Any] = {"edition": "base", "num_players": 2, "reward": "shaped"}

torch.set_num_threads(1)  # more only slow down networks this small


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, outputs))


class Greedy:
    """An agent that takes the legal action with the highest score."""

    def __init__(self, scores: Callable[[Tensor], Tensor]) -> None:
        self.scores = scores

    @torch.no_grad()
    def act(self, view: agents.View) -> NDArray[np.intp]:
        scores = self.scores(torch.tensor(view.observation)).numpy()
        actions: NDArray[np.intp] = np.where(view.action_mask, scores, -np.inf).argmax(axis=1)
        return actions


def against_random(scores: Callable[[Tensor], Tensor]) -> benchmarks.WinShare:
    return benchmarks.versus(envs.make(GAME, **OPTIONS), Greedy(scores), "random", games=1000)


def require_learning(before: benchmarks.WinShare, after: benchmarks.WinShare) -> None:
    """An untrained network can beat the fair share by a lucky habit, so both must be beaten."""
    for name, won in ("Untrained", before), ("Trained", after):
        print(f"{name}: wins {won.share:.1%} ({won.low:.1%} to {won.high:.1%}) against random.")
    if after.low <= max(after.fair, before.high):
        sys.exit("It has not learnt.")
