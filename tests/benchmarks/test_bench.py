import itertools
import json
from pathlib import Path

import numpy as np
import pytest

from tests.benchmarks.arenas import games_in
from tests.release.test_files import cut_down
from tests.tiny.game import GAME, WITHOUT_HEURISTIC
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.loading import strongest_pretrained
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


def test_the_versions_keep_their_sizes_and_name_the_version_of_each_policy():
    def sizes(version):
        return [(row.part, row.games, row.both_ways) for row in standard.VERSIONS[version]]

    assert sizes(2) == [("default", games, True) for games in (1000, 4000, 240, 4000)]
    assert sizes(3)[:3] == [("default", games, True) for games in (1000, 4000, 4000)]
    assert sizes(3)[-3:] == [
        ("players", 1000, False),
        ("sets", 4000, False),
        ("mixed", 1920, False),
    ]
    rows = [row for rows in standard.VERSIONS.values() for row in rows]
    assert all("version=" in each for row in rows for each in row.opponents if "pretrained" in each)


def test_the_mixed_table_seats_its_population_in_every_order(monkeypatch, tmp_path):
    population = tuple(f"random,label={name}" for name in "abcd")
    monkeypatch.setitem(standard.VERSIONS, 3, [standard.Row("mixed", population, 96)])
    monkeypatch.setattr(standard, "_GAMES_PER_TABLE", 4)
    results = benchmarks.bench("heuristic", "vudu", workers=1, out=tmp_path)
    games, (row,) = games_in(tmp_path), results["matches"]
    lineups = [[game[f"agent_{seat}"] for seat in range(4)] for game in games[::4]]
    assert lineups == [["heuristic", *each] for each in itertools.permutations("abcd", 3)]
    shares = [float(game[f"share_{game['rotation']}"]) for game in games]
    assert (row["share"], row["opponents"]) == (pytest.approx(sum(shares) / 96), list("abcd"))
    assert benchmarks.compare([results])["results"][0]["opponent"] == "the mixed table"


def test_the_test_sets_take_turns_and_their_replays_say_which(monkeypatch, tmp_path):
    monkeypatch.setattr(standard, "_GAMES_PER_TABLE", 2)
    match = {"parts": ["sets"], "deals": 3, "workers": 1, "out": tmp_path, "record": True}
    results = benchmarks.bench("random", "havic", **match)
    names = envs.generated_sets("havic", "test")[:3]
    hashes = [envs.make("havic", card_set=name).game_spec.identity()["set_hash"] for name in names]
    replays = [json.loads((tmp_path / game["replay"]).read_text()) for game in games_in(tmp_path)]
    assert [replay["rules"]["set_hash"] for replay in replays[::2]] == hashes
    assert (results["settings"][0]["set_hashes"], results["matches"][0]["games"]) == (hashes, 6)
    assert benchmarks.compare([results])["results"][0]["setting"] == "havic test sets"
    assert benchmarks.bench("random", "havic", **match)["matches"] == results["matches"]


class ForFour:
    """It has weights for the default observation of Verflixxt."""

    def __init__(self):
        self.weights = np.zeros(
            envs.make("verflixxt").observation_space("player_0")["observation"].shape
        )

    def act(self, view):
        return (view.action_mask + (view.observation @ self.weights)[:, None]).argmax(axis=1)


@pytest.mark.parametrize("agent", ["pretrained,version=1", f"{__name__}:ForFour"])
def test_an_agent_of_a_fixed_size_gets_the_parts_that_it_can_play(agent):
    match = {"opponents": ["heuristic"], "deals": 1, "workers": 1}
    found = benchmarks.bench(agent, "verflixxt", parts=["default", "players"], **match)["benchmark"]
    assert found["parts"] == {"verflixxt": "default"}
    assert [each["setting"][-1] for each in found["left_out"]] == list("2356")
    with pytest.raises(envs.InputError, match="none of these parts can be played"):
        benchmarks.bench(agent, "verflixxt", parts=["players"], **match)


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
    played = f"pretrained,version={strongest_pretrained(envs.make('havic').game_spec)}"
    assert results["agents"]["pretrained"] == [played]
    agent, _, stand_in = results["members"]
    assert agent["description"] == stand_in["description"] == played


def test_a_game_of_ones_own_has_no_learnt_opponent():
    results = benchmarks.bench("random", GAME, version=2, deals=1, workers=1)
    assert list(results["agents"]) == ["random", "heuristic", "search:16"]
    with pytest.raises(envs.InputError, match="tiny has no pretrained agent"):
        benchmarks.bench("random", GAME, version=2, opponents="pretrained,version=2")
    with pytest.raises(envs.InputError, match="version"):
        benchmarks.bench("random", GAME, version=4)


@pytest.mark.parametrize(
    ("game", "cuts", "is_standard"),
    [
        ("verflixxt", {}, True),
        ("verflixxt", {"deals": 2}, True),
        ("verflixxt", {"deals": 1}, False),
        ("verflixxt", {"opponents": ["heuristic"]}, False),
        ("verflixxt", {"parts": ["players"]}, True),
        (GAME, {}, False),
    ],
)
def test_only_the_whole_benchmark_is_marked_as_standard(monkeypatch, game, cuts, is_standard):
    rows = [standard.Row("default", (opponent,), 8) for opponent in ("random", "heuristic")]
    monkeypatch.setitem(standard.VERSIONS, 3, [*rows, standard.Row("players", ("random",), 2)])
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
