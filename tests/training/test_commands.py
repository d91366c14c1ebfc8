import json
import shlex

import pytest

from tests.training.runs import weights_of
from vexzoo.cli import main
from vexzoo.training.runs.record import read_record

pytestmark = pytest.mark.usefixtures("no_pictures")

SMALL = shlex.split(
    "--workers 1 --steps 2e2 --num-envs 16 --n-steps 4 --context 8 --scorer 8 --checkpoints 1 "
    "--eval-games 2 --final-games 8 -o num_players=2"
)


def test_train_ends_with_a_table_and_its_stored_command_makes_the_same_policy(tmp_path, capsys):
    flags = ["--opponents", "heuristic,weight=3", "random", "--sb3", "target_kl=0.5"]
    flags += ["--imitate", "random", "--imitate-steps", "100", "--final-ent-coef", "0"]
    assert main(["train", "verflixxt", *SMALL, *flags, "--out", str(tmp_path / "a")]) == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("warm start: random", "95%", "heuristic", "50.0%"))
    words = shlex.split(read_record(tmp_path / "a").command_line)[1:]
    assert main([*words, "--out", str(tmp_path / "b")]) == 0
    assert weights_of(tmp_path / "a") == weights_of(tmp_path / "b")


def test_selfplay_prints_only_json_and_resumes(tmp_path, capsys):
    flags = ["--rating-games", "2", "--json", "--out", str(tmp_path)]
    assert main(["selfplay", "verflixxt", *SMALL, *flags]) == 0
    first = json.loads(capsys.readouterr().out)
    assert main(["selfplay", "verflixxt", "--resume", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == first


def test_exploit_reports_the_gain(tmp_path, capsys):
    flags = ["--imitate", "none", "--simulations", "4", "--out", str(tmp_path)]
    assert main(["exploit", "verflixxt", "random", *SMALL, *flags]) == 0
    (result,) = read_record(tmp_path).results
    printed = capsys.readouterr().out
    assert f"{100 * (result.share - 0.5):+.1f} (" in printed
    assert "warm start" not in printed
    assert "search:4" in printed


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("train verflixt", "did you mean 'verflixxt'"),
        ("train verflixxt --steps many", "steps: should be a valid integer"),
        ("train verflixxt --sb3 verbose", "NAME=VALUE"),
        ("train verflixxt --workers 1 --sb3 target_kl=abc", "target_kl should be a valid number"),
        ("train verflixxt --opponents random,weight=much", "the weight of 'random'"),
        ("train verflixxt --config nothing.toml", "cannot read the config"),
        ("train verflixxt --resume a --out b", "different folders"),
        ("train verflixxt --out file/run", "file"),
        ("exploit verflixxt nobody", "unknown agent"),
    ],
)
def test_bad_input_gets_one_line(words, problem, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert main(words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert problem in line
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
