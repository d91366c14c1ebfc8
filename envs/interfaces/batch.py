"""Many games at once, all seats, NumPy in and out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.common.validation import checked_count, checked_integers, require
from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.engine.snapshots import Snapshot, snapshot_of, states_for
from vexzoo.envs.core.engine.state_batch import StateBatch, rng_states
from vexzoo.envs.core.engine.stepping import step_games
from vexzoo.envs.core.engine.threads import ThreadPool
from vexzoo.envs.core.rules.chance import seeds_for
from vexzoo.envs.core.spec.actions import LEAVE
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOBODY, Array, Status, as_bytes


@dataclass(frozen=True, eq=False)
class Timestep:
    """What a batch returns. Every call writes to the same arrays: copy what you keep."""

    player: Array  # int64 [envs]: the seat to act
    observation: Array  # float32 [envs, floats]: that seat's
    action_mask: Array  # int8 [envs, actions]
    rewards: Array  # float32 [envs, seats]
    terminated: Array  # bool [envs]
    truncated: Array  # bool [envs]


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
        self.game_spec = game_spec
        self.num_envs = size = checked_count("num_envs", num_envs)
        self.num_players = game_spec.num_players
        self.observation_space = game_spec.layout.box(game_spec.layout.observation_size)
        self.action_space = game_spec.action_space()
        self.state_space = game_spec.state_space()
        self._auto_reset, self._skip_forced = bool(auto_reset), bool(skip_forced)
        self._state_batch = StateBatch(game_spec, size, bool(history))
        self._finished = StateBatch(game_spec, size)
        self._choices = rng_states(np.zeros(size, np.uint64))
        self._started = False
        self._to_act = np.full(size, NOBODY, np.int64)
        self._step = Timestep(
            player=np.zeros(size, np.int64),
            observation=np.zeros((size, game_spec.layout.observation_size), np.float32),
            action_mask=np.zeros((size, game_spec.num_actions), np.int8),
            rewards=np.zeros((size, game_spec.num_players), np.float32),
            terminated=np.zeros(size, np.bool_),
            truncated=np.zeros(size, np.bool_),
        )
        self._thread_pool = ThreadPool(size, min(checked_count("threads", threads), size))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_choices": self._choices["generator"]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _choices=rng_states(state["_choices"]))

    @property
    def state_batch(self) -> StateBatch:
        """The engine's side of the games, for the package's own use."""
        if not self._started:
            raise InputError("call reset() first")
        return self._state_batch

    @property
    def game_id(self) -> Array:
        """A number for each running game that no other game of this batch has had."""
        return self.state_batch.game_ids.copy()

    def reset(self, seed: int | Sequence[int] | Array | None = None) -> Timestep:
        """Deal new games. With a list, game i starts as `env.reset(seed=seed[i])` does."""
        if seed is not None or not self._started:
            seeds = seeds_for(seed, self.num_envs)
            self._state_batch.seed(seeds)
            self._choices["generator"] = ~seeds
        self._started = True
        self._finished.endings[:] = Status.RUNNING
        self._state_batch.deal(self._state_batch.rows)
        if self._skip_forced:
            self._state_batch.skip_forced(self._state_batch.rows)
            self._allow_a_last_step(self._state_batch.rows)
        return self._show_again()

    def step(self, actions: Sequence[int] | Array) -> Timestep:
        """Play one action in each game; −1 leaves a game as it is."""
        state_batch = self.state_batch
        checked = state_batch.validated(
            state_batch.rows, self._integers("actions", actions, IllegalActionError)
        )
        dealing = (
            state_batch.rngs,
            state_batch.initial_states,
            state_batch.game_ids,
            self._finished.states,
        )
        orders = checked, self._skip_forced, self._auto_reset
        self._thread_pool.run(
            step_games, *state_batch.in_play, *dealing, *orders, *vars(self._step).values()
        )
        return self._step

    def _allow_a_last_step(self, rows: Array) -> None:
        if self._auto_reset:  # otherwise a finished game stays, with an empty mask
            self._state_batch.allow_a_last_step(rows)

    def _show_again(self) -> Timestep:
        state_batch, step, endings = self._state_batch, self._step, self._state_batch.endings
        step.rewards[:] = 0.0
        step.truncated[:] = (endings == Status.TRUNCATED) & (not self._auto_reset)
        step.terminated[:] = (endings != Status.RUNNING) & (not self._auto_reset) & ~step.truncated
        state_batch.observe_into(state_batch.rows, self._to_act, step.observation, step.action_mask)
        step.player[:] = state_batch.players
        return step

    def _integers(self, what: str, values: Any, error: type[InputError] = InputError) -> Array:
        return checked_integers(what, values, self.num_envs, error)

    def _seats(self, seats: Any, least: int = 0) -> Array:
        each = self._integers(
            "seats", np.full(self.num_envs, seats) if np.isscalar(seats) else seats
        )
        require(
            least <= each.min() and each.max() < self.num_players,
            f"seats are from 0 to {self.num_players - 1}",
        )
        return each

    def random_actions(self) -> Array:
        """A legal action for each game, or −1 for a finished one. The seed decides them."""
        actions = np.empty(self.num_envs, np.int64)
        drivers.pick_randomly(
            self.state_batch.legal_actions, self._choices, self._state_batch.rows, actions
        )
        return actions

    def observe(self, seats: int | Sequence[int] | Array) -> Array:
        """Fresh observations for one seat, or for a seat of each game."""
        return self.state_batch.observe(self._state_batch.rows, self._seats(seats))[0]

    def state(self) -> Array:
        """For each game, the observation of the seat to act and all that is hidden from it."""
        return self.state_batch.privileged_state(self._state_batch.rows)

    def history(self, seats: int | Sequence[int] | Array) -> list[Array]:
        """For each game, the events that its seat saw. Needs `history=True`."""
        return [self.state_batch.history(row, seat) for row, seat in enumerate(self._seats(seats))]

    def results(self) -> dict[str, Array]:
        """The keys of an env's `results()`, as arrays, for the games as they stand."""
        return self.state_batch.results(self._state_batch.rows)

    def final_results(self) -> dict[str, Array]:
        """The results of each row's last finished game; `ending` is None where there is none."""
        return self._finished_games().results(self._state_batch.rows)

    def final_observation(self, seats: int | Sequence[int] | Array) -> Array:
        return self._finished_games().observe(self._state_batch.rows, self._seats(seats))[0]

    def final_state(self) -> Array:
        return self._finished_games().privileged_state(self._state_batch.rows)

    def _finished_games(self) -> StateBatch:
        # A zeroed record is no valid game, so rows with no finished game show the running one.
        none = self._finished.endings == Status.RUNNING
        as_bytes(self._finished.states)[none] = as_bytes(self.state_batch.states)[none]
        return self._finished

    def snapshot(self) -> Snapshot:
        """All the games as they stand."""
        return snapshot_of(self.state_batch)

    def restore(
        self,
        snapshots: Snapshot | Sequence[Snapshot],
        indices: Sequence[int] | Array | None = None,
    ) -> Timestep:
        """Game i goes on from `snapshots[indices[i]]`; −1 leaves it as it is.

        Without `indices`, give one snapshot for all the games, or one for each.
        """
        states = states_for(self.game_spec, snapshots)
        if indices is None:
            require(
                len(states) in (1, self.num_envs),
                f"{len(states)} snapshots for {self.num_envs} games need indices",
            )
            indices = self._state_batch.rows % len(states)
        chosen = self._integers("indices", indices)
        require(
            chosen.min() >= LEAVE and chosen.max() < len(states),
            f"indices are from 0 to {len(states) - 1}, or -1 to leave a game as it is",
        )
        if not self._started:
            self.reset()
        rows = self._state_batch.rows[chosen != LEAVE]
        self._state_batch.put(rows, states[chosen[rows]])
        self._allow_a_last_step(rows)
        return self._show_again()

    def redeal(
        self, seats: int | Sequence[int] | Array, seeds: int | Sequence[int] | Array | None = None
    ) -> Timestep:
        """In each game, draw afresh all that its seat cannot know; seat −1 leaves it as it is."""
        each = self._seats(seats, least=LEAVE)
        rows = self.state_batch.rows[each != LEAVE]
        self._state_batch.redeal(rows, each[rows], seeds_for(seeds, self.num_envs)[rows])
        self._allow_a_last_step(rows)
        return self._show_again()

    def close(self) -> None:
        """Stop the threads. They start again if the batch is used."""
        self._thread_pool.close()
