"""Training for so many CPU seconds, which the studies of recipes and of speed share."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from vexzoo import agents, benchmarks, training
from vexzoo.training.runs.plan import new_plans
from vexzoo.training.runs.request import Request
from vexzoo.training.runs.run import Run

GAMES = 4000


def with_preset(game: Any, options: dict[str, Any], **settings: Any) -> Any:
    """The model that `vexzoo train` would learn with."""
    (plan,) = new_plans(Request.of("train", game, options, None, settings), None, None, False)
    return Run(plan).model


def learn_for(model: Any, seconds: float, rates: Callable[[float], float]) -> Any:
    """The learning rate follows the clock. The first rollout is free, as it loads compiled code."""
    model.set_logger(Logger(None, []))
    model.lr_schedule = lambda _: rates(1.0)
    model.learn(1)
    end = time.process_time() + seconds
    model.lr_schedule = lambda _: rates(max(0.0, end - time.process_time()) / seconds)
    in_time = ConvertCallback(lambda *_: time.process_time() < end)
    return model.learn(10**12, in_time, reset_num_timesteps=False)


def share_after(model: Any, seconds: float) -> benchmarks.WinShare:
    """One of our models' share against heuristics."""
    learn_for(model, seconds, model.lr_schedule)
    with tempfile.TemporaryDirectory() as folder:
        training.save_policy(model, path := Path(folder, "policy.safetensors"))
        policy = agents.load(path, model.env)
    return benchmarks.versus(model.env, policy, "heuristic", games=GAMES)
