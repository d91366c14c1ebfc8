"""Observations: one flat vector, declared once as named pieces."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from gymnasium import spaces

from vexzoo.envs.core.compiler.jit import inlined
from vexzoo.envs.core.spec.records import Array, Floats, GameConfig


@dataclass(frozen=True)
class ObservationField:
    """The declaration of one piece."""

    shape: int | tuple[int, ...]
    meaning: str
    low: float = 0.0
    high: float = 1.0
    # Only in `state()`, where the secret pieces follow the observation of the seat to act.
    secret: bool = False
    # Kinds of move with one action for each row of this piece, in the same order. A network can
    # then score each of those actions from its own row, with shared weights.
    rows_for: tuple[IntEnum, ...] = ()

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(int(length) for length in np.atleast_1d(self.shape))


class Layout:
    """Where each piece lies in the vector."""

    def __init__(self, parts: Mapping[Any, ObservationField]) -> None:
        self.parts = dict(sorted(parts.items(), key=lambda item: item[1].secret))
        self.slices: dict[IntEnum, slice] = {}
        self.observation_size = self.state_size = 0
        for name, part in self.parts.items():
            start = self.state_size
            self.state_size += math.prod(part.dimensions)
            self.slices[name] = slice(start, self.state_size)
            if not part.secret:
                self.observation_size = self.state_size

    def box(self, size: int) -> spaces.Box:
        low, high = np.empty((2, self.state_size), np.float32)
        for name, part in self.parts.items():
            low[self.slices[name]], high[self.slices[name]] = part.low, part.high
        return spaces.Box(low[:size], high[:size], dtype=np.float32)

    def describe(self, vector: Array) -> dict[str, Array]:
        """Named views of an observation or a state."""
        return {
            name.name.lower(): vector[self.slices[name]].reshape(part.dimensions)
            for name, part in self.parts.items()
            if self.slices[name].stop <= len(vector)
        }


@inlined
def piece(out: Floats, config: GameConfig, name: int) -> Floats:
    """The floats from the start of a piece on. They are zero until written."""
    return out[config.first_float[name] :]
