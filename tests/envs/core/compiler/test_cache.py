"""Stale or damaged code never runs, and code that is still right is not compiled again."""

import importlib
import subprocess
import sys
import textwrap
from collections import Counter

import pytest

from vexzoo.envs.core.compiler import cache, owners

HEADER = """
import enum, importlib, typing
import numba, numba.extending
import numpy as np
from vexzoo.envs.core.compiler.jit import compiled, entry, implement, inlined, slot
"""
RULES = """
from mine_too.numbers import POT

@compiled
def pot_for():
    return POT
"""
MAIN = """
from .rules import pot_for

@entry
def run():
    return pot_for()
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(HEADER + textwrap.dedent(text))

    write("mine_too/numbers", "POT = 1")
    write("mine/rules", RULES)
    write("mine/main", MAIN)
    return write


@pytest.fixture
def start(write, tmp_path, monkeypatch):
    """Imports the two packages afresh, so that only the disk cache knows them."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(cache, "_matches_fingerprints", True)

    def forget():
        for name in [name for name in sys.modules if name.split(".")[0] in ("mine", "mine_too")]:
            del sys.modules[name]

    def start():
        forget()
        monkeypatch.setattr(owners, "_definitions", Counter())
        importlib.invalidate_caches()
        return importlib.import_module("mine.main").run

    yield start
    forget()


def was_compiled(run):
    return bool(run._cache_misses)


@pytest.mark.parametrize(
    ("imported", "call"),
    [
        ("from .rules import pot_for", "pot_for()"),
        ("if True:\n    from mine.rules import pot_for as pot", "pot()"),
        ("from mine.rules import *", "pot_for()"),
        ("import mine.rules", "mine.rules.pot_for()"),
        ("rules = importlib.import_module('mine.' + 'rules')", "rules.pot_for()"),
        ("from mine_too import numbers", "numbers.POT"),
    ],
    ids=["relative", "indented", "star", "dotted", "importlib", "another package"],
)
def test_an_edit_is_seen_however_its_module_is_imported(imported, call, start, write):
    write("mine/main", f"{imported}\n@entry\ndef run():\n    return {call}")
    assert start()() == 1
    assert (run := start())() == 1 and not was_compiled(run)
    write("mine_too/numbers", "POT = 2")
    assert start()() == 2


KINDS = {
    "code": ("@compiled\ndef f(): return 0 + N", "f()"),
    "keyword": ("@compiled\ndef f(a1=0, a2=0): return a1 + 2 * a2", "f(aN=1)"),
    "inlined": ("@inlined\ndef f(): return N", "f()"),
    "default": ("X = N\n@compiled\ndef f(x=X): return x", "f()"),
    "closure": ("f = (lambda x: compiled(lambda: x))(N)", "f()"),
    "array": ("X = np.zeros(2000, int); X[1000] = N", "X[1000]"),
    "tuple": ("X = (0.5, (0, N))", "X[1][1]"),
    "enum": ("X = enum.IntEnum('X', {'A': N})", "X.A.value"),
    "njit": ("X = N\n@numba.njit\ndef f(): return X", "f()"),
    "overload": ("def f(): pass\nnumba.extending.overload(f)(lambda: lambda: N)", "f()"),
    "intrinsic": (
        "@numba.extending.intrinsic\n"
        "def f(_): return numba.int64(), lambda c, *_: c.get_constant(numba.int64, N)",
        "f()",
    ),
    "lower_builtin": (
        "def f(): pass\n"
        "numba.extending.type_callable(f)(lambda _: lambda: numba.int64)\n"
        "numba.extending.lower_builtin(f)(lambda c, *_: c.get_constant(numba.int64, N))",
        "f()",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_is_seen_however_it_reaches_the_code(kind, start, write):
    definition, call = KINDS[kind]
    for number in (1, 2):
        text = f"{definition}\n@entry\ndef run():\n    return {call}"
        write("mine/main", text.replace("N", str(number)))
        assert start()() == number
    assert (run := start())() == 2 and not was_compiled(run)


def test_a_constant_from_outside_the_sources_is_seen(start, write, monkeypatch):
    write("mine_too/numbers", "import os; POT = int(os.environ['POT'])")
    for number in (1, 2):
        monkeypatch.setenv("POT", str(number))
        assert start()() == number


def test_an_edit_that_compiled_code_cannot_see_compiles_nothing(start, write):
    start()()
    documented = RULES.replace("    return", '    """The pot."""\n    return')
    write("mine/rules", f"# A comment.\n{documented}\ndef text(): return 'pot'")
    write("mine_too/numbers", "POT = 2 - 1\nOTHER = 5")
    assert (run := start())() == 1 and not was_compiled(run)


def test_a_global_that_a_program_changes_leaves_no_wrong_code_behind(start, write):
    write("mine/main", MAIN + "@entry\ndef other():\n    return pot_for() + 0")
    start()()
    for file in cache.cache_folder().glob("*/*"):
        if b"mine.main" not in file.read_bytes():
            file.unlink()
    start()()  # this looks at POT, and compiles nothing
    sys.modules["mine.rules"].POT = 2
    assert sys.modules["mine.main"].other() == 2
    start()
    assert sys.modules["mine.main"].other() == 1


def test_what_the_cache_cannot_follow_is_compiled_each_time(start, write, capsys):
    text = "from mine_too import numbers\n@entry\ndef run():\n    m = numbers\n    return m.POT"
    write("mine/main", text)
    assert start()() == 1
    assert "cannot follow <module 'mine_too.numbers'" in capsys.readouterr().err
    write("mine_too/numbers", "POT = 2")
    assert start()() == 2


def test_an_array_too_large_to_embed_is_not_cached_by_its_address(start, write):
    write("mine_too/numbers", "POT = np.ones(200_000)")
    write("mine/rules", RULES.replace("return POT", "return POT[5]"))
    for _ in range(2):
        assert (run := start())() == 1 and was_compiled(run)


SLOT_CALLER = "@slot\ndef pot_for(s): pass\n@entry\ndef run(s): return pot_for(s[0])"
SLOT = """
from vexzoo.envs.core.spec.records import GameState, new_records

class State(GameState):
    pass

@compiled
def own(state):
    return {}

implement(importlib.import_module("mine.main").pot_for, State, own)
states = new_records(State)
"""


def test_an_edit_behind_a_slot_is_seen(start, write):
    write("mine/main", SLOT_CALLER)
    for number in (1, 2):
        write("mine/rules", SLOT.format(number))
        assert start()(importlib.import_module("mine.rules").states) == number


def test_a_game_that_is_defined_again_runs_its_new_rules(start, write):
    write("mine/main", SLOT_CALLER)
    write("mine/rules", SLOT.format(1))
    run, rules = start(), importlib.import_module("mine.rules")
    assert run(old := rules.states) == 1
    write("mine/rules", SLOT.format(2))
    assert (run(importlib.reload(rules).states), run(old)) == (2, 1)


@pytest.mark.parametrize("where", [0.0, 0.3, 0.6, 0.9])
def test_zeroed_bytes_lead_to_a_recompilation(where, start):
    start()()
    for file in cache.cache_folder().glob("*/*"):
        content = bytearray(file.read_bytes())
        first = int(where * (len(content) - 512))
        content[first : first + 512] = bytes(512)
        file.write_bytes(content)
    assert (run := start())() == 1 and was_compiled(run)
    assert (run := start())() == 1 and not was_compiled(run)


def test_with_nowhere_to_write_it_compiles_in_memory(start, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("VEXZOO_CACHE_DIR", str(tmp_path / "a file" / "cache"))
    assert start()() == 1


@pytest.mark.slow
def test_processes_share_the_cache(write, tmp_path):
    def process():
        program = "from mine import main, rules; print(main.run(rules.states))"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "-c", program], cwd=tmp_path, **pipes)

    write("mine/main", SLOT_CALLER)
    write("mine/rules", SLOT.format(1))
    outputs, notices = zip(*[each.communicate() for each in [process(), process()]], strict=True)
    assert outputs == ("1\n", "1\n")
    assert "vexzoo: compiling; this takes some seconds, once.\n" in notices
    assert process().communicate() == ("1\n", "")
