"""The docs' links lead somewhere, and their generated parts are current."""

import re
import typing

import pytest
from pydantic import BaseModel

from benchmarks.studies import game_pages
from tests.pages import PAGES, ROOT, text_of
from vexzoo import __version__, agents, benchmarks, envs, training, web
from vexzoo.envs.authoring import GamePosition
from vexzoo.envs.registry import find_game

every_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])

every_game = pytest.mark.parametrize("game", envs.GAMES)


def section_of(text, heading):
    return re.split(r"\n#{1,2} ", text.split(f"# {heading}\n")[1])[0]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append((path, anchor))
    assert broken == []


@every_game
def test_generated_parts_are_current(game):
    assert text_of(game_pages.page_of(game)) == game_pages.filled_in(game)


def test_the_games_have_the_same_sections_and_files():
    pages = [text_of(f"docs/games/{game}.md") for game in envs.GAMES]
    assert len({tuple(re.findall(r"^## .*", page, re.MULTILINE)) for page in pages}) == 1
    shared = re.findall(
        r"`(\w+\.\w+)`", section_of(text_of("docs/contributing.md"), "A game's folder")
    )
    assert "scoring.py" in shared
    for game in envs.GAMES:
        assert [name for name in shared if not (ROOT / "envs" / game / name).exists()] == []


def keys_of(annotation):
    """The keys of a model, and of all the models within it."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys_of(field.annotation)
    for inner in typing.get_args(annotation):
        yield from keys_of(inner)


def unexplained(keys, text):
    """The keys that no table in the text has."""
    rows = "".join(re.findall(r"^\|.*", text, re.MULTILINE))
    return sorted(key for key in keys if f"`{key}`" not in rows)


@every_game
def test_every_key_of_a_position_is_explained(game):
    shared = set(keys_of(GamePosition))
    own = set(keys_of(find_game(game).position)) - shared
    assert unexplained(shared, section_of(text_of("docs/environments.md"), "Positions")) == []
    assert unexplained(own, section_of(text_of(f"docs/games/{game}.md"), "Positions")) == []


@every_game
def test_every_key_of_the_results_and_every_ending_is_explained(game):
    env = envs.make(game)
    env.reset(seed=0)
    keys = [*env.results(), *find_game(game).ending_names.values()]
    page = text_of(f"docs/games/{game}.md")
    assert unexplained(keys, section_of(page, "Rewards and results")) == []


@every_game
def test_every_kind_of_event_is_explained(game):
    history = section_of(text_of(f"docs/games/{game}.md"), "History")
    kinds = ",".join(re.findall(r"^\| ([\d, ]+) \|", history, re.MULTILINE)).split(",")
    assert sorted(map(int, kinds)) == list(find_game(game).events)


@pytest.mark.parametrize("package", [envs, agents, benchmarks, training, web])
def test_the_api_reference_names_all_that_is_public(package):
    section = section_of(text_of("docs/api.md"), f"`{package.__name__}`")
    listed = re.findall(r"^::: (\S+)", section, re.MULTILINE)
    assert sorted(listed) == sorted(f"{package.__name__}.{name}" for name in package.__all__)
    exported = [getattr(package, name) for name in package.__all__]
    assert [each for each in exported if callable(each) and not each.__doc__] == []


def test_the_version_is_the_same_everywhere():
    assert f"\nversion: {__version__}\n" in text_of("CITATION.cff")
    assert re.findall(r"^## (.*)", text_of("CHANGELOG.md"), re.MULTILINE)[0] == __version__
