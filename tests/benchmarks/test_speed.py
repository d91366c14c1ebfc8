"""The speed report's arithmetic and form. No test depends on how fast anything is."""

import itertools
import json
import sys

import pytest

from vexzoo import benchmarks
from vexzoo.benchmarks.throughput import report as speed_run
from vexzoo.benchmarks.throughput import workloads as speed_paths
from vexzoo.cli import main


def test_rates_and_ratios_come_from_the_steps_and_the_clock(monkeypatch):
    def path(*steps):
        rounds = iter(steps)
        return lambda *_: speed_paths.Path(lambda: next(rounds), 5, 2, lambda: 10.0)

    monkeypatch.setattr(speed_paths, "connect_four", path(0, 20, 40, 10))  # a warm-up, 3 rounds
    monkeypatch.setattr(speed_paths, "aec", path(0, 200, 200, 200))
    monkeypatch.setattr(speed_run.time, "perf_counter", itertools.count(step=2).__next__)
    report = benchmarks.speed("verflixxt", sections=["aec"], rounds=3)
    assert [(r["median"], r["low"], r["high"]) for r in report["rates"]] == [
        (10, 5, 20),
        (100,) * 3,
    ]
    assert [(r["median"], r["low"], r["high"]) for r in report["ratios"]] == [(10, 5, 20)]


def test_a_missing_peer_is_reported_as_missing(monkeypatch, capsys, tmp_path):
    for module in ("pyspiel", "jax"):
        monkeypatch.setitem(sys.modules, module, None)
    words = ["speed", "verflixxt", "--only", "batch,playouts", "--rounds", "1"]
    assert main([*words, "--out", str(tmp_path)]) == 0
    assert "Missing: Pgx backgammon" in capsys.readouterr().out
    report = json.loads((tmp_path / "speed.json").read_text())
    assert len(report["missing"]) == 4 and (tmp_path / "speed.png").stat().st_size > 0
    assert {row["to"] for row in report["ratios"]} == {"PettingZoo connect_four_v3", "floor"}
    lengths = {row["path"]: row["steps_a_game"] for row in report["rates"]}
    assert lengths["playouts"] == pytest.approx(lengths["batch"], rel=0.15)


def test_an_unknown_section_is_named():
    with pytest.raises(ValueError, match="did you mean 'playouts'"):
        benchmarks.speed("verflixxt", sections=["playout"])
