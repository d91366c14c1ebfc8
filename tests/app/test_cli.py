"""The command in other people's shells."""

import io
import os
import subprocess
import sys

import pytest

from tests.pages import ROOT, shrunk
from vexzoo import cli, envs

TINY = "tests.tiny.game:GAME"
STORED = "tests/release/0.2.0"
# For each command: its arguments, and something that it must print.
EXAMPLES = {
    "games": ("havic", "floats per observation"),
    "train": (f"{TINY} --algo dqn --seeds 2 --out OUT", "2 seeds of"),
    "selfplay": (f"{TINY} --algo ppo --out OUT", "95% interval"),
    "exploit": (f"{TINY} heuristic --out OUT", "95% interval"),
    "arena": (f"{TINY} heuristic random", "fair share"),
    "bench": ("random --game verflixxt", "NOT STANDARD"),
    "compare": (f"{STORED}/runs/ppo {STORED}/runs/dqn", "minus"),
    "replay": (f"{STORED}/replays/havic.json", "player_0"),
    "play": (f"{TINY} --terminal", "Your move"),
    "speed": (TINY, "connect_four_v3"),
}
NEED_TORCH = ("train", "selfplay", "exploit", "speed")


@pytest.mark.parametrize(
    "command",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in NEED_TORCH)) for name in cli.COMMANDS],
)
def test_each_command_works_in_a_process_of_its_own(command, tmp_path):
    """Here no other test has imported what the command forgot to."""
    arguments, expected = EXAMPLES[command]
    words = [str(tmp_path) if word == "OUT" else word for word in arguments.split()]
    typed = [sys.executable, "-m", "vexzoo", *shrunk([command, *words])]
    done = subprocess.run(typed, cwd=ROOT, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "cp932"])
def test_an_output_that_lacks_our_characters_stops_no_command(encoding, tmp_path, monkeypatch):
    env = envs.make("vudu")
    env.reset(seed=0)
    env.save_replay(tmp_path / "game.json")
    for words in (
        ["games"],
        ["replay", str(tmp_path / "game.json")],
        ["arena", TINY, "random,label=Zoë語", "heuristic", "--games", "8", "--workers", "1"],
    ):
        monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), encoding))
        assert cli.main(words) == 0
        assert output.buffer.getvalue().decode(encoding)


def test_a_closed_pipe_is_no_success():
    program = (
        "from vexzoo import cli; from vexzoo.commands import games;"
        "games.run = lambda _: print('the first of many lines', flush=True);"
        "raise SystemExit(cli.main(['games']))"
    )
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-c", program], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
