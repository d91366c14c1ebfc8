"""Our networks and users' as SB3 policies, which is what a run's `model.zip` holds."""

from collections.abc import Mapping
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from vexzoo.agents.policy.modules import has_memory
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import ROWS
from vexzoo.envs.common.validation import require, unknown
from vexzoo.envs.core.spec.records import Array
from vexzoo.envs.sweeps import Sweep
from vexzoo.training.algorithms.soap import Soap
from vexzoo.training.networks.making import make_network
from vexzoo.training.networks.trainable import TrainableNetwork, masked
from vexzoo.training.settings import OUR_NETWORKS, POLICY_SETTINGS, Settings, name_of_class

# Actions differ by far less than outcomes do. At this scale the advantages also serve as logits.
_VALUE_OF_A_LOGIT = 0.05
_OPTIMIZERS: dict[str, tuple[type, dict[str, Any]]] = {
    "adam": (torch.optim.AdamW, {"eps": 1e-6, "fused": True}),
    "soap": (Soap, {}),
}
_OF_SB3 = ("optimizer_class", "optimizer_kwargs")


def learning_rates(settings: Settings) -> Schedule:
    first, last = settings.learning_rate, settings.final_learning_rate
    return LinearSchedule(first, first / 100 if last is None else last, 1.0)


def policy_arguments(sweep: Sweep, defaults: Settings, given: Mapping[str, Any]) -> dict[str, Any]:
    """What a policy is built from. `given` may have `POLICY_SETTINGS`, and SB3's optimiser."""
    for name in given.keys() - {*POLICY_SETTINGS, *_OF_SB3, "vocabulary"}:
        raise unknown("key of policy_kwargs", name, [*POLICY_SETTINGS, *_OF_SB3])
    ours = {name: given[name] for name in POLICY_SETTINGS if name in given}
    kind = ours.get("network")
    if isinstance(kind, type):
        ours["network"] = name_of_class(kind)
    elif kind not in (None, *OUR_NETWORKS):
        raise unknown("network", kind, [*OUR_NETWORKS, "a class"])
    settings = defaults.checked(defaults.model_dump() | ours, "policy_kwargs")
    optimizer, its_arguments = _OPTIMIZERS[settings.optimizer]
    its_arguments = its_arguments | {"weight_decay": settings.weight_decay}
    return {
        "spec": settings.network_spec(sweep, given.get("vocabulary")),
        "network_name": settings.network,
        "network_class": kind if isinstance(kind, type) else None,
        "optimizer_class": given.get("optimizer_class", optimizer),
        "optimizer_kwargs": ({} if "optimizer_class" in given else its_arguments)
        | given.get("optimizer_kwargs", {}),
    }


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
    """`"RowsPolicy"` of `Lookahead` and `SeatPPO`. `MaskablePPO` can use it too."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = self._new_network()
        arguments: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _outputs(self, obs: Any, masks: Any) -> tuple[Tensor, Tensor]:
        """The log-probabilities and the values."""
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


def q_values(logits: Tensor, values: Tensor, legal: Tensor, value_scale: Tensor) -> Tensor:
    """Duelling: the position's value, plus each legal action's advantage over their mean."""
    logits, choices = logits.masked_fill(~legal, 0.0), legal.sum(dim=1, keepdim=True)
    advantages = logits - logits.sum(dim=1, keepdim=True) / choices.clamp(min=1)
    return masked(values[:, None] + _VALUE_OF_A_LOGIT * value_scale * advantages, legal)


class MaskedQNetwork(QNetwork):
    """The mask rides at the end of the observation. Illegal actions get a huge negative value."""

    def __init__(self, network: TrainableNetwork, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.q_net = nn.Sequential()  # in place of SB3's MLP
        self.network = network

    def forward(self, obs: Any) -> Tensor:
        size = self.network.spec.observation_size
        floats, legal = obs[:, :size].to(next(self.parameters()).dtype), obs[:, size:] > 0
        logits, values = self.network(floats, legal)
        return q_values(logits, values, legal, self.network.value_scale)


class MaskedQPolicy(_WithNetwork, DQNPolicy):
    q_net: MaskedQNetwork
    q_net_target: MaskedQNetwork

    @property
    def network(self) -> TrainableNetwork:
        return self.q_net.network

    def make_q_net(self) -> QNetwork:
        arguments = self._update_features_extractor(self.net_args)
        return MaskedQNetwork(self._new_network(), **arguments)
