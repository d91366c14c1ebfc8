"""Building an SB3 learner from a run's settings."""

import inspect
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import require, unknown
from vexzoo.training.algorithms.dqn import MaskedDQN, MaskedQPolicy, WithMasks
from vexzoo.training.algorithms.lookahead import Lookahead
from vexzoo.training.algorithms.ppo import LeanRolloutBuffer, ScoringPolicy
from vexzoo.training.networks.rows import TrainableNetwork
from vexzoo.training.runs.settings import DQNSettings, LookaheadSettings, Settings
from vexzoo.training.wrappers.vec_env import SeatVecEnv

Learner = MaskablePPO | MaskedDQN


def make_learner(env: SeatVecEnv, settings: Settings, seed: int) -> Learner:
    """The settings that have the name of one of SB3's arguments are passed on as they are."""
    ours: dict[str, Any] = {
        "learning_rate": LinearSchedule(settings.learning_rate, settings.final_learning_rate, 1.0),
        "policy_kwargs": {
            "wiring": settings.wiring(env.game_spec),
            "optimizer_kwargs": {"eps": 1e-6, "fused": True},
        },
        "seed": seed % 2**32,
        "device": "cpu",
        "tensorboard_log": None,
    }
    usual: dict[str, Any] = {"stats_window_size": 1000}  # these `sb3` may replace
    kind: type[Learner]
    if isinstance(settings, DQNSettings):
        kind, ours = MaskedDQN, ours | {"policy": MaskedQPolicy, "env": WithMasks(env)}
        usual["train_freq"] = 1
    else:
        kind = Lookahead if isinstance(settings, LookaheadSettings) else MaskablePPO
        ours |= {"policy": ScoringPolicy, "env": env, "rollout_buffer_class": LeanRolloutBuffer}
    names = [name for name in inspect.signature(kind).parameters if not name.startswith("_")]
    arguments = {name: value for name, value in settings if name in names} | ours
    for name in settings.sb3:
        require(name not in arguments, f"sb3: {name} is set by the run or by its own setting")
        if name not in names:
            raise unknown("argument of SB3", name, sorted(set(names) - set(arguments)))
    try:
        learner = kind(**usual | arguments | settings.sb3)
    except (AssertionError, TypeError, ValueError, MemoryError) as error:
        raise InputError(f"SB3 refuses the settings: {error}") from error
    if isinstance(learner, Lookahead) and isinstance(settings, LookaheadSettings):
        learner.set_up(env, settings, seed)
    return learner


def network_of(learner: Learner) -> TrainableNetwork:
    assert isinstance(learner.policy, ScoringPolicy | MaskedQPolicy)
    return learner.policy.network
