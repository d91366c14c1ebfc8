"""The shape and the weights of a policy network.

A small MLP reads the whole observation into a *context*. A *scorer* then gives each legal action
a score from the context and from that action's own rows of the observation, with weights that
all actions of a kind share. Without a scorer, the scores are a linear function of the context.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vexzoo.agents.policy.loops import WORK_ROWS, Packed
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Array


@dataclass(frozen=True)
class Kind:
    """The actions of one kind of move, and the pieces that have a row for each of them."""

    name: str
    actions: range
    pieces: tuple[slice, ...]

    @property
    def width(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces) // len(self.actions)


@dataclass(frozen=True)
class Wiring:
    """All that fixes the shapes of a network's weights."""

    observation_size: int
    num_actions: int
    kinds: tuple[Kind, ...]
    context: tuple[int, ...]  # the widths of the layers
    scorer: tuple[int, ...]

    @classmethod
    def of(cls, game_spec: GameSpec, context: Sequence[int], scorer: Sequence[int]) -> "Wiring":
        layout = game_spec.layout
        kinds = []
        for move, actions in game_spec.action_ranges.items():
            names = [name for name, part in layout.parts.items() if move in part.rows_for]
            pieces = tuple(layout.slices[name] for name in names if not layout.parts[name].secret)
            if len(actions):
                kinds.append(Kind(move.name.lower(), actions, pieces))
        sizes = layout.observation_size, game_spec.num_actions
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


@dataclass(frozen=True, eq=False)
class Network:
    wiring: Wiring
    weights: Mapping[str, Array]  # float32, named as in `Wiring.shapes`

    def packed(self) -> Packed:
        """The network as `network_loops` reads it, with scratch space of its own."""
        wiring, weights = self.wiring, self.weights
        blocks: list[Array] = []

        def store(block: Array) -> int:
            blocks.append(block.ravel())
            return sum(map(len, blocks[:-1]))

        def layer(name: str) -> tuple[int, ...]:
            matrix = weights[f"{name}.weight"].T
            return store(np.vstack([weights[f"{name}.bias"], matrix])), *matrix.shape

        context = [layer(f"context.{depth}") for depth in range(len(wiring.context))]
        scorer = [layer(f"scorer.{depth}") for depth in range(len(wiring.scorer))]
        scorer.append(layer("score"))
        most_pieces = max(len(kind.pieces) for kind in wiring.kinds)
        rows = np.zeros((wiring.num_actions, most_pieces, 3), np.int64)
        own_biases = np.zeros(wiring.num_actions if wiring.scorer else 0, np.int64)
        for kind in wiring.kinds if wiring.scorer else ():
            units, index = wiring.scorer[0], np.arange(len(kind.actions))
            biases = weights["actions"][kind.actions] + weights[f"rows.{kind.name}.bias"]
            own_biases[kind.actions] = store(biases) + units * index
            start = store(weights[f"rows.{kind.name}.weight"].T)
            for place, piece in enumerate(kind.pieces):
                width = (piece.stop - piece.start) // len(index)
                columns = np.broadcast_arrays(start, piece.start + width * index, width)
                rows[kind.actions, place] = np.column_stack(columns)
                start += width * units
        widest = max(wiring.num_actions, wiring.observation_size, *wiring.context, *wiring.scorer)
        scratch = np.zeros((WORK_ROWS, widest), np.float32), np.zeros(widest, np.int64)
        return (
            np.concatenate(blocks),
            np.array(context),
            np.array(scorer),
            rows,
            own_biases,
            *scratch,
        )
