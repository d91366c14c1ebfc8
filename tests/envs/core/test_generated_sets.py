"""Sets that a game generates from a number."""

import hashlib
import pickle

import pytest

from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.cli import main
from vexzoo.envs.registry import find_game, make_game_spec
from vexzoo.envs.testing import suite

every_game = pytest.mark.parametrize("game", envs.GAMES)
FIVE = [f"generated:{number}" for number in (0, 1, 999, 1_000_000, 1_000_099)]

# Stored files name these sets, so version 1 of the generators must never change.
VERSION_1 = {
    "verflixxt": "4817012cd453805f",
    "hex_effects": "322127400343e454",
    "havic": "ce1a8c1e04cae256",
    "vudu": "18066086954f9944",
}


def set_hash(game, card_set):
    return envs.describe_game(game, card_set=card_set)["set_hash"]


@every_game
def test_a_name_means_the_same_cards_for_ever(game):
    names = envs.generated_sets(game, "train")[::20] + envs.generated_sets(game, "test")[::10]
    hashes = [set_hash(game, name) for name in names]
    assert len(set(hashes)) == 60
    assert hashlib.sha256("".join(hashes).encode()).hexdigest()[:16] == VERSION_1[game]


def test_the_splits_lie_apart():
    assert envs.generated_sets("havic", "train") == [f"generated:{n}" for n in range(1000)]
    assert envs.generated_sets("havic", "test") == [f"generated:{10**6 + n}" for n in range(100)]


@every_game
def test_the_spaces_are_the_default_sets_at_every_table(game):
    def spaces(**options):
        spec = make_game_spec(game, **options)
        return spec.observation_space(), spec.action_space(), spec.state_space()

    for variant in find_game(game).variants:
        for name in [] if "card_set" in variant else FIVE:
            assert spaces(**variant, card_set=name) == spaces(**variant), (name, variant)


@every_game
@pytest.mark.parametrize(
    "name", [FIVE[0], *(pytest.param(name, marks=pytest.mark.slow) for name in FIVE[1:])]
)
def test_it_keeps_the_contract(game, name):
    for check in suite._FOR_EACH_VARIANT:
        check(find_game(game), {"card_set": name})


@every_game
def test_an_exported_file_holds_the_same_set(game, tmp_path):
    envs.export_set(game, tmp_path / "set.toml", card_set="generated:17")
    report = envs.check_set(game, "generated:17", games=2)
    assert report["set_hash"] == set_hash(game, tmp_path / "set.toml")
    assert report["does_not_fit"] == []


def test_stored_files_open_again(tmp_path, monkeypatch, capsys):
    env = envs.make("havic", card_set="Generated:17")
    env.reset(seed=1)
    env.step(int(env.last()[0]["action_mask"].argmax()))
    env.save_replay(tmp_path / "game.json")
    assert envs.load_replay(tmp_path / "game.json").env_at().position() == env.position()
    assert pickle.loads(pickle.dumps(env)).position() == env.position()
    with pytest.raises(envs.InputError, match="other cards than those in the set generated:18"):
        envs.make("havic", card_set="generated:18").reset(options={"position": env.position()})

    monkeypatch.chdir(tmp_path)
    command = "arena havic heuristic random --games 8 -o card_set=generated:1,generated:2 --out a"
    command += " --workers 1"
    assert not main(command.split())
    first = capsys.readouterr().out
    assert not main(command.split())
    assert "generated:2" in first and "generated:2" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["generated:", "generated:-1", "generated:0-9", "generated:1.5"])
def test_a_name_has_one_number(name):
    with pytest.raises(envs.InputError, match="a generated set has one number from 0"):
        envs.make("havic", card_set=name)


def test_what_does_not_exist_is_refused():
    with pytest.raises(envs.InputError, match="valid: train, test"):
        envs.generated_sets("havic", "validation")
    with pytest.raises(envs.InputError, match="tiny has no generated sets"):
        envs.make(TINY, card_set="generated:1")
    with pytest.raises(envs.InputError, match="tiny has no generated sets"):
        envs.generated_sets(TINY, "test")
