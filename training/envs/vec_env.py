"""One seat of many games as a native Stable-Baselines3 VecEnv."""

import time
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from vexzoo.envs.common.validation import checked_count
from vexzoo.envs.core.rendering.modes import RENDER_FPS, close_window
from vexzoo.envs.core.rules.chance import checked_seed, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.envs.pools import Opponents
from vexzoo.training.envs.seat import SeatGames, Turn, position_in, writable


class SeatVecEnv(VecEnv):
    """Make it with `training.make_vec`."""

    def __init__(
        self, game_spec: GameSpec, num_envs: int, opponents: Opponents, seat: int | None
    ) -> None:
        size = checked_count("num_envs", num_envs)
        self.game_spec = game_spec
        self.games = SeatGames(game_spec, size, opponents, seat)
        self.render_mode = game_spec.options.render_mode
        self._masks = np.zeros((size, game_spec.num_actions), np.bool_)
        self._returns, self._lengths = np.zeros(size), np.zeros(size, np.int64)
        self._next_seed: int | None = None
        self._actions: Any = None
        self.last_turn: Turn | None = None
        self.seconds = 0.0  # spent in steps, by the games and the opponents
        space = game_spec.layout.box(game_spec.layout.observation_size)
        super().__init__(size, space, game_spec.action_space())
        self.metadata["render_fps"] = RENDER_FPS  # type: ignore[assignment]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def seed(self, seed: int | None = None) -> list[int]:
        """Seed the next reset. Unlike SB3's `seed + i`, neighbouring seeds share no deals."""
        self._next_seed = checked_seed(seed)
        seeds: list[int] = spread_seed(self._next_seed, self.num_envs).tolist()
        return seeds

    def reset(self) -> Array:
        games, positions = self.games, [position_in(options) for options in self._options]
        with games.state_batch.lock:
            if self._next_seed is not None:
                games.seed(self._next_seed, spread_seed(self._next_seed, self.num_envs))
            self._next_seed = None
            self._reset_options()
            games.deal(games.rows, positions)
            self._returns[:], self._lengths[:] = 0.0, 0
            return self._show()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        with self.games.state_batch.lock:
            start = time.perf_counter()
            self.last_turn = turn = self.games.step(self._actions)
            self._returns += turn.rewards
            self._lengths += 1
            infos = self._replace_ended_games(turn)
            observations = self._show()
            self.seconds += time.perf_counter() - start
            return observations, turn.rewards.astype(np.float32), turn.ended, infos

    def _replace_ended_games(self, turn: Turn) -> list[dict[str, Any]]:
        """Deal the next games, and return the step's infos."""
        rows = np.flatnonzero(turn.ended)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(rows) == 0:
            return infos
        observations, _ = self.games.observe(rows)
        last_infos = self.games.last_infos(rows)
        for row, info, observation in zip(rows.tolist(), last_infos, observations, strict=True):
            info["terminal_observation"] = observation
            info["TimeLimit.truncated"] = turn.truncated.item(row)
            info["episode"] = {"r": self._returns.item(row), "l": self._lengths.item(row)}
            infos[row] = info
        self._returns[rows], self._lengths[rows] = 0.0, 0
        self.games.deal(rows)
        return infos

    def _show(self) -> Array:
        self.observations, self._masks = self.games.observe(self.games.rows)
        return self.observations

    def action_masks(self) -> Array:
        """True for each legal action: [envs, actions]."""
        return self._masks.copy()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        rows = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.action_masks() if indices is None else self._masks[rows])
        if method_name == "render":
            return [self.games.render(row) for row in rows]
        raise AttributeError(f"the games have action_masks and render, but no {method_name}")

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """The games share their attributes, so this sets one for them all."""
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        if self.render_mode == "human":
            close_window()
