"""What a learner asks of a network, and the minibatches that it gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from vexzoo.agents.policy.modules import (
    FrozenModule,
    copied,
    has_memory,
    initial_state,
    load_weights,
    masks_for_module,
    run_module,
)
from vexzoo.agents.policy.network import Network, NetworkSpec, listed_actions
from vexzoo.envs import Batch
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array
from vexzoo.envs.sweeps import Sweep

_RANDOM_GAMES = 256
ILLEGAL = -1e8  # the logit of an illegal action; finite, so that 0 × it is 0


def masked(logits: Tensor, legal: Tensor) -> Tensor:
    return logits.masked_fill(~legal, max(ILLEGAL, torch.finfo(logits.dtype).min))


@dataclass(frozen=True)
class Sequences:
    """Each seat's decisions in order, as in torch's `PackedSequence`: all first ones, and so on."""

    batch_sizes: list[int]
    memory: Array  # before each sequence
    is_new: Array  # the sequence begins with its game


@dataclass(frozen=True)
class Minibatch:
    """Some rows of a store of observations, which is not copied."""

    store: Array
    indices: Array
    legal_actions: Array  # a count, and then so many actions
    scored_actions: Array  # likewise: those whose logits are wanted
    sequences: Sequences | None = None
    sweep: Sweep | None = None  # if it has several tables
    tables: Array = field(default_factory=lambda: np.zeros(0))  # each decision's, in the sweep


class TrainableNetwork(nn.Module):
    """A torch module with the `forward` that the docs ask of a user's, which masks its logits.

    Subclasses give that `forward`. The rest works for any of them, and they may do it faster.
    """

    value_scale: Tensor  # the size of a game's return, by which losses are divided

    def __init__(self, name: str, spec: NetworkSpec) -> None:
        super().__init__()
        self.name, self.spec = name, spec
        self.register_buffer("value_scale", torch.ones(()))

    def _load_from_state_dict(self, weights: Any, prefix: str, *rest: Any) -> None:
        weights.setdefault(f"{prefix}value_scale", torch.ones(()))  # files before format 3 lack it
        super()._load_from_state_dict(weights, prefix, *rest)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def stored(self) -> nn.Module:
        """The module whose weights a policy file holds."""
        return self

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def score(self, batch: Minibatch) -> tuple[Tensor, Tensor]:
        """The logits of the scored actions, in their order and then `ILLEGAL`, and the values."""
        observations = self.tensor(batch.store[batch.indices, : self.spec.observation_size])
        masks = self.tensor(masks_for_module(batch.legal_actions))
        if batch.sequences is None:
            logits, values, _ = self._run(observations, masks, masks)
        else:
            sizes, state, steps = batch.sequences.batch_sizes, self.first_state(batch.sequences), []
            by_step = torch.split(observations, sizes), torch.split(masks, sizes)
            for seen, legal in zip(*by_step, strict=True):
                *outputs, state = self._run(seen, legal, state[: len(seen)])
                steps.append(outputs)
            logits, values = (torch.cat(each) for each in zip(*steps, strict=True))
        actions, filled = map(self.tensor, listed_actions(batch.scored_actions))
        return logits.gather(1, actions).masked_fill(~filled, ILLEGAL), values

    def _run(self, observations: Tensor, masks: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        """Batch normalisation cannot learn from a single row, so there it uses its averages."""
        lone = self.modules() if len(observations) == 1 else ()
        paused = [each for each in lone if isinstance(each, _BatchNorm) and each.training]
        for each in paused:
            each.eval()
        outputs = run_module(self, observations, masks, state)
        for each in paused:
            each.train()
        return outputs

    def first_state(self, sequences: Sequences) -> Tensor:
        """The stored memory, but a fresh initial one where a game begins, as that may be learnt."""
        memory = self.tensor(sequences.memory)
        is_new = self.tensor(sequences.is_new).view(-1, *[1] * (memory.ndim - 1))
        return torch.where(is_new, initial_state(self, len(memory)).to(self.device), memory)

    def move_to(self, game_spec: GameSpec) -> None:
        """Read observations as those of this table from now on, if the weights fit every table."""

    def calibrate(self, game_specs: Sequence[GameSpec], seed: int) -> None:
        """Measure these tables in random play. It is called once, on the CPU, before learning."""
        if (
            game_spec := game_specs[0]
        ).options.reward != "score":  # the others pay about 1 for a win
            return
        batch, squares = Batch(game_spec, _RANDOM_GAMES, skip_forced=True), np.zeros(0)
        batch.reset(seed)
        while len(squares) < _RANDOM_GAMES:
            step = batch.step(batch.random_actions())
            ended = step.terminated | step.truncated
            squares = np.append(squares, np.square(step.rewards[ended]).mean(axis=1))
        self.value_scale.fill_(float(np.sqrt(squares.mean())) or 1.0)

    def frozen(self, weights: Mapping[str, Array] | None = None) -> Network:
        """A copy that plays: with today's weights, or with those of one of its policy files."""
        module = copied(self.stored).eval()
        if weights is not None:
            load_weights(module, weights, "a checkpoint")
        return FrozenModule(self.name, self.spec, module, str(self.device))

    def copy_from(self, network: Network) -> None:
        """Become the same function as a network with the same name and shapes."""
        load_weights(self.stored, network.weights, "the policy to imitate")


class UserNetwork(TrainableNetwork):
    def __init__(self, name: str, spec: NetworkSpec, module: nn.Module) -> None:
        super().__init__(name, spec)
        self.module = module

    @property
    def stored(self) -> nn.Module:
        return self.module

    def forward(
        self, observation: Tensor, action_mask: Tensor, *state: Tensor
    ) -> tuple[Tensor, ...]:
        logits, *rest = self.module(observation, action_mask != 0, *state)
        return masked(logits, action_mask != 0), *rest


class UserNetworkWithMemory(UserNetwork):
    def initial_state(self, n: int) -> Tensor:
        return initial_state(self.module, n)


def wrapped(name: str, spec: NetworkSpec, module: nn.Module) -> TrainableNetwork:
    return (UserNetworkWithMemory if has_memory(module) else UserNetwork)(name, spec, module)
