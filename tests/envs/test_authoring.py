"""The authoring surface is what its reference says, and is enough for the Leduc example."""

import ast
import dataclasses
import inspect
import re
from enum import IntEnum
from pathlib import Path

import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs import authoring, testing
from vexzoo.envs.authoring import drawing

ROOT = Path(__file__).parents[2]
LEDUC = sorted((ROOT / "examples" / "leduc" / "leduc").glob("*.py"))


def documented(heading):
    """The names in the first column of a section's tables, with the parameters given for them."""
    page = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    return dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", cells))


@pytest.mark.parametrize(
    ("module", "heading"),
    [
        (authoring, "`vexzoo.envs.authoring`"),
        (drawing, "`vexzoo.envs.authoring.drawing`"),
        (testing, "The contract suite"),
    ],
)
def test_the_reference_has_each_name_with_its_parameters(module, heading):
    names = documented(heading)
    assert sorted(names) == sorted(module.__all__)
    for name, parameters in names.items():
        found = getattr(module, name)
        function = getattr(found, "py_func", found)
        if inspect.isfunction(function):
            assert parameters == ", ".join(inspect.signature(function).parameters), name


def test_the_reference_has_each_keyword_of_a_game():
    keywords = [field.name for field in dataclasses.fields(authoring.Game) if field.init]
    assert sorted(documented("The game")) == sorted(keywords)


def test_leduc_imports_only_public_names():
    public = {module.__name__: module.__all__ for module in (authoring, drawing)}
    nodes = [node for path in LEDUC for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    assert not [node for node in nodes if isinstance(node, ast.Import)]
    imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module.startswith("vexzoo")]
    assert {node.module for node in imports} == set(public)
    assert all(alias.name in public[node.module] for node in imports for alias in node.names)


def test_the_walk_through_quotes_its_games_as_they_are():
    whole = (ROOT / "examples" / "no_thanks.py").read_text(encoding="utf-8")
    source = "\n".join(path.read_text(encoding="utf-8") for path in LEDUC)
    page = (ROOT / "docs" / "adding-a-game.md").read_text(encoding="utf-8")
    first, *excerpts = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    assert first == whole
    assert excerpts and [each for each in excerpts if each not in source] == []


class Solitaire(authoring.GameOptions):
    num_players: int = 1
    max_steps: authoring.MaxSteps = 9


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"options": Solitaire}, "2 to 8 seats"),
        ({"blocks": lambda _: {1: authoring.Block(4, "")}}, "from 0 up"),
        ({"observation_fields": lambda _: {-1: authoring.ObservationField(1, "")}}, "0 to 63"),
        ({"endings": IntEnum("Ending", ["WON"], start=0)}, "endings start at 1"),
    ],
)
def test_a_declaration_that_the_engine_cannot_hold_is_refused(changes, problem):
    with pytest.raises(envs.InputError, match=problem):
        envs.make(dataclasses.replace(TINY, **changes))
