"""The AEC env of one game, and replays, which are made from an env and can rebuild one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vexzoo.envs.common.errors import InputError, MissingExtraError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import (
    checked_count,
    checked_flag,
    checked_integers,
    quoted,
    require,
)
from vexzoo.envs.core.engine.information_states import Recall
from vexzoo.envs.core.engine.sealing import sealed, unsealed
from vexzoo.envs.core.engine.snapshots import Snapshot, snapshot_of
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering import modes
from vexzoo.envs.core.rendering.scene import bare_scene, scene_of
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.rules.events import COLUMNS
from vexzoo.envs.core.spec.actions import is_legal_action
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import NOBODY, Array
from vexzoo.envs.interfaces.agent_cycle import ROW, AgentCycle
from vexzoo.envs.interfaces.arguments import checked_action
from vexzoo.envs.interfaces.recordings import FORFEIT, Recording

if TYPE_CHECKING:
    from PIL.Image import Image


class GameEnv(AgentCycle):
    """One game for all its seats, as a PettingZoo AEC env. Make it with `envs.make`.

    An `agent` is a seat's name, such as "player_0". Where it may be None, that shows all secrets.
    """

    def __init__(self, game_spec: GameSpec) -> None:
        super().__init__(game_spec)
        self._recalls: dict[int, Recall] = {}  # by seat

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | {"_recalls": sealed(self.game_spec, state["_recalls"])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._recalls = unsealed(self.game_spec, state["_recalls"])

    def sit_at(self, games: StateBatch) -> None:
        super().sit_at(games)
        self._recalls = {}

    def _seat_or_none(self, agent: str | None) -> int | None:
        return None if agent is None else self._seat_of(agent)

    def describe(self, agent: str) -> dict[str, Array]:
        """Return the agent's observation as named fields, shaped as in `observation_layout`."""
        return self.game_spec.layout.describe(self.observe(agent)["observation"])

    def action_name(self, action: int) -> str:
        """Say in words what an action means in the current position."""
        with self._games.lock:
            state = self.state_batch.states[0]
            return self.game_spec.action_name(state, checked_action(action, self.game_spec))

    def history(self, agent: str | None) -> Array:
        """Return the events that the agent saw, as int32 `[events, 6]`.

        Each row is (kind, seat, a, b, c, secret). A secret that the agent did not see is −1.
        """
        with self._games.lock:
            return self.state_batch.history(0, self._seat_or_none(agent))

    def recent_events(self, agent: str, k: int) -> Array:
        """Return the last `k` events that the agent saw, as int32 `[k, 6]`, oldest first.

        Seats are counted from the agent's own. If there were fewer events, the first rows are −1.
        """
        seats = np.array([self._seat_of(agent)], np.int64)
        with self._games.lock:
            events: Array = self.state_batch.recent_events(ROW, seats, k)[0]
        return events

    def information_state(self, agent: str) -> bytes:
        """Return a key that two games share exactly if the agent cannot tell their pasts apart."""
        seat = self._seat_of(agent)
        with self._games.lock:
            recall = self._recalls.get(seat, Recall(seat)).updated(self.state_batch)
            self._recalls[seat] = recall
        return recall.key

    def event_text(self, event: Array) -> str:
        """Put one row of a history into words."""
        row = checked_integers("an event", event, COLUMNS)
        kind, seat = row[:2].tolist()
        if kind in list(self.game_spec.game.events) and NOBODY <= seat < len(self._seats):
            with suppress(LookupError, ValueError):  # a column names what the game does not have
                return self.game_spec.event_text(row)
        raise InputError(f"{row.tolist()} is not an event of {self.game_spec.game.name}")

    def results(self) -> dict[str, Any]:
        """Return the `shares` and `scores` by seat, the `turn_order`, `ending` and `steps`."""
        with self._games.lock:
            return self.state_batch.results_of(0)

    def position(self) -> dict[str, Any]:
        """Return the whole game as JSON-ready data, for `reset(options={"position": ...})`."""
        with self._games.lock:
            return self.game_spec.write_position(self.state_batch.states[0])

    def replay(self) -> "Replay":
        """Return the game so far as a replay, from its deal or its starting position."""
        with self._games.lock:
            return Replay.of(self.state_batch, 0)

    def save_replay(self, path: PathLike, *, overwrite: bool = True) -> None:
        """Write `replay()` to a file. With `overwrite=False`, an existing file is refused."""
        self.replay().save(path, overwrite=overwrite)

    def snapshot(self) -> Snapshot:
        """Return a copy of the game, for a batch's `restore`."""
        with self._games.lock:
            return snapshot_of(self.state_batch)

    def redeal(self, agent: str, seed: int | None = None) -> Self:
        """Return a determinization: a clone in which all that the agent cannot know is redrawn.

        The `seed` decides the draw. The clone has no history, but the agent's `information_state`
        stays the same.
        """
        seat, seeds = self._seat_of(agent), np.array([checked_seed(seed)], np.uint64)
        twin = self.clone()
        games = twin.state_batch
        twin._recalls = {seat: twin._recalls.get(seat, Recall(seat)).for_redeal(games)}
        games.redeal(ROW, np.array([seat], np.int64), seeds)
        return twin

    def draw_another_future(self, seed: int) -> None:
        """Redraw the future dice and the order of the piles. The history starts again."""
        seeds = np.array([checked_seed(seed)], np.uint64)
        with self._games.lock:
            games, seats = self.state_batch, self._seats.values()
            self._recalls = {s: self._recalls.get(s, Recall(s)).for_redeal(games) for s in seats}
            games.reshuffle(ROW, seeds)

    def text(self, agent: str | None = None) -> str:
        """Describe the table in words, as the agent sees it."""
        spec, seat = self.game_spec, self._seat_or_none(agent)
        with self._games.lock:
            return spec.game.text_view(self.state_batch.states[0], spec.config, spec.cards, seat)

    def picture(self, agent: str | None = None, *, last_move: bool = True) -> "Image":
        """Draw the table as the agent sees it. With `last_move`, the latest move is marked."""
        look = scene_of if checked_flag("last_move", last_move) else bare_scene
        with self._games.lock:
            scene = look(self.state_batch, 0, self._seat_or_none(agent))
        return modes.picture(scene)

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows for the env: the view of the agent to act."""
        if not self._started:
            return None
        try:
            image = self.picture(self.possible_agents[self._games.players[0]])
        except MissingExtraError:
            return None
        png: bytes = modes.frames().as_png(image)
        return png

    def _step_as_recorded(self, action: object) -> None:
        """An illegal action is refused, even where it would forfeit the game."""
        games = self.state_batch
        with games.lock:
            require(games.running[0], "the game is over before it")
            if isinstance(action, str) and action == FORFEIT:
                require(self.game_spec.options.on_illegal == FORFEIT, "nobody can forfeit here")
                games.forfeit(ROW)
                self._pass_on(games)
            elif type(action) is not int:
                raise InputError(f"an action is an integer, not {quoted(action)}")
            elif not is_legal_action(games.legal_actions[0].tolist(), action):
                raise games.illegal(0, action)
            else:
                self.step(action)


class Replay(Recording):
    """One game, finished or not. Get it from `envs.load_replay` or from an env's `replay()`."""

    def envs(self, render_mode: str | None = None) -> Iterator[GameEnv]:
        """Yield the env at the start and after each action. Clone it to keep a position."""
        env = GameEnv(self.game_spec.with_options(render_mode=render_mode))
        env.reset(self.seed, None if self.position is None else {"position": self.position})
        yield env
        for step, action in enumerate(self.actions, start=1):
            try:
                env._step_as_recorded(action)
            except InputError as error:
                raise InputError(f"step {step} does not fit the rules: {error}") from None
            yield env

    def env_at(self, step: int | None = None, render_mode: str | None = None) -> GameEnv:
        """Return a new env after the first `step` actions, or after all of them for None."""
        step = len(self) if step is None else checked_count("step", step, least=0)
        require(step <= len(self), f"the replay has {len(self)} steps, so none is step {step}")
        return next(env for done, env in enumerate(self.envs(render_mode)) if done == step)

    def story(self, agent: str | None = None, step: int | None = None) -> list[str]:
        """List the events of the first `step` actions in words, as `agent` saw them."""
        env = self.env_at(step)
        return [self.game_spec.event_text(event) for event in env.history(agent)]
