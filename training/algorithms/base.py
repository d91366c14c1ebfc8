"""What our SB3 algorithms share: our networks, each seat's own transitions, and the workers."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecCheckNan, VecEnv, VecMonitor
from torch import Tensor

from vexzoo.agents.policy import files
from vexzoo.agents.policy.network import Network, NetworkSpec, log_softmax
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.validation import PathLike, checked_count, checked_flag, quoted, require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.algorithms.buffers import Decisions, SeatRolloutBuffer
from vexzoo.training.algorithms.distributed import Workers
from vexzoo.training.algorithms.player import Player
from vexzoo.training.algorithms.policies import ActorCriticPolicy, policy_arguments
from vexzoo.training.envs.vec_env import SeatVecEnv
from vexzoo.training.networks.trainable import Minibatch, TrainableNetwork
from vexzoo.training.settings import Settings

_COUNTS = ("n_epochs", "gradient_steps", "target_update_interval")
_CALIBRATED_TABLES = 16


class DivergedError(InputError):
    """The weights are no longer numbers."""


class SeatAlgorithm(BaseAlgorithm):
    """It learns on `make_vec`, where it may have several seats of a game.

    A subclass gives `choose` and `train`. It steps the optimiser through `descend`.
    """

    defaults: ClassVar[Settings]
    snapshot_temperature: ClassVar[float] = 1.0  # how its snapshots play in a league
    workers = Workers()
    decisions: Decisions
    gamma: float
    max_grad_norm: float

    @property
    def network(self) -> TrainableNetwork:
        network: TrainableNetwork = self.policy.network  # type: ignore[assignment]
        return network

    @property
    def seat_env(self) -> SeatVecEnv:
        """The env, without wrappers. One that changed what the learner sees would mislead it."""
        env = self.env
        while isinstance(env, VecMonitor | VecCheckNan):
            env = env.venv
        if not isinstance(env, SeatVecEnv):
            problem = f"{type(self).__name__} takes an env of make_vec, bare or in a VecMonitor"
            raise InputError(f"{problem}, not {quoted(env)}")
        return env

    def _setup_model(self) -> None:
        self._setup_lr_schedule()
        self.set_random_seed(self.seed)
        self.rng = np.random.default_rng(self.seed)
        # A loaded model's arguments have the spec that a new one's are turned into.
        if is_new := not any(isinstance(each, NetworkSpec) for each in self.policy_kwargs.values()):
            self._check_arguments()
            sweep = self.seat_env.sweep
            self.policy_kwargs = policy_arguments(sweep, self.defaults, self.policy_kwargs)
        spaces = self.observation_space, self.action_space
        self.policy = self.policy_class(*spaces, self.lr_schedule, **self.policy_kwargs)
        if is_new:
            tables = [sweep.table(number) for number in sweep.spread(_CALIBRATED_TABLES)]
            self.network.calibrate(tables, int(self.rng.integers(2**32)))
        self.policy.to(self.device)
        if self.env is not None:
            self._meet_env()

    def _check_arguments(self) -> None:
        """SB3 checks few of them, and would fail on a wrong one in the middle of learning."""
        names = type(self.defaults).model_fields.keys() & vars(self).keys() - {"seed", "device"}
        given = {name: vars(self)[name] for name in names if not callable(vars(self)[name])}
        self.defaults.checked(self.defaults.model_dump() | given, type(self).__name__)
        require(self.max_grad_norm > 0, "max_grad_norm must be above 0, or nothing is learnt")
        checked_count("stats_window_size", self._stats_window_size)
        for name in vars(self).keys() & _COUNTS:
            checked_count(name, vars(self)[name])

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        super().set_env(env, force_reset=True)  # the new buffers know none of its games
        self._meet_env()

    def _meet_env(self) -> None:
        """Its table may be another than the one that the model was made for."""
        for each in self.policy.modules():
            if isinstance(each, TrainableNetwork):
                each.move_to(self.seat_env.game_spec)
        self.policy_kwargs = self.policy_kwargs | {"spec": self.network.spec}
        self._setup_buffers()

    def predict(self, *arguments: Any, **keywords: Any) -> Any:
        self._require_one_table()
        return super().predict(*arguments, **keywords)

    def _require_one_table(self) -> None:
        is_sweep = self.env is not None and len(self.seat_env.sweep) > 1
        require(
            not is_sweep or self.network.spec.vocabulary is None,
            "SB3's predict is not told an observation's table, which a sweep needs: "
            "use save_policy, and play that file with agents.load",
        )

    @abstractmethod
    def _setup_buffers(self) -> None:
        """Make `decisions`, and all else that depends on the env."""

    @abstractmethod
    def choose(self, new: slice, logits: Array) -> Array:
        """For each game, the index among its legal actions of the one to play.

        `new` are these decisions' rows of `decisions`, and `logits` is [game, legal action].
        """

    def _excluded_save_params(self) -> list[str]:
        of_games = ["decisions", "_last_obs", "ep_info_buffer"]  # a loaded model deals new ones
        return [*super()._excluded_save_params(), *of_games, "workers", "rng", "player"]

    def frozen(self) -> Network:
        """A copy of the network that plays."""
        network = self.network.frozen()
        if files.has_diverged(network.name, network.weights):
            raise DivergedError(f"learning diverged by step {self.num_timesteps:,}")
        return network

    def play_steps(self, env: VecEnv, callback: BaseCallback, n_rollout_steps: int) -> bool:
        """Add so many steps of all games to `decisions`. Return whether learning goes on."""
        callback.on_rollout_start()
        seat_env, decisions, goes_on = self.seat_env, self.decisions, True
        self.player, rows = Player(self.frozen(), seat_env.sweep), np.arange(env.num_envs)
        for n_steps in range(n_rollout_steps):  # noqa: B007  (callbacks read the locals)
            # Not `_last_obs`, which is stale once a callback has evaluated on this very env.
            new, logits = decisions.add(seat_env, self.player)
            choices = self.choose(new, logits)
            decisions.choices[new] = choices
            decisions.actions[new] = decisions.legal_actions[new][rows, 1 + choices]
            decisions.log_probs[new] = log_softmax(logits)[rows, choices]
            actions, action_masks = decisions.actions[new].copy(), seat_env.action_masks()
            values = torch.tensor(decisions.values[new, None])
            log_probs = torch.tensor(decisions.log_probs[new])
            new_obs, rewards, dones, infos = env.step(actions)
            assert seat_env.last_turn is not None
            decisions.pay(seat_env.last_turn, self.player, self.gamma)
            self.num_timesteps += env.num_envs * self.workers.count
            self._episode_num += int(dones.sum())
            self._update_info_buffer([infos[row] for row in np.flatnonzero(dones)])
            callback.update_locals(locals())
            goes_on = callback.on_step()
            self._last_obs, self._last_episode_starts = new_obs, dones  # type: ignore[assignment]
            if not goes_on:
                break
        return bool(self.workers.gather(bool(goes_on)).all())

    def descend(self, loss: Tensor) -> None:
        """One step of the optimiser down the workers' mean gradient, clipped."""
        optimizer = self.policy.optimizer
        parameters = [each for group in optimizer.param_groups for each in group["params"]]
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        self.workers.average_gradients(parameters)
        torch.nn.utils.clip_grad_norm_(parameters, self.max_grad_norm, foreach=loss.is_cpu or None)
        optimizer.step()


class OnPolicySeatAlgorithm(SeatAlgorithm, MaskablePPO):
    """`MaskablePPO.load` reads its files."""

    policy_aliases = {"RowsPolicy": ActorCriticPolicy}  # noqa: RUF012
    rollout_buffer: SeatRolloutBuffer  # type: ignore[assignment]

    def _setup_buffers(self) -> None:
        self.decisions = Decisions(self.seat_env, self.frozen(), self.n_steps)
        self.rollout_buffer = SeatRolloutBuffer(self.decisions, self.n_steps, self.n_envs)

    def choose(self, new: slice, logits: Array) -> Array:
        choices: Array = (logits + self.rng.gumbel(size=logits.shape)).argmax(axis=1)
        return choices

    def collect_rollouts(
        self,
        env: VecEnv,
        callback: BaseCallback,
        rollout_buffer: Any,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        require(use_masking, "our algorithms always mask illegal actions")
        self.decisions.drop(self.decisions.closed())
        callback.update_locals({"env": env, "rollout_buffer": rollout_buffer})
        if not self.play_steps(env, callback, n_rollout_steps):
            return False
        self.decisions.compute_returns(self.gamma, self.gae_lambda)
        callback.on_rollout_end()
        return True

    def minibatches(self, indices: Array) -> list[Minibatch]:
        """These decisions in random parts. All workers get as many, and share `batch_size`."""
        mine = len(indices), self.decisions.most_minibatches(indices)
        sizes, most = self.workers.gather(mine).T
        count = int(min(-(-sizes.sum() // self.batch_size), most.min()))
        return list(self.decisions.minibatches(indices, count, self.rng)) if count else []

    def value_loss(self, values: Tensor, returns: Array) -> Tensor:
        """The mean squared error, in units that do not depend on the rewards' scale."""
        errors = (values - self.network.tensor(returns)) / self.network.value_scale
        return errors.square().mean()


def save_policy(model: SeatAlgorithm, path: PathLike, *, overwrite: bool = False) -> None:
    """Write the policy of one of our algorithms to a file that `agents.load` plays.

    The model needs its env, which says what game and rules the policy is for.
    """
    require(
        isinstance(model, SeatAlgorithm),
        f"save_policy takes one of our algorithms, not {quoted(model)}",
    )
    file = checked_output(path, checked_flag("overwrite", overwrite), "pass overwrite=True")
    told = {"steps": model.num_timesteps, "settings": {"gamma": float(model.gamma)}}
    files.save_policy(file, model.seat_env.game_spec, model.frozen(), None, told, fits_curve=True)
