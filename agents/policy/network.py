"""What a policy asks of its network, and what a network is told of its game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.observation import FieldLayout
from vexzoo.envs.core.spec.records import Array
from vexzoo.envs.descriptions import layout_of


@dataclass(frozen=True)
class MoveKind:
    """The actions of one kind of move, and the observation fields with a row for each of them."""

    name: str
    actions: range
    fields: tuple[slice, ...]

    @property
    def width(self) -> int:
        return sum(each.stop - each.start for each in self.fields) // len(self.actions)


@dataclass(frozen=True)
class NetworkSpec:
    """What a network is built from. `layout` is that of `envs.observation_layout`."""

    observation_size: int
    num_actions: int
    kinds: tuple[MoveKind, ...]
    torso: tuple[int, ...]  # the widths of the layers
    policy_head: tuple[int, ...]
    layout: Mapping[str, FieldLayout] = field(default_factory=dict, compare=False)
    pooled: int = 0  # the width of the layer that the rows of a field share; 0 for none
    logit_scale: float = 1.0  # on the last layer while it learns; stored weights include it

    @property
    def pooled_fields(self) -> list[FieldLayout]:
        """Those with several rows."""
        fields = self.layout.values() if self.pooled else ()
        return [each for each in fields if each.size > each.shape[-1]]

    @classmethod
    def of(
        cls, game_spec: GameSpec, torso: Sequence[int], policy_head: Sequence[int], pooled: int = 0
    ) -> "NetworkSpec":
        layout = game_spec.layout
        kinds = []
        for move, actions in game_spec.action_ranges.items():
            names = [name for name, each in layout.fields.items() if move in each.rows_for]
            fields = tuple(layout.slices[name] for name in names if not layout.fields[name].secret)
            if len(actions):
                kinds.append(MoveKind(move.name.lower(), actions, fields))
        sizes = layout.observation_size, game_spec.num_actions
        widths = tuple(torso), tuple(policy_head)
        return cls(*sizes, tuple(kinds), *widths, layout_of(game_spec), pooled)


class Outputs(NamedTuple):
    logits: Array  # [games, most legal actions], in the order of each game's list; then −inf
    values: Array  # [games]: the return that the observer expects from here on
    memory: Array  # [games, ...]


class Network(Protocol):
    """A network whose weights stay as they are, with NumPy in and out."""

    @property
    def name(self) -> str:
        """`rows`, `gru`, or a user's `module:Class`."""

    @property
    def spec(self) -> NetworkSpec: ...

    @property
    def weights(self) -> Mapping[str, Array]: ...

    def initial_memory(self, count: int) -> Array:
        """[count, ...]. Without a memory, it is [count, 0]."""

    def outputs(self, observations: Array, legal_actions: Array, memory: Array) -> Outputs:
        """`legal_actions` are rows of a state batch's: a count, and then so many actions."""


def listed_actions(legal_actions: Array) -> tuple[Array, Array]:
    """The lists as [games, most legal actions], padded with 0, and which places they fill."""
    counts = legal_actions[:, :1]
    filled = np.arange(counts.max(initial=1)) < counts
    return (legal_actions[:, 1 : 1 + filled.shape[1]] * filled).astype(np.int64), filled


def masks_of(legal_actions: Array) -> Array:
    actions, filled = listed_actions(legal_actions)
    masks = np.zeros((len(actions), legal_actions.shape[1] - 1), np.bool_)
    masks[np.nonzero(filled)[0], actions[filled]] = True
    return masks


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=1, keepdims=True)
    log_probabilities: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return log_probabilities
