"""One run, from its first step or its last checkpoint to its final table."""

import io
import shlex
import sys
from contextlib import closing
from typing import Any

import torch
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import HumanOutputFormat, KVWriter, Logger

from vexzoo.agents.loading import load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import checksum_of
from vexzoo.agents.policy.loading import teacher_label
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import is_unfinished_write
from vexzoo.envs.common.validation import require
from vexzoo.training.algorithms.base import DivergedError
from vexzoo.training.algorithms.distributed import WorkerLostError, Workers
from vexzoo.training.algorithms.dqn import MaskedDQN
from vexzoo.training.algorithms.imitation import imitate
from vexzoo.training.callbacks.checkpoints import (
    Checkpoints,
    Clock,
    publish,
    save_checkpoint_policy,
)
from vexzoo.training.callbacks.league import League
from vexzoo.training.callbacks.signals import Signals
from vexzoo.training.callbacks.users import UsersCallbacks
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.runs.evaluating import Report, finish
from vexzoo.training.runs.logs import CsvLog, TensorBoardLog
from vexzoo.training.runs.models import new_model, one_thread
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import checkpoint_path
from vexzoo.training.settings import LeagueSettings


class Run:
    """One worker's part of a run. Making one checks the plan, and writes nothing."""

    def __init__(self, plan: Plan, rank: int = 0) -> None:
        self.plan, self._clock = plan, Clock()
        settings, record = plan.settings, plan.record
        # A resumed run gets deals of its own, or it would play the first ones again.
        mine = f"of worker {rank} from {record.steps}"
        self._teacher, vocabulary = None, plan.vocabulary
        if record.steps is None and settings.imitate is not None:
            seed = plan.seed_for(f"teacher {mine}")
            self._teacher = load(plan.agent(settings.imitate), plan.game_spec, seed)
            record.warm_start = teacher_label(self._teacher)
            if isinstance(self._teacher, PolicyAgent):
                vocabulary = self._teacher.network.spec.vocabulary
        self.model = new_model(plan, plan.pool(), vocabulary, mine)
        for number, agent in enumerate(self.model.seat_env.tables[0].agents, start=1):
            if isinstance(agent, PolicyAgent):
                checksum = checksum_of(agent.network.weights)
                require(
                    record.checksums.setdefault(f"{number}: {agent.label}", checksum) == checksum,
                    f"the opponent {agent.label} has other weights than when {plan.folder} began",
                )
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
            save_checkpoint_policy(plan, self.model.frozen(), record.steps or 0, fits_curve=True)
            publish(plan)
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

        def report_imitation(variables: dict[str, Any], _: object) -> bool:
            report("imitating", variables["self"].num_timesteps, settings.imitate_steps)
            return True

        with one_thread():
            if self._teacher is not None:
                imitate(
                    model, self._teacher, settings.imitate_steps, ConvertCallback(report_imitation)
                )
            with Signals(checkpoints) as signals:
                is_league = isinstance(settings, LeagueSettings)
                league = [League(plan, signals, report)] if is_league else []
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
