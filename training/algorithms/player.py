"""A learner's network as it plays during a rollout, at each table of its env."""

import numpy as np

from vexzoo.agents.policy.network import Network, Outputs
from vexzoo.agents.policy.rows import TRAITS
from vexzoo.envs.core.spec.records import Array
from vexzoo.envs.sweeps import Sweep


class Player:
    def __init__(self, network: Network, sweep: Sweep) -> None:
        self.network, self._sweep = network, sweep
        self._by_table: dict[int, Network] = {}

    def at(self, table: int) -> Network:
        if len(self._sweep) == 1:
            return self.network
        if table not in self._by_table:
            self._by_table[table] = self.network.at(self._sweep.table(table))
        return self._by_table[table]

    def outputs(self, tables: Array, observations: Array, legal: Array, memory: Array) -> Outputs:
        """As `Network.outputs`, where `tables` has the number of each game's table."""
        if len(self._sweep) == 1 or self.network.name != TRAITS:
            return self.network.outputs(observations, legal, memory)
        logits = np.full((len(tables), legal[:, 0].max(initial=1)), -np.inf, np.float32)
        values = np.zeros(len(tables), np.float32)
        for table in np.unique(tables).tolist():
            rows = np.flatnonzero(tables == table)
            own, values[rows], _ = self.at(table).outputs(observations[rows], legal[rows], memory)
            logits[rows, : own.shape[1]] = own
        return Outputs(logits, values, memory)
