"""The settings of each kind of run. Each is a keyword in Python and a flag of the command."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from vexzoo.agents.policy.network import Wiring
from vexzoo.agents.policy.agent import Width
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.common.validation import Model, between, require, unknown
from vexzoo.training.wrappers.seat import DEFAULT_POOL

_DEFAULTS = Path(__file__).with_name("defaults.toml")

Algo = Literal["ppo", "dqn", "lookahead"]
Count = Annotated[int, between(1, 10**12)]
Size = Annotated[int, between(1, 1_000_000)]
Share = Annotated[float, between(0, 1)]
Weight = Annotated[float, between(0, 1000)]


class Settings(Model):
    """What all learners have."""

    algo: Algo = Field("ppo", description="the learner")
    seed: Annotated[int, between(0, 2**64 - 1)] = Field(0, description="the seed of all chance")
    steps: Count = Field(3_000_000, description="the learner's decisions, without forced ones")
    opponents: list[str] = Field(list(DEFAULT_POOL), description="each game draws one of these")
    imitate: str | None = Field(None, description="an agent to imitate first, as a warm start")
    imitate_steps: Count = Field(1_000_000, description="decisions of that agent to learn from")
    network: Literal["rows", "mlp"] = Field(
        "rows", description="score each action from its own features, or use a plain MLP"
    )
    context: Annotated[list[Width], Field(min_length=1)] = Field(
        [64, 64], description="widths of the layers that read the whole observation"
    )
    scorer: Annotated[list[Width], Field(min_length=1)] = Field(
        [64, 32], description="widths of the layers that score an action, in the rows network"
    )
    num_envs: Size = Field(512, description="games played at once")
    batch_size: Annotated[int, between(2, 10**7)] = Field(1024, description="steps a gradient")
    learning_rate: Share = Field(2e-3, description="Adam's, at the start")
    final_learning_rate: Share = Field(5e-5, description="reached linearly at the last step")
    gamma: Share = Field(1.0, description="the discount for each decision")
    max_grad_norm: Weight = Field(0.5, description="gradients are clipped to this norm")
    checkpoints: Size = Field(10, description="how often the run is saved and evaluated")
    eval_games: Size = Field(400, description="games against each opponent at a checkpoint")
    final_games: Count = Field(4000, description="games against each opponent at the end")
    threads: Annotated[int, between(1, 1024)] = Field(1, description="threads of torch and BLAS")
    sb3: dict[str, Any] = Field({}, description="any other argument of the SB3 learner")

    def wiring(self, game_spec: GameSpec) -> Wiring:
        return Wiring.of(game_spec, self.context, self.scorer if self.network == "rows" else [])


class OnPolicySettings(Settings):
    n_steps: Size = Field(16, description="steps of each game between updates")
    n_epochs: Size = Field(1, description="passes over each rollout")
    gae_lambda: Share = Field(0.85, description="the lambda of advantage estimation")


class PPOSettings(OnPolicySettings):
    clip_range: Share = Field(0.2, description="PPO's clipping")
    vf_coef: Weight = Field(0.5, description="the weight of the value loss")
    ent_coef: Weight = Field(0.02, description="the entropy bonus, at the start")
    final_ent_coef: Weight | None = Field(
        None, description="reached linearly at the last step; none keeps the bonus constant"
    )

    @model_validator(mode="after")
    def _no_lone_step(self) -> Self:
        # SB3 divides by the spread of each minibatch's advantages, which one step does not have.
        require(
            self.num_envs * self.n_steps % self.batch_size != 1,
            "num_envs × n_steps leaves a last minibatch of one step: change batch_size",
        )
        return self


class DQNSettings(Settings):
    algo: Algo = Field("dqn", description="the learner")
    steps: Count = Field(600_000, description=Settings.model_fields["steps"].description)
    buffer_size: Count = Field(100_000, description="steps in the replay buffer")
    learning_starts: Count = Field(10_000, description="steps before the first update")
    n_steps: Size = Field(3, description="steps of reward in each target")
    gradient_steps: Size = Field(1, description="updates after each step of all the games")
    target_update_interval: Count = Field(10_000, description="steps between target updates")
    exploration_fraction: Annotated[float, between(1e-6, 1)] = Field(
        0.2, description="the share of the run in which exploration falls"
    )
    exploration_initial_eps: Share = Field(
        1.0, description="the chance of a random action at first"
    )
    exploration_final_eps: Share = Field(0.05, description="and in the end")


class LookaheadSettings(OnPolicySettings):
    algo: Algo = Field("lookahead", description="the learner")
    trials: Annotated[int, between(2, 100)] = Field(
        4, description="the most actions that are tried in a position"
    )
    legs: Annotated[int, between(1, 1000)] = Field(
        4, description="a trial's length: runs of decisions, the learner's and the others' in turn"
    )
    score_unit: Annotated[float, between(1e-6, 1000)] = Field(
        0.003, description="the return that a score of 1 stands for"
    )
    reach: Annotated[float, between(1e-6, 1e6)] = Field(
        6.0, description="an action whose score is this far behind is tried 37 times in 100"
    )


class SelfPlaySettings(PPOSettings):
    algo: Literal["ppo"] = Field("ppo", description="the learner")
    opponents: list[str] = Field([], description="other agents to have in the league")
    ent_coef: Weight = Field(0.05, description=PPOSettings.model_fields["ent_coef"].description)
    sampling: Literal["even", "hard"] = Field(
        "hard", description="draw the league's members evenly, or by who beats the learner"
    )
    self_share: Share = Field(0.5, description="the share of games against the current policy")
    opponents_share: Share = Field(
        0.5, description="of the other games, the share against the other agents, if there are any"
    )
    rated_snapshots: Annotated[int, between(2, 100)] = Field(
        6, description="snapshots in the cross-table"
    )
    rating_games: Size = Field(400, description="games for each cell of the cross-table")


LEARNERS: dict[str, type[Settings]] = {  # of `train` and `exploit`
    "ppo": PPOSettings,
    "dqn": DQNSettings,
    "lookahead": LookaheadSettings,
}


def settings_class(command: str, algo: Any) -> type[Settings]:
    learners = {"ppo": SelfPlaySettings} if command == "selfplay" else LEARNERS
    if not isinstance(algo, str) or algo not in learners:
        raise unknown(f"algo for {command}", algo, learners)
    return learners[algo]


def tuned_defaults(game: str, command: str, algo: str) -> dict[str, Any]:
    """A game's defaults from `defaults.toml`, with its default game options under `options`."""
    tables = tomllib.loads(_DEFAULTS.read_text(encoding="utf-8"))
    merged: dict[str, Any] = {}
    for section in ("all", algo, command):
        for scope in ("every_game", game):
            merged |= tables.get(scope, {}).get(section, {})
    known = {"options", *settings_class(command, algo).model_fields}
    return {name: value for name, value in merged.items() if name in known}


def checked_settings(command: str, values: Mapping[str, Any]) -> Settings:
    algo = values.get("algo", "ppo")
    kind = settings_class(command, algo)
    for name in values:
        if name not in kind.model_fields:
            raise unknown(f"setting of {command} with {algo}", name, kind.model_fields)
    return kind.checked(values, "settings")
