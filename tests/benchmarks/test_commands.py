import json

import pytest

from vexzoo.cli import main

QUICK = ["--games", "8", "--workers", "1"]
NOISY = "tests.agents.players:Noisy"


def test_the_table_shows_labels_as_they_are(capsys):
    assert main(["arena", "verflixxt", "heuristic,label=[red]:cat:", "random", *QUICK]) == 0
    table = capsys.readouterr().out
    assert table.count("[red]:cat:") == 3  # alone, as the table, and in the ratings
    assert "the fair share is 25.0%" in table


def test_json_is_all_that_is_printed_and_options_are_swept(capsys):
    options = ["-o", "num_players=2,3", "-o", "edition=base"]
    assert main(["arena", "verflixxt", NOISY, "random", *options, *QUICK, "--json"]) == 0
    settings = json.loads(capsys.readouterr().out)["settings"]
    assert [each["rules"]["options"]["num_players"] for each in settings] == [2, 3]
    assert {each["rules"]["options"]["edition"] for each in settings} == {"base"}


def test_a_shortened_benchmark_says_that_it_is_not_standard(capsys):
    assert main(["bench", "random", "--game", "verflixxt", "--deals", "1", "--workers", "1"]) == 0
    assert "NOT STANDARD" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["arena", "verflixt", "random", "random"], "did you mean 'verflixxt'"),
        (["arena", "verflixxt", "random", "random", "-o", "seed=3"], "unknown option"),
        (["arena", "verflixxt", "random", "random", "-o", "num_players=2,9"], "from 2 to 6"),
        (["arena", "verflixxt", "random", "random", "--out", __file__], "test_commands.py"),
        (["bench", "random", "--deals", "0"], "deals must be"),
        (["bench", "random", "--ray", "--workers", "2"], "Ray sets its own"),
    ],
)
def test_bad_input_gets_one_line(capsys, words, problem):
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert problem in line
