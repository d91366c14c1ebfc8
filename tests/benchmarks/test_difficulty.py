"""The script behind docs/difficulty.md: its measures, and that its stored figures are current."""

import numpy as np
import pytest

from benchmarks.studies import difficulty
from tests.envs.tables import table_at
from tests.tiny.game import GAME
from vexzoo.agents.search.agent import SearchAgent
from vexzoo.envs.registry import make_game_spec


def test_the_page_shows_the_stored_figures():
    assert difficulty.PAGE.read_text(encoding="utf-8") == difficulty.filled_in()


def test_the_figures_are_for_todays_rules_and_cards():
    for part, figures in difficulty.read_figures().items():
        setting = difficulty.SETTINGS[part.partition("-")[0]]
        make_game_spec(setting.game, **setting.options).require_rules(figures["rules"], part)


@pytest.mark.parametrize(("chance", "explained"), [(0.5, 0.0), (0.9, 0.64), (1.0, 1.0)])
def test_the_deals_share_of_a_known_model(chance, explained):
    # A deal favours either seat with that chance, so it explains (2 × chance − 1)² of the variance.
    rng = np.random.default_rng(0)
    won = rng.random((20_000, 4)) < rng.choice([chance, 1 - chance], (20_000, 1))
    share, _ = difficulty.deal_share(np.stack([won, ~won], axis=2).astype(float))
    assert share == pytest.approx(explained, abs=0.02)


def test_only_the_all_seeing_search_depends_on_the_other_hand():
    def values(kind, hand):
        env = table_at(GAME, {"points": [0, 0], "hands": [["2", "3"], hand]})
        return kind(env.game_spec, "", 0, 50).evaluate(env).values.tolist()

    weak, strong = ["1", "1"], ["4", "4"]
    assert values(SearchAgent, weak) == values(SearchAgent, strong)
    assert (
        values(difficulty.AllSeeingSearch, weak),
        values(difficulty.AllSeeingSearch, strong),
    ) == (
        [1.0],
        [0.0],
    )
