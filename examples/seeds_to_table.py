"""From several training seeds of each method to a LaTeX table for a paper.

python examples/seeds_to_table.py [FOLDER]

Run it again after an interruption, and it goes on where it stopped.
"""

import sys
from pathlib import Path
from typing import Any

from vexzoo import benchmarks, training

GAME = "verflixxt"
OPTIONS: dict[str, Any] = {"edition": "base", "num_players": 2}
METHODS = {"PPO (rows)": "rows", "PPO (MLP)": "mlp"}
BASELINES = "random", "heuristic"


def latex_table(matches: list[dict[str, Any]]) -> str:
    """Win shares in percent. Each 95% interval covers the luck of both deals and seeds."""
    cells = {
        (row["agent"], row["opponents"][0]): "{:.1f} [{:.1f}, {:.1f}]".format(
            *(100 * row[key] for key in ("share", "low", "high"))
        )
        for row in matches
    }
    rows = [["method", *(f"against {baseline}" for baseline in BASELINES)]]
    rows += [[method, *(cells[method, baseline] for baseline in BASELINES)] for method in METHODS]
    lines = [" & ".join(row) + r" \\" for row in rows]
    columns = "l" + "r" * len(BASELINES)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", lines[0], r"\hline", *lines[1:], "\\end{tabular}\n"]
    )


def main(
    folder: str | Path,
    seeds: int = 3,
    games: int = 1200,
    steps: int = 50_000,
    **settings: Any,
) -> str:
    folder = Path(folder)
    settings = {"num_envs": 64, "batch_size": 128, "checkpoints": 2, "final_games": 400} | settings
    entrants: dict[str, str | Path] = {baseline: baseline for baseline in BASELINES}
    for method, network in METHODS.items():
        # A folder of seeds enters the arena as one agent.
        entrants[method] = out = folder / network
        training.train(
            GAME,
            options=OPTIONS,
            network=network,
            steps=steps,
            seeds=seeds,
            out=out,
            resume=out.exists(),
            **settings,
        )
    results = benchmarks.arena(
        GAME, entrants, games=games, out=folder / "arena", workers=1, **OPTIONS
    )
    table = latex_table(results["matches"])
    (folder / "table.tex").write_text(table, encoding="utf-8")
    print(table)
    return table


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "runs/paper")
