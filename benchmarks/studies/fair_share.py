"""Print the CPU time to the fair share in docs/speed.md, beside stock MaskablePPO.

OMP_NUM_THREADS=1 python -m benchmarks.studies.fair_share GAME SECONDS
"""

import sys
from typing import Any

from sb3_contrib import MaskablePPO

from benchmarks.studies.timed import GAMES, learn_for, share_after, with_preset
from vexzoo import benchmarks, training


class Greedy:
    def __init__(self, model: MaskablePPO) -> None:
        self.model = model

    def act(self, view: Any) -> Any:
        masks = view.action_mask
        return self.model.predict(view.observation, action_masks=masks, deterministic=True)[0]


def main(game: str, seconds: float) -> None:
    """The time grows by half until the default recipe ends at the fair share or above."""
    while (ours := share_after(with_preset(game, {}), seconds)).share < ours.fair:
        print(f"{game}: {ours.percent()} after {seconds:.0f} s", flush=True)
        seconds *= 1.5
    print(f"{game}: {ours.percent()} after {seconds:.0f} s", flush=True)
    env = training.make_vec(game, 256, opponents="heuristic", reward="shaped", max_steps=3000)
    # At its own 2,048 steps of each env and minibatches of 64, it would hardly update at all.
    stock = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=512, n_epochs=4, seed=0)
    learn_for(stock, 10 * seconds, stock.lr_schedule)
    won = benchmarks.versus(env, Greedy(stock), "heuristic", games=GAMES)
    print(f"{game}: MaskablePPO {won.percent()} after {stock.num_timesteps:,} steps", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
