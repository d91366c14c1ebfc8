"""Making the network that a run names."""

from vexzoo.agents.policy.loading import SHIPPED_MODULES
from vexzoo.agents.policy.modules import built_module, require_learnable
from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.agents.policy.rows import ROWS
from vexzoo.envs.common.importing import import_object
from vexzoo.training.networks.rows import RowsNetwork
from vexzoo.training.networks.trainable import TrainableNetwork, wrapped


def make_network(spec: NetworkSpec, name: str = ROWS, kind: type | None = None) -> TrainableNetwork:
    """One of ours by its name, or an instance of a user's class, `kind`."""
    if kind is not None:
        module = built_module(kind, spec, name)
        require_learnable(module, spec, name)
        return wrapped(name, spec, module)
    if name not in SHIPPED_MODULES:
        return RowsNetwork(spec)
    shipped: TrainableNetwork = import_object(SHIPPED_MODULES[name], "network")(spec)
    return shipped
