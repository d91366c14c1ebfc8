"""One run, from its first step or its last checkpoint to its final table."""

import dataclasses
import functools
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from vexzoo.agents.loading import AgentLike, load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import POLICY_FILE, has_diverged, save_policy
from vexzoo.agents.policy.loading import as_teacher
from vexzoo.benchmarks import versus
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import is_unfinished_write, replacing
from vexzoo.envs.common.importing import import_object
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.training.algorithms.imitation import imitate
from vexzoo.training.algorithms.learner import Learner, Task
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.runs.logs import RunLog
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.process import deferring_ctrl_c, limiting_threads
from vexzoo.training.runs.record import Point, Result, checkpoint_path
from vexzoo.training.wrappers.pools import baselines_of
from vexzoo.training.wrappers.vec_env import SeatVecEnv

Report = Callable[[str, int, int], None]  # what is going on, how much is done, and of how much
_LOG_ROWS = 200
# These are large, and a loaded model deals new games anyway.
_NOT_SAVED = ("_last_obs", "_last_original_obs", "ep_info_buffer")
_TOLD_IN_A_POLICY = {"command_line", "steps", "seconds", "cpu_seconds", "settings", "versions"}


class Run:
    """Making one checks the plan and writes nothing."""

    def __init__(self, plan: Plan, report: Report, callback: Any = None) -> None:
        self.plan, self.report, self._callback = plan, report, _checked_callback(callback)
        self.folder, self.game_spec = plan.folder, plan.game_spec
        self.settings, self.record = plan.settings, plan.record
        self._clock = time.perf_counter(), time.process_time()
        self._logged = self.record.steps or 0
        pool = plan.pool()
        self.env = SeatVecEnv(self.game_spec, self.settings.num_envs, pool, None)
        # A resumed run gets deals of its own, or it would play the first ones again.
        task = Task(self.env, self.seed_for(f"from {self._logged}"), plan.network_class())
        self.learner: Learner = import_object(self.settings.learner, "learner")(task, self.settings)
        self.model, self.rollout = self.learner.model, self.learner.rollout
        self.model.set_logger(Logger(None, []))  # or SB3 would make a folder for its own
        self.env.seed(self.seed_for(f"deals from {self._logged}"))
        self._teacher = None
        if self.record.steps is not None:
            self._load_checkpoint(self.record.steps)
        elif self.settings.imitate is not None:
            teacher = plan.agent(self.settings.imitate)
            self._teacher = load(teacher, self.game_spec, self.seed_for("teacher"))
            self.record.warm_start = as_teacher(self._teacher.label)

    def evaluation_opponents(self) -> list[AgentLike]:
        if self.record.command == "exploit":
            return [each.agent for each in self.plan.pool()]
        return [*baselines_of(self.game_spec.game)]

    def seed_for(self, purpose: str) -> int:
        return int(spread_seed(self.settings.seed, 1, purpose)[0])

    def complete(self) -> None:
        """Unless a callback stops it, the record then has its results."""
        for left_by_a_kill in filter(is_unfinished_write, list(self.folder.rglob(".*"))):
            left_by_a_kill.unlink()
        with limiting_threads(self.settings.threads):
            if self.record.steps is None:
                self.prepare_network()
            with closing(RunLog(self.folder, self.record.steps)) as self._log:
                self.model.set_logger(Logger(str(self.folder), [self._log]))
                finished = self._learn()
            self._publish(self.model.num_timesteps)
            if finished:
                self.report("evaluating", 0, 1)
                self.record.results = self.final_results()
            draw_curves(self.folder / "curve.png", [self.record])
            self._stop_the_clock()
            self.record.save(self.folder)

    def prepare_network(self) -> None:
        self.learner.network.calibrate(self.game_spec, self.seed_for("calibration"))
        if self._teacher is not None:
            steps, seed = self.settings.imitate_steps, self.seed_for("imitation")
            report = functools.partial(self.report, "imitating")
            imitate(self.learner, self._teacher, steps, seed, report)

    def _learn(self) -> bool:
        """Whether it reached the last step."""
        model, callback = self.model, self.start()
        with deferring_ctrl_c() as interrupted:
            while goes_on := self._between_updates(callback):
                if interrupted.is_set():
                    self._save()
                    where = f"step {model.num_timesteps:,} in {self.folder}"
                    raise KeyboardInterrupt(f"saved {where}: go on with --resume")
                if model.num_timesteps >= self.settings.steps:
                    break
                if not (goes_on := self.learn_from_a_rollout(callback)):
                    self.add_checkpoint(callback)
                    break
        callback.on_training_end()
        return goes_on

    def start(self) -> BaseCallback:
        """Deal the first games, and return the user's callbacks as one. It writes nothing."""
        model: BaseAlgorithm = self.model
        steps = self.settings.steps
        model._last_obs = True  # type: ignore[assignment]  # the rollout deals the games, not SB3
        left = steps - model.num_timesteps
        _, callback = model._setup_learn(left, self._callback, reset_num_timesteps=False)
        self.learner.start()
        self._adopt_weights()
        self.rollout.restart()
        callback.on_training_start({"self": model, "total_timesteps": steps}, {})
        return callback

    def learn_from_a_rollout(self, callback: BaseCallback) -> bool:
        """Play and then update, unless the callback stops the run. Return whether it goes on."""
        if not self._collect(callback):
            return False
        self.model._update_current_progress_remaining(self.model.num_timesteps, self.settings.steps)
        self.learner.update()
        self._adopt_weights()
        return True

    def _collect(self, callback: BaseCallback) -> bool:
        """Fill the rollout, and return whether the callback lets the run go on."""
        callback.on_rollout_start()
        for _ in range(self.rollout.steps):
            decisions = self.rollout.next_decisions()
            step = self.rollout.play(decisions, self.learner.choose(decisions))
            self.model.num_timesteps += self.env.num_envs
            self.on_games_ended([step["infos"][row] for row in step["dones"].nonzero()[0]])
            callback.update_locals(step | {"evaluation": None})
            if not callback.on_step():
                return False
        callback.on_rollout_end()
        return True

    def on_games_ended(self, infos: list[dict[str, Any]]) -> None:
        self.model._update_info_buffer(infos)

    def _adopt_weights(self) -> None:
        network = self.learner.network.frozen()
        kept = "" if self.record.steps is None else f"; step {self.record.steps:,} is kept"
        require(
            not has_diverged(network.name, network.weights),
            f"learning diverged by step {self.model.num_timesteps:,}{kept}: "
            "try a lower learning_rate",
        )
        self.rollout.player.network = network

    def _between_updates(self, callback: BaseCallback) -> bool:
        """Write what is due, and return whether the callback lets the run go on."""
        settings, curve, steps = self.settings, self.record.curve, self.model.num_timesteps
        goes_on, reached = True, self._part(steps, settings.checkpoints)
        if not curve or reached > self._part(curve[-1].steps, settings.checkpoints):
            goes_on = self.add_checkpoint(callback)
        elif self._part(steps, _LOG_ROWS) > self._part(self._logged, _LOG_ROWS):
            self._write_logs()
        last = ", ".join(f"{each.share:.0%} against {each.opponent}" for each in curve[-1].results)
        self.report(last, min(steps, settings.steps), settings.steps)
        return goes_on

    def _part(self, steps: int, parts: int) -> int:
        """How many of the run's equal `parts` are done after so many steps."""
        return min(parts, steps * parts // self.settings.steps)

    def _write_logs(self) -> None:
        self.model.dump_logs()
        self._logged = self.model.num_timesteps

    def add_checkpoint(self, callback: BaseCallback) -> bool:
        """Evaluate, tell the callback, and save. Return whether the callback lets the run go on."""
        steps, opponents = self.model.num_timesteps, self.evaluation_opponents()
        results = self.evaluate(opponents, self.settings.eval_games, f"curve {steps}")
        self._stop_the_clock()
        point = Point(steps=steps, results=results, cpu_seconds=self.record.cpu_seconds)
        self.record.curve.append(point)
        for result in results:
            self.model.logger.record(f"eval/{result.opponent}", result.share)
        try:
            callback.update_locals(self.rollout.no_step() | {"evaluation": point})
            return callback.on_step()
        finally:  # a callback may stop the run by raising
            self._write_logs()
            self._save()

    def final_results(self) -> list[Result]:
        return self.evaluate(self.evaluation_opponents(), self.settings.final_games, "final")

    def evaluate(self, opponents: list[AgentLike], games: int, purpose: str) -> list[Result]:
        """The policy's results, on deals that only this `purpose` has."""
        seed, spec = self.seed_for(f"{purpose} evaluation"), self.game_spec
        network, temperature = self.rollout.player.network, self.settings.temperature
        policy = PolicyAgent(spec, "policy", self.seed_for(purpose), network, temperature)
        agents = [load(each, spec, seed) for each in opponents]
        shares = [versus(spec, policy, agent, games=games, seed=seed) for agent in agents]
        pairs = zip(agents, shares, strict=True)
        return [Result(opponent=agent.label, **dataclasses.asdict(won)) for agent, won in pairs]

    def _stop_the_clock(self) -> None:
        before, self._clock = self._clock, (time.perf_counter(), time.process_time())
        self.record.seconds += self._clock[0] - before[0]
        self.record.cpu_seconds += self._clock[1] - before[1]
        self.record.env_seconds += self.env.seconds
        self.env.seconds = 0.0

    def _save(self) -> None:
        """Writing the record is what makes a checkpoint count, so a kill at any point is safe."""
        record, network = self.record, self.rollout.player.network
        self._stop_the_clock()
        record.steps = steps = self.model.num_timesteps
        with replacing(checkpoint_path(self.folder, steps, ".zip")) as temporary:
            self.model.save(temporary, exclude=_NOT_SAVED)
        origin = record.warm_start, record.model_dump(include=_TOLD_IN_A_POLICY)
        path = checkpoint_path(self.folder, steps, ".safetensors")
        save_policy(path, self.game_spec, network, *origin, self.settings.temperature)
        self._log.save()
        record.save(self.folder)
        self._publish(steps)

    def _publish(self, steps: int) -> None:
        """Make a checkpoint the run's policy and model."""
        for suffix, name in ((".safetensors", POLICY_FILE), (".zip", "model.zip")):
            with replacing(self.folder / name) as temporary:
                shutil.copyfile(checkpoint_path(self.folder, steps, suffix), temporary)

    def _load_checkpoint(self, steps: int) -> None:
        path = checkpoint_path(self.folder, steps, ".zip")
        try:
            self.model.set_parameters(str(path), device=self.model.device)  # it runs no pickle
        except Exception as error:  # zipfile, torch and SB3 each have their own
            problem = " ".join(str(error).split())
            raise InputError(f"cannot resume from {path}: {problem}") from error
        self.model.num_timesteps = steps
        self.model._update_current_progress_remaining(steps, self.settings.steps)


def _checked_callback(callback: Any) -> Any:
    listed = [*callback] if isinstance(callback, list | tuple) else [callback]
    require(
        callback is None or all(isinstance(each, BaseCallback) for each in listed),
        f"callback takes an SB3 callback or a list of them, not {quoted(callback)}",
    )
    return listed if isinstance(callback, tuple) else callback
