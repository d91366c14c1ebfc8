"""One seat of one game as a Gymnasium env."""

import copy
from typing import Any

import gymnasium
import numpy as np

from vexzoo.envs.core.rendering.modes import RENDER_FPS, RENDER_MODES, close_window
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.envs.pools import Opponents, Pool
from vexzoo.training.envs.seat import SeatGames, position_in


class SeatEnv(gymnasium.Env[Array, np.int64]):
    """Make it with `training.make_gym`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, game_spec: GameSpec, opponents: Opponents, seat: int | None) -> None:
        self.game_spec = game_spec
        self.games = SeatGames(game_spec, 1, Pool(opponents), seat)
        self.metadata = copy.deepcopy(self.metadata)  # wrappers write into it
        self.render_mode = game_spec.options.render_mode
        self.observation_space = game_spec.layout.box(game_spec.layout.observation_size)
        self.action_space = game_spec.action_space()
        self._mask = np.zeros(game_spec.num_actions, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal as the AEC env does for this seed, or go on from `options["position"]`."""
        games, position = self.games, position_in(options)
        seed = None if seed is None else checked_seed(seed)
        super().reset(seed=seed)
        with games.state_batch.lock:
            if seed is not None:
                games.seed(seed, np.array([seed], np.uint64))
            if position is None:
                games.deal(games.rows)
            else:
                games.state_batch.put_position(0, position, seed)
                games.sit_down(games.rows)
            return self._show(), {"seat": int(games.seats[0])}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        with self.games.state_batch.lock:
            # In a list, NumPy would write out all of a huge range.
            checked = self.games.checked([None if isinstance(action, range) else action])
            turn = self.games.step(checked)
            ended, truncated = bool(turn.ended[0]), bool(turn.truncated[0])
            info = self.games.last_infos(self.games.rows)[0] if ended else {}
            return self._show(), float(turn.rewards[0]), ended and not truncated, truncated, info

    def _show(self) -> Array:
        observations, masks = self.games.observe(self.games.rows)
        self._mask = masks[0]
        if self.render_mode == "human":
            self.render()
        observation: Array = observations[0]
        return observation

    def action_masks(self) -> Array:
        """True for each legal action."""
        return self._mask.copy()

    def render(self) -> Any:
        return self.games.render(0)

    def close(self) -> None:
        if self.render_mode == "human":
            close_window()
