"""Print the table of the common recipe in docs/results.md. Leduc must be installed.

OMP_NUM_THREADS=1 python -m benchmarks.studies.recipe [TABLE...]
"""

import dataclasses
import sys
from typing import Any

from benchmarks.studies.timed import share_after, with_preset
from examples import no_thanks
from vexzoo import training
from vexzoo.envs import authoring as vz

SECONDS = 20


@vz.compiled
def choose(state: no_thanks.State, config: vz.GameConfig, legal_actions: vz.LegalActions) -> int:
    """Take a card that costs at most 10 points after its pot, or that joins a run."""
    card, mine = state.card, state.cards[state.player]
    joins = mine[card - 1] or (card < no_thanks.HIGHEST and mine[card + 1])
    return legal_actions[legal_actions[0] if joins or card - state.pot <= 10 else 1]


@vz.compiled
def estimate(state: no_thanks.State, config: vz.GameConfig, strengths: vz.Floats) -> None:
    for seat in range(config.num_players):
        strengths[seat] = no_thanks.score(state, config, seat) / 10


HEURISTIC = vz.Heuristic(version=1, choose=choose, estimate=estimate, playout_rounds=1)
NO_THANKS = dataclasses.replace(no_thanks.GAME, heuristic=HEURISTIC)

# The game, its options, and what the best recipe that we know has beside the game's preset.
TABLES: dict[str, tuple[Any, dict[str, Any], dict[str, Any]]] = {
    "verflixxt": ("verflixxt", {}, {}),
    "hex_effects": ("hex_effects", {}, {}),
    "havic": ("havic", {}, {}),
    "vudu": ("vudu", {}, {}),
    "finals": ("havic", {"card_set": "finals"}, {}),
    "two": ("verflixxt", {"num_players": 2}, {}),
    "six": ("verflixxt", {"num_players": 6}, {}),
    "no_thanks": (NO_THANKS, {}, {"legs": 4}),
    "leduc": ("leduc.game:GAME", {}, {"legs": 4}),
}


def main() -> None:
    for name in sys.argv[1:] or TABLES:
        game, options, best = TABLES[name]
        shares = []
        for seed in range(3):
            env = training.make_vec(game, 512, opponents="heuristic", reward="shaped", **options)
            shares.append(share_after(training.Lookahead("RowsPolicy", env, seed=seed), SECONDS))
        shares.append(share_after(with_preset(game, options, **best), SECONDS))
        print(name, *(f"{100 * each.share:.1f}" for each in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
