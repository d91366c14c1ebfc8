"""What a batch returns, kept apart from the arrays that compiled code writes."""

import operator
from dataclasses import dataclass

import numpy as np

from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

_form_of = operator.attrgetter("shape", "strides", "dtype")


@dataclass(frozen=True, eq=False)
class Timestep:
    """What a batch returns. Every call writes to the same arrays, so copy what you keep."""

    player: Array  # int64 [envs]: the seat to act
    observation: Array  # float32 [envs, floats]: the observation of that seat
    action_mask: Array  # int8 [envs, actions]: 1 for a legal action
    rewards: Array  # float32 [envs, seats]
    terminated: Array  # bool [envs]: the game has ended
    truncated: Array  # bool [envs]: the game has reached `max_steps`


class TimestepBuffer:
    """A user can change an array's shape or dtype in place, so users get views of their own."""

    def __init__(self, game_spec: GameSpec, size: int) -> None:
        self.own = Timestep(
            player=np.zeros(size, np.int64),
            observation=np.zeros((size, game_spec.layout.observation_size), np.float32),
            action_mask=np.zeros((size, game_spec.num_actions), np.int8),
            rewards=np.zeros((size, game_spec.num_players), np.float32),
            terminated=np.zeros(size, np.bool_),
            truncated=np.zeros(size, np.bool_),
        )
        self.arrays: tuple[Array, ...] = tuple(vars(self.own).values())
        self._forms = list(map(_form_of, self.arrays))
        self._lent = self._new_views()

    def for_the_user(self) -> Timestep:
        """Return the same views each time, unless the user has changed their shape or dtype."""
        if list(map(_form_of, vars(self._lent).values())) != self._forms:
            self._lent = self._new_views()
        return self._lent

    def _new_views(self) -> Timestep:
        # Through a memoryview, as a plain view's `base` would be our array itself.
        return Timestep(*(np.asarray(array.data) for array in self.arrays))
