"""Sets as people save and type them."""

import pickle
import re

import pytest

from vexzoo import envs
from vexzoo.envs.registry import find_game

every_game = pytest.mark.parametrize("game", envs.GAMES)


def default_text(game):
    return find_game(game).default_set.read_text(encoding="utf-8")


def set_hash(game, path=None):
    return envs.describe_game(game, card_set=path)["set_hash"]


@every_game
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("utf-32"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("'", "’").replace(" = ", "\N{NO-BREAK SPACE}= ").encode(),
        lambda text: re.sub(r"(?m)^#.*\n", "", text).encode(),
    ],
    ids=["BOM", "16", "16 BE", "16 unmarked", "32", "CRLF", "CR", "word processor", "no comments"],
)
def test_however_it_is_saved_it_is_the_same_set(game, save, tmp_path):
    path = tmp_path / "my sets é" / "a set.toml"
    path.parent.mkdir()
    path.write_bytes(save(default_text(game)))
    assert set_hash(game, path) == set_hash(game)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('# é\ngame = "verflixxt"'.encode("cp1252"), "save it as UTF-8"),
        (b"a." * 1200 + b"a = 1", "nested more than 32 deep"),
        (b"guards = ", r"not valid TOML.*"),
        (b"", "guards: is missing"),
        (b'game = "havic"', "is a set for 'havic', not verflixxt"),
        (b"#" * 1_000_001, "larger than 1,000,000 bytes"),
        (b"a = " + b"[" * 5000, "nested more than 32 deep"),
        (b"guards = " + b"9" * 5000, "not valid TOML"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_named(content, problem, tmp_path):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(envs.InputError, match=f"mine.toml.*{problem}"):
        envs.make("verflixxt", card_set=tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("guards = 8", "gaurds = 8", "unknown key 'gaurds' .did you mean 'guards'"),
        ("value = 3, orange", "value = 3, ornage", "hoch2 > cards > entry 5: unknown key 'ornage'"),
        (
            'left_out = ["clover"',
            'left_out = ["clovr"',
            "left_out > entry 1.*did you mean 'clover'",
        ),
        ("die = 6", "die = 600", "die: should be from 1 to 20, not 600"),
        ("value = 6,", "value = 5,", "the card value '5' appears twice"),
        ("format_version = 1", "format_version = 2\nnew_key = 1", "upgrade vexzoo"),
    ],
)
def test_an_error_names_the_file_the_entry_and_the_field(old, new, problem, tmp_path):
    (tmp_path / "mine.toml").write_text(default_text("verflixxt").replace(old, new), "utf-8")
    with pytest.raises(envs.InputError, match=f"mine.toml.*{problem}"):
        envs.make("verflixxt", card_set=tmp_path / "mine.toml")


def test_letter_case_and_spaces_do_not_count_but_content_does(tmp_path):
    path, text = tmp_path / "mine.toml", default_text("verflixxt")
    path.write_text(text.replace('"clover"', '" Clover "'), "utf-8")
    assert set_hash("verflixxt", path) == set_hash("verflixxt")
    path.write_text(text.replace("hat_points = 10", "hat_points = 11"), "utf-8")
    assert set_hash("verflixxt", path) != set_hash("verflixxt")


def test_an_env_outlives_its_set_file(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(default_text("verflixxt").replace("guards = 8", "guards = 2"), "utf-8")
    stored = pickle.dumps(envs.make("verflixxt", card_set=path))
    path.unlink()
    env = pickle.loads(stored)
    env.reset(seed=0)
    assert len(env.position()["guards"]) == 2
