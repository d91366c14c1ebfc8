import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

from tests.tiny.game import GAME
from vexzoo import agents, envs
from vexzoo.cli import main

# Seat 0 scores its 4. Seat 1's 2 beats nothing; seat 0's 3 beats it; seat 1's 4 beats that;
# seat 0's 1 beats nothing; seat 1's 2 beats it. That makes 7 to 6.
STORED = """{
 "format": "vexzoo-replay",
 "format_version": 1,
 "rules": {"game": "tiny", "version": 1, "options": {"num_players": 2},
           "set_hash": "0cd2c2bac73fcb83"},
 "agents": ["ours", "theirs"],
 "position": {"points": [0, 0], "hands": [["1", "3", "4"], ["2", "2", "4"]]},
 "actions": [3, 1, 2, 3, 0, 1],
 "results": {"shares": [1.0, 0.0], "scores": [7.0, 6.0], "ending": "hands_empty", "steps": 6}
}"""


def played(game=GAME, steps=10_000, seed=5, **options):
    env = envs.make(game, **options)
    env.reset(seed=seed)
    return play_on(env, steps)


def play_on(env, steps=10_000):
    bot = agents.load("random", env, seed=1)
    while steps and not env.results()["ending"]:
        env.step(bot.act(env))
        steps -= 1
    return env


def through_a_file(env, folder):
    env.save_replay(folder / "game.json")
    return envs.load_replay(folder / "game.json", game=env.game_spec.game)


def edited(folder, **changes):
    (folder / "game.json").write_text(json.dumps(json.loads(STORED) | changes))
    return folder / "game.json"


def test_the_stored_format_still_plays(tmp_path):
    replay = envs.load_replay(edited(tmp_path), game=GAME)
    assert replay.env_at().results()["scores"] == [7, 6]
    assert replay.agents == ["ours", "theirs"]
    assert replay.story(step=1) == ["player_0 plays the 4 for 4"]


@pytest.mark.parametrize("seed", [0, 5, 2**64 - 1])
def test_a_seeded_game_is_kept_as_its_seed(tmp_path, seed):
    env = played(seed=seed)
    replay = through_a_file(env, tmp_path)
    assert (replay.seed, replay.position) == (seed, None)
    assert replay.env_at().position() == env.position()


def test_an_unseeded_game_gets_the_seed_that_deals_it(tmp_path):
    env = played()
    env.reset()
    other = envs.make(GAME)
    other.reset(seed=through_a_file(env, tmp_path).seed)
    assert other.position() == env.position()


def test_a_redealt_game_is_kept_from_its_position(tmp_path):
    env = play_on(played(steps=2).redeal("player_0", seed=3))
    replay = through_a_file(env, tmp_path)
    assert replay.seed is None
    assert len(replay) == 4
    assert replay.env_at().position() == env.position()


def test_there_is_an_env_for_each_step():
    positions = [env.position() for env in played().replay().envs()]
    assert positions == [played(steps=steps).position() for steps in range(7)]
    assert played().replay().env_at(np.int64(2)).position() == positions[2]
    with pytest.raises(envs.InputError, match="has 6 steps"):
        played().replay().env_at(7)


def test_unfinished_truncated_and_forfeited_games_replay(tmp_path):
    assert through_a_file(played(steps=2), tmp_path).results is None
    assert through_a_file(played(max_steps=3), tmp_path).results["ending"] == "truncated"
    env = played(steps=1, on_illegal="forfeit")
    env.step(int(np.argmin(env.observe(env.agent_selection)["action_mask"])))
    replay = through_a_file(env, tmp_path)
    assert replay.actions[-1] == "forfeit"
    assert replay.env_at().position() == env.position()


def test_a_seat_hears_no_secret():
    replay = played().replay()
    assert sum("draws a card" in line for line in replay.story("player_0")) == 3
    assert not any("draws a card" in line for line in replay.story())


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"actions": [3, 1, 3]}, r"step 3 does not fit.*play the 4.*illegal for player_0"),
        ({"actions": [3, 10**30]}, r"step 2 does not fit.*not in the action space"),
        ({"actions": [3, -1]}, "step 2 does not fit"),
        ({"actions": [True]}, r"step 1 does not fit.*an integer"),
        ({"actions": ["forfeit"]}, r"step 1 does not fit.*nobody can forfeit"),
        ({"actions": [3, 1, 2, 3, 0, 1, 0]}, r"step 7 does not fit.*over"),
        ({"actions": [3, 1, 2]}, "step 3, the last, leads to shares"),
        ({"actions": [0, 1, 3, 3, 2, 1]}, r"step 6, the last, leads to scores=\[5.0, 2.0\]"),
        ({"seed": 1}, "a seed or a position"),
        ({"agents": ["one"]}, "each of the 2 seats"),
        ({"format_version": 2}, "upgrade vexzoo"),
        ({"format": "vexzoo-policy"}, "not a vexzoo replay"),
        ({"rules": json.loads(STORED)["rules"] | {"version": 9}}, "is for version=9"),
        ({"rules": None}, "rules"),
        ({"action": []}, "did you mean 'actions'"),
    ],
)
def test_a_replay_that_does_not_fit_says_why(tmp_path, changes, problem):
    with pytest.raises(envs.InputError, match=problem):
        envs.load_replay(edited(tmp_path, **changes), game=GAME)


def test_a_set_that_moved_can_be_named_and_another_is_refused(tmp_path):
    cards = tmp_path / "cards.toml"
    cards.write_text("highest_card = 6\ncopies = 3\n")
    env = played(card_set=cards)
    assert through_a_file(env, tmp_path).results == env.results()
    moved = cards.rename(tmp_path / "moved.toml")
    with pytest.raises(envs.InputError, match=r"cards\.toml is gone"):
        envs.load_replay(tmp_path / "game.json", game=GAME)
    assert len(envs.load_replay(tmp_path / "game.json", game=GAME, card_set=moved)) == 6
    with pytest.raises(envs.InputError, match="other cards"):
        envs.load_replay(tmp_path / "game.json", game=GAME, card_set=GAME.default_set)


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_command_tells_each_game(tmp_path, capsys, game):
    env, path = played(game), str(tmp_path / "game.json")
    env.save_replay(path)
    assert main(["replay", path]) == 0
    spec = env.game_spec
    ending = spec.game.ending_text(env.state_batch.states[0], spec.config, spec.cards)
    assert capsys.readouterr().out.endswith(f"{ending}\n\n{env.text()}\n")
    assert main(["replay", path, "--seat", "1", "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert told["events"] == [env.event_text(event) for event in env.history("player_1")]
    assert told["table"] == env.text("player_1")


def test_the_command_refuses_a_cut_file_and_a_seat_that_is_not_there(tmp_path, capsys):
    path = str(tmp_path / "game.json")
    played("verflixxt").save_replay(path)
    assert main(["replay", path, "--seat", "4"]) == 2
    Path(path).write_text(Path(path).read_text()[:300])
    assert main(["replay", path]) == 2
    first, second = capsys.readouterr().err.splitlines()[-2:]
    assert "no seat 4" in first
    assert "cut short" in second


@pytest.mark.parametrize("stored_as", ["mine.toml", "sets/mine.toml", r"C:\games\mine.toml"])
def test_a_replay_finds_its_set_beside_it_from_any_folder(tmp_path, monkeypatch, stored_as):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    home.mkdir(), elsewhere.mkdir()
    (home / "mine.toml").write_text("highest_card = 6\ncopies = 3\n")
    env, path = played(card_set=home / "mine.toml"), home / "game.json"
    env.save_replay(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"card_set": stored_as}))
    monkeypatch.chdir(elsewhere)
    assert envs.load_replay(path).env_at().position() == env.position()
    # Another set of the same name in the working folder is no reason to refuse.
    (elsewhere / "mine.toml").write_text("highest_card = 5\ncopies = 3\n")
    assert envs.load_replay("../home/game.json").env_at().position() == env.position()
    (home / "mine.toml").write_text("highest_card = 7\ncopies = 3\n")
    with pytest.raises(envs.InputError, match="other cards"):
        envs.load_replay(path)


def test_a_replay_of_a_game_from_outside_names_it(tmp_path):
    played().save_replay(tmp_path / "game.json")
    assert envs.load_replay(tmp_path / "game.json").game_spec.game is GAME
    assert (
        envs.load_replay(tmp_path / "game.json", game="tests.tiny.game:GAME").game_spec.game is GAME
    )


def test_a_seat_may_forfeit_where_every_action_is_legal(tmp_path):
    (tmp_path / "three.toml").write_text("highest_card = 3\ncopies = 3\n")
    env = envs.make(GAME, card_set=tmp_path / "three.toml", on_illegal="forfeit")
    position = {"points": [0, 0], "hands": [["1", "2", "3"]] * 2}
    results = envs.Replay(env.game_spec, None, position, ["forfeit"], None).env_at().results()
    assert (results["ending"], results["shares"]) == ("forfeit", [0, 1])


def test_saving_replaces_a_file_unless_told_not_to_and_never_with_a_bad_one(tmp_path):
    path = tmp_path / "game.json"
    played(steps=1).save_replay(path)
    played(steps=2).save_replay(path)
    with pytest.raises(envs.InputError, match="exists already"):
        played().save_replay(path, overwrite=False)
    with pytest.raises(envs.InputError, match="each of the 2 seats"):
        dataclasses.replace(played().replay(), agents=["one"]).save(path)
    with pytest.raises(envs.InputError, match="it is a folder"):
        played().save_replay(tmp_path)
    assert len(envs.load_replay(path)) == 2
