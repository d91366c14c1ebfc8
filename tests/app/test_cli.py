"""The command in other people's shells."""

import io
import os
import subprocess
import sys

import pytest

from vexzoo import cli, envs

TINY = "tests.tiny.game:GAME"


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
