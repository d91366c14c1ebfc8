import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the files that release 0.1.0 wrote, as the working folder."""
    copy = shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "stored")
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def no_pictures(monkeypatch):
    """Saving a figure takes longer than these runs do."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())
