import json
import subprocess
import sys

import pytest

from vexzoo import envs
from vexzoo.cli import main


def test_all_games_are_listed_with_their_real_sizes(capsys):
    assert main(["games", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert [facts["name"] for facts in listed] == list(envs.GAMES)
    for facts in listed:
        env = envs.make(facts["name"])
        assert facts["actions"] == env.action_space("player_0").n
        assert (facts["observation"],) == env.observation_space("player_0")["observation"].shape
        assert all(option["meaning"] for option in facts["options"].values())


def test_options_change_the_sizes(capsys):
    assert main(["games", "verflixxt", "-o", "edition=base", "-o", "num_players=5"]) == 0
    assert "10 actions" in capsys.readouterr().out  # two pawns and eight guards


@pytest.mark.parametrize("game", envs.GAMES)
def test_an_exported_set_checks_and_is_never_overwritten(game, tmp_path, capsys):
    path = tmp_path / "my set.toml"
    assert main(["games", game, "--export-set", str(path)]) == 0
    capsys.readouterr()
    assert main(["games", game, "--check-set", str(path), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["set_hash"] == envs.describe_game(game)["set_hash"]
    assert sum(report["endings"].values()) == 200 and report["does_not_fit"] == []
    path.write_text("my work")
    assert main(["games", game, "--export-set", str(path)]) == 2
    assert path.read_text() == "my work"


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["games", "vudoo"], "did you mean 'vudu'"),
        (["games", "havic", "-o", "reward"], "NAME=VALUE"),
        (["games", "havic", "-o", "game=1"], "unknown option of havic 'game'"),
        (["games", "havic", "--check-set", "s.toml", "-o", "seed=1"], "unknown option of havic"),
        (["play", "havic", "-o", "game=1"], "unknown option of havic 'game'"),
        (["games", "--check-set", "x.toml"], "name a game"),
        (["games", "havic", "--export-set", f"{__file__}/x.toml"], "x.toml"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(words, problem, capsys):
    assert main(words) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.count("\n") == 1 and problem in err


def test_a_misspelt_command_gets_one_line_too():
    done = subprocess.run([sys.executable, "-m", "vexzoo", "trian"], capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "'train'" in done.stderr


def test_ctrl_c_during_start_up_gets_one_line_whatever_a_library_makes_of_it():
    program = """
import signal, sys
class Library:
    def find_spec(self, name, *_):
        if name == "numpy":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as from a compiled module") from None
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
sys.meta_path.insert(0, Library())
from vexzoo.cli import main
sys.exit(main(["games"]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "vexzoo: interrupted\n")
