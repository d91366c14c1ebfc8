"""A move that is being built: some actions of one seat, which have not been played yet."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vexzoo.envs import GameEnv, IllegalActionError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering.scene import bare_scene
from vexzoo.envs.core.spec.actions import decode, sorted_actions

_REDEAL_SEED = 0


class Step(NamedTuple):
    action: int
    label: str  # as it read when it was picked


class Draft:
    """The actions are tried on a redeal, so whatever they do, they cannot show a secret.

    `steps` are those after which the move goes on, and `state_batch` is the game after them.
    `last` is the action that completes the move. It is never tried: it may roll dice or draw.
    """

    def __init__(self, env: GameEnv, actions: Iterable[int] = ()) -> None:
        self._env = env
        self._seat = env.state_batch.players.item(0)
        self.state_batch = env.redeal(env.possible_agents[self._seat], _REDEAL_SEED).state_batch
        self.steps: list[Step] = []
        self.last: int | None = None
        for action in actions:
            self._add(action)

    @property
    def actions(self) -> list[int]:
        return [step.action for step in self.steps] + ([] if self.last is None else [self.last])

    def goes_on_after(self, action: int) -> bool:
        return self._midway_after(action) is not None

    def without(self, index: int) -> "Draft":
        """The draft less one action. Picks of the same kind right after it stay; the rest go."""
        config, actions = self._env.game_spec.config, self.actions
        draft, spare = Draft(self._env, actions[:index]), actions[index]
        for action in actions[index + 1 :]:
            if draft.last is not None or decode(config, action)[0] != decode(config, spare)[0]:
                break
            # Of like pieces only the first can be picked, and that is now the one put back.
            if not draft._allows(action):
                action, spare = spare, action
            if draft._allows(action):
                draft._add(action)
        return draft

    def _allows(self, action: int) -> bool:
        return action in sorted_actions(self.state_batch.legal_actions[0])

    def _add(self, action: int) -> None:
        if isinstance(action, bool) or not isinstance(action, int | np.integer):
            raise IllegalActionError(f"an action is one integer, not {quoted(action)}")
        require(self.last is None, f"the move is complete before action {action}")
        if not self._allows(action):  # refused even where illegal moves would forfeit
            raise self.state_batch.illegal(0, action)
        if (midway := self._midway_after(action)) is None:
            self.last = int(action)
            return
        label = bare_scene(self.state_batch, 0, self._seat).action_label(action)
        self.steps.append(Step(int(action), label))
        self.state_batch = midway

    def _midway_after(self, action: int) -> StateBatch | None:
        """The game after a legal action, if the move is not complete then."""
        if (move_goes_on := self._env.game_spec.game.move_goes_on) is None:
            return None
        after = self.state_batch.copy()
        after.play(after.rows, np.array([action], np.int64))
        same_seat = after.running[0] and after.players[0] == self._seat
        return (
            after
            if same_seat and move_goes_on(self.state_batch.states[0], after.states[0])
            else None
        )
