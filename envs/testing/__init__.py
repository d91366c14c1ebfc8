"""The contract suite, for any game: `check_game(game)`. It needs no test framework.

It plays the baseline agents, so it alone in `envs` imports `vexzoo.agents`.
"""

from vexzoo.envs.testing.suite import Check, check_game, checks_for
from vexzoo.envs.testing.transcripts import transcript

__all__ = ["Check", "check_game", "checks_for", "transcript"]
