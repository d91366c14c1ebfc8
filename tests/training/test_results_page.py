import json

import pytest

from benchmarks.studies import results, search_matches
from vexzoo import envs
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import pretrained_path
from vexzoo.training.runs.request import Request
from vexzoo.training.settings import BUDGETS


def stored(game):
    path = results.PAGES[0].parent / "results" / f"{game}.json"
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", results.PAGES, ids=lambda page: page.name)
def test_the_page_shows_the_stored_figures(page):
    assert page.read_text(encoding="utf-8") == results.filled_in(page)


def test_the_guided_search_has_the_figures_of_the_packaged_policies():
    assert search_matches.PAGE.read_text(encoding="utf-8") == search_matches.filled_in()


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_stored_runs_are_those_that_made_the_packaged_policies(game):
    game_spec = envs.make(game).game_spec
    for version in range(1, int(pretrained_path(game_spec).stem[-1]) + 1):
        (run,) = stored(game)["runs"][f"pretrained,version={version}"]
        header, _ = read_policy(pretrained_path(game_spec, version))
        assert header.rules == run["rules"]
        assert all(header.training[k] == run[k] for k in ("command_line", "steps", "settings"))


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize("budget", BUDGETS)
def test_the_figures_are_those_of_todays_presets(game, budget):
    run = stored(game)["runs"][budget][0]
    game_spec, settings, _ = Request.of(run["command"], game, None, budget, {}).resolve()
    assert game_spec.identity() == run["rules"]
    assert settings.model_dump() == run["settings"] | {"workers": 1}


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_stored_matches_are_possible_and_no_agent_is_as_weak_as_random(game):
    fair = 1 / envs.make(game).game_spec.num_players
    for agent, matches in stored(game)["matches"].items():
        for won in matches.values():
            assert 0 <= won["low"] <= won["share"] <= won["high"] <= 1 and won["fair"] == fair
        won = matches["random"]
        assert won["low"] < fair < won["high"] if agent == "random" else won["low"] > 0.7


@pytest.mark.parametrize("agent", ["search:1000", "quick", "full", "pretrained,version=2"])
def test_the_first_table_has_a_row_with_the_agents_share_in_each_game(agent):
    """Worked out here, as the page and the code that writes it could lack a figure together."""
    table = results.PAGES[0].read_text(encoding="utf-8").split("glance -->")[1].split("<!--")[0]
    rows = [line.strip("| ").split(" | ")[1:] for line in table.strip().splitlines()[2:]]
    shown = [[cell.strip("*").split()[0] for cell in row] for row in rows]
    matches = [stored(game)["matches"][agent]["heuristic"] for game in envs.GAMES]
    assert [f"{100 * won['share']:.1f}" for won in matches] in shown
    assert all(won["games"] >= 200 and won["high"] - won["low"] < 0.15 for won in matches)
