"""The settings of each kind of run. Each is a keyword in Python and a flag of the command.

The defaults here are the common recipe. `presets/` has what differs by learner, command and game.
"""

import dataclasses
import functools
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import pydantic
from pydantic import Field, JsonValue

from vexzoo.agents.policy.files import MAX_LAYERS, PooledWidth, Width
from vexzoo.agents.policy.loading import SHIPPED_MODULES
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import ROWS, TRAITS, weight_shapes
from vexzoo.agents.policy.traits import Vocabulary
from vexzoo.benchmarks.arenas.contests import MOST_GAMES
from vexzoo.envs.common.reading import read_toml
from vexzoo.envs.common.validation import Model, between
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import size_of
from vexzoo.envs.sweeps import Sweep

OUR_NETWORKS = (TRAITS, ROWS, "mlp", *SHIPPED_MODULES)
POLICY_SETTINGS = ["network", "context", "scorer", "pooled", "logit_scale"]
POLICY_SETTINGS += ["optimizer", "weight_decay"]
BUDGETS = ("quick", "full")
_PRESETS = Path(__file__).with_name("presets")
_TABLES_OF_A_VOCABULARY = 64  # beside one of each shape
_FLOAT = 4  # bytes
_COPIES_OF_WEIGHTS = 6  # as learnt, their gradients, Adam's two, and two for playing

Widths = Annotated[list[Width], Field(min_length=1, max_length=MAX_LAYERS)]
Count = Annotated[int, between(1, 10**12)]
Size = Annotated[int, between(1, 1_000_000)]
Share = Annotated[float, between(0, 1)]
Weight = Annotated[float, between(0, 1000)]


def _setting(default: Any, description: str) -> Any:
    return Field(default, description=description)


class Settings(Model):
    """What all learners have."""

    name: ClassVar[str]
    algorithm: ClassVar[str]  # its import path, as it needs torch and the settings do not

    algo: str = _setting(
        "lookahead",
        "the learner: lookahead, ppo, dqn, or module:Class for your subclass of one; "
        "without this, the strongest that takes the other settings",
    )
    steps: Count = _setting(1_000_000, "the learner's decisions, without forced ones")
    opponents: list[str] = _setting(
        [], "each game draws one; by default the heuristic in train, and none in selfplay"
    )
    seed: Annotated[int, between(0, 2**64 - 1)] = _setting(0, "the seed of all chance")
    workers: Annotated[int, between(1, 4096)] = _setting(
        1, "processes that share the games and the minibatches; the command uses its cores"
    )
    device: str = _setting("cpu", "where torch learns: cpu, cuda, cuda:1")
    imitate: str | None = _setting(None, "an agent to imitate first, as a warm start")
    imitate_steps: Count = _setting(1_000_000, "decisions of that agent to learn from")

    network: str = _setting(
        TRAITS, "traits, which fits every table; rows, mlp or gru; or your own module:Class"
    )
    context: Widths = _setting([48, 32], "layer widths of the torso, which reads the observation")
    scorer: Widths = _setting([64, 32], "layer widths of the policy head, which scores an action")
    pooled: PooledWidth = _setting(16, "width of the layer that a field's rows share; 0 for none")
    logit_scale: Annotated[float, between(1e-3, 1000)] = _setting(
        50.0, "factor on the last layer, so that large logits are learnt sooner"
    )

    num_envs: Annotated[int, between(1, 65_536)] = _setting(512, "games at once, over all workers")
    n_steps: Size = _setting(32, "steps of each game between updates; in DQN, of each target")
    batch_size: Annotated[int, between(2, 10**7)] = _setting(
        1024, "minibatch size, over all workers"
    )
    optimizer: Literal["adam", "soap"] = _setting(
        "soap", "soap learns more from each minibatch than adam, and takes longer over it"
    )
    learning_rate: Share = _setting(8e-3, "initial learning rate")
    final_learning_rate: Share | None = _setting(
        None, "reached linearly at the last step; none is a hundredth of the initial rate"
    )
    weight_decay: Weight = _setting(0.1, "weight decay, decoupled as in AdamW")
    gamma: Share = _setting(1.0, "discount for each decision")
    sb3: dict[str, JsonValue] = _setting({}, "other arguments of the SB3 algorithm: n_epochs=2")

    checkpoints: Size = _setting(10, "how many times the run is saved and evaluated")
    eval_games: Size = _setting(400, "games against each opponent at a checkpoint")
    final_games: Annotated[int, between(1, MOST_GAMES)] = _setting(
        4000, "games against each opponent at the end"
    )
    temperature: Weight = _setting(0.0, "of the evaluated and saved policy; at 0 it is greedy")

    def without_effect(self) -> dict[str, str]:
        """The settings that the others leave nothing to do, each with the reason."""
        idle = {"imitate_steps": "without imitate"} if self.imitate is None else {}
        if self.network not in OUR_NETWORKS:
            idle |= dict.fromkeys(("pooled", "logit_scale"), "on a network of your own")
        return idle | ({"scorer": "on the network mlp"} if self.network == "mlp" else {})

    def network_spec(self, sweep: Sweep, known: Vocabulary | None = None) -> NetworkSpec:
        """`known` is the vocabulary of a network to copy. It is taken if it covers the sweep."""
        policy_head, game_spec = [] if self.network == "mlp" else self.scorer, sweep.table(0)
        if self.network != TRAITS:
            sweep.require_equal_spaces(f"the network {self.network} needs tables with equal spaces")
        if self.network not in OUR_NETWORKS:
            return NetworkSpec.of(game_spec, self.context, policy_head)
        spec = NetworkSpec.of(game_spec, self.context, policy_head, self.pooled)
        vocabulary = None
        if self.network == TRAITS:
            numbers = sorted({*sweep.shapes, *sweep.spread(_TABLES_OF_A_VOCABULARY)})
            vocabulary = Vocabulary.of([spec.at(sweep.table(number)) for number in numbers])
            vocabulary = known if known and known.covers(vocabulary) else vocabulary
        return dataclasses.replace(spec, logit_scale=self.logit_scale, vocabulary=vocabulary)

    def memory_needed(self, game_spec: GameSpec) -> int:
        """The least that a run takes, in bytes, so that one too large is refused at once."""
        batch = min(self.batch_size, self._decisions(game_spec))
        floats = batch * game_spec.layout.observation_size
        floats += self._decisions(game_spec) * _floats_a_decision(game_spec)
        if self.network in OUR_NETWORKS:
            spec = self.network_spec(Sweep.of_one(game_spec))
            floats += _COPIES_OF_WEIGHTS * sum(map(math.prod, weight_shapes(spec).values()))
            floats += batch * 2 * sum(spec.torso + spec.policy_head)
        return _FLOAT * floats

    def _decisions(self, game_spec: GameSpec) -> int:
        return self.num_envs * (self.n_steps + game_spec.num_players)


def _floats_a_decision(game_spec: GameSpec) -> int:
    return game_spec.layout.observation_size + game_spec.num_actions


class OnPolicySettings(Settings):
    gae_lambda: Share = _setting(0.9, "lambda of the returns and advantages")


class LookaheadSettings(OnPolicySettings):
    name = "lookahead"
    algorithm = "vexzoo.training.algorithms.lookahead:Lookahead"

    trials: Annotated[int, between(2, 100)] = _setting(4, "most actions tried in a position")
    legs: Annotated[int, between(1, 1000)] = _setting(
        1, "depth of a trial, in runs of decisions: the learner's and the others' in turn"
    )
    reach: Annotated[float, between(1e-6, 1e6)] = _setting(
        8.0, "temperature for picking other actions to try; higher tries worse-looking ones"
    )
    policy_weight: Annotated[float, between(1e-6, 1000)] = _setting(
        0.012, "weight of the policy loss beside the value loss"
    )
    score_unit: Annotated[float, between(1e-6, 1000)] | None = _setting(
        None, "the part of a win that a logit of 1 stands for; none derives it from the trials"
    )

    def memory_needed(self, game_spec: GameSpec) -> int:
        a_trial = size_of(game_spec.game.state) + _FLOAT * _floats_a_decision(game_spec)
        return super().memory_needed(game_spec) + self.num_envs * self.trials * a_trial


class PPOSettings(OnPolicySettings):
    name = "ppo"
    algorithm = "vexzoo.training.algorithms.ppo:SeatPPO"

    vf_coef: Weight = _setting(0.5, "weight of the value loss")
    ent_coef: Weight = _setting(0.02, "initial weight of the entropy bonus")
    final_ent_coef: Weight | None = _setting(None, "reached linearly; none keeps it constant")
    magnet_coef: Weight = _setting(0.0, "weight of a pull towards the policy's moving average")
    magnet_steps: Count = _setting(800_000, "steps that this average looks back over")
    barrier_coef: Weight = _setting(0.0, "initial weight of a log barrier on the legal actions")
    final_barrier_coef: Weight | None = _setting(
        None, "reached along a parabola; none keeps it constant"
    )

    def without_effect(self) -> dict[str, str]:
        idle = {} if self.magnet_coef else {"magnet_steps": "without magnet_coef"}
        return super().without_effect() | idle


class DQNSettings(Settings):
    name = "dqn"
    algorithm = "vexzoo.training.algorithms.dqn:MaskedDQN"

    buffer_size: Count = _setting(100_000, "steps in the replay buffer, over all workers")
    learning_starts: Annotated[int, between(0, 10**12)] = _setting(
        10_000, "steps before the first update"
    )

    def _decisions(self, game_spec: GameSpec) -> int:
        stored = max(2 * self.buffer_size, self.batch_size)
        return stored + self.num_envs * self.n_steps * game_spec.num_players


class LeagueSettings(Settings):
    """What self-play adds to any learner's."""

    self_share: Share = _setting(0.5, "share of the games against the current policy")
    opponents_share: Share = _setting(0.5, "of the other games, the share against --opponents")
    sampling: Literal["even", "hard"] = _setting(
        "hard", "draw the league's members evenly, or prefer those that beat the learner"
    )
    warmup: Annotated[int, between(0, 1_000_000)] = _setting(
        0, "checkpoints at the start in which the learner meets only random"
    )
    warmup_gamma: Share = _setting(0.9, "discount during that warm-up")
    anchor_share: Share = _setting(0.0, "of the games against snapshots, the share of the first")
    exploiter_share: Annotated[float, between(0, 0.9)] = _setting(
        0.2, "share of the games in which one seat is an exploiter's; 0 trains no exploiters"
    )
    rated_snapshots: Annotated[int, between(2, 100)] = _setting(4, "snapshots in the cross-table")
    rating_games: Size = _setting(200, "games for each cell of the cross-table")

    def without_effect(self) -> dict[str, str]:
        idle = {} if self.warmup else {"warmup_gamma": "without a warmup"}
        idle |= {} if self.opponents else {"opponents_share": "without opponents"}
        if self.self_share == 1:
            others = "opponents", "opponents_share", "sampling", "anchor_share", "exploiter_share"
            idle |= dict.fromkeys(others, "at self_share=1")
        return super().without_effect() | idle


# The strongest comes first.
LEARNERS: dict[str, type[Settings]] = {
    kind.name: kind for kind in (LookaheadSettings, PPOSettings, DQNSettings)
}


@functools.cache
def settings_class(command: str, learner: str) -> type[Settings]:
    kind = LEARNERS[learner]
    if command != "selfplay":
        return kind
    return pydantic.create_model(kind.__name__, __base__=(LeagueSettings, kind))


def preset(game: str | None, learner: str, command: str, budget: str = "quick") -> dict[str, Any]:
    """The values that replace the defaults above, with the game's options under `options`."""
    values: dict[str, Any] = {"options": {}}
    for path in (_PRESETS / f"{name}.toml" for name in ("common", game)):
        if path.exists():
            values = layered(values, read_toml(path, "preset"), (learner, command, budget))
    return values


def layered(
    below: Mapping[str, Any], table: Mapping[str, Any], sections: Collection[str] = ()
) -> dict[str, Any]:
    """`table` on top of `below`, and then its tables that `sections` names, at any depth."""
    names = {*LEARNERS, *BUDGETS, "train", "selfplay", "exploit"}
    values = {**below, **{name: value for name, value in table.items() if name not in names}}
    values["options"] = {**below.get("options", {}), **table.get("options", {})}
    for name in (name for name in sections if name in table):
        values = layered(values, table[name], sections)
    return values


Kind = TypeVar("Kind", bound=Settings)


def default_settings(kind: type[Kind], command: str = "train") -> Kind:
    """A learner's settings for a game without a preset."""
    values = preset(None, kind.name, command) | {"algo": kind.name}
    del values["options"]
    return kind.checked(values, "the presets")


def name_of_class(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"
