import sys
import tempfile

import pytest


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    """Where an arena without `out` makes its folder."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing takes longer than a small arena does."""
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
