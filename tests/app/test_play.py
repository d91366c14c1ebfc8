import io
import itertools
import json

import pytest

from vexzoo import envs
from vexzoo.cli import main
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting
from vexzoo.web.sitting import default_agent

AGENTS = ["--opponents", "heuristic", "--hints", "heuristic"]


class Broken:
    def act(self, view):
        raise RuntimeError("no idea")


def play(monkeypatch, typed, *words):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
    return main(["play", *words, "--terminal", "--seed=3"])


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_game_is_played_to_its_end_in_the_terminal(game, monkeypatch, capsys, tmp_path):
    out = tmp_path / "game.json"
    typed = itertools.repeat(1, 2000)
    assert play(monkeypatch, typed, game, *AGENTS, "--seat=1", f"--out={out}") == 0
    printed, replay = capsys.readouterr().out, envs.load_replay(out)
    assert replay.seed == 3 and replay.results["ending"] != "truncated"
    assert f"player_1 (human): {replay.results['scores'][1]:g}" in printed
    seen, secret = replay.story("player_1"), replay.story()
    assert set(seen) <= set(printed.splitlines())
    assert (hidden := set(secret) - set(seen)) and not hidden & set(printed.splitlines())


def test_bad_answers_and_hints_change_nothing_and_quitting_keeps_the_replay(
    monkeypatch, capsys, tmp_path
):
    flags = ["verflixxt", *AGENTS, "--out"]
    play(monkeypatch, ["0", "", "99", "²", "h", "1", "q", "1"], *flags, str(tmp_path / "a.json"))
    printed = capsys.readouterr().out
    assert printed.count("is not a move") == 4 and "heuristic would play:" in printed
    assert play(monkeypatch, ["1"], *flags, str(tmp_path / "b.json")) == 0
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()


def test_a_game_can_start_from_a_position_written_by_hand(monkeypatch, capsys, tmp_path):
    position = {"course": ["+3", "-1"], "seats": [{"pawns": [1, 2, 2]}, {"pawns": [0, 0, 0]}]}
    (path := tmp_path / "position.json").write_text(json.dumps(position | {"value": 4}))
    options = ["-o", "edition=base", "-o", "num_players=2"]
    assert play(monkeypatch, [], "verflixxt", *options, f"--position={path}") == 0
    assert "1. move pawn 0a from tile 1 (+3) to the finish" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--seat=4"], "there is no seat 4"),
        (["--opponents", "random", "random"], "one for each, not 2"),
        (["--opponents", "clever"], "unknown agent 'clever'"),
        (["--hints", "clever"], "unknown agent 'clever'"),
        (["--position=missing.json"], "cannot read the position"),
        (["--opponents", f"{__name__}:Broken"], "raised RuntimeError: no idea"),
    ],
)
def test_bad_input_gets_one_line(monkeypatch, capsys, flags, problem):
    assert play(monkeypatch, ["1"] * 9, "verflixxt", *flags) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert problem in line


def test_the_default_agent_is_pretrained_only_where_it_fits(monkeypatch):
    assert default_agent(make_game_spec("verflixxt", edition="base", num_players=5)) == "heuristic"
    monkeypatch.setattr("vexzoo.agents.load", lambda agent, game_spec: None)
    assert default_agent(make_game_spec("verflixxt")) == "pretrained"


def test_a_later_game_does_not_overwrite_the_replay_of_the_first(tmp_path):
    game_spec = make_game_spec("verflixxt", max_steps=20)
    sitting = Sitting(game_spec, 0, ["random"], ["random"], seed=1, out=tmp_path / "game.json")
    while sitting.legal:
        sitting.move(sitting.legal[0])
    sitting.deal_again()
    sitting.move(sitting.legal[0])
    first, second = (envs.load_replay(tmp_path / name) for name in ("game.json", "game-2.json"))
    assert (len(first), first.seed) == (20, 1) and second.seed != 1


def test_a_replay_that_cannot_be_saved_is_reported_and_the_game_goes_on(tmp_path):
    (tmp_path / "file").touch()
    out = tmp_path / "file" / "game.json"
    sitting = Sitting(make_game_spec("verflixxt"), 0, ["random"], ["random"], seed=1, out=out)
    sitting.move(sitting.legal[0])
    assert "cannot save the replay" in sitting.problem and sitting.legal
