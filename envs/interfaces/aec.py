"""A game as a PettingZoo AEC environment."""

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from vexzoo.envs.common.errors import IllegalActionError, InputError, MissingExtraError
from vexzoo.envs.common.files import PathLike
from vexzoo.envs.common.validation import quoted, unknown
from vexzoo.envs.core.engine.snapshots import Snapshot, snapshot_of
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering import modes
from vexzoo.envs.core.rendering.scene import bare_scene, scene_of
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import checked_reset_options
from vexzoo.envs.core.spec.records import Array, Status

if TYPE_CHECKING:
    from PIL.Image import Image

    from vexzoo.envs.interfaces.replays import Replay

_ROW = np.zeros(1, np.int64)
_RUNNING = Status.RUNNING.value


class GameEnv(AECEnv):  # type: ignore[misc]
    """One game, for all its seats. Make it with `envs.make`."""

    def __init__(self, game_spec: GameSpec) -> None:
        super().__init__()
        self.game_spec = game_spec
        self.metadata: dict[str, Any] = {
            "name": game_spec.game.env_id.partition("/")[2].replace("-", "_"),
            "render_modes": list(modes.RENDER_MODES),
            "is_parallelizable": False,
            "render_fps": modes.RENDER_FPS,
        }
        self.render_mode = game_spec.options.render_mode
        self.possible_agents = [agent_name(seat) for seat in range(game_spec.num_players)]
        self.agents: list[str] = []
        self._seats = {agent: np.array([seat]) for seat, agent in enumerate(self.possible_agents)}
        self._state_batch: StateBatch | None = None
        self._spaces: dict[tuple[str, str], Any] = {}  # made on demand, which keeps clones cheap
        self._shaped = game_spec.options.reward == "shaped"
        self._action = np.zeros(1, np.int64)

    @property
    def state_batch(self) -> StateBatch:
        """The engine's side of the game, for the package's own use."""
        if self._state_batch is None:
            raise InputError("call reset() first")
        return self._state_batch

    def _space(self, kind: str, agent: str) -> Any:
        if (kind, agent) not in self._spaces:
            self._seat_of(agent)
            self._spaces[kind, agent] = getattr(self.game_spec, kind)()
        return self._spaces[kind, agent]

    def observation_space(self, agent: str) -> spaces.Dict:
        space: spaces.Dict = self._space("observation_space", agent)
        return space

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        space: spaces.Discrete[np.int64] = self._space("action_space", agent)
        return space

    @property
    def observation_spaces(self) -> dict[str, spaces.Dict]:
        return {agent: self.observation_space(agent) for agent in self.possible_agents}

    @property
    def action_spaces(self) -> "dict[str, spaces.Discrete[np.int64]]":
        return {agent: self.action_space(agent) for agent in self.possible_agents}

    @property
    def state_space(self) -> spaces.Box:
        space: spaces.Box = self._space("state_space", self.possible_agents[0])
        return space

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deal the next game, or go on from `options["position"]`."""
        options = checked_reset_options(options, ["options"])  # PettingZoo's checker passes that
        seed = None if seed is None else checked_seed(seed)
        state_batch = self._state_batch
        if state_batch is None:
            state_batch = StateBatch(self.game_spec, 1, history=True)
            state_batch.seed(np.array([checked_seed(None)], np.uint64))
        if "position" in options:
            state_batch.put_position(0, options["position"], seed)
        else:
            if seed is not None:
                state_batch.seed(np.array([seed], np.uint64))
            state_batch.deal(_ROW)
        self.sit_at(state_batch)
        if self.render_mode == "human":
            self.render()

    def sit_at(self, state_batch: StateBatch) -> None:
        """Take over a table of one game, with no reward owed to anybody."""
        self._state_batch = state_batch
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[state_batch.players[0]]
        self._skip_agent_selection = None
        if state_batch.endings[0] != _RUNNING:
            self._flag_ending()

    def step(self, action: Any) -> None:
        state_batch = self.state_batch
        if state_batch.endings.item(0) != _RUNNING:
            self._dismiss(action)
            return
        if type(action) is not int or not 0 <= action < self.game_spec.num_actions:
            action = self._checked_action(action)
        self._action[0] = action
        state_batch.play(_ROW, state_batch.validated(_ROW, self._action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.agent_selection = self.possible_agents[state_batch.players.item(0)]
        ended = state_batch.endings.item(0) != _RUNNING
        if ended or self._shaped:
            self.rewards = dict(zip(self.agents, state_batch.rewards[0].tolist(), strict=True))
            state_batch.rewards.fill(0.0)
            self._accumulate_rewards()
        if ended:
            self._flag_ending()
        if self.render_mode == "human":
            self.render()

    def _checked_action(self, action: Any) -> int:
        if not isinstance(action, np.integer):
            whole = np.asarray(action if hasattr(action, "__index__") else None)
            if whole.dtype.kind not in "iu" or whole.shape != ():
                raise IllegalActionError(f"an action is one integer, not {quoted(action)}")
        number = int(action)
        if not 0 <= number < self.game_spec.num_actions:
            raise IllegalActionError(
                f"action {number} is not in the action space, 0 to {self.game_spec.num_actions - 1}"
            )
        return number

    def _flag_ending(self) -> None:
        truncated = bool(self.state_batch.endings[0] == Status.TRUNCATED)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.terminations = dict.fromkeys(self.agents, not truncated)
        results = self.results()
        self.infos = {agent: {"results": copy.deepcopy(results)} for agent in self.agents}

    def _dismiss(self, action: Any) -> None:
        if not self.agents:
            raise InputError("the game is over and all agents have left: call reset()")
        if action is not None:
            raise IllegalActionError(f"the game is over: step with None, not {quoted(action)}")
        self._was_dead_step(None)

    def _seat_of(self, agent: str) -> Array:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise unknown("agent", agent, self.possible_agents) from None

    def _seat_or_none(self, agent: str | None) -> int | None:
        return None if agent is None else int(self._seat_of(agent)[0])

    def observe(self, agent: str) -> dict[str, Array]:
        observations, masks = self.state_batch.observe(_ROW, self._seat_of(agent))
        return {"observation": observations[0], "action_mask": masks[0]}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise InputError("no agent is to act: call reset() first")
        outcome: tuple[Any, float, bool, bool, dict[str, Any]] = super().last(observe)
        return outcome

    def state(self) -> Array:
        """The observation of the seat to act, followed by all that is hidden from it."""
        state: Array = self.state_batch.privileged_state(_ROW)[0]
        return state

    def describe(self, agent: str) -> dict[str, Array]:
        """The agent's observation as named pieces."""
        return self.game_spec.layout.describe(self.observe(agent)["observation"])

    def action_name(self, action: int) -> str:
        """The action in words, as it stands now."""
        return self.game_spec.action_name(self.state_batch.states[0], self._checked_action(action))

    def history(self, agent: str | None) -> Array:
        """The events that the agent saw, as rows for `event_text`; with all secrets for None."""
        return self.state_batch.history(0, self._seat_or_none(agent))

    def event_text(self, event: Array) -> str:
        """One row of a history in words."""
        return self.game_spec.event_text(event)

    def results(self) -> dict[str, Any]:
        """Shares of the win and scores by seat, the turn order, the ending and the steps."""
        return self.state_batch.results_of(0)

    def position(self) -> dict[str, Any]:
        """The whole game as JSON-ready data, for `reset(options={"position": ...})`."""
        return self.game_spec.write_position(self.state_batch.states[0])

    def replay(self) -> "Replay":
        """The game so far, from its deal or from the position that it started at."""
        from vexzoo.envs.interfaces.replays import (
            Replay,  # which makes envs, so it imports this module
        )

        return Replay.of(self.state_batch, 0)

    def save_replay(self, path: PathLike) -> None:
        """Write the game so far to a file, for `envs.load_replay` and `vexzoo replay`."""
        self.replay().save(path)

    def snapshot(self) -> Snapshot:
        """The game as it stands, for a batch's `restore`."""
        return snapshot_of(self.state_batch)

    def clone(self) -> "GameEnv":
        """An independent env with the same past and the same future."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | np.ndarray | StateBatch):
                setattr(twin, name, value.copy())
        twin._spaces = {}
        if self._state_batch is not None:
            twin.infos = copy.deepcopy(self.infos)
        return twin

    def redeal(self, agent: str, seed: int | None = None) -> "GameEnv":
        """A clone in which all that the agent cannot know is drawn afresh. It has no history."""
        twin = self.clone()
        twin.state_batch.redeal(
            _ROW, self._seat_of(agent), np.array([checked_seed(seed)], np.uint64)
        )
        return twin

    def text(self, agent: str | None = None) -> str:
        """The table in words, as the agent sees it; with all hands open for None."""
        game_spec = self.game_spec
        seat = self._seat_or_none(agent)
        return game_spec.game.text_view(
            self.state_batch.states[0], game_spec.config, game_spec.cards, seat
        )

    def picture(self, agent: str | None = None, *, last_move: bool = True) -> "Image":
        """The table as the agent sees it; with all hands open for None."""
        look = scene_of if last_move else bare_scene
        return modes.picture(look(self.state_batch, 0, self._seat_or_none(agent)))

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows for the env: the view of the agent to act."""
        if self._state_batch is None:
            return None
        try:
            image = self.picture(self.possible_agents[self.state_batch.players[0]])
        except MissingExtraError:
            return None
        png: bytes = modes.frames().as_png(image)
        return png

    def render(self) -> Any:
        """The table as the agent to act sees it."""
        seat = self.state_batch.players.item(0)
        return modes.render(self.state_batch, 0, seat, self.metadata["render_fps"])

    def close(self) -> None:
        if self.render_mode == "human":
            modes.close_window()
