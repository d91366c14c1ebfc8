"""`--config`: settings from a TOML file."""

import shlex
from pathlib import Path

import pytest

from tests.tiny.game import GAME
from tests.training.runs import logged_steps, train, weights_of
from vexzoo import agents, envs, training
from vexzoo.cli import main
from vexzoo.training.runs.configs import COMMANDS, SHIPPED
from vexzoo.training.runs.plan import Request
from vexzoo.training.runs.record import read_record

CONFIG = """
# A comment.
steps = 1e3
num-envs = 32
context = [8]
checkpoints = 1
eval_games = 2
final_games = 2
ent_coef = 0.125
opponents = { random = 1, heuristic = 3 }
options = { num_players = 3, card_set = "set.toml" }

[selfplay]
num_envs = 16
self_share = 0.25
options = { reward = "win" }

[exploit]
imitate = "none"
final_ent_coef = "none"
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "set.toml").write_text('game = "tiny"\nhighest_card = 5\ncopies = 3\n')
    (tmp_path / "my.toml").write_text(CONFIG)
    return tmp_path / "my.toml"


def planned(command, config, game=GAME, options=None, **given):
    given |= {"opponents": ["random"]} if command == "exploit" else {}
    (plan,) = Request.of(command, game, options, config, given).new_plans(Path(), seeds=None)
    return plan


def test_a_commands_table_is_on_top_of_the_file_and_flags_are_on_top_of_both(config):
    settings = planned("train", config).settings
    assert (settings.steps, settings.num_envs, settings.context) == (1000, 32, [8])
    assert settings.opponents == ["random,weight=1", "heuristic,weight=3"]
    plan = planned("selfplay", config)
    assert (plan.settings.num_envs, plan.settings.self_share) == (16, 0.25)
    assert (plan.game_spec.num_players, plan.game_spec.options.reward) == (3, "win")
    plan = planned("selfplay", config, options={"num_players": 2}, num_envs=4)
    assert (plan.settings.num_envs, plan.game_spec.num_players) == (4, 2)
    assert plan.game_spec.num_actions == 5  # the set beside the config
    settings = planned("exploit", config).settings
    assert (settings.opponents, settings.imitate, settings.final_ent_coef) == (
        ["random"],
        None,
        None,
    )


def test_another_learner_skips_the_settings_that_only_the_configs_learner_has(config):
    assert planned("train", config, algo="dqn").settings.num_envs == 32


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_config_as_people_save_it_gives_the_same_settings(config, encoding, line_end):
    expected = planned("selfplay", config).settings
    config.write_bytes(CONFIG.replace(" = ", "\xa0= ").replace("\n", line_end).encode(encoding))
    assert planned("selfplay", config).settings == expected


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("step = 5", "did you mean 'steps'"),
        ("steps = 2.5", "steps: should be a valid integer"),
        ("steps = ", "not valid TOML"),
        ("num_envs = 2\nnum-envs = 3", "is there twice"),
        ("train = 3", "train must be a table"),
        ("options = 3", "options must be a table"),
        ("algo = [1]", "unknown algo"),
        ("opponents = 3", "opponents takes agents' descriptions"),
        ("self_share = 0.5", "unknown setting of train"),
    ],
)
def test_a_faulty_config_is_named(config, text, problem):
    config.write_text(text)
    with pytest.raises(envs.InputError, match=problem):
        planned("train", config)


@pytest.mark.usefixtures("no_pictures")
def test_a_run_from_a_config_repeats_by_its_stored_command_and_resumes(config, tmp_path):
    training.train(GAME, out=tmp_path / "a", config=config, seed=2)
    words = shlex.split(read_record(tmp_path / "a").command_line)[1:]
    assert main([*words, "--out", str(tmp_path / "b")]) == 0
    assert weights_of(tmp_path / "a") == weights_of(tmp_path / "b")
    assert main([*words, "--resume", str(tmp_path / "b"), "--steps", "1536"]) == 0
    assert read_record(tmp_path / "b").steps == 1536


def test_a_game_from_outside_has_no_shipped_config():
    with pytest.raises(envs.InputError, match="no quick config ships for tiny"):
        planned("train", "quick")


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_config_is_valid_for_each_command(game, name):
    for command in COMMANDS:
        assert planned(command, name, game).settings != planned(command, None, game).settings


def test_a_run_with_a_shipped_set_resumes_from_any_folder(tmp_path, monkeypatch):
    (tmp_path / "my.toml").write_text('options = { card_set = "tall" }')
    train(tmp_path / "run", config=tmp_path / "my.toml")
    assert read_record(tmp_path / "run").card_set == "tall"
    assert agents.load(str(tmp_path / "run"), envs.make(GAME, card_set="tall"))
    with pytest.raises(envs.InputError, match="that is card_set='tall'"):
        agents.load(str(tmp_path / "run"), envs.make(GAME))
    monkeypatch.chdir(tmp_path)
    Path("tall").write_text("a file that hides the shipped set")
    training.train(GAME, out="run", resume=True, steps=4096)
    assert logged_steps(Path("run"))[-1] >= 4096
