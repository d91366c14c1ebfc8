"""The policy network. Its arithmetic is written once: NumPy plays with it and torch trains it.

A small MLP reads the whole observation into a *context*. A *scorer* then gives each legal action
a score from the context and from that action's own rows of the observation, with weights that
all actions of a kind share. Without a scorer, the scores are a linear function of the context.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from vexzoo.envs.core.records import Array
from vexzoo.envs.core.setup import Setup

Weights = Mapping[str, Any]  # arrays or tensors, named as in `Wiring.shapes`


@dataclass(frozen=True)
class Kind:
    """The actions of one kind of move, and the pieces that have a row for each of them."""

    name: str
    actions: range
    pieces: tuple[slice, ...]

    @property
    def width(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces) // len(self.actions)

    def rows(self, observations: Array, games: Array, actions: Array) -> Array:
        shape, places = (len(observations), len(self.actions), -1), actions - self.actions.start
        rows = [observations[:, piece].reshape(shape)[games, places] for piece in self.pieces]
        if len(rows) == 1:
            return rows[0]
        return np.concatenate([np.empty((len(games), 0), np.float32), *rows], axis=1)


@dataclass(frozen=True)
class Wiring:
    """All that fixes the shapes of a network's weights."""

    observation_size: int
    num_actions: int
    kinds: tuple[Kind, ...]
    context: tuple[int, ...]  # the widths of the layers
    scorer: tuple[int, ...]

    @classmethod
    def of(cls, setup: Setup, context: Sequence[int], scorer: Sequence[int]) -> "Wiring":
        layout = setup.layout
        kinds = []
        for move, actions in setup.action_ranges.items():
            names = [name for name, part in layout.parts.items() if move in part.rows_for]
            pieces = tuple(layout.slices[name] for name in names if not layout.parts[name].secret)
            if len(actions):
                kinds.append(Kind(move.name.lower(), actions, pieces))
        sizes = layout.observation_size, setup.num_actions
        return cls(*sizes, tuple(kinds), tuple(context), tuple(scorer))

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, inputs, outputs in self._layers():
            shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
        return shapes | ({"actions": (self.num_actions, self.scorer[0])} if self.scorer else {})

    def _layers(self) -> Iterator[tuple[str, int, int]]:
        for depth, sizes in enumerate(pairwise((self.observation_size, *self.context))):
            yield f"context.{depth}", *sizes
        yield "value", self.context[-1], 1
        if not self.scorer:
            yield "score", self.context[-1], self.num_actions
            return
        yield "scorer.0", self.context[-1], self.scorer[0]
        for kind in self.kinds:
            yield f"rows.{kind.name}", kind.width, self.scorer[0]
        for depth, sizes in enumerate(pairwise(self.scorer), start=1):
            yield f"scorer.{depth}", *sizes
        yield "score", self.scorer[-1], 1


class Candidates:
    """The legal actions of a batch as pairs of a game and an action, in the order of actions."""

    def __init__(self, masks: Array) -> None:
        games, actions = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
        order = np.argsort(actions.astype(np.int16), kind="stable")
        self.games: Array = games[order]
        self.actions: Array = actions[order]

    def rows_by_kind(self, wiring: Wiring, observations: Array) -> Iterator[tuple[Kind, Array]]:
        ends = np.searchsorted(self.actions, [kind.actions.stop for kind in wiring.kinds]).tolist()
        for kind, (start, end) in zip(wiring.kinds, pairwise([0, *ends]), strict=True):
            if start < end:
                yield kind, kind.rows(observations, self.games[start:end], self.actions[start:end])


class Network:
    """A network in NumPy. Training replaces the four operations with torch's."""

    def __init__(self, wiring: Wiring, weights: Weights) -> None:
        self.wiring, self.weights = wiring, weights

    def linear(self, name: str, inputs: Any) -> Any:
        outputs = inputs @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def relu(self, values: Any) -> Any:
        return np.maximum(values, 0, out=values)

    def take(self, values: Any, rows: Array) -> Any:
        return values.take(rows, axis=0)

    def join(self, blocks: list[Any]) -> Any:
        return np.concatenate(blocks)

    def context(self, observations: Array) -> Any:
        hidden = observations
        for depth in range(len(self.wiring.context)):
            hidden = self.relu(self.linear(f"context.{depth}", hidden))
        return hidden

    def values(self, context: Any) -> Any:
        return self.linear("value", context)

    def scores(self, observations: Array, context: Any, legal: Candidates) -> Any:
        """One score for each candidate, of which there is at least one."""
        if not self.wiring.scorer:
            places = legal.games * self.wiring.num_actions + legal.actions
            return self.take(self.linear("score", context).reshape(-1), places)
        rows = legal.rows_by_kind(self.wiring, observations)
        hidden = self.join([self.linear(f"rows.{kind.name}", each) for kind, each in rows])
        hidden += self.take(self.linear("scorer.0", context), legal.games)
        hidden += self.take(self.weights["actions"], legal.actions)
        for depth in range(1, len(self.wiring.scorer)):
            hidden = self.linear(f"scorer.{depth}", self.relu(hidden))
        return self.linear("score", self.relu(hidden)).reshape(-1)
