"""Print the table of generated sets in docs/sets.md.

python -m benchmarks.studies.generated_sets [GAME...]
"""

import sys

import numpy as np

from vexzoo import agents, benchmarks, envs
from vexzoo.envs.core.formats.markdown import markdown_table

HEADER = [
    "game",
    "sets that pass `check_set`",
    "heuristics' games truncated",
    "their steps: default set; mean and highest of the sets",
    "`heuristic` against `random`: mean and lowest of the sets",
]


def _by_heuristics(game: str, card_set: str, games: int) -> tuple[int, float]:
    """The number of truncated games, and the mean steps."""
    batch = envs.make_batch(game, games, auto_reset=False, card_set=card_set)
    batch.reset(seed=0)
    state_batch, all_seats = batch.state_batch, np.full(games, 2**batch.num_players - 1)
    agents.load("heuristic", batch).play(state_batch, state_batch.rows, all_seats)
    assert not state_batch.running.any()
    return int(state_batch.truncated.sum()), float(state_batch.steps.mean())


def row(game: str) -> list[str]:
    train, test = (envs.generated_sets(game, split) for split in ("train", "test"))
    passed, played = 0, []
    for name in train + test:
        passed += not envs.check_set(game, name, games=2)["does_not_fit"]
        played.append(_by_heuristics(game, name, 20))
    truncated, steps = np.array(played).T
    shares = [
        benchmarks.versus(envs.make(game, card_set=name), "heuristic", "random", games=200).share
        for name in train[:25] + test[:25]
    ]
    default_steps = _by_heuristics(game, "default", 1000)[1]
    return [
        game,
        f"{passed:,} of {len(played):,}",
        f"{truncated.sum():.0f} of {20 * len(played):,}",
        f"{default_steps:.0f}; {steps.mean():.0f}, {steps.max():.0f}",
        f"{np.mean(shares):.1%}, {min(shares):.1%}",
    ]


if __name__ == "__main__":
    print(markdown_table(HEADER, [row(game) for game in sys.argv[1:] or envs.GAMES]))
