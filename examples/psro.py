"""Policy-space response oracles (PSRO; Lanctot et al., 2017), for a game of two players.

Each round plays the population against itself, finds the mix of it that no member beats, and adds
a policy that is trained against that mix.
"""

from pathlib import Path
from typing import Any

from vexzoo import benchmarks, training

GAME = "verflixxt"
OPTIONS: dict[str, Any] = {"edition": "base", "num_players": 2}


def nash_mix(population: list[str], games: int) -> dict[str, float]:
    results = benchmarks.arena(GAME, population, games=games, workers=1, **OPTIONS)
    weights, _ = benchmarks.nash_averaging(benchmarks.payoff_matrix(results))
    return dict(zip(population, weights.round(3).tolist(), strict=True))


def main(out: Path, rounds: int = 3, games: int = 1000, **settings: Any) -> dict[str, float]:
    """Return the last mix. The `settings` are those of `training.train`."""
    mix = {"random": 1.0}
    for number in range(rounds):
        response = out / f"round_{number}"
        opponents = {member: weight for member, weight in mix.items() if weight > 0}
        training.train(
            GAME, options=OPTIONS, opponents=opponents, seed=number, out=response, **settings
        )
        mix = nash_mix([*mix, str(response)], games)
        print(f"round {number}:", ", ".join(f"{name} {part:.0%}" for name, part in mix.items()))
    return mix


if __name__ == "__main__":
    main(Path("runs/psro"), steps=300_000, checkpoints=1, final_games=400)
