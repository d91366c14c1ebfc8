"""Print what Vudù's "NO!" is worth in each shipped set, for docs/games/vudu.md.

python -m benchmarks.studies.shouting_no [GAMES]
"""

import sys

import numpy as np

from vexzoo import agents, envs
from vexzoo.envs.authoring import markdown_table
from vexzoo.envs.vudu.actions import Move

ANSWERS = {"as the heuristic": None, 'always "NO!"': Move.SHOUT_NO, 'never "NO!"': Move.ACCEPT}


def win_share(card_set: str, answer: Move | None, games: int) -> float:
    """Of a seat among heuristics that plays as they do, but gives every slip this answer."""
    batch = envs.make_batch("vudu", games, card_set=card_set, observation="plain", auto_reset=False)
    step, heuristic = batch.reset(seed=2026), agents.load("heuristic", batch)
    ids, seats = batch.game_spec.action_ranges, np.arange(games) % batch.num_players
    while step.action_mask.any():
        actions = heuristic.act(batch)
        if answer is not None:
            asked = (step.player == seats) & (step.action_mask[:, ids[Move.SHOUT_NO].start] == 1)
            actions = np.where(asked, ids[answer].start, actions)
        step = batch.step(actions)
    return float(batch.results()["shares"][np.arange(games), seats].mean())


def main(games: int = 10_000) -> None:
    rows = [
        [name, *(f"{win_share(name, answer, games):.1%}" for answer in ANSWERS.values())]
        for name in ("default", "all_schools")
    ]
    print(markdown_table(["set", *ANSWERS], rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
