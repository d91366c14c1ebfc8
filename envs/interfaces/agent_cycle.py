"""A game behind PettingZoo's AEC interface. `GameEnv` adds our own calls to it."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from vexzoo.envs.common.errors import IllegalActionError, InputError
from vexzoo.envs.common.validation import checked_flag, quoted, unknown
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering import modes
from vexzoo.envs.core.rules.chance import checked_seed
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import checked_reset_options
from vexzoo.envs.core.spec.records import MAX_PLAYERS, Array, Status
from vexzoo.envs.interfaces.arguments import checked_action, checked_spec

ROW = np.zeros(1, np.int64)

_SEATS = [np.array([seat], np.int64) for seat in range(MAX_PLAYERS)]
_RUNNING = Status.RUNNING.value


class AgentCycle(AECEnv):  # type: ignore[misc]
    # PettingZoo reads this from the class too. Each env has its own copy, with its game's name.
    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": list(modes.RENDER_MODES),
        "is_parallelizable": False,
        "render_fps": modes.RENDER_FPS,
    }

    def __init__(self, game_spec: GameSpec) -> None:
        super().__init__()
        self.game_spec = spec = checked_spec(game_spec, "envs.make")
        name = spec.game.env_id.partition("/")[2].replace("-", "_")
        self.metadata = {"name": name} | copy.deepcopy(self.metadata)
        self.render_mode = spec.options.render_mode
        self.possible_agents = [agent_name(seat) for seat in range(spec.num_players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._games = StateBatch(spec, 1, history=True)
        self._started = False
        self._spaces: dict[tuple[str, int], Any] = {}  # made on demand, which keeps clones cheap
        self._shaped = spec.options.reward == "shaped"
        self._action = np.zeros(1, np.int64)

    @property
    def state_batch(self) -> StateBatch:
        """The engine's arrays for this game. They are internal."""
        if not self._started:
            raise InputError("call reset() first")
        return self._games

    def clone(self) -> Self:
        """Return an independent env with the same past and the same future."""
        twin = object.__new__(type(self))
        with self._games.lock:
            for name, value in vars(self).items():
                changes = isinstance(value, (list, dict, np.ndarray, StateBatch))
                setattr(twin, name, value.copy() if changes else value)
            if self._started:
                twin.infos = copy.deepcopy(self.infos)
        twin._spaces = {}
        return twin

    def __copy__(self) -> Self:
        return self.clone()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.clone()) | {"_spaces": self._spaces}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An unpickled array may be read-only.
        self.__dict__.update(state, _action=np.zeros(1, np.int64))

    def _seat_of(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise unknown("agent", agent, self._seats) from None

    def _space(self, kind: str, agent: str) -> Any:
        key = kind, self._seat_of(agent)
        if key not in self._spaces:
            self._spaces[key] = getattr(self.game_spec, kind)()
        return self._spaces[key]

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
        """Deal a new game, or continue from the position in `options["position"]`.

        Without a `seed`, the deals continue the sequence of the last seed.
        """
        options = checked_reset_options(options, ["options"])  # PettingZoo's checker passes that
        seed = None if seed is None else checked_seed(seed)
        games = self._games
        with games.lock:
            if not self._started:
                games.seed(np.array([checked_seed(None)], np.uint64))
            if "position" in options:
                games.put_position(0, options["position"], seed)
            else:
                if seed is not None:
                    games.seed(np.array([seed], np.uint64))
                games.deal(ROW)
            self.sit_at(games)
            if self.render_mode == "human":
                self.render()

    def sit_at(self, games: StateBatch) -> None:
        """Take over a state batch of one game, with no rewards pending."""
        self._games, self._started = games, True
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[games.players[0]]
        self._skip_agent_selection = None
        if games.endings[0] != _RUNNING:
            self._flag_ending()

    def step(self, action: Any) -> None:
        """Play the selected agent's action. Once the game is over, the action must be None."""
        games = self.state_batch
        with games.lock:
            if games.endings.item(0) != _RUNNING:
                self._dismiss(action)
                return
            if type(action) is not int or not 0 <= action < self.game_spec.num_actions:
                action = checked_action(action, self.game_spec)
            self._action[0] = action
            games.play(ROW, games.validated(ROW, self._action))
            self._pass_on(games)

    def _pass_on(self, games: StateBatch) -> None:
        """After an action: pay what it brought, and select the next agent."""
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.agent_selection = self.possible_agents[games.players.item(0)]
        ended = games.endings.item(0) != _RUNNING
        if ended or self._shaped:
            self.rewards = dict(zip(self.agents, games.rewards[0].tolist(), strict=True))
            games.rewards.fill(0.0)
            self._accumulate_rewards()
        if ended:
            self._flag_ending()
        if self.render_mode == "human":
            self.render()

    def _flag_ending(self) -> None:
        truncated = bool(self._games.truncated[0])
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.terminations = dict.fromkeys(self.agents, not truncated)
        results = self._games.results_of(0)
        self.infos = {agent: {"results": copy.deepcopy(results)} for agent in self.agents}

    def _dismiss(self, action: Any) -> None:
        if not self.agents:
            raise InputError("the game is over and all agents have left: call reset()")
        if action is not None:
            raise IllegalActionError(f"the game is over: step with None, not {quoted(action)}")
        self._was_dead_step(None)

    def observe(self, agent: str) -> dict[str, Array]:
        """Return `observation`, float32 `[floats]`, and `action_mask`, int8 `[actions]`."""
        games = self.state_batch
        with games.lock:
            observations, masks = games.observe(ROW, _SEATS[self._seat_of(agent)])
        return {"observation": observations[0], "action_mask": masks[0]}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        with self._games.lock:
            if not self.agents:
                raise InputError("no agent is to act: call reset() first")
            agent = self.agent_selection
            seen = observe is True or checked_flag("observe", observe)
            return (
                self.observe(agent) if seen else None,
                self._cumulative_rewards[agent],
                self.terminations[agent],
                self.truncations[agent],
                self.infos[agent],
            )

    def state(self) -> Array:
        """Return the observation of the seat to act and then the secrets, as one float32 vector."""
        with self._games.lock:
            state: Array = self.state_batch.privileged_state(ROW)[0]
        return state

    def render(self) -> Any:
        """Show the table as the agent to act sees it, in the env's `render_mode`."""
        with self._games.lock:
            seat = self.state_batch.players.item(0)
            return modes.render(self._games, 0, seat, self.metadata["render_fps"])

    def close(self) -> None:
        if self.render_mode == "human":
            modes.close_window()
