"""Where a DQN run's `model.zip` of format 1 looks for its policy, and users for `MaskedDQN`."""

from vexzoo.training.algorithms.dqn import MaskedDQN
from vexzoo.training.old_models import MaskedQPolicy

__all__ = ["MaskedDQN", "MaskedQPolicy"]
