"""Print the figures on long games in docs/games/hex_effects.md.

python -m benchmarks.studies.long_games [moves] [deviations] [lengths] [skill]
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from vexzoo import agents, benchmarks, envs
from vexzoo.envs.hex_effects.state import EventKind

GAME = "hex_effects"
SETS = "default", "sprint"
VERSION_2 = "pretrained,version=2,transfer=true"
ATTACKS, CURES = ("give_hex", "disaster", "steal"), ("treat", "snake_oil")
MAX_STEPS = 10_000


class Deviating:
    """Version 2, except that it avoids some kinds of move and makes others whenever it can."""

    def __init__(
        self, never: Sequence[str] = (), always: Sequence[str] = (), card_set: str = "default"
    ) -> None:
        self.policy = agents.load(VERSION_2, envs.make(GAME, card_set=card_set))
        self.bonus = np.zeros(envs.describe_game(GAME)["actions"])
        for field in envs.observation_layout(GAME).values():
            for move, ids in field.actions.items():
                self.bonus[ids] = 2 * ((move in always) - (move in never))

    def act(self, view: agents.View) -> Any:
        scores = self.policy.evaluate(view).probabilities + self.bonus
        return np.where(view.action_mask, scores, -np.inf).argmax(axis=1)


def played(first: Any, others: Any, games: int, card_set: str = "default") -> envs.Batch:
    """Finished games between `first`, in seat 0, and three of `others`."""
    batch = envs.make_batch(
        GAME, games, auto_reset=False, history=True, card_set=card_set, max_steps=MAX_STEPS
    )
    players = [agents.load(agent, batch, seed=0) for agent in dict.fromkeys([first, others])]
    step = batch.reset(seed=0)
    while not (step.terminated | step.truncated).all():
        actions = [player.act(batch) for player in players]
        step = batch.step(np.where(step.player == 0, actions[0], actions[-1]))
    return batch


def moves() -> None:
    for agent in "heuristic", VERSION_2:
        events = np.concatenate(played(agent, agent, 400).history(0))
        counts = np.bincount(events[:, 0]) / 400
        print(agent, *(f"{EventKind(kind).name} {n:.1f}" for kind, n in enumerate(counts)))


def deviations() -> None:
    seats: dict[str, Any] = {
        "never offers a deal": Deviating(never=["offer"]),
        "never steals a Remedy": Deviating(never=["steal"]),
        "never attacks": Deviating(never=ATTACKS),
        "treats whenever it can": Deviating(always=CURES),
        "does both": Deviating(never=ATTACKS, always=CURES),
        "plays the heuristic": "heuristic",
    }
    for name, agent in seats.items():
        won = benchmarks.versus(envs.make(GAME), agent, VERSION_2, games=600)
        print(f"one seat {name}: {won.percent()}", flush=True)


def lengths() -> None:
    search = f"search:48,policy={VERSION_2}"
    for card_set in SETS:
        for name, first, others, games in [
            ("heuristic", "heuristic", "heuristic", 1000),
            ("search:100", "search:100", "search:100", 20),
            ("version 2", VERSION_2, VERSION_2, 400),
            ("search with version 2", search, search, 12),
            ("blockers", "heuristic", Deviating(never=CURES, card_set=card_set), 50),
        ]:
            results = played(first, others, games, card_set).results()
            steps, truncated = results["steps"], sum(results["ending"] == "truncated")
            margin = 1.96 * steps.std(ddof=1) / games**0.5
            print(
                f"{card_set}, {name}: {steps.mean():.0f} ±{margin:.0f} steps, median "
                f"{np.median(steps):.0f}; {truncated} of {games} games truncated",
                flush=True,
            )


def skill() -> None:
    for card_set in SETS:
        won = benchmarks.versus(envs.make(GAME, card_set=card_set), "heuristic", "random")
        print(f"{card_set}, heuristic against random: {won.percent()}", flush=True)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (moves, deviations, lengths, skill)}
    for name in sys.argv[1:] or studies:
        studies[name]()
