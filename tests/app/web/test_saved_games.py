"""No game is lost: the real command, played in a browser and stopped with Ctrl+C."""

import contextlib
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.app.positions import WINNING_MOVE
from tests.app.web.browsing import NEEDS_BROWSER, click, opened, page_at, play_first_move
from vexzoo import envs
from vexzoo.cli import main
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting

pytestmark = [*NEEDS_BROWSER, pytest.mark.slow]

QUICK = ["--opponents=heuristic", "--hints=heuristic"]


@pytest.fixture(autouse=True)
def games(monkeypatch, tmp_path):
    monkeypatch.setenv("VEXZOO_GAMES_DIR", str(tmp_path / "my games"))
    return tmp_path / "my games"


@contextlib.contextmanager
def command(browser, *words):
    """The page of `vexzoo WORDS`. Afterwards, its `last_line` is what Ctrl+C made it print."""
    # A test run in the background would pass on that it ignores Ctrl+C.
    start = (
        "import signal, vexzoo.cli; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); vexzoo.cli.main()"
    )
    typed = [sys.executable, "-c", start, *words, "--port=0", "--no-browser"]
    with subprocess.Popen(typed, stdout=subprocess.PIPE, text=True) as process:
        try:
            with page_at(browser, re.search(r"http\S+", process.stdout.readline())[0]) as page:
                yield page
        finally:
            process.send_signal(signal.SIGINT)
        page.last_line = process.stdout.read().rstrip().rpartition("\n")[2]


def steps_shown(page):
    return int(page.inner_text("#counter").split()[-1])


def test_a_second_command_with_the_same_out_is_refused(browser, capsys, tmp_path):
    out = tmp_path / "game.json"
    words = ["play", "verflixxt", *QUICK, f"--out={out}"]
    with command(browser, *words) as page:
        assert main([*words, "--terminal"]) == 2  # though there is no file yet
        play_first_move(page)
        assert main([*words, "--terminal", "--overwrite"]) == 2
        assert main([*words, "--terminal", f"--resume={out}"]) == 2
        assert capsys.readouterr().err.count(f"another table saves its game in {out}") == 3
        assert page.inner_text("#note") == f"Saved to {out}"
        assert len(envs.load_replay(out)) == steps_shown(page)
    assert Sitting.resume(envs.load_replay(out), out=out, overwrite=True).legal


def test_a_new_game_does_not_replace_a_resumed_one_that_the_agents_ended(browser, tmp_path):
    env, out = envs.make("verflixxt"), tmp_path / "k.json"
    env.reset(0, {"position": WINNING_MOVE[1]})
    replace(env.replay(), agents=["human", *["heuristic"] * 3]).save(out)
    with command(browser, "play", f"--resume={out}", f"--out={out}", "--seat=1", *QUICK) as page:
        assert page.inner_text("#status").startswith("Game over")
        click(page, "#deal")
        play_first_move(page)
        assert page.inner_text("#note") == f"Saved to {tmp_path / 'k-2.json'}"
    kept = envs.load_replay(out)
    assert kept.position == env.position() and kept.results["scores"][:2] == [3, 1]


def test_without_out_the_game_is_kept_and_ctrl_c_prints_how_to_go_on(browser, games):
    with command(browser, "play", "verflixxt", *QUICK) as page:
        play_first_move(page)
        (saved,) = games.glob("*.json")
        assert page.inner_text("#note") == f"Saved to {saved}"
        picture, steps = page.get_attribute("#picture", "src"), steps_shown(page)
    with command(browser, *shlex.split(page.last_line)[1:]) as page:
        assert page.get_attribute("#picture", "src") == picture
        play_first_move(page)
    assert list(games.glob("*.json")) == [saved] and len(envs.load_replay(saved)) > steps

    earlier = saved.read_bytes()
    with command(browser, "play", f"--resume={saved}") as page:
        play_first_move(page)
        steps = steps_shown(page)
    assert saved.read_bytes() == earlier
    assert len(envs.load_replay(shlex.split(page.last_line)[3])) == steps


def test_a_failed_save_is_not_called_saved_and_closing_rescues_the_game(browser, games, tmp_path):
    out = tmp_path / "stick" / "game.json"
    sitting = Sitting(make_game_spec("verflixxt"), 0, ["heuristic"], ["random"], seed=1, out=out)
    with opened(browser, sitting) as page:
        play_first_move(page)
        assert page.inner_text("#note") == f"Saved to {out}"
        out.parent.rename(tmp_path / "pulled out")
        out.parent.touch()
        play_first_move(page)
        assert "Cannot save the replay" in page.inner_text("#message")
        assert page.text_content("#note") == ""
    message = sitting.close()
    (rescued,) = games.glob("*.json")
    assert str(rescued) in message and len(envs.load_replay(rescued)) == sitting.steps
