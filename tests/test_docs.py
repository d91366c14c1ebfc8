"""The docs' snippets run, their links lead somewhere, and their generated tables are current."""

import re
import runpy
from pathlib import Path

import pytest

from vexzoo import agents, benchmarks, envs, training, web

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])

# Their snippets train, or play long matches; tests/training and tests/benchmarks cover those calls.
SLOW = {"training.md", "selfplay.md", "evaluation.md", "libraries.md"}


@every_page
def test_python_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(web, "serve", lambda viewing: None)  # it would serve until Ctrl+C
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        code = compile(snippet, str(page), "exec")
        if page.name not in SLOW:
            exec(code, names)


@every_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("game", envs.GAMES)
def test_generated_tables_are_current(game):
    tables = runpy.run_path(str(ROOT / "docs" / "tables.py"))
    assert tables["page_of"](game).read_text(encoding="utf-8") == tables["filled_in"](game)


@pytest.mark.parametrize("package", [envs, agents, benchmarks, training, web])
def test_the_api_reference_names_all_that_is_public(package):
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    section = reference.split(f"## `{package.__name__}`")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)", section, re.MULTILINE)) == set(package.__all__)
