"""An adapter for libraries that would miss the rewards of the other seats' steps."""

import copy
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from vexzoo.envs.common.errors import IllegalActionError
from vexzoo.envs.common.validation import checked_flag, quoted, require, unknown
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array

_AGENT = "learner"


class OneAgentEnv(AECEnv):  # type: ignore[misc]
    """An env of `training.make_gym` as an AEC env whose only agent is "learner".

    Opponents move inside its steps, so a library that credits an agent only with the rewards
    of its own steps loses none. Tianshou and TorchRL cannot store infos that hold text or change
    their keys, so `infos` stay empty and the Gymnasium env's latest is kept as `info`.
    """

    def __init__(self, env: gymnasium.Env[Array, Any]) -> None:
        super().__init__()
        require(
            isinstance(env, gymnasium.Env)
            and isinstance(getattr(env.unwrapped, "game_spec", None), GameSpec),
            f"OneAgentEnv takes an env of training.make_gym, not {quoted(env)}",
        )
        self.env = env
        self.game_spec: GameSpec = env.get_wrapper_attr("game_spec")
        self.metadata = copy.deepcopy(env.metadata) | {
            "name": self.game_spec.game.name,
            "is_parallelizable": False,
        }
        self.render_mode = env.render_mode
        self.possible_agents = [_AGENT]
        self.agents: list[str] = []
        self.info: dict[str, Any] = {}
        self._observation: Array | None = None
        self._observation_space = gymnasium.spaces.Dict(
            observation=env.observation_space,
            action_mask=self.game_spec.observation_space()["action_mask"],
        )

    def observation_space(self, agent: str) -> gymnasium.spaces.Dict:
        _require_learner(agent)
        return self._observation_space

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        _require_learner(agent)
        return self.env.action_space

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if isinstance(options, dict):  # PettingZoo's checker passes "options"
            options = {name: value for name, value in options.items() if name != "options"}
        observation, info = self.env.reset(seed=seed, options=options)
        self.agents, self.agent_selection = [_AGENT], _AGENT
        self._note(observation, 0.0, False, False, info)

    def step(self, action: Any) -> None:
        require(self.agents, "no game is running: call reset()")
        if not (self.terminations[_AGENT] or self.truncations[_AGENT]):
            self._note(*self.env.step(action))
        elif action is None:
            self._was_dead_step(None)
        else:
            raise IllegalActionError(f"the game is over: step with None, not {quoted(action)}")

    def _note(
        self, observation: Array, reward: Any, terminated: bool, truncated: bool, info: Any
    ) -> None:
        self._observation, self.info = observation, info
        self.rewards, self._cumulative_rewards = {_AGENT: reward}, {_AGENT: reward}
        self.terminations, self.truncations = {_AGENT: terminated}, {_AGENT: truncated}
        self.infos: dict[str, dict[str, Any]] = {_AGENT: {}}

    def observe(self, agent: str) -> dict[str, Array]:
        _require_learner(agent)
        require(self._observation is not None, "call reset() first")
        mask = self.env.get_wrapper_attr("action_masks")()
        return {"observation": np.array(self._observation), "action_mask": mask.astype(np.int8)}

    def last(self, observe: bool = True) -> Any:
        require(self.agents, "no agent is to act: call reset() first")
        return super().last(checked_flag("observe", observe))

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()


def _require_learner(agent: str) -> None:
    if not isinstance(agent, str) or agent != _AGENT:
        raise unknown("agent", agent, [_AGENT])
