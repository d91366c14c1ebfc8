"""Stable-Baselines3's MaskablePPO learns one seat of `make_gym`.

python examples/maskable_ppo.py [STEPS]
"""

import sys

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

from vexzoo import agents, benchmarks, training


class Player:
    """The model as an agent, which any match or arena can seat."""

    def __init__(self, model: MaskablePPO) -> None:
        self.model = model

    def act(self, view: agents.View) -> NDArray[np.int64]:
        masks = view.action_mask.astype(bool)
        return self.model.predict(view.observation, action_masks=masks, deterministic=True)[0]


def main(steps: int = 10_000, games: int = 1000) -> benchmarks.WinShare:
    torch.set_num_threads(1)  # more only slow down so small a network
    # training.make_vec takes the same arguments, and is much faster.
    env = training.make_gym(
        "verflixxt", opponents="random", edition="base", num_players=2, reward="shaped"
    )
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=1024,
        batch_size=256,
        n_epochs=4,
        learning_rate=2e-3,
        gae_lambda=0.8,
        seed=0,
    )
    before = benchmarks.versus(env, Player(model), "random", games=games)
    model.learn(steps)
    after = benchmarks.versus(env, Player(model), "random", games=games)
    print(f"Wins {after.share:.1%} ({after.low:.1%} to {after.high:.1%}) against random.")
    print(f"Untrained it won {before.share:.1%}; the fair share is {after.fair:.1%}.")
    return after


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
