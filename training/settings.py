"""The settings of each kind of run. Each is a keyword in Python and a flag of the command."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import pydantic
from pydantic import Field, JsonValue

from vexzoo.agents.policy.files import MAX_LAYERS, PooledWidth, Width
from vexzoo.agents.policy.loading import SHIPPED_MODULES
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import ROWS, weight_shapes
from vexzoo.benchmarks.arenas.matches import MOST_GAMES
from vexzoo.envs.common.validation import Model, between, unknown
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import size_of
from vexzoo.training.wrappers.pools import DEFAULT_POOL

OUR_NETWORKS = (ROWS, "mlp", *SHIPPED_MODULES)
_FLOAT = 4  # bytes
_COPIES_OF_WEIGHTS = 6  # as learnt, their gradients, Adam's two, and two for playing

Widths = Annotated[list[Width], Field(min_length=1, max_length=MAX_LAYERS)]
Count = Annotated[int, between(1, 10**12)]
Size = Annotated[int, between(1, 1_000_000)]
Share = Annotated[float, between(0, 1)]
Weight = Annotated[float, between(0, 1000)]


class Settings(Model):
    """What all learners have."""

    learner: ClassVar[str]  # its import path, as it needs torch and the settings do not

    algo: str = Field("ppo", description="the learner")
    seed: Annotated[int, between(0, 2**64 - 1)] = Field(0, description="the seed of all chance")
    steps: Count = Field(3_000_000, description="the learner's decisions, without forced ones")
    opponents: list[str] = Field(list(DEFAULT_POOL), description="each game draws one of these")
    imitate: str | None = Field(None, description="an agent to imitate first, as a warm start")
    imitate_steps: Count = Field(1_000_000, description="decisions of that agent to learn from")
    network: str = Field(ROWS, description=f"{', '.join(OUR_NETWORKS)}, or your own module:Class")
    context: Widths = Field(
        [64, 64], description="widths of the torso, which reads the observation"
    )
    scorer: Widths = Field(
        [64, 32], description="widths of the policy head, which scores an action"
    )
    pooled: PooledWidth = Field(
        0, description="width of a layer that each field's rows share, whose sums the torso reads"
    )
    logit_scale: Annotated[float, between(1e-3, 1000)] = Field(
        1.0, description="a factor on our networks' last layer, to learn large logits sooner"
    )
    num_envs: Annotated[int, between(1, 65_536)] = Field(512, description="games played at once")
    batch_size: Annotated[int, between(2, 10**7)] = Field(1024, description="steps a gradient")
    optimizer: Literal["adam", "soap"] = Field(
        "adam", description="soap learns more from each step, and takes longer over it"
    )
    weight_decay: Weight = Field(0.0, description="decoupled from the gradient, as in AdamW")
    learning_rate: Share = Field(2e-3, description="the optimiser's, at the start")
    final_learning_rate: Share = Field(5e-5, description="reached linearly at the last step")
    gamma: Share = Field(1.0, description="the discount for each decision")
    max_grad_norm: Weight = Field(0.5, description="gradients are clipped to this norm")
    checkpoints: Size = Field(10, description="how often the run is saved and evaluated")
    eval_games: Size = Field(400, description="games against each opponent at a checkpoint")
    final_games: Annotated[int, between(1, MOST_GAMES)] = Field(
        4000, description="games against each opponent at the end"
    )
    temperature: Weight = Field(
        0.0, description="of the policy, as it is evaluated and saved; at 0 it plays greedily"
    )
    threads: Annotated[int, between(1, 1024)] = Field(
        1, description="threads of torch, and of lookahead's trials"
    )
    device: str = Field("cpu", description="where torch learns: cpu, cuda, cuda:1")
    sb3: dict[str, JsonValue] = Field({}, description="any other argument of the SB3 learner")

    def network_spec(self, game_spec: GameSpec) -> NetworkSpec:
        policy_head = [] if self.network == "mlp" else self.scorer
        spec = NetworkSpec.of(game_spec, self.context, policy_head, self.pooled)
        return dataclasses.replace(spec, logit_scale=self.logit_scale)

    def memory_needed(self, game_spec: GameSpec) -> int:
        """The least that a run takes, in bytes, so that one too large is refused at once."""
        floats = self._largest_batch() * game_spec.layout.observation_size
        if self.network in OUR_NETWORKS:
            spec = self.network_spec(game_spec)
            floats += _COPIES_OF_WEIGHTS * sum(map(math.prod, weight_shapes(spec).values()))
            floats += self._largest_batch() * 2 * sum(spec.torso + spec.policy_head)
        return _FLOAT * floats

    def _largest_batch(self) -> int:
        return self.batch_size


def _bytes_a_decision(game_spec: GameSpec) -> int:
    return _FLOAT * (game_spec.layout.observation_size + game_spec.num_actions)


class OnPolicySettings(Settings):
    n_steps: Size = Field(16, description="steps of each game between updates")
    n_epochs: Size = Field(1, description="passes over each rollout")
    gae_lambda: Share = Field(0.85, description="the lambda of advantage estimation")

    def memory_needed(self, game_spec: GameSpec) -> int:
        decisions = self.num_envs * (self.n_steps + game_spec.num_players)
        return super().memory_needed(game_spec) + decisions * _bytes_a_decision(game_spec)

    def _largest_batch(self) -> int:
        return min(self.batch_size, self.num_envs * self.n_steps)


class PPOSettings(OnPolicySettings):
    learner = "vexzoo.training.algorithms.ppo:PPO"

    clip_range: Share = Field(0.2, description="PPO's clipping")
    vf_coef: Weight = Field(0.5, description="the weight of the value loss")
    ent_coef: Weight = Field(0.02, description="the entropy bonus, at the start")
    final_ent_coef: Weight | None = Field(
        None, description="reached linearly at the last step; none keeps the bonus constant"
    )
    magnet_coef: Weight = Field(
        0.0, description="of the KL divergence from the policy's moving average to the policy"
    )
    magnet_steps: Count = Field(800_000, description="the steps that this average looks back over")
    barrier_coef: Weight = Field(
        0.0, description="of a bonus for each legal action's log-probability, at the start"
    )
    final_barrier_coef: Weight | None = Field(
        None, description="reached along a parabola at the last step; none keeps it constant"
    )


class DQNSettings(Settings):
    learner = "vexzoo.training.algorithms.dqn:QLearning"

    algo: str = Field("dqn", description="the learner")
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

    def memory_needed(self, game_spec: GameSpec) -> int:
        decisions = 2 * self.buffer_size + self.num_envs * self.n_steps * game_spec.num_players
        return super().memory_needed(game_spec) + decisions * _bytes_a_decision(game_spec)


class LookaheadSettings(OnPolicySettings):
    learner = "vexzoo.training.algorithms.lookahead:Lookahead"

    algo: str = Field("lookahead", description="the learner")
    trials: Annotated[int, between(2, 100)] = Field(
        4, description="the most actions that are tried in a position"
    )
    trial_share: Share = Field(1.0, description="the share of the positions that may get trials")
    legs: Annotated[int, between(1, 1000)] = Field(
        4, description="a trial's length: runs of decisions, the learner's and the others' in turn"
    )
    score_unit: Annotated[float, between(1e-6, 1000)] = Field(
        0.003, description="the return that a logit of 1 stands for"
    )
    policy_weight: Weight = Field(
        0.05, description="of the logits' loss beside the values', once its noise is divided out"
    )
    reach: Annotated[float, between(1e-6, 1e6)] = Field(
        6.0, description="an action whose logit is this far behind is tried 37 times in 100"
    )

    def memory_needed(self, game_spec: GameSpec) -> int:
        a_trial = size_of(game_spec.game.state) + _bytes_a_decision(game_spec)
        return super().memory_needed(game_spec) + self.num_envs * self.trials * a_trial


class LeagueSettings(Settings):
    """What self-play adds to any learner's."""

    opponents: list[str] = Field([], description="other agents to have in the league")
    sampling: Literal["even", "hard"] = Field(
        "hard", description="draw the league's members evenly, or by who beats the learner"
    )
    self_share: Share = Field(0.5, description="the share of games against the current policy")
    opponents_share: Share = Field(
        0.5, description="of the other games, the share against the other agents, if there are any"
    )
    warmup: Annotated[int, between(0, 1_000_000)] = Field(
        0, description="checkpoints at the start in which the learner meets only random"
    )
    warmup_gamma: Share = Field(0.9, description="the discount during that warm-up")
    anchor_share: Share = Field(
        0.0, description="of the games against snapshots, the share against the league's first"
    )
    rated_snapshots: Annotated[int, between(2, 100)] = Field(
        6, description="snapshots in the cross-table"
    )
    rating_games: Size = Field(400, description="games for each cell of the cross-table")


LEARNERS: dict[str, type[Settings]] = {
    "ppo": PPOSettings,
    "dqn": DQNSettings,
    "lookahead": LookaheadSettings,
}


@functools.cache
def _in_a_league(kind: type[Settings]) -> type[Settings]:
    """A learner's settings and the league's. The learner's own defaults stay, but `opponents`."""
    own = LeagueSettings.model_fields
    fields: dict[str, Any] = {
        name: (each.annotation, each) for name, each in kind.model_fields.items()
    }
    fields["opponents"] = own["opponents"].annotation, own["opponents"]
    return pydantic.create_model(kind.__name__, __base__=(LeagueSettings, kind), **fields)


def settings_class(command: str, algo: Any) -> type[Settings]:
    if not isinstance(algo, str) or algo not in LEARNERS:
        raise unknown(f"algo for {command}", algo, LEARNERS)
    return _in_a_league(LEARNERS[algo]) if command == "selfplay" else LEARNERS[algo]


def checked_settings(command: str, values: Mapping[str, Any]) -> Settings:
    algo = values.get("algo", "ppo")
    kind = settings_class(command, algo)
    for name in values:
        if name not in kind.model_fields:
            raise unknown(f"setting of {command} with {algo}", name, kind.model_fields)
    return kind.checked(values, "settings")
