"""The soak test works, and can fail."""

import pytest

from tests.soak.playing import soak
from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.core.engine.state_batch import StateBatch


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_short_soak_passes(game):
    assert soak(game, {}, 50_000, seed=0)["steps"] >= 50_000


@pytest.mark.parametrize("game", [TINY, "verflixxt", "hex_effects", "havic", "vudu"], ids=str)
def test_a_card_from_nowhere_is_caught(game, monkeypatch):
    play = StateBatch.play

    def play_and_add_a_card(games, *arguments):
        play(games, *arguments)
        monkeypatch.undo()
        state = games.states[3]
        if game == "havic":
            state.sides[0].hospital[0] += 1
        else:
            (state.artifacts if game == "vudu" else state).discards[0] += 1

    monkeypatch.setattr(StateBatch, "play", play_and_add_a_card)
    with pytest.raises(AssertionError, match="pieces came or went"):
        soak(game, {}, 1, seed=0)
