import json

import pytest

from docs import results, search_matches
from vexzoo import envs
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import pretrained_path
from vexzoo.training.runs.configs import SHIPPED, read_config


def stored_runs(game):
    path = results.PAGES[0].parent / "results" / f"{game}.json"
    return json.loads(path.read_text(encoding="utf-8"))["runs"]


@pytest.mark.parametrize("page", results.PAGES, ids=lambda page: page.name)
def test_the_page_shows_the_stored_figures(page):
    assert page.read_text(encoding="utf-8") == results.filled_in(page)


def test_the_guided_search_has_the_figures_of_the_packaged_policies():
    assert search_matches.PAGE.read_text(encoding="utf-8") == search_matches.filled_in()


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_stored_runs_are_those_that_made_the_packaged_policies(game):
    game_spec = envs.make(game).game_spec
    for version in range(1, int(pretrained_path(game_spec).stem[-1]) + 1):
        (run,) = stored_runs(game)[f"pretrained,version={version}"]
        header, _ = read_policy(pretrained_path(game_spec, version))
        assert header.rules == run["rules"]
        assert all(header.training[k] == run[k] for k in ("command_line", "steps", "settings"))


@pytest.mark.parametrize(
    ("game", "config"),
    [(game, name) for game in envs.GAMES for name in SHIPPED if name in stored_runs(game)],
)
def test_the_figures_are_those_of_the_shipped_configs(game, config):
    run = stored_runs(game)[config][0]
    shipped = read_config(config, game, run["command"], None)
    assert shipped.pop("options").items() <= run["rules"]["options"].items()
    assert shipped.items() <= run["settings"].items()
