"""`--config`: settings from a TOML file."""

import shlex
from pathlib import Path

import pytest

from tests.tiny.game import GAME
from tests.training.networks import Plain, Remembering
from tests.training.own import Weighing
from tests.training.runs import logged_steps, train, weights_of
from vexzoo import agents, envs, training
from vexzoo.cli import main
from vexzoo.training.runs.configs import COMMANDS
from vexzoo.training.runs.plan import new_plans
from vexzoo.training.runs.record import read_record
from vexzoo.training.runs.request import Request
from vexzoo.training.settings import BUDGETS, LEARNERS, settings_class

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
    (plan,) = new_plans(Request.of(command, game, options, config, given), None, None, cores=False)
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
        ("algo = [1]", "algo takes a name"),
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


@pytest.mark.parametrize("game", [*envs.GAMES, GAME])
@pytest.mark.parametrize("algo", LEARNERS)
def test_the_budgets_serve_every_game_learner_and_command_and_quick_is_the_default(game, algo):
    for command in COMMANDS:
        bare, quick, full = (planned(command, each, game, algo=algo) for each in (None, *BUDGETS))
        assert bare.settings == quick.settings
        assert full.settings.steps > quick.settings.steps


@pytest.mark.parametrize(
    ("given", "learner", "reason"),
    [
        ({}, "lookahead", "strongest"),
        (
            {"network": Plain, "opponents": ["random", "search:4"], "legs": 3},
            "lookahead",
            "strongest",
        ),
        ({"sb3": {"n_epochs": 2}}, "lookahead", "strongest"),
        ({"network": "gru"}, "ppo", "a network with a memory"),
        ({"network": Remembering}, "ppo", "a network with a memory"),
        ({"opponents": [Weighing(1)]}, "ppo", "an opponent that may remember"),
        ({"opponents": "tests.training.own:Weighing"}, "ppo", "an opponent that may remember"),
        (
            {"opponents": Path(__file__).with_name("format_2") / "gru.safetensors"},
            "ppo",
            "remember",
        ),
        ({"ent_coef": 0.1}, "ppo", "ent_coef"),
        ({"sb3": {"target_kl": 0.1}}, "ppo", "target_kl"),
        ({"buffer_size": 100}, "dqn", "buffer_size"),
        ({"sb3": {"tau": 0.5}}, "dqn", "tau"),
    ],
)
def test_a_run_takes_the_strongest_learner_that_takes_its_settings(given, learner, reason):
    plan = planned("train", None, algo=None, **given)
    assert plan.settings.algo == learner
    assert reason in plan.reason


@pytest.mark.parametrize(
    ("command", "given", "problem"),
    [
        ("train", {"legs": 2, "ent_coef": 0.1}, "lookahead does not take ent_coef; ppo .* legs"),
        ("train", {"network": Plain, "pooled": 8}, "pooled would have no effect"),
        ("train", {"network": Plain, "logit_scale": 8}, "logit_scale would have no effect"),
        ("train", {"network": "mlp", "scorer": [8]}, "scorer would have no effect"),
        ("train", {"imitate_steps": 8}, "no effect without imitate"),
        ("train", {"magnet_steps": 8}, "no effect without magnet_coef"),
        ("selfplay", {"warmup_gamma": 0.5}, "no effect without a warmup"),
        ("selfplay", {"opponents_share": 0.2}, "no effect without opponents"),
        ("selfplay", {"self_share": 1, "opponents": "random"}, "no effect at self_share=1"),
    ],
)
def test_a_setting_without_an_effect_is_refused(command, given, problem):
    with pytest.raises(envs.InputError, match=problem):
        planned(command, None, **given)


@pytest.mark.parametrize(
    "words",
    [
        "train vudu",
        "selfplay hex_effects --algo dqn -o num_players=3",
        "exploit havic pretrained --network mlp",
    ],
)
def test_the_printed_config_gives_the_same_settings_and_trains_nothing(
    words, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main([*words.split(), "--config", "full", "--print-config"]) == 0
    assert not list(tmp_path.iterdir())
    Path("my.toml").write_text(printed := capsys.readouterr().out)
    assert "checkpoints = 12" in printed.splitlines()
    assert main([*words.partition(" -")[0].split(), "--config", "my.toml", "--print-config"]) == 0
    assert capsys.readouterr().out == printed


def test_the_help_opens_with_the_main_settings_and_shows_each_default(capsys):
    with pytest.raises(SystemExit):
        main(["selfplay", "--help"])
    first, rest = (
        " ".join(capsys.readouterr().out.split()).split("main settings:")[1].split("every learner:")
    )
    assert ["--workers N" in first, "--legs N" in first, "--legs N" in rest] == [True, False, True]
    assert "(default: 32; ppo: 16; dqn: 3)" in rest
    names = {name for algo in LEARNERS for name in settings_class("selfplay", algo).model_fields}
    assert all(f"--{name.replace('_', '-')} " in first + rest for name in names)


def test_a_run_with_a_shipped_set_resumes_from_any_folder(tmp_path, monkeypatch):
    (tmp_path / "my.toml").write_text('options = { card_set = "tall" }')
    train(tmp_path / "run", config=tmp_path / "my.toml")
    assert read_record(tmp_path / "run").card_set == "tall"
    assert agents.load(str(tmp_path / "run"), envs.make(GAME, card_set="tall"))
    with pytest.raises(envs.InputError, match="use card_set='tall'"):
        agents.load(str(tmp_path / "run"), envs.make(GAME))
    monkeypatch.chdir(tmp_path)
    Path("tall").write_text("a file that hides the shipped set")
    training.train(GAME, out="run", resume=True, steps=4096)
    assert logged_steps(Path("run"))[-1] >= 4096
