"""Train on 1, 16 and 1,000 generated sets for equal CPU time, and draw generalisation.md's plot.

OMP_NUM_THREADS=1 python -m benchmarks.studies.generalisation [GAME...]

Without a game, it only draws the stored figures.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.studies.every_table import on_sets
from benchmarks.studies.pages import DOCS, TITLES
from benchmarks.studies.timed import learn_for, with_preset
from vexzoo import envs, training
from vexzoo.benchmarks.plots import new_figure, save_figure

FIGURES = Path(__file__).with_suffix(".json")
COUNTS, SECONDS = (1, 16, 1000), 100
_MOST_SETS_PLAYED = 100


def measure(game: str, count: int) -> dict[str, Any]:
    model = with_preset(game, {}, sweep={"card_set": f"generated:0-{count - 1}"})
    learn_for(model, SECONDS, model.lr_schedule)
    own = envs.generated_sets(game, "train")[: min(count, _MOST_SETS_PLAYED)]
    with tempfile.TemporaryDirectory() as folder:
        training.save_policy(model, path := Path(folder, "policy.safetensors"))
        return {
            "steps": model.num_timesteps,
            "training sets": on_sets(game, str(path), own),
            "test sets": on_sets(game, str(path), envs.generated_sets(game, "test")),
        }


def draw(figures: dict[str, list[dict[str, Any]]]) -> None:
    figure = new_figure(4.5 * len(figures), 3.6)
    panels = figure.subplots(1, len(figures), squeeze=False)[0]
    for (game, points), axes in zip(figures.items(), panels, strict=True):
        for shift, sets in (1.05, "test sets"), (0.95, "training sets"):
            shares = [[each[sets][key] for key in ("share", "low", "high")] for each in points]
            share, low, high = 100 * np.array(shares).T
            errors = share - low, high - share
            axes.errorbar(shift * np.array(COUNTS), share, errors, marker="o", label=f"on {sets}")
        fair = 100 * points[0]["test sets"]["fair"]
        axes.axhline(fair, color="grey", linestyle=":", label="fair share")
        axes.set(title=TITLES[envs.GAMES.index(game)], xscale="log", xlabel="sets trained on")
        axes.set_xticks(COUNTS, [f"{count:,}" for count in COUNTS], minor=False)
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("wins against heuristics, %")
    panels[0].legend()
    save_figure(figure, DOCS / "images" / "generalisation.png")


if __name__ == "__main__":
    stored = json.loads(FIGURES.read_text(encoding="utf-8")) if FIGURES.exists() else {}
    for name in sys.argv[1:]:
        stored[name] = [measure(name, count) for count in COUNTS]
        FIGURES.write_text(json.dumps(stored) + "\n", encoding="utf-8")
    draw(stored)
