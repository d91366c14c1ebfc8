"""The records of some games, and everything that can be read from them alone."""

from typing import Any

import numpy as np

from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.spec import defaults
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array, Status, new_records


class GameRecords:
    """Games that can be observed. A `StateBatch` adds what is needed to play them."""

    def __init__(self, game_spec: GameSpec, size: int) -> None:
        self.game_spec = game_spec
        self.states = new_records(game_spec.game.state, size)
        self.players: Array = self.states["player"]
        self.endings: Array = self.states["ending"]

    def __len__(self) -> int:
        return len(self.states)

    @property
    def running(self) -> Array:
        is_running: Array = self.endings == Status.RUNNING.value
        return is_running

    @property
    def truncated(self) -> Array:
        is_truncated: Array = self.endings == Status.TRUNCATED.value
        return is_truncated

    @property
    def steps(self) -> Array:
        return self.states["steps"]

    @property
    def first_players(self) -> Array:
        return self.states["first_player"]

    def observations(self, rows: Array, seats: Array) -> Array:
        """Fresh observations for these seats, without masks."""
        out = np.empty((len(rows), self.game_spec.layout.observation_size), np.float32)
        no_actions, no_masks = np.zeros((len(self), 1), np.int16), np.empty((len(rows), 0), np.int8)
        drivers.observe(self.states, self.game_spec.configs, no_actions, rows, seats, out, no_masks)
        return out

    def privileged_state(self, rows: Array) -> Array:
        out = np.zeros((len(rows), self.game_spec.layout.state_size), np.float32)
        drivers.privileged_state(self.states, self.game_spec.configs, rows, out)
        if self.game_spec.game.privileged_state is defaults.no_secret_fields:
            out[:, self.game_spec.layout.observation_size :] = defaults.flattened(self.states[rows])
        return out

    def _shares_and_scores(self, rows: Array, adjudicates: bool) -> tuple[Array, Array]:
        shares, scores = np.empty((2, len(rows), self.game_spec.num_players))
        configs = self.game_spec.configs
        drivers.shares_and_scores(self.states, configs, rows, adjudicates, shares, scores)
        return shares, scores

    def adjudicated_shares(self, rows: Array) -> Array:
        """[game, seat]: the shares of the win. A truncated game is decided by `adjudicate`."""
        return self._shares_and_scores(rows, adjudicates=True)[0]

    def results(self, rows: Array) -> dict[str, Array]:
        seats = self.game_spec.num_players
        shares, scores = self._shares_and_scores(rows, adjudicates=False)
        names = self.game_spec.game.ending_names
        return {
            "shares": shares,
            "scores": scores,
            "turn_order": (self.first_players[rows, None] + np.arange(seats)) % seats,
            "ending": np.array([names.get(code) for code in self.endings[rows].tolist()], object),
            "steps": self.steps[rows].astype(np.int64),
        }

    def results_of(self, row: int) -> dict[str, Any]:
        """One game's results, as JSON-ready data."""
        columns = self.results(np.array([row], np.int64))
        return {name: column.tolist()[0] for name, column in columns.items()}
