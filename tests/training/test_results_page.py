import json

import pytest

from docs import results
from vexzoo import envs
from vexzoo.agents.policy.agent import pretrained_path, read_policy


def test_the_page_shows_the_stored_figures():
    assert results.PAGE.read_text(encoding="utf-8") == results.filled_in()


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_stored_run_is_the_one_that_made_the_packaged_policy(game):
    stored = json.loads((results.PAGE.parent / "results" / f"{game}.json").read_text())
    (run,) = stored["runs"]["pretrained"]
    header, _ = read_policy(pretrained_path(envs.make(game).game_spec))
    assert header.rules == run["rules"]
    assert all(header.training[key] == run[key] for key in ("command_line", "steps", "settings"))
