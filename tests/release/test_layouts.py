"""Each env id keeps the actions and observations that it had in every release."""

import json

import pytest

from tests.release.layouts import layout_of
from vexzoo import envs


@pytest.mark.parametrize("game", envs.GAMES)
def test_layouts_and_observations_are_the_same_at_every_player_count_and_edition(release, game):
    stored = json.loads((release / "interface" / "layouts.json").read_text(encoding="utf-8"))
    variants = [each for each in stored if each["game"] == game]
    assert variants
    for each in variants:
        assert layout_of(game, each["options"]) == each["layout"], each["options"]
