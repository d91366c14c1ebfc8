"""A number of games in arrays. The env, the batch, the agents and the arena all work on one."""

from typing import Any

import numpy as np

from vexzoo.envs.core import drivers
from vexzoo.envs.core.chance import Stream, random_bits
from vexzoo.envs.core.errors import IllegalActionError, InputError
from vexzoo.envs.core.events import events_reported, new_log, seen_by
from vexzoo.envs.core.moves import LEAVE, QUIT, offered
from vexzoo.envs.core.records import NOBODY, Array, Status, as_bytes, new_records
from vexzoo.envs.core.seats import agent_name
from vexzoo.envs.core.setup import Setup
from vexzoo.envs.core.validation import require

_MOST_ACTIONS_NAMED = 8


def streams_from(seeds: Array) -> Array:
    streams = new_records(Stream, len(seeds))
    streams["generator"] = seeds
    return streams


class Table:
    """`rows`, `seats` and `actions` are contiguous int64 arrays that the caller has checked.

    With `history`, the table keeps each game's origin and the trail of its actions. Events are
    made by playing the trail again, so games that nobody asks about pay nothing for them.
    """

    def __init__(self, setup: Setup, size: int, history: bool = False) -> None:
        self.setup = setup
        self.keeps_history = history
        self.rows = np.arange(size, dtype=np.int64)
        self.states = new_records(setup.game.state, size)
        self.streams = new_records(Stream, size)
        self.offers = np.zeros((size, 1 + setup.num_actions), np.int16)
        self.rewards = np.zeros((size, setup.num_players))  # due, until the owner takes them
        self.origins = new_records(setup.game.state, size if history else 0)
        self.trails = np.zeros((size, setup.options.max_steps if history else 0), np.int16)
        self.game_ids = self.rows - size  # no two games of a table share an id
        self.players: Array = self.states["player"]
        self.endings: Array = self.states["ending"]
        # The first arguments of every compiled loop that plays moves.
        self.in_play = self.states, setup.configs, self.offers, self.trails, self.rewards

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        # As bytes: an unpickled dtype is a new object, which slows every compiled call.
        played = self.trails[:, : self.states["steps"].max(initial=0)]
        records = [as_bytes(each) for each in (self.states, self.streams, self.origins)]
        arrays = [*records, self.offers, self.rewards, self.game_ids, played]
        return Table, (self.setup, len(self), self.keeps_history), arrays

    def __setstate__(self, arrays: list[Array]) -> None:
        records = [as_bytes(each) for each in (self.states, self.streams, self.origins)]
        played = self.trails[:, : arrays[-1].shape[1]]
        targets = [*records, self.offers, self.rewards, self.game_ids, played]
        for target, source in zip(targets, arrays, strict=True):
            target[...] = source

    def copy(self) -> "Table":
        _, arguments, arrays = self.__reduce__()
        table = Table(*arguments)
        table.__setstate__(arrays)
        return table

    def seed(self, seeds: Array) -> None:
        """Give each row its stream of deals."""
        self.streams["generator"] = seeds

    def deal(self, rows: Array) -> None:
        """Start the next game of each row's stream."""
        drivers.deal(self.states, self.setup.configs, self.offers, self.streams, self.origins, rows)
        self._welcome(rows)

    def put(self, rows: Array, states: Array) -> None:
        """Go on from these states, given as rows of bytes. Their history starts here."""
        as_bytes(self.states)[rows] = states
        self._restart_from_here(rows)

    def put_position(self, row: int, position: Any, seed: int | None) -> None:
        """Go on from a position. A seed replaces its generator. A bad one changes nothing."""
        stream = streams_from(np.array([self.streams[row].generator if seed is None else seed]))
        states = self.setup.read_position(position, int(random_bits(stream[0])), seed is not None)
        offers = np.zeros_like(self.offers[:1])
        drivers.relist(states, self.setup.configs, offers, self.rows[:1])
        require(
            offers[0, 0] > 0 or states[0].ending != Status.RUNNING,
            "the position: the player to act has no legal action",
        )
        self.streams[row] = stream[0]
        self.put(self.rows[row : row + 1], as_bytes(states))

    def redeal(self, rows: Array, seats: Array, seeds: Array) -> None:
        """Draw afresh all that each seat cannot know, the deals of later games too."""
        streams = streams_from(seeds)
        drivers.redeal(self.states, self.setup.configs, rows, seats, streams)
        self.streams["generator"][rows] = streams["generator"]
        self._restart_from_here(rows)

    def _restart_from_here(self, rows: Array) -> None:
        drivers.relist(self.states, self.setup.configs, self.offers, rows)
        if self.keeps_history:
            as_bytes(self.origins)[rows] = as_bytes(self.states)[rows]
            self.trails[rows, : self.states["steps"].max()] = 0
        self._welcome(rows)

    def _welcome(self, rows: Array) -> None:
        self.rewards[rows] = 0.0
        self.game_ids[rows] += len(self)

    def refereed(self, rows: Array, actions: Array) -> Array:
        """The actions to play: an illegal one raises, or becomes `QUIT` if games are forfeited."""
        place = drivers.first_illegal(self.offers, rows, actions, 0)
        if place != drivers.ALL_LEGAL:
            actions = actions.copy()
        while place != drivers.ALL_LEGAL:
            in_space = 0 <= actions[place] < self.setup.num_actions
            if not in_space or self.setup.options.on_illegal == "raise":
                raise self.illegal(int(rows[place]), int(actions[place]))
            actions[place] = QUIT
            place = drivers.first_illegal(self.offers, rows, actions, place + 1)
        return actions

    def first_refused(self, rows: Array, actions: Array) -> int | None:
        """The place of the first action that is not on offer, if there is one."""
        place = drivers.first_illegal(self.offers, rows, np.where(actions < 0, QUIT, actions), 0)
        return None if place == drivers.ALL_LEGAL else place

    def illegal(self, row: int, action: int) -> IllegalActionError:
        state = self.states[row]
        where = f" in game {row}" if len(self) > 1 else ""
        if state.ending != Status.RUNNING:
            return IllegalActionError(f"action {action} is illegal{where}: the game is over")
        legal = offered(self.offers[row])
        named = [f"{each} ({self.setup.action_name(state, each)})" for each in legal]
        listed = ", ".join([*named[:_MOST_ACTIONS_NAMED], *map(str, legal[_MOST_ACTIONS_NAMED:])])
        in_space = 0 <= action < self.setup.num_actions
        meaning = self.setup.action_name(state, action) if in_space else "not in the action space"
        return IllegalActionError(
            f"action {action} ({meaning}) is illegal for {agent_name(state.player)}{where}; "
            f"legal: {listed}"
        )

    def play(self, rows: Array, actions: Array, skip_forced: bool = False) -> None:
        """Play refereed actions, and then any decisions with one legal action if told to."""
        drivers.play(*self.in_play, rows, actions, skip_forced)

    def skip_forced(self, rows: Array) -> None:
        forced = np.where(self.offers[rows, 0] == 1, self.offers[rows, 1], LEAVE)
        self.play(rows, forced.astype(np.int64), skip_forced=True)

    def offer_a_last_step(self, rows: Array) -> None:
        """Games that are over before any step offer action 0, whose step reports the result."""
        self.offers[rows[self.endings[rows] != Status.RUNNING], :2] = 1, 0

    def observe(self, rows: Array, seats: Array | None = None) -> tuple[Array, Array]:
        """Fresh observations and masks, for the seats to act unless others are named."""
        observations = np.empty((len(rows), self.setup.layout.observation_size), np.float32)
        masks = np.empty((len(rows), self.setup.num_actions), np.int8)
        seats = np.full(len(rows), NOBODY, np.int64) if seats is None else seats
        self.observe_into(rows, seats, observations, masks)
        return observations, masks

    def observe_into(self, rows: Array, seats: Array, observations: Array, masks: Array) -> None:
        configs = self.setup.configs
        drivers.observe(self.states, configs, self.offers, rows, seats, observations, masks)

    def reveal(self, rows: Array) -> Array:
        out = np.zeros((len(rows), self.setup.layout.state_size), np.float32)
        drivers.reveal(self.states, self.setup.configs, rows, out)
        return out

    def results(self, rows: Array) -> dict[str, Array]:
        seats = self.setup.num_players
        shares, scores = np.empty((2, len(rows), seats))
        drivers.tally(self.states, self.setup.configs, rows, shares, scores)
        names = self.setup.game.ending_names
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

    def trail(self, row: int) -> Array:
        """The actions played since the game's origin."""
        if not self.keeps_history:
            raise InputError("these games keep no history: make them with history=True")
        return self.trails[row, self.origins[row].steps : self.states[row].steps]

    def history(self, row: int, seat: int | None) -> Array:
        """The events that `seat` saw; all of them in full for None."""
        actions = self.trail(row)
        capacity = 64 + 4 * len(actions)
        while True:
            log = new_log(capacity)
            drivers.retell(self.origins, self.setup.configs, int(row), actions, log)
            if events_reported(log) <= capacity:
                return seen_by(log, seat)
            capacity = events_reported(log)
