"""The SB3 model that a plan asks for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pydantic
import torch
from threadpoolctl import threadpool_limits

from vexzoo.agents.policy.traits import Vocabulary
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require, unknown
from vexzoo.training.algorithms.base import SeatAlgorithm
from vexzoo.training.algorithms.policies import learning_rates
from vexzoo.training.envs.pools import Opponents
from vexzoo.training.envs.vec_env import SeatVecEnv
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.request import algorithm_class, network_class, sb3_arguments
from vexzoo.training.settings import POLICY_SETTINGS


@contextmanager
def one_thread() -> Iterator[None]:
    """Other cores are for other workers: at these sizes, threads only get in each other's way."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before)


def new_model(
    plan: Plan, opponents: Opponents, vocabulary: Vocabulary | None, purpose: str
) -> SeatAlgorithm:
    """With its env. Settings with the name of one of the algorithm's arguments are passed on."""
    settings, seed = plan.settings, plan.seed_for(f"learning {purpose}") % 2**32
    env = SeatVecEnv(plan.sweep, -(-settings.num_envs // settings.workers), opponents)
    algorithm = algorithm_class(settings.algo, plan.objects)
    of_policy = settings.model_dump(include=set(POLICY_SETTINGS)) | {"vocabulary": vocabulary}
    of_policy["network"] = network_class(settings.network, plan.objects) or settings.network
    types = sb3_arguments(algorithm)
    arguments = {name: value for name, value in settings if name in types}
    arguments |= {"policy": "RowsPolicy", "env": env, "policy_kwargs": of_policy, "seed": seed}
    arguments |= {"learning_rate": learning_rates(settings), "device": _device(settings.device)}
    if "buffer_size" in arguments:
        arguments["buffer_size"] = -(-arguments["buffer_size"] // settings.workers)
    chosen: dict[str, Any] = {"stats_window_size": 1000}
    for name, value in settings.sb3.items():
        require(name not in arguments, f"sb3: {name} is set by the run or by its own setting")
        if name not in types:
            raise unknown(f"argument of {settings.algo}", name, sorted(types.keys() - arguments))
        chosen[name] = _checked_argument(name, value, types[name])
    try:
        with one_thread():
            model: SeatAlgorithm = algorithm(**chosen, **arguments)
    except InputError:
        raise
    except (AssertionError, TypeError, ValueError, MemoryError) as error:
        raise InputError(f"{settings.algo} refuses the settings: {error}") from error
    env.seed(plan.seed_for(f"deals {purpose}"))
    return model


def _checked_argument(name: str, value: Any, hint: Any) -> Any:
    config = pydantic.ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    try:
        return pydantic.TypeAdapter(hint, config=config).validate_python(value)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ")
        raise InputError(f"sb3: {name} {problem}, not {quoted(value)}") from None


def _device(name: str) -> torch.device:
    """SB3 would take the CPU in silence where a GPU is missing."""
    if name == "cuda" and "LOCAL_RANK" in os.environ:  # torchrun's workers share a host's GPUs
        name = f"cuda:{int(os.environ['LOCAL_RANK']) % max(1, torch.cuda.device_count())}"
    try:
        torch.zeros(1, device=name).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"torch cannot use the device {quoted(name)} here: {problem}") from None
    return torch.device(name)
