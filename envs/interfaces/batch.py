"""The batch, which steps many games for all their seats and returns NumPy arrays."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.common.validation import checked_count, checked_flag, checked_integers, require
from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.engine.game_records import GameRecords
from vexzoo.envs.core.engine.limits import MAX_GAMES, MAX_THREADS
from vexzoo.envs.core.engine.sealing import sealed, unsealed
from vexzoo.envs.core.engine.snapshots import Snapshot, joined, restore, snapshot_of
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.engine.stepping import step_games
from vexzoo.envs.core.engine.threads import ThreadPool
from vexzoo.envs.core.rules.chance import rng_states, seeds_for
from vexzoo.envs.core.spec.actions import LEAVE
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOBODY, Array, Status, as_bytes
from vexzoo.envs.interfaces.arguments import checked_spec
from vexzoo.envs.interfaces.timesteps import Timestep as Timestep
from vexzoo.envs.interfaces.timesteps import TimestepBuffer


class Batch:
    """Many games that are stepped together. Make it with `envs.make_batch`.

    With `auto_reset`, a finished game restarts by itself. That step's rewards and flags belong to
    the old game, and the rest to the new one. The `final_*` methods describe the last game that
    ended in each row.

    An argument `seats` is either one seat for all games, or integers `[envs]` with a seat for each.
    """

    def __init__(
        self,
        game_spec: GameSpec,
        num_envs: int,
        *,
        threads: int = 1,
        auto_reset: bool = True,
        skip_forced: bool = False,
        history: bool = False,
    ) -> None:
        self.game_spec = spec = checked_spec(game_spec, "envs.make_batch")
        self.num_envs = size = checked_count("num_envs", num_envs, most=MAX_GAMES)
        self._threads = min(checked_count("threads", threads, most=MAX_THREADS), size)
        self._auto_reset = checked_flag("auto_reset", auto_reset)
        self._skip_forced = checked_flag("skip_forced", skip_forced)
        self._games = StateBatch(spec, size, checked_flag("history", history))
        self._finished = GameRecords(spec, size)
        self._choices = rng_states(np.zeros(size, np.uint64))
        self._started = False
        self._prepare_steps()
        self.num_players = spec.num_players
        self.observation_space = spec.layout.box(spec.layout.observation_size)
        self.action_space = spec.action_space()
        self.state_space = spec.state_space()

    def _prepare_steps(self) -> None:
        """Make the buffers that each step overwrites, which a copy of the batch need not carry."""
        games = self._games
        self._timestep = TimestepBuffer(games.game_spec, len(games))
        self._actions = np.zeros(len(games), np.int64)
        arguments: tuple[Any, ...] = (
            *games.in_play,
            games.rngs,
            games.initial_states,
            games.game_ids,
            self._finished.states,
            self._skip_forced,
            self._auto_reset,
            *self._timestep.arrays,
            self._actions,
        )
        work = functools.partial(step_games, *arguments)
        self._thread_pool = ThreadPool(len(games), self._threads, work)

    def __getstate__(self) -> dict[str, Any]:
        with self._games.lock:
            return vars(self) | {
                "_games": self._games.copy(),
                "_finished": sealed(self.game_spec, as_bytes(self._finished.states)),
                "_choices": sealed(self.game_spec, self._choices["generator"]),
                **dict.fromkeys(["_timestep", "_actions", "_thread_pool"]),
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        spec, size = self._games.game_spec, len(self._games)
        self._choices = rng_states(unsealed(spec, state["_choices"]))
        self._finished = GameRecords(spec, size)
        as_bytes(self._finished.states)[:] = unsealed(spec, state["_finished"])
        self._prepare_steps()

    @property
    def state_batch(self) -> StateBatch:
        """The engine's arrays for these games. They are internal."""
        if not self._started:
            raise InputError("call reset() first")
        return self._games

    @property
    def game_id(self) -> Array:
        """The running games' ids, as int64 `[envs]`. No two games of a batch share an id."""
        with self._games.lock:
            return self.state_batch.game_ids.copy()

    def reset(self, seed: int | Sequence[int] | Array | None = None) -> Timestep:
        """Deal new games. With a list of seeds, game i starts as `env.reset(seed[i])` does."""
        games = self._games
        with games.lock:
            if seed is not None or not self._started:
                seeds = seeds_for(seed, len(games))
                games.seed(seeds)
                self._choices["generator"] = ~seeds
            self._finished.endings[:] = Status.RUNNING
            games.deal(games.rows)
            self._started = True
            if self._skip_forced:
                games.skip_forced(games.rows)
            return self._show_new_games(games.rows)

    def step(self, actions: Sequence[int] | Array) -> Timestep:
        """Play `actions`, integers `[envs]`. The action −1 leaves a game as it is."""
        games = self.state_batch
        actions = checked_integers("actions", actions, len(games.rows), IllegalActionError)
        with games.lock:
            self._actions[:] = games.validated(games.rows, actions)
            self._thread_pool.run()
            return self._timestep.for_the_user()

    def _show_new_games(self, rows: Array) -> Timestep:
        games, step = self._games, self._timestep.own
        step.rewards[:] = 0.0
        if self._auto_reset:
            games.allow_a_last_step(rows)
            step.truncated[:] = step.terminated[:] = False
        else:  # a finished game stays, with an empty mask
            step.truncated[:] = games.truncated
            step.terminated[:] = ~games.running & ~step.truncated
        to_act = np.full(len(games), NOBODY, np.int64)
        games.observe_into(games.rows, to_act, step.observation, step.action_mask)
        step.player[:] = games.players
        return self._timestep.for_the_user()

    def _seats(self, seats: Any, least: int = 0) -> Array:
        size, count = len(self._games), self._games.game_spec.num_players
        for_all = isinstance(seats, int | np.integer)
        each = checked_integers("seats", np.full(size, seats) if for_all else seats, size)
        require(least <= each.min() and each.max() < count, f"seats are from 0 to {count - 1}")
        return each

    def random_actions(self) -> Array:
        """Draw a legal action for each game, as int64 `[envs]`. A finished game gets −1."""
        games = self.state_batch
        actions = np.empty(len(games.rows), np.int64)
        with games.lock:
            drivers.pick_randomly(games.legal_actions, self._choices, games.rows, actions)
        return actions

    def observe(self, seats: int | Sequence[int] | Array) -> Array:
        """Return the observations of these seats, in a new float32 array `[envs, floats]`."""
        with self._games.lock:
            return self.state_batch.observations(self._games.rows, self._seats(seats))

    def state(self) -> Array:
        """Return the observation of the seat to act and then the secrets: float32 `[envs, n]`."""
        with self._games.lock:
            return self.state_batch.privileged_state(self._games.rows)

    def history(self, seats: int | Sequence[int] | Array) -> list[Array]:
        """List the events that each game's seat saw: int32 `[events, 6]`. Needs `history=True`."""
        with self._games.lock:
            games = self.state_batch
            return [games.history(row, seat) for row, seat in enumerate(self._seats(seats))]

    def recent_events(self, seats: int | Sequence[int] | Array, k: int) -> Array:
        """Return the last `k` events that each game's seat saw, as int32 `[envs, k, 6]`.

        The oldest comes first, after rows of −1 if there were fewer. Seats are counted from the
        observer. This needs `history=True`, and its cost does not grow with a game's length.
        """
        with self._games.lock:
            return self.state_batch.recent_events(self._games.rows, self._seats(seats), k)

    def results(self) -> dict[str, Array]:
        """Return the results so far, with the keys of an env's `results()`.

        `shares`, `scores` and `turn_order` are `[envs, seats]`, and `ending` and `steps` are
        `[envs]`.
        """
        with self._games.lock:
            return self.state_batch.results(self._games.rows)

    def final_results(self) -> dict[str, Array]:
        """Like `results`, for each row's last finished game. Without one, `ending` is None."""
        with self._games.lock:
            return self._finished_games().results(self._games.rows)

    def final_observation(self, seats: int | Sequence[int] | Array) -> Array:
        """Like `observe`, at the end of each row's last finished game."""
        with self._games.lock:
            return self._finished_games().observations(self._games.rows, self._seats(seats))

    def final_state(self) -> Array:
        """Like `state`, at the end of each row's last finished game."""
        with self._games.lock:
            return self._finished_games().privileged_state(self._games.rows)

    def _finished_games(self) -> GameRecords:
        # A zeroed record is no valid game, so rows with no finished game show the running one.
        none = self._finished.running
        as_bytes(self._finished.states)[none] = as_bytes(self.state_batch.states)[none]
        return self._finished

    def snapshot(self) -> Snapshot:
        """Return a copy of all the games, for `restore`."""
        with self._games.lock:
            return snapshot_of(self.state_batch)

    def restore(
        self,
        snapshots: Snapshot | Sequence[Snapshot],
        indices: Sequence[int] | Array | None = None,
    ) -> Timestep:
        """Continue game i from `snapshots[indices[i]]`. The index −1 leaves a game as it is.

        `indices` are integers `[envs]`. Without them, give one snapshot for all games or one for
        each.
        """
        games = self._games
        snapshot = joined(games.game_spec, snapshots)
        if indices is None:
            require(
                len(snapshot) in (1, len(games)),
                f"{len(snapshot)} snapshots for {len(games)} games need indices",
            )
            indices = games.rows % len(snapshot)
        chosen = checked_integers("indices", indices, len(games))
        require(
            chosen.min() >= LEAVE and chosen.max() < len(snapshot),
            f"indices are from 0 to {len(snapshot) - 1}, or -1 to leave a game as it is",
        )
        rows = games.rows[chosen != LEAVE]
        with games.lock:
            if not self._started:
                self.reset()
            restore(games, rows, snapshot, chosen[rows])
            return self._show_new_games(rows)

    def redeal(
        self, seats: int | Sequence[int] | Array, seeds: int | Sequence[int] | Array | None = None
    ) -> Timestep:
        """Determinize each game: redraw all that its seat cannot know.

        The seat −1 leaves a game as it is. `seeds` is one seed, or a list with one for each game.
        """
        games, each = self.state_batch, self._seats(seats, least=LEAVE)
        rows = games.rows[each != LEAVE]
        with games.lock:
            games.redeal(rows, each[rows], seeds_for(seeds, len(games))[rows])
            return self._show_new_games(rows)

    def close(self) -> None:
        """Stop the threads. They start again if the batch is used."""
        with self._games.lock:
            self._thread_pool.close()
