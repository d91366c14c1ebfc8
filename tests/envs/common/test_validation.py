import functools
from pathlib import Path

import numpy as np
import pytest

from vexzoo.envs import InputError
from vexzoo.envs.common.validation import (
    checked_count,
    checked_flag,
    checked_integers,
    plain,
    quoted,
    unknown,
)

DEEP = functools.reduce(lambda inner, _: [inner], range(5000), [])
CIRCLE = []
CIRCLE += [CIRCLE, CIRCLE]


@pytest.mark.parametrize(
    "value",
    [DEEP, CIRCLE, 10**5000, [10**5000], "x" * 10**6, "a\nb", np.eye(2), range(10**30)],
    ids=range(8),
)
def test_any_value_is_quoted_on_one_short_line(value):
    assert len(quoted(value)) <= 61 and "\n" not in quoted(value)
    assert len(str(unknown("game", value, ["havic"]))) < 100


@pytest.mark.parametrize("value", ["it's  so", 1.5, None, [1, ("a", {"b": 2})], list(range(12))])
def test_a_small_value_is_quoted_whole(value):
    assert quoted(value) == repr(value)


@pytest.mark.parametrize("value", [DEEP, CIRCLE], ids=["deep", "circle"])
def test_a_value_without_a_bottom_is_not_made_plain(value):
    with pytest.raises(InputError, match="decks is nested more than 32 deep"):
        plain({"a": value}, "decks")


def test_plain_values_are_of_json_s_types():
    given = {np.int64(1): (np.float32(0.5), np.arange(2)), (2, 3): np.array([Path("a")], object)}
    assert repr(plain(given)) == "{1: [0.5, [0, 1]], (2, 3): ['a']}"


def test_a_count_has_both_limits():
    assert checked_count("games", np.uint64(1000), most=1000) == 1000
    with pytest.raises(InputError, match="games must be at most 1,000, not 1001"):
        checked_count("games", 1001, most=1000)
    with pytest.raises(InputError, match="at most 1,000,000,000,000, not a number of"):
        checked_count("games", 10**5000)
    with pytest.raises(InputError, match="at least 1, not 0"):
        checked_count("games", 0)


def test_a_flag_is_no_word_or_array():
    assert [checked_flag("x", each) for each in (None, 0, np.True_)] == [False, False, True]
    for value in ("false", 2, np.ones(2)):
        with pytest.raises(InputError, match="x must be True or False"):
            checked_flag("x", value)


def test_a_huge_range_is_not_written_out():
    assert checked_integers("actions", range(3), 3).tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="actions must be 3 integers, not range"):
        checked_integers("actions", range(10**30), 3)
