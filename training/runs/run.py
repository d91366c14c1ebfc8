"""One run, from its first step or its last checkpoint to its final table."""

import dataclasses
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from threadpoolctl import threadpool_limits

from vexzoo.agents.loading import AgentLike, load
from vexzoo.agents.policy.agent import POLICY_FILE, PolicyAgent, save_policy
from vexzoo.benchmarks.arenas.matches import versus
from vexzoo.envs.core.rules.chance import spread_seed
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import replacing
from vexzoo.envs.common.validation import require
from vexzoo.training.runs.charts import draw_curves
from vexzoo.training.algorithms.dqn import MaskedDQN
from vexzoo.training.algorithms.imitation import imitate
from vexzoo.training.algorithms.learners import make_learner, network_of
from vexzoo.training.runs.logs import RunLog
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import Point, Result, checkpoint_path
from vexzoo.training.runs.settings import PPOSettings
from vexzoo.training.wrappers.vec_env import SeatVecEnv

Report = Callable[[str, int, int], None]  # what is going on, how much is done, and of how much
BASELINES = ("random", "heuristic")
_LOG_ROWS = 200
# These are large, and a loaded model deals new games anyway.
_NOT_SAVED = ("_last_obs", "_last_original_obs", "ep_info_buffer")


class Run(BaseCallback):
    """Making one checks the plan and writes nothing. As SB3's callback, it acts between updates."""

    def __init__(self, plan: Plan, report: Report) -> None:
        super().__init__()
        self.plan, self.report = plan, report
        self.folder, self.game_spec = plan.folder, plan.game_spec
        self.settings, self.record = plan.settings, plan.record
        self._clock = time.perf_counter(), time.process_time()
        self._logged = self.record.steps or 0
        self._interrupted = False
        self.env = SeatVecEnv(self.game_spec, self.settings.num_envs, self.pool(), None)
        # A resumed run gets deals of its own, or it would play the first ones again.
        self.learner = make_learner(self.env, self.settings, self.seed_for(f"from {self._logged}"))
        self.env.seed(self.seed_for(f"deals from {self._logged}"))
        self.network = network_of(self.learner)
        self._teacher = None
        if self.record.steps is not None:
            self._load_checkpoint(self.record.steps)
        elif self.settings.imitate is not None:
            teacher = plan.agent(self.settings.imitate)
            self._teacher = load(teacher, self.game_spec, self.seed_for("teacher"))
            self.record.warm_start = self._teacher.label.partition(" (warm start")[0]

    def pool(self) -> list[AgentLike]:
        return [self.plan.agent(name) for name in self.settings.opponents]

    def yardsticks(self) -> list[AgentLike]:
        """The opponents that evaluation plays."""
        return self.pool() if self.record.command == "exploit" else list(BASELINES)

    def seed_for(self, purpose: str) -> int:
        return int(spread_seed(self.settings.seed, 1, purpose)[0])

    def complete(self) -> None:
        with _threads(self.settings.threads):
            if self.record.steps is None:
                self._prepare_network()
            with closing(RunLog(self.folder, self._logged)) as self._log:
                self.learner.set_logger(Logger(None, [self._log]))
                self._learn()
            self.report("evaluating", 0, 1)
            self.record.results = self.final_results()
            draw_curves(self.folder / "curve.png", [self.record])
            self._stop_the_clock()
            self.record.save(self.folder)

    def _prepare_network(self) -> None:
        self.network.calibrate(self.game_spec, self.seed_for("calibration"))
        if self._teacher is not None:
            imitate(self.network, self.env, self._teacher, self.settings, self.on_imitation_round)
        if isinstance(self.learner, MaskedDQN):
            self.learner.q_net_target.load_state_dict(self.learner.q_net.state_dict())

    def on_imitation_round(self, done: int) -> None:
        self.report("imitating", done, self.settings.imitate_steps)

    def _learn(self) -> None:
        with self._deferring_ctrl_c():
            steps = self.settings.steps - self.learner.num_timesteps
            # The logs are written from here, at the same steps for every learner.
            self.learner.learn(steps, self, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
            self._on_rollout_start()
        self._publish(self.learner.num_timesteps)

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        learner, settings, curve = self.learner, self.settings, self.record.curve
        steps = learner.num_timesteps
        reached = self._part(steps, settings.checkpoints)
        if not curve or reached > self._part(curve[-1].steps, settings.checkpoints):
            self.add_checkpoint(steps)
        elif self._part(steps, _LOG_ROWS) > self._part(self._logged, _LOG_ROWS):
            self._write_logs()
        if self._interrupted:
            self._save(steps)
            raise KeyboardInterrupt(f"saved step {steps:,} in {self.folder}: go on with --resume")
        last = ", ".join(f"{each.share:.0%} against {each.opponent}" for each in curve[-1].results)
        self.report(last, min(steps, settings.steps), settings.steps)
        if isinstance(learner, MaskablePPO) and isinstance(settings, PPOSettings):
            start, end = settings.ent_coef, settings.final_ent_coef
            if end is not None:
                learner.ent_coef = start + (end - start) * min(1.0, steps / settings.steps)

    def _part(self, steps: int, parts: int) -> int:
        return min(parts, steps * parts // self.settings.steps)

    def _write_logs(self) -> None:
        self.learner.dump_logs()
        self._logged = self.learner.num_timesteps

    def add_checkpoint(self, steps: int) -> None:
        results = self.evaluate(self.yardsticks(), self.settings.eval_games, f"curve {steps}")
        self.record.curve.append(Point(steps=steps, results=results))
        for result in results:
            self.learner.logger.record(f"eval/{result.opponent}", result.share)
        self._write_logs()
        self._save(steps)

    def final_results(self) -> list[Result]:
        return self.evaluate(self.yardsticks(), self.settings.final_games, "final")

    def evaluate(self, opponents: list[AgentLike], games: int, purpose: str) -> list[Result]:
        """The greedy policy's results, on deals that only this `purpose` has."""
        policy = PolicyAgent(self.game_spec, "policy", 0, self.network.export())
        seed = self.seed_for(f"{purpose} evaluation")
        agents = [load(each, self.game_spec, seed) for each in opponents]
        shares = [versus(self.game_spec, policy, agent, games=games, seed=seed) for agent in agents]
        pairs = zip(agents, shares, strict=True)
        return [Result(opponent=agent.label, **dataclasses.asdict(won)) for agent, won in pairs]

    def _stop_the_clock(self) -> None:
        before, self._clock = self._clock, (time.perf_counter(), time.process_time())
        self.record.seconds += self._clock[0] - before[0]
        self.record.cpu_seconds += self._clock[1] - before[1]
        self.record.env_seconds += self.env.seconds
        self.env.seconds = 0.0

    def _save(self, steps: int) -> None:
        """Writing the record is what makes a checkpoint count, so a kill at any point is safe."""
        record = self.record
        finite = all(each.isfinite().all() for each in self.network.parameters())
        require(finite, f"learning diverged by step {steps:,}: try a lower learning_rate")
        self._stop_the_clock()
        record.steps = steps
        with replacing(checkpoint_path(self.folder, steps, ".zip")) as temporary:
            self.learner.save(temporary, exclude=_NOT_SAVED)
        told = record.model_dump(include={"command_line", "steps", "seconds", "cpu_seconds"})
        told |= {"settings": record.settings, "versions": record.versions}
        path = checkpoint_path(self.folder, steps, ".safetensors")
        save_policy(path, self.game_spec, self.network.export(), record.warm_start, told)
        self._log.save()
        record.save(self.folder)
        self._publish(steps)

    def _publish(self, steps: int) -> None:
        for suffix, name in ((".safetensors", POLICY_FILE), (".zip", "model.zip")):
            with replacing(self.folder / name) as temporary:
                shutil.copyfile(checkpoint_path(self.folder, steps, suffix), temporary)

    def _load_checkpoint(self, steps: int) -> None:
        path = checkpoint_path(self.folder, steps, ".zip")
        try:
            self.learner.set_parameters(str(path), device="cpu")  # tensors only: it runs no pickle
        except Exception as error:  # zipfile, torch and SB3 each have their own
            raise InputError(f"cannot resume from {path}: {error}") from error
        self.learner.num_timesteps = steps
        self.learner._update_current_progress_remaining(steps, self.settings.steps)
        if isinstance(self.learner, MaskedDQN):
            self.learner.learning_starts += steps  # the replay buffer is not kept, and fills again

    @contextmanager
    def _deferring_ctrl_c(self) -> Iterator[None]:
        """Ctrl-C waits until the update is whole. A second one stops at once."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def note(*_: object) -> None:
            self._interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        before = signal.signal(signal.SIGINT, note)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count, "blas"):
            yield
    finally:
        torch.set_num_threads(before)
