import pytest


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing takes longer than a small run does."""
    monkeypatch.setattr("vexzoo.training.runs.charts.save_figure", lambda *_: None)
    monkeypatch.setattr("vexzoo.training.runs.evaluating.draw_cross_table", lambda *_, **__: None)
