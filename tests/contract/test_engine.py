"""The games are the same however they were compiled, and never index out of bounds."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contract.suite import NAMES

ROOT = Path(__file__).parents[2]


def python(*words, **variables):
    environment = os.environ | variables
    done = subprocess.run(
        [sys.executable, *words], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done


def check_golden_games(names, **variables):
    done = python("-m", "tests.contract.golden_games", *names, **variables)
    assert done.stdout.splitlines() == [f"{name} same" for name in names]
    return done


def test_golden_games_without_the_jit():
    check_golden_games(NAMES, NUMBA_DISABLE_JIT="1")


@pytest.mark.skipif(bool(os.environ.get("NUMBA_DISABLE_JIT")), reason="nothing is compiled")
def test_games_compiled_apart_can_be_played_together():
    # `make test` starts from a cache of its own, which it fills in the same way.
    for name in NAMES:
        check_golden_games([name])
    for order in (NAMES, NAMES[::-1]):
        assert "compiling" not in check_golden_games(order).stderr


@pytest.mark.parametrize("name", NAMES)
def test_play_with_bounds_checks(name):
    tests = [
        "test_edited_positions.py",
        "test_generated_sets.py",
        "test_agents.py",
        "test_positions_in_play.py::test_whole_games_keep_their_secrets_and_stay_in_their_spaces",
    ]
    paths = [f"tests/contract/{test}" for test in tests]
    # Unoptimised code compiles much sooner.
    variables = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "VEXZOO_TEST_GAMES": name}
    python("-m", "pytest", "-qx", "-p", "no:cacheprovider", "-k", "not random", *paths, **variables)
