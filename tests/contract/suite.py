"""The games that the contract suite runs on here."""

import os

import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.registry import find_game

# VEXZOO_TEST_GAMES=havic,tiny runs the suite on those games alone.
NAMES = os.environ.get("VEXZOO_TEST_GAMES", ",".join([*envs.GAMES, "tiny"])).split(",")


def game_named(name):
    return TINY if name == "tiny" else find_game(name)


GAMES = [game_named(name) for name in NAMES]

every_game = pytest.mark.parametrize("game", GAMES, ids=NAMES)
