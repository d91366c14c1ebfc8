"""Evaluating, logging and saving a run between its updates. Only the first worker does."""

import shutil
import time
from pathlib import Path

from stable_baselines3.common.callbacks import BaseCallback

from vexzoo.agents.policy.files import POLICY_FILE, save_policy
from vexzoo.agents.policy.network import Network
from vexzoo.envs.common.files import replacing
from vexzoo.training.algorithms.base import SeatAlgorithm
from vexzoo.training.callbacks.users import UsersCallbacks
from vexzoo.training.runs.evaluating import Report, evaluate, opponents_of
from vexzoo.training.runs.logs import CsvLog
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import Point, checkpoint_path

_LOG_ROWS = 200
_TOLD_IN_A_POLICY = {"command_line", "seconds", "cpu_seconds", "settings", "versions", "sweep"}


class Clock:
    """The wall time and the CPU time since it was last asked."""

    def __init__(self) -> None:
        self._wall, self._cpu = time.perf_counter(), time.process_time()

    def lap(self) -> tuple[float, float]:
        before = self._wall, self._cpu
        self._wall, self._cpu = time.perf_counter(), time.process_time()
        return self._wall - before[0], self._cpu - before[1]


class Checkpoints(BaseCallback):
    model: SeatAlgorithm

    def __init__(self, plan: Plan, users: UsersCallbacks, clock: Clock, report: Report) -> None:
        super().__init__()
        self.plan, self._users, self._clock, self._report = plan, users, clock, report
        self._logged = plan.record.steps or 0

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        settings, curve, steps = (
            self.plan.settings,
            self.plan.record.curve,
            self.model.num_timesteps,
        )
        if not curve or self._has_passed_a_part(curve[-1].steps, settings.checkpoints):
            self._users.evaluation = self._add_checkpoint()
        elif self._has_passed_a_part(self._logged, _LOG_ROWS):
            self._write_logs()
        wins = ", ".join(f"{each.share:.0%} against {each.opponent}" for each in curve[-1].results)
        self._report(f"at step {curve[-1].steps:,} it wins {wins}", steps, settings.steps)

    def _on_training_end(self) -> None:
        curve, users = self.plan.record.curve, self._users
        # A stop at an evaluation leaves the weights as that checkpoint has them.
        is_due = not users.evaluation and not (
            curve and curve[-1].steps == self.model.num_timesteps
        )
        if self.model.workers.broadcast(is_due):
            users.tell_of_last(self._add_checkpoint())

    def _has_passed_a_part(self, since: int, parts: int) -> bool:
        steps = self.plan.settings.steps
        return self.model.num_timesteps * parts // steps > since * parts // steps

    def _write_logs(self) -> None:
        self.model.dump_logs()
        self._logged = self.model.num_timesteps

    def _add_checkpoint(self) -> Point:
        plan, steps, network = self.plan, self.model.num_timesteps, self.model.frozen()
        opponents = opponents_of(plan) if self.model.workers.rank == 0 else []
        results = evaluate(plan, network, opponents, plan.settings.eval_games, f"curve {steps}")
        self._stop_the_clock()
        point = Point(steps=steps, results=results, cpu_seconds=plan.record.cpu_seconds)
        plan.record.curve.append(point)
        for result in results:
            self.logger.record(f"eval/{result.opponent}", result.share)
        self._write_logs()
        self.save()
        return point

    def _stop_the_clock(self) -> None:
        record, env, (seconds, cpu_seconds) = (
            self.plan.record,
            self.model.seat_env,
            self._clock.lap(),
        )
        record.seconds += seconds
        record.cpu_seconds += float(self.model.workers.gather(cpu_seconds).sum())
        record.env_seconds += env.seconds
        env.seconds = 0.0

    def save(self) -> None:
        """Writing the record is what makes a checkpoint count, so a kill at any point is safe."""
        plan, record, network = self.plan, self.plan.record, self.model.frozen()
        self._stop_the_clock()
        steps = self.model.num_timesteps
        if self.model.workers.rank > 0:
            return
        with replacing(checkpoint_path(plan.folder, steps, ".zip")) as temporary:
            self.model.save(temporary)
        save_checkpoint_policy(plan, network, steps)
        for log in self.logger.output_formats:
            if isinstance(log, CsvLog):
                log.save()
        record.steps = steps
        record.save(plan.folder)
        publish(plan)


def save_checkpoint_policy(
    plan: Plan, network: Network, steps: int, path: Path | None = None, fits_curve: bool = False
) -> None:
    record, path = plan.record, path or checkpoint_path(plan.folder, steps, ".safetensors")
    told = record.model_dump(include=_TOLD_IN_A_POLICY) | {"steps": steps}
    temperature = plan.settings.temperature
    save_policy(path, plan.game_spec, network, record.warm_start, told, temperature, fits_curve)


def publish(plan: Plan) -> None:
    """Make the last checkpoint the run's policy and model."""
    for suffix, name in ((".safetensors", POLICY_FILE), (".zip", "model.zip")):
        with replacing(plan.folder / name) as temporary:
            shutil.copyfile(checkpoint_path(plan.folder, plan.record.steps or 0, suffix), temporary)
