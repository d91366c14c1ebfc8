import sys

import pytest

from tests.agents.players import Lowest
from tests.tiny.game import GAME
from vexzoo import agents, envs
from vexzoo.agents.loading import Description

MODULE = """
class Mine:
    def __init__(self, depth=1, path="", widths=(), seed=None):
        self.settings = depth, path, widths, seed

    def act(self, view):
        return view.action_mask.argmax(axis=1)

class Idle:
    pass
"""


@pytest.fixture
def env():
    env = envs.make(GAME)
    env.reset(seed=0)
    return env


@pytest.fixture
def own_project(tmp_path, monkeypatch):
    (tmp_path / "my_module.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    yield
    sys.modules.pop("my_module", None)


def test_a_class_is_found_from_the_working_folder_with_its_settings(env, own_project):
    bot = agents.load("my_module:Mine,depth=3,path=a b.pt,widths=[1,2],label=mine, v2", env, seed=7)
    assert bot.label == "mine, v2"
    assert bot.player.settings == (3, "a b.pt", [1, 2], 7)
    assert env.observe(env.agent_selection)["action_mask"][bot.act(env)]


def test_a_seed_in_the_description_wins(env, own_project):
    assert agents.load("my_module:Mine,seed=1", env, seed=7).player.settings[3] == 1


def test_a_label_stays_text_and_a_path_stays_whole(tmp_path):
    assert Description.parse("random,label==1+1").label == "=1+1"
    assert Description.parse("random,label=007").label == "007"
    (tmp_path / "lr=1,gamma=2").mkdir()
    assert Description.parse(str(tmp_path / "lr=1,gamma=2")).settings == {}


def test_an_object_is_named_by_its_label_or_its_class(env):
    player = Lowest()
    assert agents.load(player, env).label == "Lowest"
    player.label = "low"
    assert agents.load(player, env).label == "low"


def test_a_loaded_agent_is_for_its_own_rules(env):
    bot = agents.load("heuristic", env)
    assert agents.load(bot, envs.make_batch(GAME, 2, reward="shaped")) is bot
    with pytest.raises(envs.InputError, match="num_players=2, not 3"):
        agents.load(bot, envs.make(GAME, num_players=3))


@pytest.mark.parametrize(
    ("agent", "problem"),
    [
        ("heurstic", "did you mean 'heuristic'"),
        ("search", "as in search:500"),
        ("search:0", "at least 1"),
        ("search:10000000", "at most 1,000,000"),
        ("search:10,turn=2", "did you mean 'turns'"),
        ("search:10,turns=1.5", "whole number"),
        ("search:10,caution=high", "caution must be a number"),
        ("random,depth=2", "unknown setting of random"),
        ("no_module:Mine", "No module named 'no_module'"),
        ("my_module:Yours", "no attribute 'Yours'"),
        ("my_module:Mine,width=1", "unexpected keyword argument 'width'"),
        ("my_module:Idle", "no method act"),
        (Lowest, "not the class"),
        (3, "has a method act"),
    ],
)
def test_a_bad_description_says_what_is_wrong(env, own_project, agent, problem):
    with pytest.raises(envs.InputError, match=problem):
        agents.load(agent, env)
