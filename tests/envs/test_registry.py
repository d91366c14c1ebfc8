"""Games from outside: how they are named, found, stored and sent to other processes."""

import importlib
import pickle
import sys
from dataclasses import replace

import pettingzoo
import pytest

from tests.tiny.game import GAME as TINY
from tests.tiny.game import WITHOUT_HEURISTIC
from vexzoo import agents, envs
from vexzoo.cli import main
from vexzoo.envs import registry
from vexzoo.envs.authoring import GameSet

MODULE = """
from dataclasses import replace
from tests.tiny import game
GAME = replace(game.GAME, title="Mine", id_version={id_version})
"""


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    monkeypatch.setattr(registry, "_listeners", [registry._register_with_pettingzoo])
    before = set(pettingzoo.aec_registry)
    yield
    for added in set(pettingzoo.aec_registry) - before:
        del pettingzoo.aec_registry[added]


@pytest.fixture
def my_module(tmp_path, monkeypatch):
    """A game in the working folder, which is not on the path."""
    path = tmp_path / "my_game.py"
    path.write_text(MODULE.format(id_version=0))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    yield path
    sys.modules.pop("my_game", None)


def install(folder, monkeypatch, *lines):
    info = folder / "my_game-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my_game\nVersion: 1\n")
    (info / "entry_points.txt").write_text("\n".join(["[vexzoo.games]", *lines]))
    monkeypatch.syspath_prepend(folder)
    registry._register_installed_games()


def test_a_registered_game_has_a_name_and_an_env_id():
    envs.register("bids", "tests.tiny.game:GAME")
    envs.register("bids", TINY)  # the same game again changes nothing
    assert (
        envs.registered_games()[:4] == envs.GAMES == ("verflixxt", "hex_effects", "havic", "vudu")
    )
    assert envs.registered_games()[-1] == "bids"
    assert envs.make("bids").game_spec.game is TINY
    assert pettingzoo.make("aec", "vexzoo/bids-v0", num_players=3).game_spec.num_players == 3


def test_listeners_hear_of_earlier_and_later_games():
    heard = {}
    registry.for_each_game(heard.__setitem__)
    envs.register("bids", replace(TINY, id_version=2))
    assert (heard["havic"], heard["bids"]) == ("vexzoo/havic-v0", "vexzoo/bids-v2")


def test_an_installed_game_is_imported_when_it_is_needed(my_module, monkeypatch, capsys):
    with pytest.warns(UserWarning, match="ignores the installed game havic: the name havic is"):
        install(my_module.parent, monkeypatch, "mine = my_game:GAME", "havic = my_game:GAME")
    assert "vexzoo/mine-v0" in pettingzoo.aec_registry and "my_game" not in sys.modules
    assert main(["games", "mine"]) == 0
    assert "tiny: Mine" in capsys.readouterr().out
    assert registry.find_game("havic").is_built_in


def test_an_env_id_never_names_another_layout(my_module, monkeypatch):
    my_module.write_text(MODULE.format(id_version=3))
    install(my_module.parent, monkeypatch, "mine-v3 = my_game:GAME", "old = my_game:GAME")
    assert pettingzoo.make("aec", "vexzoo/mine-v3").metadata["name"] == "tiny_v3"
    with pytest.raises(envs.InputError, match="register it as old-v3"):
        pettingzoo.make("aec", "vexzoo/old-v0")


def test_a_stored_file_imports_nothing_that_its_user_did_not_name(my_module):
    rules = envs.make("my_game:GAME").game_spec.identity()
    assert (rules["game"], rules["import_path"]) == ("tiny", "my_game:GAME")
    assert registry.find_stored_game(rules) is sys.modules.pop("my_game").GAME
    for hostile in (rules, rules | {"game": "havic"}):
        with pytest.raises(envs.InputError, match="name it with --game my_game:GAME"):
            registry.find_stored_game(hostile)
    with pytest.raises(envs.InputError, match="unknown game 'my_game:GAME'"):
        registry.find_stored_game({"game": "my_game:GAME"})
    assert "my_game" not in sys.modules
    envs.register("another_name", "my_game:GAME")
    assert registry.find_stored_game(rules).title == "Mine"
    assert registry.find_stored_game(rules | {"import_path": "my_game.moved:GAME"}).title == "Mine"


@pytest.mark.parametrize("name", envs.GAMES)
def test_a_built_in_game_is_stored_by_its_name_alone(name):
    game_spec = registry.make_game_spec(f"vexzoo.envs.{name}.game:GAME")
    assert list(game_spec.identity()) == ["game", "version", "options", "set_hash"]
    assert registry.find_stored_game(game_spec.identity()) is registry.find_game(name)
    assert registry.typed_name(game_spec.game) == name
    assert game_spec.game.rules_page.is_file()


def test_a_pickle_finds_its_game_without_the_registry(my_module):
    stored = pickle.dumps(registry.make_game_spec("my_game:GAME", num_players=3))
    del sys.modules["my_game"]
    assert pickle.loads(stored).game is importlib.import_module("my_game").GAME
    assert pickle.loads(pickle.dumps(WITHOUT_HEURISTIC)) is WITHOUT_HEURISTIC
    with pytest.raises(envs.InputError, match="make it in a module"):
        pickle.dumps(replace(TINY))


def test_a_game_need_not_have_a_heuristic():
    assert TINY.has_heuristic and not WITHOUT_HEURISTIC.has_heuristic
    agents.load("heuristic", envs.make(TINY))
    with pytest.raises(envs.InputError, match="tiny has no heuristic"):
        agents.load("heuristic", envs.make(WITHOUT_HEURISTIC))
    # Its search plays at random, and must not get the heuristic of its twin.
    with pytest.raises(envs.InputError, match="give this game a subclass"):
        agents.load("search:4", envs.make(WITHOUT_HEURISTIC))


def test_two_games_with_other_rules_cannot_share_a_state_record():
    with pytest.raises(envs.InputError, match=r"has another redeal\(\) already"):
        replace(TINY, redeal=TINY.score)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: envs.register("havic", TINY), "the name havic is taken"),
        (lambda: envs.register("../up", TINY), "a game's name is"),
        (lambda: envs.register(None, TINY), "a game's name is"),
        (lambda: envs.register("bids", "tests.tiny.game"), "register takes a Game or a path"),
        (lambda: envs.make("nowhere.at_all:GAME"), "cannot import the game nowhere.at_all:GAME"),
        (lambda: envs.make("tests.tiny.game:NONE"), "AttributeError"),
        (lambda: envs.make("tests.tiny.state:State"), "is not a vexzoo Game"),
        (lambda: envs.make(["havic"]), "unknown game"),
        (lambda: replace(TINY, name="a/b"), "a game's name is"),
    ],
)
def test_bad_names_are_refused(call, problem, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(envs.InputError, match=problem):
        call()


def test_a_module_that_exits_is_refused(my_module):
    my_module.write_text("raise SystemExit(0)")
    with pytest.raises(envs.InputError, match="SystemExit"):
        envs.make("my_game:GAME")


def test_a_faulty_game_does_not_hide_the_others(capsys):
    envs.register("broken", "nowhere.at_all:GAME")
    assert main(["games"]) == 0
    listed, complaint = capsys.readouterr()
    assert "vexzoo/vudu-v0" in listed and "broken is left out: cannot import" in complaint


def test_a_game_need_not_have_sets(tmp_path):
    game = replace(TINY, card_set=GameSet, default_set=None, shipped_sets={})
    with pytest.raises(envs.InputError, match="tiny has no sets"):
        envs.export_set(game, tmp_path / "set.toml")
    with pytest.raises(envs.InputError, match="tiny has no sets"):
        envs.check_set(game, TINY.default_set)


def test_checking_a_set_has_limits():
    with pytest.raises(envs.InputError, match="games must be"):
        envs.check_set(TINY, TINY.default_set, games=10**7)
    with pytest.raises(envs.InputError, match="the set"):
        envs.check_set(TINY, None)
