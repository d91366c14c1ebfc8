from pathlib import Path

import pytest

from vexzoo import envs
from vexzoo.envs.common.reading import read_any_json, read_toml


def refusal(read, *arguments):
    with pytest.raises(envs.InputError) as raised:
        read(*arguments)
    message = str(raised.value)
    assert "\n" not in message and len(message) < 500
    return message


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs a file without an end")
def test_a_file_without_an_end_is_refused():
    assert "larger than 20,000,000 bytes" in refusal(envs.load_replay, "/dev/zero")
    assert "larger than 1,000,000 bytes" in refusal(read_toml, "/dev/zero", "set")


@pytest.mark.parametrize("path", ["", None, 0, b"x.json", "a\0b", "x" * 5000], ids=range(6))
def test_what_is_no_path_is_refused(path):
    assert "the replay must be a path" in refusal(envs.load_replay, path)


@pytest.mark.parametrize("depth", [33, 600, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_deep_json_is_refused(depth, opening, closing, tmp_path):
    (tmp_path / "x.json").write_text(opening * depth + "1" + closing * depth)
    assert "x.json is nested more than 32 deep" in refusal(envs.load_replay, tmp_path / "x.json")


def test_json_at_the_limit_is_read(tmp_path):
    (tmp_path / "x.json").write_text("[" * 32 + "1" + "]" * 32)
    assert str(read_any_json(tmp_path / "x.json", "thing")) == "[" * 32 + "1" + "]" * 32


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a." * 100_000 + "a = 1", "nested more than 32 deep"),
        ("[" + '\'a\' . "\\"".' * 20_000 + "a]", "nested more than 32 deep"),
        ("x = {" + "a." * 100_000 + "a = 1}", "nested more than 32 deep"),
        ("[" + "a." * 20 + "a]\n" + "a." * 20 + "a = 1", "nested more than 32 deep"),
        ("a = " + "[" * 100 + "]" * 100, "nested more than 32 deep"),
        ("a" * 200_000 + " = 1", "unknown key 'aaa"),
        (f"[{'a' * 200_000}]\n" * 2, "not valid TOML"),
        ("format_version = 0x" + "f" * 100_000, "upgrade vexzoo"),
        ("game = 0x" + "f" * 100_000, "a number of 400,000 bits"),
    ],
    ids=range(9),
)
def test_deep_or_huge_toml_is_refused(text, problem, tmp_path):
    (tmp_path / "x.toml").write_text(text)
    assert problem in refusal(lambda: envs.make("verflixxt", card_set=tmp_path / "x.toml"))


def test_dots_outside_keys_are_no_nesting(tmp_path):
    (tmp_path / "x.toml").write_text(f"# {'.' * 80}\nrates = {[0.5] * 100}")
    assert read_toml(tmp_path / "x.toml", "config") == {"rates": [0.5] * 100}
