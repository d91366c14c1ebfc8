"""All chance: the SplitMix64 generator (Steele, Lea and Flood, 2014), kept in the game's record."""

import operator
import secrets
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted
from vexzoo.envs.core.compiler.integers import multiply_add
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.spec.records import Array, GameState, Ints, Record, new_records

_ONE, _ZERO = np.uint64(1), np.uint64(0)
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


class RngState(Record):
    """A generator outside any game: the source of a row's deals, or of an agent's choices."""

    generator: np.uint64


def rng_states(seeds: Array) -> Array:
    rngs = new_records(RngState, len(seeds))
    rngs["generator"] = seeds
    return rngs


@compiled
def random_bits(source: GameState | RngState) -> np.uint64:
    source.generator = multiply_add(source.generator, _ONE, _GAMMA)
    bits: np.uint64 = source.generator
    bits = multiply_add(bits ^ (bits >> np.uint64(30)), _MIXERS[0], _ZERO)
    bits = multiply_add(bits ^ (bits >> np.uint64(27)), _MIXERS[1], _ZERO)
    return np.uint64(bits ^ (bits >> np.uint64(31)))


def seed_behind(generator: int) -> int:
    """The seed whose first deal has this generator: `random_bits` undone, line by line."""
    bits = _unshifted(generator, 31) * pow(int(_MIXERS[1]), -1, 2**64) % 2**64
    bits = _unshifted(bits, 27) * pow(int(_MIXERS[0]), -1, 2**64) % 2**64
    return (_unshifted(bits, 30) - int(_GAMMA)) % 2**64


def _unshifted(bits: int, shift: int) -> int:
    return bits ^ (bits >> shift) ^ (bits >> 2 * shift)


@compiled
def below(source: GameState | RngState, bound: int) -> int:
    """One of 0 to `bound` − 1, for a bound under 2**15. The bias is under 2**-33."""
    return int(np.int64(random_bits(source) >> np.uint64(16)) * bound >> 48)


@compiled
def uniform(source: GameState | RngState) -> float:
    return float(random_bits(source) >> np.uint64(11)) / 2.0**53


@compiled
def shuffle(source: GameState | RngState, items: Ints, count: int) -> None:
    """Shuffle the first `count` items."""
    for last in range(count - 1, 0, -1):
        other = below(source, last + 1)
        items[last], items[other] = items[other], items[last]


def checked_seed(seed: Any) -> int:
    """The seed as a Python int; a fresh one for None."""
    if seed is None:
        return secrets.randbits(64)
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or not 0 <= seed < 2**64:
        raise InputError(f"a seed is an integer from 0 to 2**64 - 1, not {quoted(seed)}")
    return operator.index(seed)


def spread_seed(seed: int | None, count: int, purpose: str = "deals") -> Array:
    """`count` unrelated uint64 seeds from one. Neighbouring seeds, or purposes, share none."""
    sequence = np.random.SeedSequence(checked_seed(seed), spawn_key=tuple(purpose.encode()))
    return sequence.generate_state(count, np.uint64)


def seeds_for(seed: Any, count: int) -> Array:
    """One seed for each of `count` games, from one seed or from a list of them."""
    if not isinstance(seed, list | tuple | range | np.ndarray):
        return spread_seed(seed, count)
    if isinstance(seed, np.ndarray):
        seed = np.asarray(seed)  # a subclass may have its own idea of shapes and copies
    # The slice spares a huge range from being counted.
    if getattr(seed, "ndim", 1) != 1 or len(seed[: count + 1]) != count:
        raise InputError(f"give one seed, or a list of {count}, not {quoted(seed)}")
    if isinstance(seed, np.ndarray) and seed.dtype.kind in "iu" and (seed >= 0).all():
        return seed.astype(np.uint64)
    return np.array([checked_seed(each) for each in seed], np.uint64)
