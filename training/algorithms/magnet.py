"""Two pulls on a policy that help self-play to settle on a mixed equilibrium.

Policy gradients circle round such an equilibrium, and lose any action whose probability comes near
0, as its gradient does too. A pull towards the policy's own moving average, the *magnet*, damps the
circling and vanishes at rest. A log barrier keeps every legal action in play.
"""

import copy

import torch
from torch import Tensor

from vexzoo.agents.policy.network import listed_actions
from vexzoo.training.networks.trainable import Minibatch, TrainableNetwork
from vexzoo.training.settings import PPOSettings


class Magnet:
    """It starts as a copy of the network, in a resumed run too."""

    def __init__(self, network: TrainableNetwork, settings: PPOSettings) -> None:
        self._network, self._average, self._settings = network, copy.deepcopy(network), settings

    @torch.no_grad()
    def follow(self, steps: int) -> None:
        """Move the average on, as the network has learnt from so many more steps."""
        part = min(1.0, steps / self._settings.magnet_steps)
        for mean, now in zip(self._average.parameters(), self._network.parameters(), strict=True):
            mean.lerp_(now, part)

    @torch.no_grad()
    def pulls(self, batch: Minibatch, done: float) -> Tensor:
        """The weight of each listed action's log-probability in the objective, at this point."""
        settings = self._settings
        barrier = settings.barrier_coef
        if settings.final_barrier_coef is not None:
            barrier += (settings.final_barrier_coef - barrier) * (1 - (1 - done) ** 2)
        pulls = barrier * self._network.tensor(listed_actions(batch.scored_actions)[1]).float()
        if settings.magnet_coef > 0:
            pulls += settings.magnet_coef * self._average.score(batch)[0].softmax(dim=1)
        return pulls
