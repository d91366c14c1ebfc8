"""Where a `model.zip` of format 1 looks for these classes."""

from vexzoo.training.old_models import LeanRolloutBuffer, ScoringPolicy

__all__ = ["LeanRolloutBuffer", "ScoringPolicy"]
