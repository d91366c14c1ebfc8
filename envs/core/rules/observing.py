"""Writing hands and piles into an observation."""

import numpy as np

from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.lanes import SCALED, scale_block
from vexzoo.envs.core.spec.records import Floats, Ints


@compiled
def write_counts(row: Floats, counts: Ints, kinds: int, scale: float) -> None:
    """Write `scale` times each count."""
    if kinds >= SCALED:
        for start in range(0, kinds, SCALED):
            scale_block(row, counts, min(start, kinds - SCALED), scale)
    else:
        for kind in range(kinds):
            row[kind] = float(np.float32(scale) * np.float32(counts[kind]))


@compiled
def write_pile(row: Floats, pile: Ints, size: int, kinds: int) -> None:
    """Write a face-down pile from the top, each card as (kind + 1) / kinds."""
    for depth in range(size):
        row[depth] = (int(pile[size - 1 - depth]) + 1) / kinds
