"""Many games at once, all seats, NumPy in and out."""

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
    """Make it with `envs.make_batch`.

    A finished game restarts by itself: that step's rewards and flags belong to the old game, and
    the rest to the new one. The `final_*` methods tell of the last game that ended in each row.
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
        """Make what each step writes all over, which a copy of the batch need not carry."""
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
        """The engine's side of the games, for the package's own use."""
        if not self._started:
            raise InputError("call reset() first")
        return self._games

    @property
    def game_id(self) -> Array:
        """A number for each running game that no other game of this batch has had."""
        with self._games.lock:
            return self.state_batch.game_ids.copy()

    def reset(self, seed: int | Sequence[int] | Array | None = None) -> Timestep:
        """Deal new games. With a list, game i starts as `env.reset(seed=seed[i])` does."""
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
        """Play one action in each game; −1 leaves a game as it is."""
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
        """A legal action for each game, or −1 for a finished one. The seed decides them."""
        games = self.state_batch
        actions = np.empty(len(games.rows), np.int64)
        with games.lock:
            drivers.pick_randomly(games.legal_actions, self._choices, games.rows, actions)
        return actions

    def observe(self, seats: int | Sequence[int] | Array) -> Array:
        """Fresh observations for one seat, or for a seat of each game."""
        with self._games.lock:
            return self.state_batch.observations(self._games.rows, self._seats(seats))

    def state(self) -> Array:
        """For each game, the observation of the seat to act and all that is hidden from it."""
        with self._games.lock:
            return self.state_batch.privileged_state(self._games.rows)

    def history(self, seats: int | Sequence[int] | Array) -> list[Array]:
        """For each game, the events that its seat saw. Needs `history=True`."""
        with self._games.lock:
            games = self.state_batch
            return [games.history(row, seat) for row, seat in enumerate(self._seats(seats))]

    def recent_events(self, seats: int | Sequence[int] | Array, k: int) -> Array:
        """int32 [envs, k, 6]: the last `k` events that each game's seat saw. Needs `history=True`.

        The oldest comes first, after rows of −1 if there were fewer. Seats are counted from the
        one that asks. The cost does not grow with a game's length.
        """
        with self._games.lock:
            return self.state_batch.recent_events(self._games.rows, self._seats(seats), k)

    def results(self) -> dict[str, Array]:
        """The keys of an env's `results()`, as arrays, for the games as they stand."""
        with self._games.lock:
            return self.state_batch.results(self._games.rows)

    def final_results(self) -> dict[str, Array]:
        """The results of each row's last finished game; `ending` is None where there is none."""
        with self._games.lock:
            return self._finished_games().results(self._games.rows)

    def final_observation(self, seats: int | Sequence[int] | Array) -> Array:
        with self._games.lock:
            return self._finished_games().observations(self._games.rows, self._seats(seats))

    def final_state(self) -> Array:
        with self._games.lock:
            return self._finished_games().privileged_state(self._games.rows)

    def _finished_games(self) -> GameRecords:
        # A zeroed record is no valid game, so rows with no finished game show the running one.
        none = self._finished.running
        as_bytes(self._finished.states)[none] = as_bytes(self.state_batch.states)[none]
        return self._finished

    def snapshot(self) -> Snapshot:
        """All the games as they stand."""
        with self._games.lock:
            return snapshot_of(self.state_batch)

    def restore(
        self,
        snapshots: Snapshot | Sequence[Snapshot],
        indices: Sequence[int] | Array | None = None,
    ) -> Timestep:
        """Game i goes on from `snapshots[indices[i]]`; −1 leaves it as it is.

        Without `indices`, give one snapshot for all the games, or one for each.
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
        """In each game, draw afresh all that its seat cannot know; seat −1 leaves it as it is."""
        games, each = self.state_batch, self._seats(seats, least=LEAVE)
        rows = games.rows[each != LEAVE]
        with games.lock:
            games.redeal(rows, each[rows], seeds_for(seeds, len(games))[rows])
            return self._show_new_games(rows)

    def close(self) -> None:
        """Stop the threads. They start again if the batch is used."""
        with self._games.lock:
            self._thread_pool.close()
