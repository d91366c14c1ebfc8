import io
import itertools
import json
import re
import shlex
from dataclasses import replace

import pytest

from tests.envs.scenes import played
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
        (["--step=3"], "--step goes with --resume"),
        (["--judge=heuristic"], "heuristic estimates no chances"),
        (["--out="], "the file to write"),
        (["--position=missing.json"], "cannot read the position"),
        (["--opponents", f"{__name__}:Broken"], "raised RuntimeError: no idea"),
    ],
)
def test_bad_input_gets_one_line(monkeypatch, capsys, flags, problem):
    assert play(monkeypatch, ["1"] * 9, "verflixxt", *flags) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert problem in line


def test_the_default_agent_is_pretrained_only_where_it_fits():
    assert default_agent(make_game_spec("verflixxt", observation="plain")) == "heuristic"
    assert default_agent(make_game_spec("verflixxt", edition="base", num_players=5)) == "pretrained"
    assert default_agent(make_game_spec("verflixxt")) == "pretrained"


def test_later_games_replace_no_replay(tmp_path):
    game_spec = make_game_spec("verflixxt", max_steps=20)
    sitting = Sitting(game_spec, 0, ["random"], ["random"], seed=1, out=tmp_path / "game.json")
    (tmp_path / "game-2.json").write_text("an earlier result")
    while sitting.legal:
        sitting.move(sitting.legal[0])
    sitting.deal_again()
    sitting.move(sitting.legal[0])
    first, second = (envs.load_replay(tmp_path / name) for name in ("game.json", "game-3.json"))
    assert (len(first), first.seed) == (20, 1) and second.seed != 1
    assert (tmp_path / "game-2.json").read_text() == "an earlier result"


def test_an_earlier_game_is_replaced_only_when_asked(monkeypatch, capsys, tmp_path):
    flags = ["verflixxt", *AGENTS, f"--out={(out := tmp_path / 'game.json')}"]
    assert play(monkeypatch, [1] * 9, *flags) == 0
    earlier = out.read_text()
    assert play(monkeypatch, [1], *flags) == 2
    assert "exists already" in capsys.readouterr().err and out.read_text() == earlier
    with pytest.raises(envs.InputError, match="overwrite=True"):
        Sitting(make_game_spec("verflixxt"), out=out)
    assert play(monkeypatch, ["q"], *flags, "--overwrite") == 0
    assert "is unchanged" in capsys.readouterr().out and out.read_text() == earlier
    assert play(monkeypatch, [1], *flags, "--overwrite") == 0
    assert len(out.read_text()) < len(earlier) and list(tmp_path.iterdir()) == [out]


def test_a_place_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "folder").touch()
    with pytest.raises(envs.InputError, match="cannot write"):
        Sitting(make_game_spec("verflixxt"), out=tmp_path / "folder" / "game.json")


def test_a_file_that_another_program_has_written_meanwhile_is_not_replaced(tmp_path):
    out = tmp_path / "game.json"
    sitting = Sitting(make_game_spec("verflixxt"), 0, ["random"], ["random"], seed=1, out=out)
    sitting.move(sitting.legal[0])
    out.write_text("other work")
    sitting.move(sitting.legal[0])
    assert out.read_text() == "other work" and sitting.saved_to.name == "game-2.json"
    assert len(envs.load_replay(sitting.saved_to)) == sitting.steps


def test_the_printed_command_goes_on_from_any_folder_with_the_same_set_and_agents(
    monkeypatch, capsys, tmp_path
):
    def printed_command():
        return shlex.split(capsys.readouterr().out.splitlines()[-1])[1:]

    monkeypatch.chdir(tmp_path)
    write_own_set(tmp_path / "my set.toml")
    flags = ["-o", "card_set=my set.toml", "--opponents", "heuristic,label=Old hand"]
    assert play(monkeypatch, [1] * 4, "verflixxt", *flags) == 0
    command = printed_command()
    monkeypatch.chdir(tmp_path.parent)
    before = envs.load_replay(saved := command[2], card_set=tmp_path / "my set.toml")
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 4))
    assert main(command) == 0 and printed_command() == command
    after = envs.load_replay(saved)
    assert after.actions[: len(before)] == before.actions and len(after) > len(before)
    assert after.agents == ["human", *["Old hand"] * 3]


def write_own_set(path, discs="[9, 2, 1]"):
    text = make_game_spec("verflixxt").game.default_set.read_text(encoding="utf-8")
    path.write_text(re.sub(r"(?m)^discs = .*", f"discs = {discs}", text), encoding="utf-8")


def test_a_changed_or_moved_set_is_named_with_the_way_out(monkeypatch, capsys, tmp_path):
    write_own_set(cards := tmp_path / "mine.toml")
    played(envs.make("verflixxt", card_set=cards), steps=4).save_replay(tmp_path / "game.json")
    write_own_set(cards, "[8, 2, 1]")
    assert resume(monkeypatch, [], tmp_path / "game.json") == 2
    assert f"other cards than those in the set {cards}: give card_set" in capsys.readouterr().err
    cards.unlink()
    assert resume(monkeypatch, [], tmp_path / "game.json") == 2
    assert re.search("mine.toml .* beside the replay.* -o card_set=FILE", capsys.readouterr().err)


class Remembering:
    def __init__(self):
        self.started = []

    def start(self, game_ids):
        self.started += game_ids.tolist()

    def act(self, view):
        assert view.game_id.tolist() == self.started[-1:]
        return view.action_mask.argmax(axis=1)


def test_one_object_in_several_seats_and_as_adviser_hears_one_start_a_game():
    bot = Remembering()
    sitting = Sitting(make_game_spec("verflixxt", max_steps=30), 0, [bot], [bot], seed=1)
    for games in (1, 2):
        while sitting.legal:
            sitting.move(sitting.consult(sitting.advisers[0]).advice[0].action)
        assert sitting.is_over and len(set(bot.started)) == len(bot.started) == games
        sitting.deal_again()


def test_a_sitting_has_one_name_for_its_env_and_one_way_to_ask_for_a_hint():
    with pytest.raises(TypeError, match="like"):
        Sitting(like=make_game_spec("verflixxt"))
    assert not hasattr(Sitting, "hint")


def resume(monkeypatch, typed, path, *words):
    return play(monkeypatch, typed, f"--resume={path}", "--hints=heuristic", *words)


def test_a_game_that_is_stopped_and_resumed_is_the_same_game(monkeypatch, capsys, tmp_path):
    whole, parts = tmp_path / "whole.json", tmp_path / "parts.json"
    for out, moves in (whole, 12), (parts, 5):
        play(monkeypatch, [1] * moves, "verflixxt", *AGENTS, "--seat=2", f"--out={out}")
    assert resume(monkeypatch, [1] * 7, parts, f"--out={parts}") == 0
    assert parts.read_text() == whole.read_text()

    # From an earlier step the file's later moves would be lost.
    assert resume(monkeypatch, [1], parts, "--step=3", f"--out={parts}") == 2
    assert "exists already" in capsys.readouterr().err
    other = tmp_path / "other.json"
    assert resume(monkeypatch, [1], parts, "--step=3", "--seat=0", f"--out={other}") == 0
    branch, trunk = envs.load_replay(other), envs.load_replay(whole)
    assert branch.actions[:3] == trunk.actions[:3] and len(branch) < len(trunk)
    assert [label.split()[0] for label in branch.agents] == [
        "human",
        "heuristic",
        "pretrained",
        "heuristic",
    ]
    assert Sitting.resume(branch, advisers=["random"]).labels == branch.agents
    assert branch.note == "Up to step 3 the seats were: heuristic, heuristic, human, heuristic."


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ([], "the game is over after step 8"),
        (["--step=9"], "has 8 steps"),
        (["--step=2"], "'tests.app.test_play:Broken' is not one of vexzoo's own"),
        (["--step=2", "havic"], "havic"),
        (["--step=2", "-o", "num_players=3"], "keeps its options"),
        (["--position=any.json"], "only one of"),
    ],
)
def test_a_replay_that_cannot_be_resumed_gets_one_line(
    monkeypatch, capsys, tmp_path, flags, problem
):
    replay = played(envs.make("verflixxt", max_steps=8)).replay()
    replace(replay, agents=["human", *["tests.app.test_play:Broken"] * 3]).save(
        tmp_path / "game.json"
    )
    assert resume(monkeypatch, [], tmp_path / "game.json", *flags) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert problem in line


def test_a_game_from_outside_is_played_resumed_and_told(monkeypatch, capsys, tmp_path):
    game, out = "tests.tiny.game:WITHOUT_HEURISTIC", tmp_path / "game.json"
    assert play(monkeypatch, ["h", 1], game, f"--out={out}") == 0
    assert "No agent gives hints" in capsys.readouterr().out
    assert play(monkeypatch, [1] * 99, game, f"--resume={out}", "--step=0") == 0
    assert "player_1 (random):" in capsys.readouterr().out
    assert main(["replay", str(out), f"--game={game}"]) == 0
    assert "player_0: human" in capsys.readouterr().out
