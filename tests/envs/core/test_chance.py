import itertools
from collections import Counter

import numpy as np
import pytest

from vexzoo.envs.core.rules.chance import (
    below,
    random_bits,
    rng_states,
    seeds_for,
    shuffle,
    uniform,
)


def rng(seed):
    return rng_states(np.array([seed], np.uint64))[0]


def test_the_generator_is_splitmix64():
    source = rng(1234567)  # the outputs published with the reference implementation's ports
    assert [int(random_bits(source)) for _ in range(3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_all_orders_of_a_shuffle_are_equally_likely():
    source, orders = rng(0), Counter()
    for _ in range(3000):
        items = [0, 1, 2]
        shuffle(source, items, 3)
        orders[tuple(items)] += 1
    # Four standard deviations of sqrt(3000 × 1/6 × 5/6) = 20.
    assert orders == pytest.approx(dict.fromkeys(itertools.permutations(range(3)), 500), abs=82)


def test_draws_fill_their_range():
    source = rng(1)
    assert {below(source, 5) for _ in range(200)} == set(range(5))
    assert 32_000 < max(below(source, 32_767) for _ in range(500)) < 32_767
    assert np.mean([uniform(source) for _ in range(2000)]) == pytest.approx(0.5, abs=0.026)


@pytest.mark.parametrize("seed", [-1, 2**64, 1.0, "1", True, [1, 2], [1, 2, -3]])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="seed"):
        seeds_for(seed, 3)
