import csv
import json
import math
from pathlib import Path

import pytest

from benchmarks.studies.trust import covered_differences
from tests.benchmarks.arenas import arena
from tests.tiny.game import GAME
from vexzoo import benchmarks, envs
from vexzoo.cli import main

RELEASES = Path(__file__).parents[1] / "release"


def write_seeds(folder, shares, algo="ppo", **options):
    for seed, share in enumerate(shares):
        won = {"share": share, "low": share - 0.001, "high": share + 0.001}
        results = [won | {"opponent": "random", "fair": 0.5, "games": 10**6}]
        curve = [{"steps": n, "cpu_seconds": n + seed, "results": results} for n in (0, 100)]
        record = {"rules": envs.make(GAME, **options).game_spec.identity(), "curve": curve}
        record |= {"settings": {"algo": algo, "seed": seed}, "results": results}
        (folder / f"seed_{seed}").mkdir(parents=True)
        (folder / f"seed_{seed}" / "run.json").write_text(json.dumps(record))
    return folder


@pytest.fixture
def methods(tmp_path):
    first = write_seeds(tmp_path / "a", [0.6, 0.7, 0.8])
    return first, write_seeds(tmp_path / "b", [0.4, 0.5, 0.6], "dqn", reward="shaped")


def test_the_difference_has_welchs_interval(methods):
    found = benchmarks.compare({"ours": methods[0], "theirs": methods[1]})
    assert [(row["method"], row["seeds"]) for row in found["results"]] == [
        ("ours", 3),
        ("theirs", 3),
    ]
    assert [point["cpu"] for point in found["results"][0]["curve"]] == [1, 101]
    (row,) = found["differences"]
    half = 2.776 * math.sqrt(0.01 / 3 + 0.01 / 3)  # Student's, for 4 degrees of freedom
    expected = [0.2, 0.2 - half, 0.2 + half]
    assert [row["difference"], row["low"], row["high"]] == pytest.approx(expected, abs=1e-4)


def test_the_interval_of_a_difference_covers_the_truth():
    assert 184 <= covered_differences(200, seeds=3, games=400, deviation=0.03) <= 196


def test_other_rules_are_not_compared(methods, tmp_path):
    found = benchmarks.compare([methods[0], write_seeds(tmp_path / "c", [0.5], num_players=3)])
    settings = [row["setting"] for row in found["results"]]
    assert (settings, found["differences"]) == (["tiny num_players=2", "tiny num_players=3"], [])


def test_benchmarks_and_arenas_meet_runs_at_a_common_opponent(methods, tmp_path, no_pictures):
    match = {"opponents": ["random"], "deals": 50, "workers": 1, "out": tmp_path / "bench"}
    stored = benchmarks.bench("heuristic", GAME, **match)["matches"][0]
    found = benchmarks.compare([f"{tmp_path / 'bench'},label=rules", arena(), methods[0]])
    assert (found["results"][0]["method"], found["results"][0]["low"]) == ("rules", stored["low"])
    assert [(row["method"], row["minus"]) for row in found["differences"]] == [
        ("rules", "heuristic"),
        ("rules", str(methods[0])),
        ("heuristic", str(methods[0])),
    ]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_a_release_stored_gives_the_figures_of_its_summary(release):
    folder = RELEASES / release
    found = benchmarks.compare(
        [folder / "runs/seeds", folder / "runs/ppo", folder / "results.json"]
    )
    summary = json.loads((folder / "runs/seeds/summary.json").read_text())
    for row, stored in zip(found["results"], summary["results"], strict=False):
        assert {key: row[key] for key in stored} == pytest.approx(stored)
    assert found["results"][2]["method"].endswith("ppo (unfinished, at step 0)")
    assert {row["setting"] for row in found["results"]} == {"verflixxt"}


def test_labels_stay_text_in_each_format_and_in_the_plot(methods, tmp_path, capsys):
    def printed(*flags):
        assert (
            main(["compare", f"{methods[0]},label=_a|$\\x$ 5%", f"{methods[1]},label==b", *flags])
            == 0
        )
        return capsys.readouterr().out.splitlines()

    plot = tmp_path / "curves.svg"
    markdown = printed("--plot", str(plot), "--x-axis", "cpu")
    assert markdown[2].startswith(r"| \_a\|\$\\x\$ 5% | 3 | 70.0 (")
    assert markdown[4].endswith("minus =b |  | +20.0 (-2.7 to +42.7) |")
    assert r"_a|$\x$ 5%" in plot.read_text() and "CPU seconds" in plot.read_text()
    latex = printed("--format", "latex")
    assert latex[3].startswith(r"\_a\textbar{}\$\textbackslash{}x\$ 5\% & 3 & 70.0 (")
    rows = list(csv.DictReader(printed("--format", "csv")))
    assert (rows[1]["method"], rows[2]["minus"], float(rows[1]["share"])) == ("'=b", "'=b", 0.5)


def test_bad_input_is_refused_by_name(methods, tmp_path):
    (tmp_path / "mine.png").write_text("kept")
    mixed = write_seeds(tmp_path / "mixed", [0.5, 0.5, 0.5])
    (methods[1] / "seed_0/run.json").replace(mixed / "seed_2/run.json")
    (methods[1] / "seed_1/run.json").write_text('{"rules": {}, "settings": {}, "curve": [1]}')
    for given, flags, problem in [
        ([mixed], {}, "seed_2 has reward='shaped'"),
        ([methods[1] / "seed_1"], {}, "seed_1 is damaged"),
        ([tmp_path], {}, "is no run"),
        ([methods[0]] * 2, {}, "two methods are called"),
        ([methods[0]], {"plot": tmp_path / "mine.png"}, "exists already"),
        ([arena()], {"plot": tmp_path / "new.png"}, "only runs have learning curves"),
    ]:
        with pytest.raises(envs.InputError, match=problem):
            benchmarks.compare(given, **flags)
