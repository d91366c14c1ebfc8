import errno

import pytest

from vexzoo.envs import InputError
from vexzoo.envs.common.files import read_json, replacing, write_json


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path):
    path = tmp_path / "kept.json"
    write_json(path, {"format": "vexzoo-thing", "format_version": 1})
    with pytest.raises(OSError, match=r"No space.*kept\.json"), replacing(path) as temporary:
        temporary.write_text('{"form')
        raise OSError(errno.ENOSPC, "No space left on device")
    assert read_json(path, "thing", 1)["format_version"] == 1
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"format": "vexzoo-th', "cut short"),
        ("[]", "not a vexzoo thing"),
        ('{"format": "vexzoo-thing"}', "no valid format_version"),
        ('{"format": "vexzoo-thing", "format_version": 2}', "upgrade vexzoo"),
    ],
)
def test_a_file_that_is_not_ours_to_read_is_named(content, problem, tmp_path):
    (tmp_path / "x.json").write_text(content)
    with pytest.raises(ValueError, match=f"x.json.*{problem}"):
        read_json(tmp_path / "x.json", "thing", 1)


def test_a_file_name_that_is_not_utf_8_is_stored_and_read_back(tmp_path):
    data = {"format": "vexzoo-thing", "format_version": 1, "card_set": "caf\udce9 é.toml"}
    write_json(tmp_path / "x.json", data)
    assert read_json(tmp_path / "x.json", "thing", 1) == data


@pytest.mark.parametrize("name", [".", "..", "folder", "file/x", "file/far/x", "x" * 300])
def test_a_path_that_names_no_file_is_bad_input_and_an_os_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=f"^cannot write {name}: ") as raised:
        write_json(name, {})
    assert isinstance(raised.value, OSError) and len(list(tmp_path.iterdir())) == 2
