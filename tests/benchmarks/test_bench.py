import json
from pathlib import Path

import pytest

from tests.tiny.game import GAME, WITHOUT_HEURISTIC
from vexzoo import agents, benchmarks, envs
from vexzoo.benchmarks.arenas import standard

# vexzoo bench heuristic --deals 1 --json, for the benchmark's current version.
STORED = Path(__file__).with_name(f"bench_{standard.BENCH_VERSION}.json")


def test_the_benchmark_is_the_one_that_its_version_names():
    """If a change to a game, a heuristic or the search fails this, raise `BENCH_VERSION`."""
    results, stored = (
        benchmarks.bench("heuristic", deals=1, workers=1),
        json.loads(STORED.read_text()),
    )
    assert results.keys() >= stored.keys()
    assert results["settings"] == stored["settings"]
    for row, expected in zip(results["matches"], stored["matches"], strict=True):
        assert row.keys() >= expected.keys()
        for key in ("opponents", "share", "mean_score", "mean_steps"):
            assert row[key] == expected[key]
    assert standard.GAMES_AGAINST == {"random": 1000, "heuristic": 4000, "search:16": 240}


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
    monkeypatch.setattr(standard, "GAMES_AGAINST", dict.fromkeys(standard.GAMES_AGAINST, 8))
    monkeypatch.setitem(standard.GAMES_AGAINST, "search:16", 1)
    results = benchmarks.bench("random", game, workers=1, **cuts)
    assert results["benchmark"]["standard"] is is_standard


def test_a_game_without_a_heuristic_is_played_against_random_alone():
    results = benchmarks.bench("random", WITHOUT_HEURISTIC, deals=1, workers=1)
    assert [row["opponents"] for row in results["matches"]] == [["random"]]
    assert results["settings"][0]["heuristic_version"] is None
    with pytest.raises(envs.InputError, match="no heuristic"):
        benchmarks.bench("random", WITHOUT_HEURISTIC, opponents=["heuristic"])


def test_an_opponent_is_one_of_the_standard_ones():
    with pytest.raises(envs.InputError, match="unknown opponent 'search:17'"):
        benchmarks.bench("random", opponents=["search:17"])


def test_an_agent_for_one_game_is_told_to_name_it():
    with pytest.raises(envs.InputError, match=r"--game havic$"):
        benchmarks.bench(agents.load("random", envs.make("havic")))
