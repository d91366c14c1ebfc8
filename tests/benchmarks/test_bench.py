import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.release.test_files import cut_down
from tests.tiny.game import GAME, WITHOUT_HEURISTIC
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.loading import newest_pretrained
from vexzoo.benchmarks.arenas import standard


@pytest.mark.parametrize("version", standard.VERSIONS)
def test_the_benchmark_is_the_one_that_its_version_names(version):
    """If a change to a game, a heuristic or the search fails this, add a version.

    Its sample is what `vexzoo bench heuristic --version N --deals 1 --json` prints.
    """
    results = benchmarks.bench("heuristic", version=version, deals=1, workers=1)
    stored = json.loads(Path(__file__).with_name(f"bench_{version}.json").read_text())
    assert results.keys() >= stored.keys()
    assert cut_down(results["settings"], stored["settings"]) == stored["settings"]
    for row, expected in zip(results["matches"], stored["matches"], strict=True):
        assert row.keys() >= expected.keys()
        for key in ("opponents", "share", "mean_score", "mean_steps"):
            assert row[key] == expected[key]


def test_the_versions_keep_their_sizes_and_rules():
    games = {"random": 1000, "heuristic": 4000, "search:16": 240, "pretrained,version=2": 4000}
    assert standard.VERSIONS[2] == standard.Benchmark(games, both_ways=True)


def test_the_default_is_the_newest_version_and_the_one_that_paid_a_staller_is_gone():
    match = {"game": "verflixxt", "deals": 1, "opponents": ["random"], "workers": 1}
    with pytest.raises(envs.InputError, match="version 1 paid a staller"):
        benchmarks.bench("heuristic", version=1, **match)
    second = benchmarks.bench("heuristic", **match)
    assert second["benchmark"]["version"] == max(standard.VERSIONS)
    assert [(row["agent"], row["opponents"]) for row in second["matches"]] == [
        ("heuristic", ["random"] * 3),
        ("random", ["heuristic"] * 3),
    ]


def test_results_say_which_policy_played():
    match = {"deals": 1, "opponents": ["random"], "workers": 1, "playouts": 1}
    results = benchmarks.bench("pretrained", "havic", reduce_variance="pretrained", **match)
    newest = f"pretrained,version={newest_pretrained(envs.make('havic').game_spec)}"
    assert results["agents"]["pretrained"] == [newest]
    agent, _, stand_in = results["members"]
    assert agent["description"] == stand_in["description"] == newest


def test_a_game_of_ones_own_has_no_learnt_opponent():
    results = benchmarks.bench("random", GAME, version=2, deals=1, workers=1)
    assert list(results["agents"]) == ["random", "heuristic", "search:16"]
    with pytest.raises(envs.InputError, match="tiny has no pretrained agent"):
        benchmarks.bench("random", GAME, version=2, opponents="pretrained,version=2")
    with pytest.raises(envs.InputError, match="version"):
        benchmarks.bench("random", GAME, version=3)


@pytest.mark.parametrize(
    ("game", "cuts", "is_standard"),
    [
        ("verflixxt", {}, True),
        ("verflixxt", {"deals": 2}, True),
        ("verflixxt", {"deals": 1}, False),
        ("verflixxt", {"opponents": ["heuristic"]}, False),
        (GAME, {}, False),
    ],
)
def test_only_the_whole_benchmark_is_marked_as_standard(monkeypatch, game, cuts, is_standard):
    games = {"random": 8, "heuristic": 8, "search:16": 1}
    monkeypatch.setitem(standard.VERSIONS, 2, replace(standard.VERSIONS[2], games_against=games))
    results = benchmarks.bench("random", game, workers=1, **cuts)
    assert results["benchmark"]["standard"] is is_standard


def test_a_game_without_a_heuristic_is_played_against_random_alone():
    results = benchmarks.bench("random", WITHOUT_HEURISTIC, deals=1, workers=1)
    assert [row["opponents"] for row in results["matches"]] == [["random"]] * 2
    assert results["settings"][0]["heuristic_version"] is None
    with pytest.raises(envs.InputError, match="no heuristic"):
        benchmarks.bench("random", WITHOUT_HEURISTIC, opponents=["heuristic"])


def test_an_opponent_is_one_of_the_standard_ones():
    with pytest.raises(envs.InputError, match="unknown opponent 'search:17'"):
        benchmarks.bench("random", opponents=["search:17"])


def test_an_agent_for_one_game_is_told_to_name_it():
    with pytest.raises(envs.InputError, match=r"--game havic$"):
        benchmarks.bench(agents.load("random", envs.make("havic")))
