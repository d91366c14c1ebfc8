"""The speed report's arithmetic and form. No test depends on how fast anything is."""

import itertools
import json
import sys
from pathlib import Path

import pytest

from benchmarks.studies import speed_tables
from tests.benchmarks.arenas import TINY
from vexzoo import benchmarks, envs
from vexzoo.benchmarks.throughput import report as speed_report
from vexzoo.benchmarks.throughput import workloads
from vexzoo.benchmarks.throughput.chart import draw_speed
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
    monkeypatch.setattr(workloads, "_AEC_STEPS", 30)
    monkeypatch.setattr(workloads, "_BATCH_STEPS", 100_000)
    words = ["speed", "verflixxt", "--only", "batch,playouts", "--rounds", "1"]
    assert main([*words, "--out", str(tmp_path)]) == 0
    assert "Missing: Pgx backgammon" in capsys.readouterr().out
    report = json.loads((tmp_path / "speed.json").read_text())
    assert len(report["missing"]) == 6 and (tmp_path / "speed.png").stat().st_size > 0
    compared = {row["to"] for row in report["ratios"] if row["path"] == "batch"}
    assert compared == {"PettingZoo connect_four_v3", "floor"}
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


def test_the_plain_batch_is_timed_beside_the_default_one(monkeypatch):
    monkeypatch.setattr(workloads, "_BATCH_STEPS", 1)
    monkeypatch.setattr(workloads, "_SETTLING_STEPS", 6)
    monkeypatch.setattr(speed_report, "SIZES", (10_000,))
    report = benchmarks.speed(TINY, sections=["sizes"], rounds=1)
    floats = {row["path"]: row["floats"] for row in report["rates"]}
    assert floats["batch"] - floats["plain batch"] == 4  # what each of four cards would score
    assert {(row["path"], row["to"]) for row in report["ratios"]} == {
        ("batch of 10,000", "batch"),
        ("plain batch", "batch"),
        ("plain batch of 10,000", "plain batch"),
    }


def test_a_report_of_the_first_release_can_be_drawn(tmp_path, monkeypatch):
    stored = Path(__file__).parents[1] / "release" / "0.1.0" / "speed.json"
    report, drawn = json.loads(stored.read_text(encoding="utf-8")), []
    monkeypatch.setattr("matplotlib.figure.Figure.draw", lambda figure, _: drawn.append(figure))
    draw_speed(report, tmp_path / "speed.png")
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")
    points = [point for axes in drawn[0].axes for line in axes.lines for point in line.get_xdata()]
    medians = {row["median"] for row in report["rates"]}
    assert medians and medians == set(points)


@pytest.mark.parametrize(
    ("value", "shown"), [(1_234_567, "1,230,000"), (99.96, "100"), (12.64, "12.6"), (0.5, "0.500")]
)
def test_the_page_shows_three_digits(value, shown):
    assert speed_tables.rounded(value) == shown
