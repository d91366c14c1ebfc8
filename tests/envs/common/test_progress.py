import time

import pytest

from vexzoo.envs.common.progress import ProgressBar


@pytest.fixture(autouse=True)
def no_forced_terminal(monkeypatch):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def test_without_a_terminal_it_prints_changes_and_a_line_now_and_then(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    with ProgressBar(True, "games") as bar:
        bar.report("games", 1000, 4000)
        now = 31
        bar.report("games", 2000, 4000)
        bar.report("games", 3000, 4000)
        bar.report("last games", 3000, 4000)
        bar.report("rating", 0, 0)
        bar.say("rated")
    assert capsys.readouterr() == (
        "",
        " 50% games (2,000 of 4,000, 0:01:02 left)\n"
        " 75% last games (3,000 of 4,000, 0:00:16 left)\n  0% rating\nrated\n",
    )


def test_on_a_terminal_it_draws_users_text_as_it_is(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with ProgressBar(True) as bar:
        bar.report("[/mine]", 1, 4)
    drawn = capsys.readouterr().err
    assert "[/mine]" in drawn and "1/4" in drawn


def test_it_is_silent_unless_shown(capsys):
    with ProgressBar(False) as bar:
        bar.report("games", 1, 2)
        bar.say("rated")
    assert capsys.readouterr() == ("", "")
