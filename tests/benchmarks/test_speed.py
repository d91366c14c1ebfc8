"""The speed report's arithmetic and form. No test depends on how fast anything is."""

import itertools
import json
import sys

import pytest

from tests.benchmarks.arenas import TINY
from vexzoo import benchmarks, envs
from vexzoo.benchmarks.throughput import report as speed_report
from vexzoo.benchmarks.throughput import workloads
from vexzoo.cli import main


def test_rates_and_ratios_come_from_the_steps_and_the_clock(monkeypatch):
    def workload(*steps):
        rounds = iter(steps)
        return lambda *_: workloads.Workload(lambda: next(rounds), 5, 2, lambda: 10.0)

    monkeypatch.setattr(workloads, "connect_four", workload(0, 20, 40, 10))  # a warm-up, 3 rounds
    monkeypatch.setattr(workloads, "aec", workload(0, 200, 200, 200))
    monkeypatch.setattr(speed_report.time, "perf_counter", itertools.count(step=2).__next__)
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


@pytest.fixture
def idle(monkeypatch):
    workload = workloads.Workload(lambda: 1, 1, 1, lambda: None)
    for name in ("aec", "connect_four"):
        monkeypatch.setattr(workloads, name, lambda *_: workload)


def test_a_section_that_only_the_command_can_measure_is_never_passed_over(idle):
    with pytest.raises(envs.InputError, match="run vexzoo speed"):
        benchmarks.speed(sections=["vec"])
    report = benchmarks.speed(TINY, sections=["aec", "vec"], rounds=1)
    assert "run vexzoo speed" in report["missing"]["vec"]
    assert [row["game"] for row in report["rates"]] == ["", "tiny"]


def test_the_command_supplies_the_sections_that_build_on_training(monkeypatch, capsys):
    def makers(game, seed):
        return {f"learning {game}": lambda: workloads.Workload(lambda: 1, 1, 1, lambda: None)}

    monkeypatch.setattr("vexzoo.commands.speed.training_speed_paths", makers)
    assert main(["speed", TINY, "--only", "training", "--rounds", "1", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [(row["game"], row["path"]) for row in report["rates"]] == [("tiny", f"learning {TINY}")]
    assert report["missing"] == {}


def test_an_earlier_report_is_replaced_only_on_request(idle, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("vexzoo.commands.speed.draw_speed", lambda *_: None)
    (tmp_path / "speed.json").write_text("mine")
    words = ["speed", TINY, "--only", "aec", "--rounds", "1", "--out", str(tmp_path)]
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()  # before anything is measured
    assert "--overwrite" in line and (tmp_path / "speed.json").read_text() == "mine"
    assert main([*words, "--overwrite"]) == 0
    assert json.loads((tmp_path / "speed.json").read_text())["rounds"] == 1
