"""Optuna tunes PPO, and stops the trials that lag behind at an evaluation.

pip install optuna
python examples/tune_with_optuna.py runs/tuning
"""

import sys
from pathlib import Path
from typing import Any

import optuna
from stable_baselines3.common.callbacks import BaseCallback

from vexzoo import training


class Pruning(BaseCallback):
    def __init__(self, trial: optuna.Trial) -> None:
        super().__init__()
        self.trial = trial

    def _on_step(self) -> bool:
        evaluation = self.locals["evaluation"]
        if evaluation is None:  # an ordinary step
            return True
        self.trial.report(evaluation.results[-1].share, evaluation.steps)  # against `heuristic`
        return not self.trial.should_prune()


def main(
    out: str | Path,
    game: Any = "verflixxt",
    trials: int = 20,
    pruner: optuna.pruners.BasePruner | None = None,
    steps: int = 500_000,
    **settings: Any,
) -> optuna.Study:
    def objective(trial: optuna.Trial) -> float:
        summary = training.train(
            game,
            out=Path(out, f"trial_{trial.number}"),
            steps=steps,
            learning_rate=trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True),
            ent_coef=trial.suggest_float("ent_coef", 1e-3, 1e-1, log=True),
            callback=Pruning(trial),
            **settings,
        )
        if summary.stopped:
            raise optuna.TrialPruned
        return summary.results[-1].share

    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=pruner or optuna.pruners.MedianPruner(n_warmup_steps=steps // 4),
    )
    study.optimize(objective, trials)
    # The best of many is flattered by luck: train its settings afresh for a figure to report.
    print(f"Trial {study.best_trial.number} won {study.best_value:.1%} with {study.best_params}.")
    return study


if __name__ == "__main__":
    main(sys.argv[1])
