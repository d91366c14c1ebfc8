"""A network's memory of each game and seat."""

import uuid
from weakref import WeakKeyDictionary

import numpy as np

from vexzoo.agents.policy.network import Network
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.spec.records import NOTHING, Array, as_bytes


class Memories:
    """One agent's. They are kept with the games, so every copy of a game takes them along.

    A forced move leaves no trace, since training and matches play those without asking. A seat
    that is asked twice about one decision remembers it once.
    """

    def __init__(self, key: str | None = None) -> None:
        self._key = key or uuid.uuid4().hex
        # For games with a history: each as far as each seat has followed it, with its id.
        self._followed: WeakKeyDictionary[StateBatch, tuple[StateBatch, Array]]
        self._followed = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Memories, (self._key,)

    def _is_new(self, games: StateBatch, rows: Array, seats: Array) -> Array:
        if self._key not in games.memories:
            return np.ones(len(rows), np.bool_)
        new: Array = games.memories[self._key]["game_id"][rows, seats] != games.game_ids[rows]
        return new

    def recall(self, games: StateBatch, rows: Array, seats: Array, network: Network) -> Array:
        return self._recall(games, rows, seats, games.steps[rows], network)

    def _recall(
        self, games: StateBatch, rows: Array, seats: Array, steps: Array, network: Network
    ) -> Array:
        memory = np.array(network.initial_memory(len(rows)))
        if memory.size and (known := ~self._is_new(games, rows, seats)).any():
            kept = games.memories[self._key][rows[known], seats[known]]
            again = kept["step"] == steps[known]
            kept["after"][again] = kept["before"][again]
            memory[known] = kept["after"]
        return memory

    def keep(self, games: StateBatch, rows: Array, before: Array, after: Array) -> None:
        """Note the memory of the seats to act, before and after their decisions."""
        if before.size:
            chose = games.legal_actions[rows, 0] > 1
            rows = rows[chose]
            seats, steps = games.players[rows], games.steps[rows]
            self._keep(games, rows, seats, steps, before[chose], after[chose])

    def _keep(
        self,
        games: StateBatch,
        rows: Array,
        seats: Array,
        steps: Array,
        before: Array,
        after: Array,
    ) -> None:
        fields = [(name, after.dtype, after.shape[1:]) for name in ("before", "after")]
        kept = np.zeros(len(rows), [("game_id", np.int64), ("step", np.int64), *fields])
        kept["step"], kept["before"], kept["after"] = steps, before, after
        games.remember(self._key, rows, seats, kept)

    def catch_up(self, games: StateBatch, rows: Array, network: Network) -> None:
        """Take in the decisions of the seats to act that nobody asked this agent about."""
        if not games.keeps_history or not network.initial_memory(1).size:
            return
        num_players, seats = games.game_spec.num_players, games.players[rows]
        if games not in self._followed:
            size = len(games) * num_players
            self._followed[games] = StateBatch(games.game_spec, size), np.full(size, NOTHING)
        (past, ids), own = self._followed[games], rows * num_players + seats
        if (new := ids[own] != games.game_ids[rows]).any():
            past.start_as(own[new], as_bytes(games.initial_states)[rows[new]])
            ids[own] = games.game_ids[rows]
        last, known = np.full(len(rows), NOTHING), ~self._is_new(games, rows, seats)
        if known.any():
            last[known] = games.memories[self._key]["step"][rows[known], seats[known]]
        while (behind := (steps := past.steps[own]) < games.steps[rows]).any():
            chose = (past.players[own] == seats) & (past.legal_actions[own, 0] > 1)
            if (missed := behind & chose & (steps > last)).any():
                decisions = games, rows[missed], seats[missed], steps[missed]
                before, seen = self._recall(*decisions, network), past.observe(own[missed])[0]
                after = network.outputs(seen, past.legal_actions[own[missed]], before).memory
                self._keep(*decisions, before, after)
            actions = games.action_histories[rows[behind], steps[behind]]
            past.play(own[behind], actions.astype(np.int64))
