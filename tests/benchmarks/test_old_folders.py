"""Folders that release 0.2.0 wrote under rules that are gone."""

import json
import shutil
from pathlib import Path

import pytest

from tests.benchmarks.arenas import games_in
from vexzoo import benchmarks, cli, envs


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch, no_pictures):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("release_0.2.0"), tmp_path / "old"))
    monkeypatch.syspath_prepend(Path(__file__).with_name("release_0.2.0"))


def arena(out, agent, **settings):
    match = {"games": 16, "workers": 1, "num_players": 2}
    return benchmarks.arena("verflixxt", [agent, "random"], out=out, **match, **settings)


def halved(folder):
    """Take the second half of a folder's games away, and return the results that it had."""
    results = json.loads(Path(folder, "results.json").read_text())
    Path(folder, "results.json").unlink()
    max(Path(folder, "chunks").iterdir()).unlink()
    return results


def figures(results):
    return [[row[key] for key in ("share", "mean_steps")] for row in results["matches"]]


def test_finished_results_open_as_they_were_stored(capsys):
    assert arena("truncated", "heuristic", max_steps=20) == halved("truncated")
    command = "bench pretrained --game havic --deals 8 --opponents random --out bench_1"
    assert cli.main(command.split()) == 0
    assert "benchmark 1" in capsys.readouterr().out


def test_draws_go_on_where_no_game_depends_on_them():
    whole = halved("draw")
    results = arena("draw", "search:8")
    assert (figures(results), results["truncation"]) == (figures(whole), "adjudicate")


@pytest.mark.parametrize("same_agents", [False, True])
def test_drawn_games_are_never_mixed_with_adjudicated_ones(same_agents):
    halved("truncated")
    with pytest.raises(envs.InputError, match=r"as a draw.* with 8 such games"):
        arena("truncated", "heuristic", max_steps=20, same_agents=same_agents)


def test_version_1_of_the_benchmark_is_finished_with_the_policy_that_it_began_with(monkeypatch):
    monkeypatch.setattr("vexzoo.agents.policy.loading.newest_pretrained", lambda _: 99)
    whole = halved("bench_1")
    match = {"deals": 8, "opponents": ["random"], "workers": 1}
    results = benchmarks.bench("pretrained", "havic", out="bench_1", **match)
    assert (figures(results), results["benchmark"]["version"]) == (figures(whole), 1)
    assert results["agents"]["pretrained"] == ["pretrained,version=2"]


def test_a_users_agent_goes_on_unless_it_carried_something_from_seat_to_seat():
    whole = json.loads(Path("own/results.json").read_text())
    assert figures(arena("own", "old_agents:Lowest")) == figures(whole)
    halved("own")
    arena("own", "old_agents:Lowest")
    seeds = [game["deal_seed"] for game in games_in(Path("own"))]
    assert (len(set(seeds[:8])), len(set(seeds[8:]))) == (4, 8)
    halved("carrying")
    with pytest.raises(envs.InputError, match="Counting now plays otherwise"):
        arena("carrying", "old_agents:Counting")
