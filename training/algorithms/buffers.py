"""The decisions that a learner has made, each linked to its seat's next one in the same game.

Seats take turns unevenly, and in self-play the learner has several of a game's seats. So a decision
stays open, and collects its seat's rewards, until that seat decides again or the game ends.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vexzoo.agents.policy.network import Network, masks_of
from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.engine.limits import require_memory
from vexzoo.envs.core.spec.records import NOTHING, Array
from vexzoo.training.algorithms.player import Player
from vexzoo.training.envs.seat import Turn
from vexzoo.training.envs.vec_env import SeatVecEnv
from vexzoo.training.networks.trainable import Minibatch, Sequences

OPEN, ENDED = -1, -2  # in place of the following decision


class Decisions:
    """Columns with a row for each decision: those carried over, and then `n_steps` of each game.

    `kept` is how many earlier decisions of each seat may be carried over.
    """

    def __init__(self, env: SeatVecEnv, network: Network, n_steps: int, kept: int = 1) -> None:
        slots, self.sweep = (
            (env.num_envs, env.most_seats),
            env.sweep if len(env.sweep) > 1 else None,
        )
        self.start = self.first_new = self.stop = kept * slots[0] * slots[1]
        self._capacity = self.first_new + n_steps * slots[0]
        self._columns: list[Array] = []
        self.observations = self.column(np.float32, *env.observation_space.shape or ())
        self.legal_actions = self.column(np.int16, 1 + env.num_actions)  # a count, and so many
        self.tables = self.column(np.int64)  # their numbers in the env's sweep
        self.actions = self.column(np.int64)
        self.choices = self.column(np.int64)  # each action's index among the legal ones
        self.log_probs = self.column(np.float32)
        self.values = self.column(np.float32)
        self.rewards = self.column(np.float32)  # up to the following decision
        self.returns = self.column(np.float32)
        self.advantages = self.column(np.float32)
        self.episode_starts = self.column(np.bool_)
        self.following = self.column(np.int64)
        self.tracks = self.column(np.int64)  # one for each game and seat
        blank = network.initial_memory(1)[0]
        self.memories = self.column(blank.dtype, *blank.shape)
        self._memory_now = np.zeros((*slots, *blank.shape), blank.dtype)
        self._open = np.full(slots, NOTHING)
        self._game_ids = np.full(slots[0], NOTHING)

    def column(self, dtype: Any, *shape: int) -> Array:
        """A new array with a row for each decision, which moves as the decisions do."""
        size = self._capacity * int(np.prod(shape)) * np.dtype(dtype).itemsize
        require_memory(size, "a rollout of num_envs × n_steps decisions")
        self._columns.append(np.zeros((self._capacity, *shape), dtype))
        return self._columns[-1]

    def add(self, env: SeatVecEnv, player: Player) -> tuple[slice, Array]:
        """Open the next decision of each game. Return their indices, and their logits."""
        game_ids, slots = env.game_ids, (np.arange(env.num_envs), env.acting)
        self._cut_off(self._game_ids != game_ids)
        self._game_ids[:] = game_ids
        new = slice(self.stop, self.stop + env.num_envs)
        self.stop, indices = new.stop, np.arange(new.start, new.stop)
        earlier, self._open[slots] = self._open[slots], indices
        self.episode_starts[new] = is_first = earlier == NOTHING
        self.following[earlier[~is_first]] = indices[~is_first]
        self.following[new], self.rewards[new] = OPEN, 0.0
        self.tracks[new] = game_ids * self._open.shape[1] + slots[1]
        self.observations[new], self.legal_actions[new] = env.observations, env.legal_actions
        self.tables[new] = env.table_numbers
        self.memories[new] = self._memory_now[slots]
        if self.memories.size and is_first.any():
            self.memories[indices[is_first]] = player.network.initial_memory(int(is_first.sum()))
        logits, self.values[new], self._memory_now[slots] = player.outputs(
            env.table_numbers, env.observations, env.legal_actions, self.memories[new]
        )
        return new, logits

    def _cut_off(self, replaced: Array) -> None:
        """Where a reset has replaced a game, its open decisions end with their own estimates."""
        cut = self._open[replaced][self._open[replaced] != NOTHING]
        self.following[cut], self.rewards[cut] = ENDED, self.values[cut]
        self._open[replaced] = NOTHING

    def pay(self, turn: Turn, player: Player, gamma: float) -> None:
        """Give the open decisions a step's rewards, and close those of the games that ended."""
        waiting = self._open != NOTHING
        self.rewards[self._open[waiting]] += turn.seats_rewards[waiting]
        if (cut := waiting & turn.truncated[:, None]).any():
            seen = turn.final_observations[cut[turn.truncated]]
            none = np.zeros_like(self.legal_actions[: len(seen)])
            values = player.outputs(
                self.tables[self._open[cut]], seen, none, self._memory_now[cut]
            ).values
            self.rewards[self._open[cut]] += gamma * values
        self.following[self._open[waiting & turn.ended[:, None]]] = ENDED
        self._open[turn.ended] = NOTHING

    @property
    def indices(self) -> Array:
        return np.arange(self.start, self.stop)

    def closed(self) -> Array:
        """The indices of the decisions whose outcome is known."""
        return self.start + np.flatnonzero(self.following[self.start : self.stop] != OPEN)

    def compute_returns(self, gamma: float, lambda_: float) -> None:
        """Fill in each decision's λ-return and advantage. An open one's return is its value."""
        columns = self.rewards, self.values, self.following, self.returns
        _write_returns(*columns, self.start, self.stop, gamma, lambda_)
        np.subtract(self.returns, self.values, out=self.advantages)

    def drop(self, indices: Array) -> None:
        """Forget these decisions, and make room for the next rollout's.

        None of the others may be followed by one of them.
        """
        kept = np.setdiff1d(self.indices, indices, assume_unique=True)
        self.start, self.stop = self.first_new - len(kept), self.first_new
        moved_to = np.zeros(self._capacity, np.int64)
        moved_to[kept] = self.indices
        for column in self._columns:
            column[self.start : self.stop] = column[kept]
        for links in self.following[self.start : self.stop], self._open:
            links[links >= 0] = moved_to[links[links >= 0]]

    def most_minibatches(self, indices: Array) -> int:
        return len(np.unique(self.tracks[indices]) if self.memories.size else indices)

    def minibatches(
        self, indices: Array, count: int, rng: np.random.Generator
    ) -> Iterator[Minibatch]:
        """These decisions in `count` random parts. With a memory, each seat's stay together."""
        if not self.memories.size:
            for part in np.array_split(rng.permutation(indices), count):
                legal, tables = self.legal_actions[part], self.tables[part]
                yield Minibatch(self.observations, part, legal, legal, None, self.sweep, tables)
            return
        tracks, track_of = np.unique(self.tracks[indices], return_inverse=True)
        part_of = rng.permutation(len(tracks))[track_of] % count
        for number in range(count):
            yield self._in_sequences(indices[part_of == number])

    def _in_sequences(self, indices: Array) -> Minibatch:
        indices = indices[np.argsort(self.tracks[indices], kind="stable")]
        _, starts, lengths = np.unique(self.tracks[indices], return_index=True, return_counts=True)
        times = np.arange(len(indices)) - np.repeat(starts, lengths)
        indices = indices[np.lexsort((-np.repeat(lengths, lengths), times))]
        firsts, legal_actions = indices[: len(starts)], self.legal_actions[indices]
        sizes = np.bincount(times).tolist()
        sequences = Sequences(sizes, self.memories[firsts], self.episode_starts[firsts])
        return Minibatch(self.observations, indices, legal_actions, legal_actions, sequences)


class SeatRolloutBuffer:
    """The latest rollout's decisions as SB3's buffers show them: [step, env, ...]."""

    def __init__(self, decisions: Decisions, n_steps: int, n_envs: int) -> None:
        self.decisions, self.buffer_size, self.n_envs = decisions, n_steps, n_envs
        new, shape = slice(decisions.first_new, None), (n_steps, n_envs)
        self.observations = decisions.observations[new].reshape(*shape, -1)
        self.actions = decisions.actions[new].reshape(*shape, 1)
        self.log_probs = decisions.log_probs[new].reshape(shape)
        self.values = decisions.values[new].reshape(shape)
        self.rewards = decisions.rewards[new].reshape(shape)
        self.returns = decisions.returns[new].reshape(shape)
        self.advantages = decisions.advantages[new].reshape(shape)
        self.episode_starts = decisions.episode_starts[new].reshape(shape)

    @property
    def action_masks(self) -> Array:
        masks = masks_of(self.decisions.legal_actions[self.decisions.first_new :])
        return masks.reshape(self.buffer_size, self.n_envs, -1)

    @property
    def pos(self) -> int:
        return (self.decisions.stop - self.decisions.first_new) // self.n_envs

    @property
    def full(self) -> bool:
        return self.pos == self.buffer_size


@entry
def _write_returns(
    rewards: Array,
    values: Array,
    following: Array,
    returns: Array,
    start: int,
    stop: int,
    gamma: float,
    lambda_: float,
) -> None:
    for index in range(stop - 1, start - 1, -1):
        later = following[index]
        returns[index] = values[index] if later == OPEN else rewards[index]
        if later >= 0:
            returns[index] += gamma * (values[later] + lambda_ * (returns[later] - values[later]))
