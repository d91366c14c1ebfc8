"""What a policy asks of its network, and what a network is told of its game."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from vexzoo.agents.policy.traits import Binding, Vocabulary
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


class Block(NamedTuple):
    """Rows of equal width: a field's among the inputs, or those of a kind's actions."""

    name: str
    offset: int
    rows: int
    columns: int


class Sizes(NamedTuple):
    """What a network has weights for: one table's floats and actions, or a vocabulary's."""

    inputs: int
    pooled_fields: list[Block]
    kinds: list[Block]
    actions: int


@dataclass(frozen=True)
class NetworkSpec:
    """What a network is built from.

    Attributes:
        observation_size: The floats of an observation.
        num_actions: The size of the action space.
        layout: Each field of the observation, as `envs.observation_layout` gives it.
        torso: The layer widths that the setting `context` asks for.
        policy_head: The layer widths that the setting `scorer` asks for.
    """

    observation_size: int
    num_actions: int
    kinds: tuple[MoveKind, ...]
    torso: tuple[int, ...]
    policy_head: tuple[int, ...]
    layout: Mapping[str, FieldLayout] = field(default_factory=dict, compare=False)
    pooled: int = 0  # the width of the layer that the rows of a field share; 0 for none
    logit_scale: float = 1.0  # on the last layer while it learns; stored weights include it
    vocabulary: Vocabulary | None = None  # with one, the weights fit every table of the game

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "binding"}

    @property
    def pooled_fields(self) -> list[Block]:
        """Those with several rows. One of the vocabulary's that this table lacks is empty."""
        blocks = {
            name: Block(name, each.offset, each.size // each.shape[-1], each.shape[-1])
            for name, each in self.layout.items()
            if each.size
        }
        several = [name for name, each in blocks.items() if each.rows > 1]
        names = self.vocabulary.pooled if self.vocabulary else several
        return [blocks.get(name, Block(name, 0, 0, 0)) for name in names if self.pooled]

    @property
    def sizes(self) -> Sizes:
        if self.vocabulary is None:
            kinds = [Block(k.name, k.actions.start, len(k.actions), k.width) for k in self.kinds]
            return Sizes(self.observation_size, self.pooled_fields, kinds, self.num_actions)
        fields, kinds, inputs, actions = {}, [], 0, 0
        for name, names in self.vocabulary.fields.items():
            fields[name] = Block(name, inputs, len(names.rows), len(names.columns))
            inputs += len(names.rows) * len(names.columns)
        for name, names in self.vocabulary.kinds.items():
            kinds.append(Block(name, actions, len(names.rows), len(names.columns)))
            actions += len(names.rows)
        return Sizes(inputs, [fields[each.name] for each in self.pooled_fields], kinds, actions)

    @functools.cached_property
    def binding(self) -> Binding | None:
        return None if self.vocabulary is None else Binding(self, self.vocabulary)

    def bound(self, part: str, matrix: Array) -> Array:
        """One of `Binding.maps` times stored weights: a row for each of the table's own."""
        return matrix if self.binding is None else self.binding.maps[part] @ matrix

    def at(self, game_spec: GameSpec) -> "NetworkSpec":
        """The same network at another table."""
        there = NetworkSpec.of(game_spec, self.torso, self.policy_head, self.pooled)
        return replace(there, logit_scale=self.logit_scale, vocabulary=self.vocabulary)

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
        """`traits`, `rows`, `gru`, or a user's `module:Class`."""

    @property
    def spec(self) -> NetworkSpec: ...

    @property
    def weights(self) -> Mapping[str, Array]: ...

    def at(self, game_spec: GameSpec) -> "Network":
        """The same weights at another table, which has the same spaces unless it reads traits."""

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
