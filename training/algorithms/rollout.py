"""The decisions that a learner has made, each linked to its seat's next one in the same game.

Seats take turns unevenly, and in self-play the learner has several of a game's seats. So a decision
stays open, and collects its seat's rewards, until that seat decides again or the game ends.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.compiler.jit import entry
from vexzoo.envs.core.engine.limits import require_memory
from vexzoo.envs.core.spec.records import NOTHING, Array
from vexzoo.training.networks.trainable import Minibatch, Sequences
from vexzoo.training.wrappers.vec_env import SeatVecEnv

OPEN, ENDED = -1, -2  # in place of the following decision


@dataclass(frozen=True)
class Decisions:
    """The choices that the learner faces now, one in each running game."""

    rows: Array  # of the games
    places: slice  # in the rollout
    legal_actions: Array
    logits: Array  # in the order of the legal actions


class Rollout:
    """It holds `steps` steps of all the games, and `kept` earlier decisions of each seat."""

    def __init__(
        self, env: SeatVecEnv, network: Network, steps: int, gamma: float, seed: int, kept: int = 1
    ) -> None:
        spec = env.game_spec
        self.env, self.steps, self.gamma = env, steps, gamma
        self.player = PolicyAgent(spec, "self", seed, network, temperature=1.0)
        self.rng = np.random.default_rng(seed)
        self.size = 0
        self._capacity = env.num_envs * (steps + kept * spec.num_players)
        self._columns: list[Array] = []
        self.observations = self.column(np.float32, spec.layout.observation_size)
        self.legal_actions = self.column(np.int16, 1 + spec.num_actions)
        self.actions = self.column(np.int64)
        self.values = self.column(np.float32)
        self.rewards = self.column(np.float32)  # up to the following decision
        self.following = self.column(np.int64)
        self._tracks = self.column(np.int64)  # one for each game and seat
        memory = network.initial_memory(1)
        self.has_memory = memory.size > 0
        self._memories = self.column(memory.dtype, *memory.shape[1:])
        self._is_first = self.column(np.bool_)
        self._masks = np.empty((env.num_envs, spec.num_actions), np.int8)  # written, never read
        self._open = np.full((env.num_envs, spec.num_players), NOTHING)

    def column(self, dtype: Any, *shape: int) -> Array:
        """An array with a row for each decision, which moves as the decisions do."""
        size = self._capacity * int(np.prod(shape)) * np.dtype(dtype).itemsize
        require_memory(size, "a rollout of num_envs × n_steps decisions")
        self._columns.append(np.zeros((self._capacity, *shape), dtype))
        return self._columns[-1]

    def restart(self) -> None:
        """Deal new games, and forget all decisions."""
        self.env.reset()
        self.env.games.state_batch.take_rewards()
        self.size, self._open[:] = 0, NOTHING

    def next_decisions(self) -> Decisions:
        games, network = self.env.games.state_batch, self.player.network
        rows = np.flatnonzero(games.running)
        seats = games.players[rows].astype(np.int64)
        places = slice(self.size, self.size + len(rows))
        self.size = places.stop
        games.observe_into(rows, seats, self.observations[places], self._masks)
        self.legal_actions[places] = legal_actions = games.legal_actions[rows]

        memories = self.player.memories_of(games)
        self._memories[places] = memory = memories.recall(games, rows, seats, network)
        outputs = network.outputs(self.observations[places], legal_actions, memory)
        memories.keep(games, rows, memory, outputs.memory)
        self.values[places] = outputs.values

        earlier, new = self._open[rows, seats], np.arange(places.start, places.stop)
        self.following[earlier[earlier != NOTHING]] = new[earlier != NOTHING]
        self._open[rows, seats], self._is_first[places] = new, earlier == NOTHING
        self.following[places], self.rewards[places] = OPEN, 0.0
        self._tracks[places] = games.game_ids[rows] * self._open.shape[1] + seats
        return Decisions(rows, places, legal_actions, outputs.logits)

    def play(self, decisions: Decisions, actions: Array) -> dict[str, Any]:
        """Play on to the learner's next choices. Return what SB3's callbacks read of a step."""
        self.actions[decisions.places] = actions
        of_all = np.zeros(self.env.num_envs, np.int64)  # a game that is over takes a last step
        of_all[decisions.rows] = actions
        turn = self.env.advance(of_all)
        waiting = self._open != NOTHING
        self.rewards[self._open[waiting]] += turn.seats_rewards[waiting]
        if turn.ended.any():
            rows, seats = np.nonzero(waiting & turn.truncated[:, None])
            if len(rows):
                self.rewards[self._open[rows, seats]] += self.gamma * self._values_now(rows, seats)
            self.following[self._open[waiting & turn.ended[:, None]]] = ENDED
            self._open[turn.ended] = NOTHING
        infos = self.env.replace_ended_games(turn)
        self.env.games.state_batch.take_rewards()  # what fell due before any decision
        return {"actions": of_all, "rewards": turn.rewards, "dones": turn.ended, "infos": infos}

    def no_step(self) -> dict[str, Any]:
        """The same for a callback that is called between steps, so that it counts nothing twice."""
        count = self.env.num_envs
        infos: list[dict[str, Any]] = [{} for _ in range(count)]
        return {"rewards": np.zeros(count), "dones": np.zeros(count, np.bool_), "infos": infos}

    def _values_now(self, rows: Array, seats: Array) -> Array:
        games, network = self.env.games.state_batch, self.player.network
        rows, seats = np.ascontiguousarray(rows), np.ascontiguousarray(seats)
        memory = self.player.memories_of(games).recall(games, rows, seats, network)
        return network.outputs(games.observe(rows, seats)[0], games.legal_actions[rows], memory)[1]

    def closed(self) -> Array:
        """The places of the decisions whose outcome is known."""
        return np.flatnonzero(self.following[: self.size] != OPEN)

    def returns(self, lambda_: float) -> Array:
        """Each decision's λ-return. That of an open one is its value."""
        returns = np.empty(self.size, np.float32)
        _write_returns(self.rewards, self.values, self.following, self.gamma, lambda_, returns)
        return returns

    def drop(self, places: Array) -> None:
        """Forget these decisions. None of the others may be followed by one of them."""
        kept = np.delete(np.arange(self.size), places)
        moved_to = np.zeros(self.size, np.int64)
        moved_to[kept] = np.arange(len(kept))
        for column in self._columns:
            column[: len(kept)] = column[kept]
        self.size = len(kept)
        for links in self.following[: self.size], self._open:
            links[links >= 0] = moved_to[links[links >= 0]]

    def minibatches(self, places: Array, size: int) -> Iterator[Minibatch]:
        """These decisions in a random order. With a memory, each seat's stay together."""
        parts = -(-len(places) // size)
        if not self.has_memory:
            for part in np.array_split(self.rng.permutation(places), parts) if parts else ():
                legal_actions = self.legal_actions[part]
                yield Minibatch(self.observations, part, legal_actions, legal_actions)
            return
        tracks, track_of = np.unique(self._tracks[places], return_inverse=True)
        part_of = self.rng.permutation(len(tracks))[track_of] % max(1, parts)
        for part in np.unique(part_of):
            yield self._in_sequences(places[part_of == part])

    def _in_sequences(self, places: Array) -> Minibatch:
        places = places[np.argsort(self._tracks[places], kind="stable")]
        _, starts, lengths = np.unique(self._tracks[places], return_index=True, return_counts=True)
        times = np.arange(len(places)) - np.repeat(starts, lengths)
        places = places[np.lexsort((-np.repeat(lengths, lengths), times))]
        firsts, legal_actions = places[: len(starts)], self.legal_actions[places]
        sizes = np.bincount(times).tolist()
        sequences = Sequences(sizes, self._memories[firsts], self._is_first[firsts])
        return Minibatch(self.observations, places, legal_actions, legal_actions, sequences)


def places_in_lists(legal_actions: Array, actions: Array) -> Array:
    """Where each action stands among its decision's legal ones, and so among the logits."""
    most = legal_actions[:, 0].max(initial=1)
    places: Array = (legal_actions[:, 1 : 1 + most] == actions[:, None]).argmax(axis=1)
    return places


@entry
def _write_returns(
    rewards: Array, values: Array, following: Array, gamma: float, lambda_: float, returns: Array
) -> None:
    for place in range(len(returns) - 1, -1, -1):
        later = following[place]
        returns[place] = values[place] if later == OPEN else rewards[place]
        if later >= 0:
            returns[place] += gamma * (values[later] + lambda_ * (returns[later] - values[later]))
