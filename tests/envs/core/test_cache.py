"""The remedies for Numba's traps, each tried in processes of its own on a small package."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(bool(os.environ.get("NUMBA_DISABLE_JIT")), reason="needs the JIT")

CALLER = """
from mine.callee import rule
from vexzoo.envs.core.compiler.jit import entry

@entry
def run():
    return rule()

print(run())
"""
CALLEE = """
from mine.numbers import ANSWER
from vexzoo.envs.core.compiler.jit import compiled

@compiled
def rule():
    return ANSWER
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "mine").mkdir()
    for name, text in {"caller": CALLER, "callee": CALLEE, "numbers": "ANSWER = 1"}.items():
        (tmp_path / "mine" / f"{name}.py").write_text(text)

    def start(cache=tmp_path / "cache"):
        return subprocess.Popen(
            [sys.executable, "-B", "-c", "import mine.caller"],
            cwd=tmp_path,
            env=os.environ | {"VEXZOO_CACHE_DIR": str(cache)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


NOTICE = "vexzoo: compiling; this takes some seconds, once.\n"


def test_the_cache_is_shared_safely_and_follows_every_source(start, tmp_path):
    together = [start(), start()]
    assert [process.communicate()[0] for process in together] == ["1\n", "1\n"]
    assert start().communicate() == ("1\n", "")
    (tmp_path / "mine" / "numbers.py").write_text("ANSWER = 2")
    assert start().communicate() == ("2\n", NOTICE)
    for file in (tmp_path / "cache").glob("*/*"):
        file.write_bytes(file.read_bytes()[:50])
    assert start().communicate() == ("2\n", NOTICE)


def test_with_nowhere_to_write_it_compiles_in_memory(start, tmp_path):
    (tmp_path / "a file").touch()
    assert start(tmp_path / "a file" / "cache").communicate() == ("1\n", NOTICE)
