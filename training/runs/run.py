"""One run, from its first step or its last checkpoint to its final table."""

import io
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pydantic
import torch
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.logger import HumanOutputFormat, KVWriter, Logger
from threadpoolctl import threadpool_limits

from vexzoo.agents.loading import load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import checksum_of
from vexzoo.agents.policy.loading import teacher_label
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import is_unfinished_write
from vexzoo.envs.common.validation import quoted, require, unknown
from vexzoo.training.algorithms.base import DivergedError, SeatAlgorithm
from vexzoo.training.algorithms.distributed import WorkerLostError, Workers
from vexzoo.training.algorithms.dqn import MaskedDQN
from vexzoo.training.algorithms.imitation import imitate
from vexzoo.training.algorithms.policies import learning_rates
from vexzoo.training.callbacks.checkpoints import Checkpoints, Clock, publish
from vexzoo.training.callbacks.league import League
from vexzoo.training.callbacks.signals import Signals
from vexzoo.training.callbacks.users import UsersCallbacks
from vexzoo.training.envs.vec_env import SeatVecEnv
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.runs.evaluating import Report, finish
from vexzoo.training.runs.logs import CsvLog, TensorBoardLog
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import checkpoint_path
from vexzoo.training.runs.request import algorithm_class, network_class, sb3_arguments
from vexzoo.training.settings import POLICY_SETTINGS, LeagueSettings


class Run:
    """One worker's part of a run. Making one checks the plan, and writes nothing."""

    def __init__(self, plan: Plan, rank: int = 0) -> None:
        self.plan, self._clock = plan, Clock()
        settings, record = plan.settings, plan.record
        # A resumed run gets deals of its own, or it would play the first ones again.
        mine = f"of worker {rank} from {record.steps}"
        env = SeatVecEnv(
            plan.game_spec, -(-settings.num_envs // settings.workers), plan.pool(), None
        )
        with one_thread():
            self.model = _model(plan, env, plan.seed_for(f"learning {mine}") % 2**32)
        env.seed(plan.seed_for(f"deals {mine}"))
        for agent in (each for each in env.games.agents if isinstance(each, PolicyAgent)):
            checksum = checksum_of(agent.network.weights)
            key = f"{env.games.agents.index(agent) + 1}: {agent.label}"
            require(
                record.checksums.setdefault(key, checksum) == checksum,
                f"the opponent {agent.label} has other weights than when {plan.folder} began",
            )
        self._teacher = None
        if record.steps is None and settings.imitate is not None:
            seed = plan.seed_for(f"teacher {mine}")
            self._teacher = load(plan.agent(settings.imitate), plan.game_spec, seed)
            record.warm_start = teacher_label(self._teacher)
        if record.steps is not None and rank == 0:
            path = checkpoint_path(plan.folder, record.steps, ".zip")
            try:
                self.model.set_parameters(str(path), device="cpu")  # it runs no pickle
            except Exception as error:  # zipfile, torch and SB3 each have their own
                problem = " ".join(str(error).split())
                raise InputError(f"cannot resume from {path}: {problem}") from error

    def share(self, workers: Workers) -> None:
        """Give all workers the first one's weights and optimiser."""
        self.model.workers = workers
        if workers.count > 1:
            torch.save(self.model.get_parameters(), file := io.BytesIO())
            file = io.BytesIO(workers.broadcast(file.getvalue()))
            self.model.set_parameters(torch.load(file, "cpu", weights_only=True))

    def complete(self, users: UsersCallbacks, report: Report) -> None:
        """For the first worker. Unless a callback stops it, the record then has its results."""
        plan, record = self.plan, self.plan.record
        for left_by_a_kill in filter(is_unfinished_write, list(plan.folder.rglob(".*"))):
            left_by_a_kill.unlink()
        first_step = 0 if record.steps is None else record.steps + 1
        logs: list[KVWriter] = [CsvLog(plan.folder, first_step)]
        logs += [TensorBoardLog(plan.folder, first_step)]
        logs += [HumanOutputFormat(sys.stderr)] if self.model.verbose else []
        try:
            with closing(Logger(str(plan.folder), logs)) as logger:
                self.learn(logger, users, report)
        except (DivergedError, WorkerLostError) as error:
            kept = "" if record.steps is None else f"; step {record.steps:,} is kept"
            remedy = f"go on with --resume {shlex.quote(str(plan.folder))}"
            remedy = "try a lower learning_rate" if isinstance(error, DivergedError) else remedy
            raise type(error)(f"{error}{kept}: {remedy}") from error
        publish(plan)
        if not users.has_stopped:
            with one_thread():
                finish(plan, self.model.network, report)
        draw_curves(plan.folder / "curve.png", [record])
        seconds, cpu_seconds = self._clock.lap()
        record.seconds += seconds
        record.cpu_seconds += cpu_seconds
        record.save(plan.folder)

    def learn(self, logger: Logger, users: UsersCallbacks, report: Report) -> None:
        plan, model, settings = self.plan, self.model, self.plan.settings
        model.set_logger(logger)
        model.num_timesteps = plan.record.steps or 0
        if isinstance(model, MaskedDQN):
            model.learning_starts += model.num_timesteps  # the replay buffer is not stored
        checkpoints = Checkpoints(plan, users, self._clock, report)
        league: list[BaseCallback] = [League(plan)] if isinstance(settings, LeagueSettings) else []

        def report_imitation(variables: dict[str, Any], _: object) -> bool:
            report("imitating", variables["self"].num_timesteps, settings.imitate_steps)
            return True

        with one_thread():
            if self._teacher is not None:
                imitate(
                    model, self._teacher, settings.imitate_steps, ConvertCallback(report_imitation)
                )
            with Signals(checkpoints) as signals:
                callbacks = [checkpoints, signals, *league, users]
                left = settings.steps - model.num_timesteps
                model.learn(left, callbacks, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]


def serve(workers: Workers) -> Any:
    """For each worker but the first: learn the plans that it sends. Return what it sends last."""
    while isinstance(plan := workers.broadcast(), Plan):
        run = Run(plan, workers.rank)
        run.share(workers)
        run.learn(Logger(None, []), UsersCallbacks(None), lambda *_: None)
    return plan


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


def _model(plan: Plan, env: SeatVecEnv, seed: int) -> SeatAlgorithm:
    """Settings with the name of one of the algorithm's arguments are passed on."""
    settings = plan.settings
    algorithm = algorithm_class(settings.algo, plan.objects)
    of_policy = settings.model_dump(include=set(POLICY_SETTINGS))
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
        model: SeatAlgorithm = algorithm(**chosen, **arguments)
    except InputError:
        raise
    except (AssertionError, TypeError, ValueError, MemoryError) as error:
        raise InputError(f"{settings.algo} refuses the settings: {error}") from error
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
