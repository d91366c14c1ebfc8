"""A number of games in arrays. The env, the batch, the agents and the arena all work on one."""

import threading
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError
from vexzoo.envs.common.validation import checked_count, quoted, require
from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.engine.event_windows import EventWindows
from vexzoo.envs.core.engine.flow import allow_last_step
from vexzoo.envs.core.engine.game_records import GameRecords
from vexzoo.envs.core.engine.limits import MAX_RECENT_EVENTS, require_room
from vexzoo.envs.core.engine.sealing import Sealed, sealed, unsealed
from vexzoo.envs.core.rules.chance import RngState, random_bits, rng_states, seed_behind
from vexzoo.envs.core.rules.events import events_reported, has_overflowed, new_log, seen_by
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.actions import LAST_STEP, LEAVE, QUIT, sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOBODY, NOTHING, Array, Status, as_bytes, new_records

_MOST_ACTIONS_NAMED = 8


class StateBatch(GameRecords):
    """Other packages may read its arrays, and change them only through its methods and `in_play`.

    `rows`, `seats` and `actions` are contiguous int64 arrays that the caller has checked.

    With `history`, it keeps each game's initial state and actions. Events are made by playing
    those again, so games that nobody asks about pay nothing for them.

    Compiled code runs without the GIL and trusts the arrays. So each public call on games that a
    user holds takes `lock` from start to end; the methods here do not.
    """

    def __init__(self, game_spec: GameSpec, size: int, history: bool = False) -> None:
        require_room(game_spec, size, history)
        super().__init__(game_spec, size)
        self.keeps_history = history
        self.lock = threading.RLock()
        self.rows = np.arange(size, dtype=np.int64)
        self.rngs = new_records(RngState, size)
        self.legal_actions = np.zeros((size, 1 + game_spec.num_actions), np.int16)
        self.rewards = np.zeros((size, game_spec.num_players))  # pending until `take_rewards`
        self.initial_states = new_records(game_spec.game.state, size if history else 0)
        longest = game_spec.options.max_steps if history else 0
        self.action_histories = np.zeros((size, longest), np.int16)
        self.game_ids = self.rows - size  # no two games of a batch share an id
        # By agent, what it remembers: [row, seat] records, each valid in the game of its `game_id`.
        self.memories: dict[str, Array] = {}
        # The first arguments of every compiled loop that plays moves.
        self.in_play = (
            self.states,
            game_spec.configs,
            self.legal_actions,
            self.action_histories,
            self.rewards,
        )
        self._event_windows: EventWindows | None = None

    # Copies

    def __reduce__(self) -> tuple[Any, ...]:
        with self.lock:
            parcel = sealed(
                self.game_spec, (self._arrays(self.steps.max(initial=0)), self.memories)
            )
        return StateBatch, (self.game_spec, len(self), self.keeps_history), parcel

    def __setstate__(self, parcel: Sealed) -> None:
        arrays, self.memories = unsealed(self.game_spec, parcel)
        self._fill(arrays)

    def __deepcopy__(self, memo: dict[int, Any]) -> "StateBatch":
        with self.lock:
            return self.copy()

    def copy(self) -> "StateBatch":
        twin = StateBatch(self.game_spec, len(self), self.keeps_history)
        twin._fill(self._arrays(self.steps.max(initial=0)))
        twin._event_windows = self._event_windows and self._event_windows.copy()
        twin.memories = {key: records.copy() for key, records in self.memories.items()}
        return twin

    def _arrays(self, most_steps: int) -> list[Array]:
        # As bytes: an unpickled dtype is a new object, which slows every compiled call.
        records = [as_bytes(each) for each in (self.states, self.rngs, self.initial_states)]
        played = self.action_histories[:, :most_steps]
        return [*records, self.legal_actions, self.rewards, self.game_ids, played]

    def _fill(self, arrays: list[Array]) -> None:
        for target, source in zip(self._arrays(arrays[-1].shape[1]), arrays, strict=True):
            require(target.shape == source.shape, "these pickled games are damaged")
            target[...] = source

    @classmethod
    def starting_at(cls, game_spec: GameSpec, initial_state: Array) -> "StateBatch":
        """One game with history, from an initial state as a row of bytes, dealt or not."""
        games = cls(game_spec, 1, history=True)
        games.start_as(games.rows, initial_state)
        return games

    def start_as(self, rows: Array, initial_states: Array) -> None:
        """Start games from initial states, given as rows of bytes, dealt or not."""
        self.put(rows, initial_states)
        if len(undealt := rows[self.endings[rows] == Status.UNDEALT.value]):
            generators = self.states["generator"][undealt].tolist()
            self.rngs["generator"][undealt] = np.array([*map(seed_behind, generators)], np.uint64)
            self.deal(undealt)

    def rewound(self, row: int, steps: int = 0) -> "StateBatch":
        """This one game with its history, as it stood after its first `steps` actions."""
        actions = self.action_history(row)[:steps].astype(np.int64)
        past = StateBatch.starting_at(self.game_spec, as_bytes(self.initial_states)[row])
        past.play(np.zeros_like(actions), actions)
        past.take_rewards()
        return past

    def branch_from(self, source: "StateBatch", rows: Array) -> Array:
        """Copy these games of `source` into the first rows, without history. Return those rows."""
        count = len(rows)
        copies = as_bytes(self.states)[:count]
        np.take(as_bytes(source.states), rows, axis=0, out=copies, mode="clip")
        np.take(source.legal_actions, rows, axis=0, out=self.legal_actions[:count], mode="clip")
        self.rewards[:count] = 0.0
        self._start_history(self.rows[:count])
        self.game_ids[:count] += len(self)
        self.put_memories(self.rows[:count], source.memories_in(rows))
        return self.rows[:count]

    def mirror(self, source: "StateBatch", rows: Array) -> None:
        """Hold redeals of these games for their seats to act, in the same rows, with their ids."""
        self.put(rows, as_bytes(source.states)[rows])
        self.redeal(rows, source.players[rows].astype(np.int64), np.zeros(len(rows), np.uint64))
        self.game_ids[rows] = source.game_ids[rows]
        self._event_windows = None  # which know a game by its id

    # Agents' memories

    def remember(self, key: str, rows: Array, seats: Array, records: Array) -> None:
        """Keep an agent's records, which have a field `game_id`, for a seat of each game."""
        if key not in self.memories:
            ids = self.game_ids[:, None]  # agents that remember none of these games are dropped
            self.memories = {k: v for k, v in self.memories.items() if (v["game_id"] == ids).any()}
            self.memories[key] = np.zeros((len(self), self.game_spec.num_players), records.dtype)
            self.memories[key]["game_id"] = NOTHING
        self.memories[key][rows, seats] = records
        self.memories[key]["game_id"][rows, seats] = self.game_ids[rows]

    def memories_in(self, rows: Array, seats: Array | None = None) -> dict[str, Array]:
        """Copies of what all seats of these games remember, or one seat of each."""
        copies = {key: records[rows] for key, records in self.memories.items()}
        for records in copies.values():
            blank = records["game_id"] != self.game_ids[rows, None]
            if seats is not None:
                blank |= np.arange(records.shape[1]) != seats[:, None]
            records[blank] = 0
            records["game_id"][blank] = NOTHING
        return copies

    def put_memories(self, rows: Array, memories: dict[str, Array]) -> None:
        """Give new games what `memories_in` found in their originals."""
        for key, records in memories.items():
            games, seats = np.nonzero(records["game_id"] != NOTHING)
            self.remember(key, rows[games], seats, records[games, seats])

    # Starting games

    def seed(self, seeds: Array) -> None:
        """Seed the deals of each row."""
        self.rngs["generator"] = seeds

    def deal(self, rows: Array) -> None:
        """Start the next game in each of these rows."""
        configs = self.game_spec.configs
        drivers.deal(self.states, configs, self.legal_actions, self.rngs, self.initial_states, rows)
        self._count_as_new(rows)

    def put(self, rows: Array, states: Array) -> None:
        """Continue from these states, given as rows of bytes. Their history starts here."""
        as_bytes(self.states)[rows] = states
        self._restart_from_here(rows)

    def put_position(self, row: int, position: Any, seed: int | None) -> None:
        """Continue from a position. A seed replaces its generator. A bad one changes nothing."""
        rng = rng_states(np.array([self.rngs[row].generator if seed is None else seed]))
        states = self.game_spec.read_position(position, int(random_bits(rng[0])), seed is not None)
        legal_actions = np.zeros_like(self.legal_actions[:1])
        drivers.relist(states, self.game_spec.configs, legal_actions, self.rows[:1])
        require(
            legal_actions[0, 0] > 0 or states[0].ending != Status.RUNNING,
            "the position: the player to act has no legal action",
        )
        self.rngs[row] = rng[0]
        self.put(self.rows[row : row + 1], as_bytes(states))

    def redeal(self, rows: Array, seats: Array, seeds: Array) -> None:
        """Determinize: draw afresh all that each seat cannot know, later games' deals too."""
        rngs, memories = rng_states(seeds), self.memories_in(rows, seats)
        drivers.redeal(self.states, self.game_spec.configs, rows, seats, rngs)
        self.rngs["generator"][rows] = rngs["generator"]
        self._restart_from_here(rows)
        for key, records in memories.items():  # the other seats' memories hold their secrets
            self.memories[key][rows] = records
        self.put_memories(rows, memories)

    def reseed_chance(self, rows: Array, seeds: Array) -> None:
        """Give these games other future dice and shuffles. Equal seeds give equal ones."""
        self.states["generator"][rows] = seeds
        if self.keeps_history:  # the actions would no longer fit a replay from the old start
            memories = self.memories_in(rows)
            self._start_history(rows)
            self.game_ids[rows] += len(self)
            self.put_memories(rows, memories)

    def reshuffle(self, rows: Array, seeds: Array) -> None:
        """Like `reseed_chance`, and also shuffle the piles. No seat's knowledge changes."""
        self.states["generator"][rows] = seeds
        drivers.reshuffle(self.states, self.game_spec.configs, rows)
        self.reseed_chance(rows, self.states["generator"][rows])

    def _restart_from_here(self, rows: Array) -> None:
        drivers.relist(self.states, self.game_spec.configs, self.legal_actions, rows)
        self._start_history(rows)
        self._count_as_new(rows)

    def _start_history(self, rows: Array) -> None:
        if self.keeps_history:
            as_bytes(self.initial_states)[rows] = as_bytes(self.states)[rows]
            self.action_histories[rows, : self.steps.max()] = 0

    def _count_as_new(self, rows: Array) -> None:
        self.rewards[rows] = 0.0
        self.game_ids[rows] += len(self)

    # Playing

    def validated(self, rows: Array, actions: Array) -> Array:
        """The actions to play: an illegal one raises, or becomes `QUIT` if games are forfeited."""
        index = drivers.first_illegal(self.legal_actions, rows, actions, 0)
        if index != drivers.ALL_LEGAL:
            actions = actions.copy()
        while index != drivers.ALL_LEGAL:
            in_space = 0 <= actions[index] < self.game_spec.num_actions
            if not in_space or self.game_spec.options.on_illegal == "raise":
                raise self.illegal(int(rows[index]), int(actions[index]))
            actions[index] = QUIT
            index = drivers.first_illegal(self.legal_actions, rows, actions, index + 1)
        return actions

    def first_refused(self, rows: Array, actions: Array) -> int | None:
        """The index of the first action that is not legal, if there is one."""
        never_leaving = np.where(actions < 0, QUIT, actions)
        index = drivers.first_illegal(self.legal_actions, rows, never_leaving, 0)
        return None if index == drivers.ALL_LEGAL else index

    def illegal(self, row: int, action: int) -> IllegalActionError:
        state, name = self.states[row], self.game_spec.action_name
        where = f" in game {row}" if len(self) > 1 else ""
        if state.ending != Status.RUNNING:
            return IllegalActionError(
                f"action {quoted(action)} is illegal{where}: the game is over"
            )
        legal = sorted_actions(self.legal_actions[row])
        named = [f"{each} ({name(state, each)})" for each in legal[:_MOST_ACTIONS_NAMED]]
        listed = ", ".join([*named, *map(str, legal[_MOST_ACTIONS_NAMED:])])
        in_space = 0 <= action < self.game_spec.num_actions
        meaning = name(state, action) if in_space else "not in the action space"
        return IllegalActionError(
            f"action {quoted(action)} ({meaning}) is illegal for {agent_name(state.player)}"
            f"{where}; legal: {listed}"
        )

    def play(self, rows: Array, actions: Array, skip_forced: bool = False) -> None:
        """Play validated actions, and then any decisions with one legal action if told to."""
        drivers.play(*self.in_play, rows, actions, skip_forced)

    def skip_forced(self, rows: Array) -> None:
        forced = np.where(self.legal_actions[rows, 0] == 1, self.legal_actions[rows, 1], LEAVE)
        self.play(rows, forced.astype(np.int64), skip_forced=True)

    def forfeit(self, rows: Array) -> None:
        """The seats to act lose these games."""
        self.play(rows, np.full(len(rows), QUIT, np.int64))

    def allow_a_last_step(self, rows: Array) -> None:
        """Give each new game that is already over one step, in which to report its result."""
        for row in rows[self.endings[rows] != Status.RUNNING.value].tolist():
            allow_last_step(self.legal_actions[row])

    def last_steps(self) -> Array:
        """The action for each game, should it be over: its last step if one is due, or `LEAVE`."""
        return np.where(self.legal_actions[:, 0] > 0, LAST_STEP, LEAVE)

    def take_rewards(self) -> Array:
        """[game, seat]: the rewards received since the last call."""
        due = self.rewards.copy()
        self.rewards.fill(0.0)
        return due

    # The games as they stand

    @property
    def started(self) -> bool:
        """Whether every row has had a game."""
        return bool((self.game_ids >= 0).all())

    def observe(self, rows: Array, seats: Array | None = None) -> tuple[Array, Array]:
        """Fresh observations and masks, for the seats to act unless others are named."""
        observations = np.empty((len(rows), self.game_spec.layout.observation_size), np.float32)
        masks = np.empty((len(rows), self.game_spec.num_actions), np.int8)
        seats = np.full(len(rows), NOBODY, np.int64) if seats is None else seats
        self.observe_into(rows, seats, observations, masks)
        return observations, masks

    def observe_into(self, rows: Array, seats: Array, observations: Array, masks: Array) -> None:
        configs = self.game_spec.configs
        drivers.observe(self.states, configs, self.legal_actions, rows, seats, observations, masks)

    # Histories

    def action_history(self, row: int) -> Array:
        """The actions played since the game's initial state."""
        self._require_history()
        return self.action_histories[row, self.initial_states[row].steps : self.states[row].steps]

    def history(self, row: int, seat: int | None) -> Array:
        """The events that `seat` saw; all of them in full for None."""
        actions = self.action_history(row)
        return seen_by(replayed_log(self.game_spec, self.initial_states, row, actions), seat)

    def event_count(self, row: int, steps: int) -> int:
        """How many events the history had after its first `steps` actions."""
        actions = self.action_history(row)[:steps]
        return events_reported(replayed_log(self.game_spec, self.initial_states, row, actions))

    def recent_events(self, rows: Array, seats: Array, k: int) -> Array:
        """int32 [row, k, 6]: each seat's last `k` events after any padding, seats relative."""
        self._require_history()
        k = checked_count("k", k, most=MAX_RECENT_EVENTS)
        if self._event_windows is None or self._event_windows.length < k:
            self._event_windows = EventWindows(self.game_spec, len(self), k)
        pasts = self.states, self.initial_states, self.action_histories, self.game_ids
        return self._event_windows.latest(pasts, rows, seats, k)

    def _require_history(self) -> None:
        require(self.keeps_history, "these games keep no history: make them with history=True")


def replayed_log(game_spec: GameSpec, initial_states: Array, row: int, actions: Array) -> Array:
    """The log of all that happens when these int16 actions are played from a state."""
    log = new_log(64 + 4 * len(actions))
    while True:
        drivers.replay_events(initial_states, game_spec.configs, int(row), actions, log)
        if not has_overflowed(log):
            return log
        log = new_log(events_reported(log))
