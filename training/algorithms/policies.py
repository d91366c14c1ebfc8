"""Our networks and users' as SB3 policies, which is what a run's `model.zip` holds."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from vexzoo.agents.policy.modules import has_memory
from vexzoo.agents.policy.network import NetworkSpec, listed_actions
from vexzoo.agents.policy.rows import ROWS
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.records import Array
from vexzoo.training.networks.making import make_network
from vexzoo.training.networks.trainable import Minibatch, TrainableNetwork, lists_of, masked

# Actions differ by far less than outcomes do. At this scale the advantages also serve as logits.
_VALUE_OF_A_LOGIT = 0.05


class _WithNetwork:
    """The arguments from which an SB3 policy builds its network, here and when it is loaded."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        spec: NetworkSpec,
        network_name: str = ROWS,
        network_class: type | None = None,
        **arguments: Any,
    ) -> None:
        self.spec, self.network_name, self.network_class = spec, network_name, network_class
        super().__init__(observation_space, action_space, lr_schedule, **arguments)  # type: ignore[call-arg]

    def _new_network(self) -> TrainableNetwork:
        return make_network(self.spec, self.network_name, self.network_class)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = {name: getattr(self, name) for name in ("spec", "network_name", "network_class")}
        return {**super()._get_constructor_parameters(), **ours}  # type: ignore[misc]


class ActorCriticPolicy(_WithNetwork, MaskableActorCriticPolicy):
    """For `MaskablePPO`. It builds no torch distribution while it learns."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = self._new_network()
        arguments: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _outputs(self, obs: Any, masks: Any) -> tuple[Tensor, Tensor]:
        """The log-probabilities and the values. A minibatch has them for its listed actions."""
        if isinstance(obs, Minibatch):
            logits, values = self.network.score(obs)
        else:
            require(
                not has_memory(self.network),
                "SB3's predict keeps no memory for each seat: play this run with agents.load",
            )
            shape = obs.shape[0], self.spec.num_actions
            masks = torch.ones(shape) if masks is None else torch.as_tensor(masks).reshape(shape)
            floats = obs.to(next(self.parameters()).dtype)
            logits, values = self.network(floats, masks.to(obs.device) != 0)
        precision = torch.promote_types(logits.dtype, torch.float32)  # half would overflow
        return logits.log_softmax(dim=1, dtype=precision), values[:, None]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Array | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._outputs(obs, action_masks)
        if deterministic:
            actions = log_probabilities.argmax(dim=1, keepdim=True)
        else:
            actions = log_probabilities.exp().multinomial(1)
        return actions[:, 0], values, log_probabilities.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._outputs(obs, action_masks)
        if isinstance(obs, Minibatch) and (pulls := obs.pulls) is not None:
            # SB3's loss has no room for another term, so its gradient is added here.
            log_probabilities.register_hook(lambda gradient: gradient - pulls / len(pulls))  # type: ignore[no-untyped-call]
        entropy = -(log_probabilities.softmax(dim=1) * log_probabilities).sum(dim=1)
        return values, log_probabilities.gather(1, actions[:, None])[:, 0], entropy

    def get_distribution(
        self, obs: Any, action_masks: Array | None = None
    ) -> MaskableCategoricalDistribution:
        log_probabilities, _ = self._outputs(obs, action_masks)
        # A new one, as one that the policy held on to would keep it from being copied.
        distribution = MaskableCategoricalDistribution(self.spec.num_actions)
        return distribution.proba_distribution(log_probabilities)

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs, None)[1]


class MaskedQNetwork(QNetwork):
    """A duelling network: the value of the position, plus each legal action's advantage.

    The mask rides at the end of the observation. Illegal actions get a huge negative value, which
    masks every maximum that SB3 takes.
    """

    in_a_run = False  # there, no gradient is wanted for the observations, so `score` will do

    def __init__(self, network: TrainableNetwork, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.q_net = nn.Sequential()  # in place of SB3's MLP
        self.network = network

    def forward(self, obs: Any) -> Tensor:
        size = self.network.spec.observation_size
        legal = obs[:, size:] > 0
        if self.in_a_run and obs.is_cpu:
            lists = lists_of(legal.numpy())
            batch = Minibatch(obs.contiguous().numpy(), np.arange(len(obs)), lists, lists)
            listed, values = self.network.score(batch)
            filled = torch.from_numpy(listed_actions(lists)[1])
            logits = torch.zeros(legal.shape).masked_scatter(legal, listed[filled])
        else:
            logits, values = self.network(obs[:, :size].to(next(self.parameters()).dtype), legal)
            logits = logits.masked_fill(~legal, 0.0)
        choices = legal.sum(dim=1, keepdim=True)
        advantages = logits - logits.sum(dim=1, keepdim=True) / choices.clamp(min=1)
        # A game that is over has no legal action, and only the value of its position.
        return masked(values[:, None] + _VALUE_OF_A_LOGIT * advantages, legal | (choices == 0))


class MaskedQPolicy(_WithNetwork, DQNPolicy):
    q_net: MaskedQNetwork
    q_net_target: MaskedQNetwork

    @property
    def network(self) -> TrainableNetwork:
        return self.q_net.network

    def make_q_net(self) -> QNetwork:
        arguments = self._update_features_extractor(self.net_args)
        return MaskedQNetwork(self._new_network(), **arguments)
