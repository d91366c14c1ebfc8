import json

import pytest

from benchmarks.studies import every_table, results, search_matches
from benchmarks.studies.results import stored
from vexzoo import envs
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import pretrained_path, strongest_pretrained
from vexzoo.training.runs.request import Request
from vexzoo.training.settings import BUDGETS


@pytest.mark.parametrize("page", results.PAGES, ids=lambda page: page.name)
def test_the_page_shows_the_stored_figures(page):
    assert page.read_text(encoding="utf-8") == results.filled_in(page)


def test_the_guided_search_has_the_figures_of_the_packaged_policies():
    assert search_matches.PAGE.read_text(encoding="utf-8") == search_matches.filled_in()


def test_the_generalisation_page_shows_the_stored_figures():
    assert every_table.PAGE.read_text(encoding="utf-8") == every_table.filled_in()


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_stored_figures_are_those_of_the_packaged_policy(game):
    header, _ = read_policy(pretrained_path(envs.make(game).game_spec, 3))
    assert header.training == stored(game)["newest"]
    assert stored(game)["runs"]["exploit"]["settings"]["opponents"] == [results.NEWEST]


@pytest.mark.parametrize("game", envs.GAMES)
def test_plain_pretrained_is_version_2_where_version_3_does_not_hold_its_own(game):
    won = json.loads(every_table.FIGURES.read_text(encoding="utf-8"))[game]["against old"]
    expected = 3 if won["share"] >= won["fair"] else 2
    assert strongest_pretrained(envs.make(game).game_spec) == expected
    assert strongest_pretrained(envs.make(game, card_set="generated:5").game_spec) == 3


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize("budget", BUDGETS)
def test_the_figures_are_those_of_todays_presets(game, budget):
    run = stored(game)["runs"][budget]
    sweep, settings, _ = Request.of(run["command"], game, None, budget, {}).resolve()
    assert sweep.table(0).identity() == run["rules"]
    assert settings.model_dump() == run["settings"] | {"workers": 1}


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_stored_matches_are_possible_and_no_agent_is_as_weak_as_random(game):
    fair = 1 / envs.make(game).game_spec.num_players
    for agent, matches in stored(game)["matches"].items():
        for won in matches.values():
            assert 0 <= won["low"] <= won["share"] <= won["high"] <= 1 and won["fair"] == fair
        won = matches["random"]
        assert won["low"] < fair < won["high"] if agent == "random" else won["low"] > 0.7


@pytest.mark.parametrize(
    "agent", ["search:1000", "quick", "full", "pretrained,version=2", results.NEWEST]
)
def test_the_first_table_has_a_row_with_the_agents_share_in_each_game(agent):
    """Worked out here, as the page and the code that writes it could lack a figure together."""
    table = results.PAGES[0].read_text(encoding="utf-8").split("glance -->")[1].split("<!--")[0]
    rows = [line.strip("| ").split(" | ")[1:] for line in table.strip().splitlines()[2:]]
    shown = [[cell.strip("*").split()[0] for cell in row] for row in rows]
    matches = [stored(game)["matches"][agent]["heuristic"] for game in envs.GAMES]
    assert [f"{100 * won['share']:.1f}" for won in matches] in shown
    assert all(won["games"] >= 200 and won["high"] - won["low"] < 0.15 for won in matches)
