import errno
import socket

import pytest

from vexzoo.envs import InputError
from vexzoo.envs.common.files import replacing
from vexzoo.envs.common.outputs import checked_folder, checked_output, is_free, locked


def test_an_earlier_result_is_replaced_only_if_asked(tmp_path):
    path = tmp_path / "game.json"
    path.write_text("kept")
    with pytest.raises(InputError, match=r"game\.json exists already: add --overwrite"):
        checked_output(path, False, "add --overwrite")
    assert checked_output(str(path), overwrite=True) == path
    assert path.read_text() == "kept"


def test_checking_writes_nothing(tmp_path):
    checked_output(tmp_path / "new" / "folders" / "game.json")
    checked_folder(tmp_path / "new" / "folders")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["", ".", "folder", "file/below", "file/far/below", "x" * 300])
def test_a_file_that_cannot_be_written_is_refused_at_once(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write|must be a path"):
        checked_output(name, overwrite=True)


def test_a_file_is_no_folder_to_work_in(tmp_path):
    (tmp_path / "file").touch()
    assert not is_free(tmp_path / "file")
    with pytest.raises(InputError, match="cannot write"), locked(tmp_path / "file"):
        pass


def test_one_job_at_a_time_works_in_a_folder(tmp_path):
    folder = tmp_path / "run"
    with locked(folder), pytest.raises(InputError, match="another process"), locked(folder):
        pass
    with locked(folder):
        assert is_free(folder)


def test_a_folder_is_free_until_a_write_in_it_has_finished(tmp_path):
    folder = tmp_path / "run"
    assert is_free(folder)
    with locked(folder), replacing(folder / "seed_0" / "run.json") as temporary:
        temporary.write_text("{}")
        assert is_free(folder)  # as a kill would leave it
    assert not is_free(folder)


@pytest.fixture
def no_flock(monkeypatch):
    def missing(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", missing)
    monkeypatch.setattr("vexzoo.envs.common.outputs._LEASE_SECONDS", 1.0)


def test_without_flock_a_running_job_keeps_its_folder(no_flock, tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match=r"holds .*\.lease"), locked(tmp_path):
        pass


def test_without_flock_the_folder_of_a_job_that_died_on_another_host_is_freed(no_flock, tmp_path):
    with locked(tmp_path):
        left = {path: path.read_text() for path in tmp_path.iterdir()}
    assert any(socket.gethostname() in text for text in left.values())
    for path, text in left.items():
        path.write_text(text.replace(socket.gethostname(), "another-node"))
    with locked(tmp_path):
        assert is_free(tmp_path)
