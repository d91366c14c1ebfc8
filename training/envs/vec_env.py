"""One seat of many games as a native Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from vexzoo.envs.common.validation import checked_count, require
from vexzoo.envs.core.rendering.modes import RENDER_FPS, close_window
from vexzoo.envs.core.rules.chance import checked_seed, spread_seed
from vexzoo.envs.core.spec.records import Array
from vexzoo.envs.sweeps import Sweep
from vexzoo.training.envs.pools import Opponents, Pool
from vexzoo.training.envs.seat import SeatGames, Turn, position_in, writable

# A longer sweep is played a few tables at a time, since each has a cost in every step.
_MOST_TABLES = 8
_LEAST_GAMES_A_TABLE = 16
_TRIED_TABLES = 8


class SeatVecEnv(VecEnv):
    """Make it with `training.make_vec`.

    In a sweep, a game's successor may be at another table. Tables with smaller spaces than the
    largest are padded with zeros.
    """

    def __init__(
        self, sweep: Sweep, num_envs: int, opponents: Opponents, seat: int | None = None
    ) -> None:
        size, shapes = checked_count("num_envs", num_envs), list(sweep.shapes.values())
        self.sweep, self.game_spec, self.pool = sweep, shapes[0], Pool(opponents)
        self._seat = seat
        for number in {*sweep.shapes, *sweep.spread(_TRIED_TABLES)} - {0}:
            SeatGames(sweep.table(number), 1, self.pool, seat)  # so that a misfit is refused now
        # By their numbers in the sweep, in the order in which they were opened.
        self.tables = {0: SeatGames(self.game_spec, size, self.pool, seat)}
        self.table_numbers = np.zeros(size, np.int64)  # of each game
        self.game_ids = np.arange(size) - size
        self._rng, self._games_left = np.random.default_rng(), 0
        self.most_seats = max(each.num_players for each in shapes)
        self.num_actions = max(each.num_actions for each in shapes)
        self.render_mode = self.game_spec.options.render_mode
        self._masks = np.zeros((size, self.num_actions), np.bool_)
        self._returns, self._lengths = np.zeros(size), np.zeros(size, np.int64)
        self._next_seed: int | None = None
        self._actions: Any = None
        self.last_turn: Turn | None = None
        self.seconds = 0.0  # spent in steps, by the games and the opponents
        super().__init__(size, _box_of(sweep), gymnasium.spaces.Discrete(self.num_actions))
        self.metadata["render_fps"] = RENDER_FPS  # type: ignore[assignment]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    @property
    def _lock(self) -> Any:
        return next(iter(self.tables.values())).state_batch.lock

    def admit(self, member: Any, sits_alone: bool = False) -> None:
        """Add an opponent, which takes all other seats of its games, or else a single one."""
        self.pool.admit(member, sits_alone)
        for games in self.tables.values():
            games.seat_new_members()

    def at_first_table(self) -> "SeatVecEnv":
        """An env with the same opponents and no sweep."""
        env = SeatVecEnv(Sweep.of_one(self.game_spec), self.num_envs, [], self._seat)
        env.pool = env.tables[0].pool = self.pool
        env.tables[0].seat_new_members()
        return env

    def seed(self, seed: int | None = None) -> list[int]:
        """Seed the next reset. Unlike SB3's `seed + i`, neighbouring seeds share no deals."""
        self._next_seed = checked_seed(seed)
        seeds: list[int] = spread_seed(self._next_seed, self.num_envs).tolist()
        return seeds

    def reset(self) -> Array:
        positions, seed = [position_in(options) for options in self._options], self._next_seed
        with self._lock:
            self._next_seed, self._games_left = None, 0
            self._reset_options()
            if len(self.sweep) > 1:
                require(not any(positions), "a position is for one table, and this is a sweep")
                if seed is not None:
                    self._rng = np.random.default_rng(spread_seed(seed, 1, "tables"))
                self.tables = {0: self._opened(0)}
            elif seed is not None:
                self.tables[0].seed(seed, spread_seed(seed, self.num_envs))
            self._deal(np.arange(self.num_envs), positions)
            return self._show()

    def _opened(self, number: int) -> SeatGames:
        games = SeatGames(self.sweep.table(number), self.num_envs, self.pool, self._seat)
        games.seed(seed := int(self._rng.integers(2**63)), spread_seed(seed, self.num_envs))
        games.dealt[:], games.state_batch.lock = False, self._lock
        return games

    def _next_tables(self, count: int) -> Array:
        """In a long sweep, the newest table takes all new games until it has had its share."""
        if len(self.sweep) <= _MOST_TABLES:
            return self.sweep.draw(self._rng, count)
        numbers = np.zeros(count, np.int64)
        for index in range(count):
            if self._games_left <= 0 and len(self.tables) < _MOST_TABLES:
                number = int(self.sweep.draw(self._rng, 1)[0])
                games = self.tables.get(number) or self._opened(number)
                self.tables = {n: each for n, each in self.tables.items() if n != number}
                self.tables[number] = games
                self._games_left = max(_LEAST_GAMES_A_TABLE, self.num_envs // 2)
            numbers[index], self._games_left = next(reversed(self.tables)), self._games_left - 1
        return numbers

    def _deal(self, rows: Array, positions: Sequence[Any] = ()) -> None:
        self.table_numbers[rows] = numbers = self._next_tables(len(rows))
        self.game_ids[rows] += self.num_envs
        self._returns[rows], self._lengths[rows] = 0.0, 0
        for games in self.tables.values() if len(self.sweep) > 1 else ():
            games.dealt[rows] = False
        for number in np.unique(numbers).tolist():
            self.tables[number] = self.tables.get(number) or self._opened(number)
            self.tables[number].deal(rows[numbers == number], positions)
        if len(self.sweep) > _MOST_TABLES:
            self.tables = {n: games for n, games in self.tables.items() if games.dealt.any()}

    def in_play(self) -> list[tuple[int, SeatGames]]:
        """The tables that have games, with their numbers."""
        return [(number, games) for number, games in self.tables.items() if games.dealt.any()]

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        with self._lock:
            start, tables = time.perf_counter(), [games for _, games in self.in_play()]
            checked = [games.checked(self._actions) for games in tables]
            turns = [games.step(actions) for games, actions in zip(tables, checked, strict=True)]
            self.last_turn = turn = turns[0] if len(self.sweep) == 1 else self._merged(turns)
            self._returns += turn.rewards
            self._lengths += 1
            infos = self._replace_ended_games(turn)
            observations = self._show()
            self.seconds += time.perf_counter() - start
            return observations, turn.rewards.astype(np.float32), turn.ended, infos

    def _merged(self, turns: list[Turn]) -> Turn:
        rewards = np.sum([each.rewards for each in turns], axis=0)
        ended, truncated = np.any([(each.ended, each.truncated) for each in turns], axis=0)
        seats_rewards = np.zeros((self.num_envs, self.most_seats))
        final = np.zeros((truncated.sum(), self.most_seats, self.observations.shape[1]), np.float32)
        for each in turns:
            _, seats, floats = each.final_observations.shape
            seats_rewards[:, :seats] += each.seats_rewards
            final[each.truncated[truncated], :seats, :floats] = each.final_observations
        return Turn(rewards, seats_rewards, ended, truncated, final)

    def _replace_ended_games(self, turn: Turn) -> list[dict[str, Any]]:
        """Deal the next games, and return the step's infos."""
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for number in np.unique(self.table_numbers[turn.ended]).tolist():
            games = self.tables[number]
            rows = np.flatnonzero(turn.ended & games.dealt)
            seen = np.zeros((len(rows), self.observations.shape[1]), np.float32)
            seen[:, : games.game_spec.layout.observation_size] = games.observe(rows)[0]
            table = {"table": self.sweep.name(number)} if len(self.sweep) > 1 else {}
            for row, info, last in zip(rows.tolist(), games.last_infos(rows), seen, strict=True):
                info["terminal_observation"] = last
                info["TimeLimit.truncated"] = turn.truncated.item(row)
                info["episode"] = {"r": self._returns.item(row), "l": self._lengths.item(row)}
                infos[row] = info | table
        if turn.ended.any():
            self._deal(np.flatnonzero(turn.ended))
        return infos

    def _show(self) -> Array:
        """Set each game's `observations`, `legal_actions` (a count, and so many) and `acting`."""
        if len(self.sweep) == 1:
            games = self.tables[0]
            self.observations, self._masks = games.observe(games.rows)
            self.legal_actions, self.acting = games.state_batch.legal_actions.copy(), games.acting
            return self.observations
        self.observations = np.zeros((self.num_envs, *self.observation_space.shape), np.float32)  # type: ignore[misc]
        self._masks, self.acting = np.zeros_like(self._masks), np.zeros_like(self.game_ids)
        self.legal_actions = np.zeros((self.num_envs, 1 + self.num_actions), np.int16)
        for _, games in self.in_play():
            seen, masks = games.observe(rows := games.rows)
            self.observations[rows, : seen.shape[1]] = seen
            self._masks[rows, : masks.shape[1]] = masks
            self.legal_actions[rows, : 1 + masks.shape[1]] = games.state_batch.legal_actions[rows]
            self.acting[rows] = games.acting[rows]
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
            return [self.tables[self.table_numbers[row]].render(row) for row in rows]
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


def _box_of(sweep: Sweep) -> gymnasium.spaces.Box:
    """A generated set has the default set's bounds, so the sweep's shapes speak for all."""
    layouts = [each.layout for each in sweep.shapes.values()]
    if len(sweep) == 1:
        return layouts[0].box(layouts[0].observation_size)
    bounds = np.zeros((len(layouts), 2, max(each.observation_size for each in layouts)), np.float32)
    for row, layout in zip(bounds, layouts, strict=True):
        row[:, : layout.observation_size] = layout.bounds[:, : layout.observation_size]
    return gymnasium.spaces.Box(bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0))
