"""Making the network that a run names."""

from vexzoo.agents.policy.loading import SHIPPED_MODULES
from vexzoo.agents.policy.modules import built_module
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import ROWS
from vexzoo.envs.common.importing import import_object
from vexzoo.envs.common.validation import require
from vexzoo.training.networks.rows import RowsNetwork
from vexzoo.training.networks.trainable import TrainableNetwork, wrapped


def make_network(spec: NetworkSpec, name: str = ROWS, kind: type | None = None) -> TrainableNetwork:
    """One of ours by its name, or an instance of a user's class, `kind`."""
    if kind is not None:
        network = wrapped(name, spec, built_module(kind, spec, name))
        learns = any(each.requires_grad for each in network.parameters())
        require(learns, f"the network {name} has no parameters to learn")
        return network
    if name not in SHIPPED_MODULES:
        return RowsNetwork(spec)
    shipped: TrainableNetwork = import_object(SHIPPED_MODULES[name], "network")(spec)
    return shipped
