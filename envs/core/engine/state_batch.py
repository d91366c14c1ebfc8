"""A number of games in arrays. The env, the batch, the agents and the arena all work on one."""

from typing import Any

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.rules.chance import RngState, random_bits
from vexzoo.envs.core.rules.events import events_reported, new_log, seen_by
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.actions import LEAVE, QUIT, sorted_actions
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOBODY, Array, Status, as_bytes, new_records

_MOST_ACTIONS_NAMED = 8


def rng_states(seeds: Array) -> Array:
    rngs = new_records(RngState, len(seeds))
    rngs["generator"] = seeds
    return rngs


class StateBatch:
    """`rows`, `seats` and `actions` are contiguous int64 arrays that the caller has checked.

    With `history`, the table keeps each game's origin and the trail of its actions. Events are
    made by playing the trail again, so games that nobody asks about pay nothing for them.
    """

    def __init__(self, game_spec: GameSpec, size: int, history: bool = False) -> None:
        self.game_spec = game_spec
        self.keeps_history = history
        self.rows = np.arange(size, dtype=np.int64)
        self.states = new_records(game_spec.game.state, size)
        self.rngs = new_records(RngState, size)
        self.legal_actions = np.zeros((size, 1 + game_spec.num_actions), np.int16)
        self.rewards = np.zeros((size, game_spec.num_players))  # due, until the owner takes them
        self.initial_states = new_records(game_spec.game.state, size if history else 0)
        self.action_histories = np.zeros(
            (size, game_spec.options.max_steps if history else 0), np.int16
        )
        self.game_ids = self.rows - size  # no two games of a table share an id
        self.players: Array = self.states["player"]
        self.endings: Array = self.states["ending"]
        # The first arguments of every compiled loop that plays moves.
        self.in_play = (
            self.states,
            game_spec.configs,
            self.legal_actions,
            self.action_histories,
            self.rewards,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        # As bytes: an unpickled dtype is a new object, which slows every compiled call.
        played = self.action_histories[:, : self.states["steps"].max(initial=0)]
        records = [as_bytes(each) for each in (self.states, self.rngs, self.initial_states)]
        arrays = [*records, self.legal_actions, self.rewards, self.game_ids, played]
        return StateBatch, (self.game_spec, len(self), self.keeps_history), arrays

    def __setstate__(self, arrays: list[Array]) -> None:
        records = [as_bytes(each) for each in (self.states, self.rngs, self.initial_states)]
        played = self.action_histories[:, : arrays[-1].shape[1]]
        targets = [*records, self.legal_actions, self.rewards, self.game_ids, played]
        for target, source in zip(targets, arrays, strict=True):
            target[...] = source

    def copy(self) -> "StateBatch":
        _, arguments, arrays = self.__reduce__()
        state_batch = StateBatch(*arguments)
        state_batch.__setstate__(arrays)
        return state_batch

    @property
    def running(self) -> Array:
        is_running: Array = self.endings == Status.RUNNING.value
        return is_running

    @property
    def truncated(self) -> Array:
        is_truncated: Array = self.endings == Status.TRUNCATED.value
        return is_truncated

    def take_rewards(self) -> Array:
        """[game, seat]: all that has fallen due since the last call."""
        due = self.rewards.copy()
        self.rewards.fill(0.0)
        return due

    def branch_from(self, source: "StateBatch", rows: Array) -> Array:
        """Copy these games of `source` into the first rows, without history. Return those rows."""
        count = len(rows)
        copies = as_bytes(self.states)[:count]
        np.take(as_bytes(source.states), rows, axis=0, out=copies, mode="clip")
        np.take(source.legal_actions, rows, axis=0, out=self.legal_actions[:count], mode="clip")
        self.rewards[:count] = 0.0
        return self.rows[:count]

    def reseed_chance(self, rows: Array, seeds: Array) -> None:
        """Give these games other future dice and shuffles. Equal seeds give equal ones."""
        self.states["generator"][rows] = seeds

    def seed(self, seeds: Array) -> None:
        """Give each row its stream of deals."""
        self.rngs["generator"] = seeds

    def deal(self, rows: Array) -> None:
        """Start the next game of each row's stream."""
        drivers.deal(
            self.states,
            self.game_spec.configs,
            self.legal_actions,
            self.rngs,
            self.initial_states,
            rows,
        )
        self._welcome(rows)

    def put(self, rows: Array, states: Array) -> None:
        """Go on from these states, given as rows of bytes. Their history starts here."""
        as_bytes(self.states)[rows] = states
        self._restart_from_here(rows)

    def put_position(self, row: int, position: Any, seed: int | None) -> None:
        """Go on from a position. A seed replaces its generator. A bad one changes nothing."""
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
        """Draw afresh all that each seat cannot know, the deals of later games too."""
        rngs = rng_states(seeds)
        drivers.redeal(self.states, self.game_spec.configs, rows, seats, rngs)
        self.rngs["generator"][rows] = rngs["generator"]
        self._restart_from_here(rows)

    def _restart_from_here(self, rows: Array) -> None:
        drivers.relist(self.states, self.game_spec.configs, self.legal_actions, rows)
        if self.keeps_history:
            as_bytes(self.initial_states)[rows] = as_bytes(self.states)[rows]
            self.action_histories[rows, : self.states["steps"].max()] = 0
        self._welcome(rows)

    def _welcome(self, rows: Array) -> None:
        self.rewards[rows] = 0.0
        self.game_ids[rows] += len(self)

    def validated(self, rows: Array, actions: Array) -> Array:
        """The actions to play: an illegal one raises, or becomes `QUIT` if games are forfeited."""
        place = drivers.first_illegal(self.legal_actions, rows, actions, 0)
        if place != drivers.ALL_LEGAL:
            actions = actions.copy()
        while place != drivers.ALL_LEGAL:
            in_space = 0 <= actions[place] < self.game_spec.num_actions
            if not in_space or self.game_spec.options.on_illegal == "raise":
                raise self.illegal(int(rows[place]), int(actions[place]))
            actions[place] = QUIT
            place = drivers.first_illegal(self.legal_actions, rows, actions, place + 1)
        return actions

    def first_refused(self, rows: Array, actions: Array) -> int | None:
        """The place of the first action that is not on offer, if there is one."""
        place = drivers.first_illegal(
            self.legal_actions, rows, np.where(actions < 0, QUIT, actions), 0
        )
        return None if place == drivers.ALL_LEGAL else place

    def illegal(self, row: int, action: int) -> IllegalActionError:
        state = self.states[row]
        where = f" in game {row}" if len(self) > 1 else ""
        if state.ending != Status.RUNNING:
            return IllegalActionError(f"action {action} is illegal{where}: the game is over")
        legal = sorted_actions(self.legal_actions[row])
        named = [f"{each} ({self.game_spec.action_name(state, each)})" for each in legal]
        listed = ", ".join([*named[:_MOST_ACTIONS_NAMED], *map(str, legal[_MOST_ACTIONS_NAMED:])])
        in_space = 0 <= action < self.game_spec.num_actions
        meaning = (
            self.game_spec.action_name(state, action) if in_space else "not in the action space"
        )
        return IllegalActionError(
            f"action {action} ({meaning}) is illegal for {agent_name(state.player)}{where}; "
            f"legal: {listed}"
        )

    def play(self, rows: Array, actions: Array, skip_forced: bool = False) -> None:
        """Play refereed actions, and then any decisions with one legal action if told to."""
        drivers.play(*self.in_play, rows, actions, skip_forced)

    def skip_forced(self, rows: Array) -> None:
        forced = np.where(self.legal_actions[rows, 0] == 1, self.legal_actions[rows, 1], LEAVE)
        self.play(rows, forced.astype(np.int64), skip_forced=True)

    def allow_a_last_step(self, rows: Array) -> None:
        """Games that are over before any step offer action 0, whose step reports the result."""
        self.legal_actions[rows[self.endings[rows] != Status.RUNNING], :2] = 1, 0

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

    def privileged_state(self, rows: Array) -> Array:
        out = np.zeros((len(rows), self.game_spec.layout.state_size), np.float32)
        drivers.privileged_state(self.states, self.game_spec.configs, rows, out)
        return out

    def results(self, rows: Array) -> dict[str, Array]:
        seats = self.game_spec.num_players
        shares, scores = np.empty((2, len(rows), seats))
        drivers.tally(self.states, self.game_spec.configs, rows, shares, scores)
        names = self.game_spec.game.ending_names
        return {
            "shares": shares,
            "scores": scores,
            "turn_order": (self.states["first_player"][rows, None] + np.arange(seats)) % seats,
            "ending": np.array([names.get(code) for code in self.endings[rows].tolist()], object),
            "steps": self.states["steps"][rows].astype(np.int64),
        }

    def results_of(self, row: int) -> dict[str, Any]:
        """One game's results, as JSON-ready data."""
        columns = self.results(self.rows[row : row + 1])
        return {name: column.tolist()[0] for name, column in columns.items()}

    def action_history(self, row: int) -> Array:
        """The actions played since the game's origin."""
        if not self.keeps_history:
            raise InputError("these games keep no history: make them with history=True")
        return self.action_histories[row, self.initial_states[row].steps : self.states[row].steps]

    def history(self, row: int, seat: int | None) -> Array:
        """The events that `seat` saw; all of them in full for None."""
        actions = self.action_history(row)
        capacity = 64 + 4 * len(actions)
        while True:
            log = new_log(capacity)
            drivers.replay_events(
                self.initial_states, self.game_spec.configs, int(row), actions, log
            )
            if events_reported(log) <= capacity:
                return seen_by(log, seat)
            capacity = events_reported(log)
