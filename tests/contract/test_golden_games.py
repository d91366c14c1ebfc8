import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contract.golden_games import golden_files
from tests.contract.suite import NAMES, every_game


@every_game
def test_golden_games(game):
    for path, text in golden_files(game):
        assert text == path.read_text(encoding="utf-8")


def check_in_a_new_process(names):
    words = [sys.executable, "-m", "tests.contract.golden_games", *names]
    done = subprocess.run(words, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.splitlines() == [f"{name} same" for name in names], done.stderr[-4000:]
    return done


@pytest.mark.slow
@pytest.mark.skipif(bool(os.environ.get("NUMBA_DISABLE_JIT")), reason="nothing is compiled")
def test_games_compiled_apart_can_be_played_together():
    # `make test` starts from a cache of its own, which it fills in the same way.
    for name in NAMES:
        check_in_a_new_process([name])
    for order in (NAMES, NAMES[::-1]):
        assert "compiling" not in check_in_a_new_process(order).stderr
