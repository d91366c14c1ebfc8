"""Sets that come with a game, by name."""

import json
import tomllib
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import pytest

from tests.lowest_versions import ROOT
from tests.tiny.game import GAME
from vexzoo import benchmarks, envs
from vexzoo.cli import main
from vexzoo.envs.registry import find_game

TALL = GAME.shipped_sets["tall"]
NAMED = "tests.tiny.game:GAME"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def highest_card(card_set):
    return envs.make(GAME, card_set=card_set).game_spec.cards.highest_card


def hide_the_shipped_set():
    Path("tall").write_text('game = "tiny"\nhighest_card = 8\ncopies = 3\n')


def test_a_name_picks_a_shipped_set_however_it_is_spelt():
    assert [highest_card(name) for name in (None, "default", "tall", " Tall")] == [4, 4, 6, 6]


def test_a_file_of_that_name_comes_first_and_a_folder_does_not():
    Path("default").mkdir()
    hide_the_shipped_set()
    assert (highest_card("tall"), highest_card("default")) == (8, 4)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(envs.InputError, match=r"did you mean 'tall'.*default, tall, or the path"):
        highest_card("tal")


@pytest.mark.parametrize("name", ["Default", "a/b", "", 1])
def test_a_game_cannot_ship_a_set_under_a_bad_name(name):
    with pytest.raises(envs.InputError, match="set"):
        replace(GAME, shipped_sets={name: TALL})


def test_the_command_lists_exports_and_checks_them(capsys):
    assert main(["games", NAMED]) == 0
    assert "sets: default, tall" in capsys.readouterr().out
    assert main(["games", NAMED, "--export-set", "mine.toml", "-o", "card_set=tall"]) == 0
    assert Path("mine.toml").read_bytes() == TALL.read_bytes()
    assert main(["games", NAMED, "--check-set", "tall"]) == 0


def test_a_replay_finds_its_shipped_set_even_behind_a_file():
    env = envs.make(GAME, card_set="tall")
    env.reset(seed=0)
    env.replay().save("game.json")
    assert json.loads(Path("game.json").read_text())["card_set"] == "tall"
    assert envs.load_replay("game.json", game=GAME).game_spec.set_name == "tall"
    hide_the_shipped_set()
    assert envs.load_replay("game.json", game=GAME).game_spec.set_name == "tall"


def test_a_position_for_a_shipped_set_says_which():
    env = envs.make(GAME, card_set="tall")
    env.reset(seed=0)
    with pytest.raises(envs.InputError, match="use card_set='tall'"):
        envs.make(GAME).reset(options={"position": env.position()})


def test_an_arena_sweeps_them():
    sweep = {"card_set": ["default", "tall"]}
    results = benchmarks.arena(GAME, ["random", "heuristic"], games=2, workers=1, sweep=sweep)
    assert [each["rules"]["set_hash"] for each in results["settings"]] == [
        envs.describe_game(GAME, card_set=path)["set_hash"] for path in (None, TALL)
    ]


@pytest.mark.parametrize("name", envs.GAMES)
def test_every_shipped_set_goes_into_the_wheel_and_the_contract_suite(name):
    game = find_game(name)
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    for path in game.sets.values():
        assert path.resolve().parent == ROOT / "envs" / name
        assert any(fnmatch(path.name, pattern) for pattern in setuptools["package-data"]["*"])
    assert set(game.shipped_sets) <= {options.get("card_set") for options in game.variants}


def test_only_other_cards_are_called_so_in_the_rules():
    assert envs.rules_text("havic", card_set="default") == envs.rules_text("havic")
