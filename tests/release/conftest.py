import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def release(request):
    """The folder of each release in turn."""
    return request.param


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    """A copy of the files that a release wrote, as the working folder."""
    if not (release / "runs").exists():
        pytest.skip("this release added no format")
    copy = shutil.copytree(release, tmp_path / "stored")
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def no_pictures(monkeypatch):
    """Saving a figure takes longer than these runs do."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())
