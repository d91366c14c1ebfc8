"""`reduce_variance`: the same games, the same mean, and less spread."""

import json
from functools import partial

import numpy as np
import pytest

from tests.benchmarks.arenas import PLAYERS, TINY, arena, figures, games_in, write_policy
from vexzoo import agents, benchmarks, envs
from vexzoo.benchmarks.stats.control_variates import ControlVariate
from vexzoo.benchmarks.stats.intervals import Sample
from vexzoo.cli import main

pytestmark = pytest.mark.usefixtures("no_pictures")


def luck_by_deal(folder, seats):
    """Of the first entrant."""
    luck = [float(game[f"luck_{game['rotation']}"]) for game in games_in(folder)]
    return np.reshape(luck, (-1, seats)).mean(axis=1)


@pytest.fixture
def shared_deals(monkeypatch):
    """Each deal is played from every seat, so that its own luck cancels."""
    monkeypatch.setattr("vexzoo.agents.custom.CustomAgent.runs_users_code", False)


def test_where_the_deal_is_all_the_chance_the_playouts_are_exact(tmp_path, shared_deals):
    """The advantages of a game's moves then add up to its result less its first value."""
    entrants = [f"{PLAYERS}:Noisy", "heuristic", "search:4"]
    arena(entrants, lineup=True, games=24, reduce_variance=True, playouts=2, out=tmp_path)
    assert luck_by_deal(tmp_path, 3) == pytest.approx(0, abs=1e-12)
    assert any(float(game["luck_0"]) for game in games_in(tmp_path))


def test_it_plays_the_same_games_and_narrows_the_interval(tmp_path):
    match = {"game": "havic", "agents": ["pretrained,version=1", "heuristic"], "games": 120}
    plain = benchmarks.arena(**match, workers=1)["matches"][0]
    results = benchmarks.arena(**match, workers=1, reduce_variance=True, playouts=8, out=tmp_path)
    row, other = results["matches"]
    for key in "share", "low", "high":
        assert row[f"plain_{key}"] == plain[key]
    assert row["share"] + other["share"] == pytest.approx(1)
    assert row["variance_reduction"] > 3
    assert row["high"] - row["low"] < (plain["high"] - plain["low"]) / 1.5


@pytest.mark.parametrize("stand_in", [True, "random"])
def test_luck_has_a_mean_of_0_for_an_agent_that_is_unlike_its_stand_in(stand_in, tmp_path):
    """The agent nearly always loses, and its stand-in would not: the moves must make up for it."""
    settings = {"games": 200, "workers": 1, "reduce_variance": stand_in, "playouts": 1}
    benchmarks.arena("havic", [f"{PLAYERS}:Lowest", "random"], out=tmp_path, **settings)
    luck = luck_by_deal(tmp_path, 2)
    assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5 < 0.4


def test_a_forfeit_and_a_truncation_are_no_luck(tmp_path, shared_deals):
    fragile = f"{PLAYERS}:Fragile,on=[0,1],how=illegal"
    settings = {"reduce_variance": True, "on_agent_error": "forfeit", "max_steps": 4}
    row = arena([fragile, "heuristic"], out=tmp_path, **settings)["matches"][0]
    assert row["forfeits"] and row["truncated"]
    assert row["share"] == pytest.approx(row["plain_share"])


def test_an_agents_error_still_leaves_the_finished_games(tmp_path):
    with pytest.raises(agents.AgentError, match="the finished ones"):
        arena(
            [f"{PLAYERS}:Fragile,on=[0,1],how=raise", "random"], reduce_variance=True, out=tmp_path
        )
    assert "luck_1" in (tmp_path / "games.csv").read_text()


def test_a_folder_resumes_only_with_the_same_value_function(tmp_path):
    policy, out = write_policy(tmp_path / "a.safetensors", seed=0), tmp_path / "arena"
    play = partial(arena, [f"{PLAYERS}:Lowest", "random"])
    whole = play(reduce_variance=policy, playouts=3, out=out)
    assert whole["settings"][0]["reduce_variance"]["playouts"] == 3
    next((out / "chunks").iterdir()).unlink()
    assert figures(play(reduce_variance=policy, playouts=3, out=out)) == figures(whole)
    for changed in {}, {"reduce_variance": policy}, {"reduce_variance": True, "playouts": 3}:
        with pytest.raises(envs.InputError, match="another arena"):
            play(out=out, **changed)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"reduce_variance": "search:5"}, "is heuristic, random, or one policy"),
        ({"reduce_variance": 1.5}, "reduce_variance"),
        ({"reduce_variance": True, "playouts": 0}, "playouts"),
        ({"playouts": 8}, "a setting of reduce_variance"),
    ],
)
def test_bad_settings_are_refused(settings, problem):
    with pytest.raises(envs.InputError, match=problem):
        arena(**settings)


def test_the_commands_give_the_plain_share_too(capsys):
    flags = ["--workers", "1", "--reduce-variance", "--playouts", "2"]
    main(["arena", TINY, "heuristic", "random", "--games", "8", *flags])
    assert "plain %" in capsys.readouterr().out
    main(["bench", "random", "--game", TINY, "--deals", "2", "--json", *flags])
    assert all("plain_share" in row for row in json.loads(capsys.readouterr().out)["matches"])


@pytest.mark.parametrize(("real", "variance"), [(1.0, 0.01), (0.0, 0.1)])
def test_luck_is_subtracted_as_far_as_it_is_real(real, variance):
    """Shares vary by 0.09 through luck, and by 0.01 otherwise. Useless luck adds nothing."""
    rng, control = np.random.default_rng(0), ControlVariate(np.array([0]))
    luck, skill, noise = rng.normal(size=(3, 100, 50, 1))
    shares, measured = 0.5 + 0.3 * luck + 0.1 * skill, 0.3 * (real * luck + (1 - real) * noise)
    adjusted = [control.adjusted(*stretch) for stretch in zip(shares, measured, strict=True)]
    assert np.var(adjusted) == pytest.approx(variance, rel=0.08)


def test_no_deal_sets_the_weight_of_its_own_luck():
    """A weight that was fitted to these very deals would take out a mean that is not 0."""
    shares, luck = np.array([[0.0], [1.0]]), np.array([[1.0], [-1.0]])
    assert ControlVariate(np.array([0])).adjusted(shares, luck).tolist() == [[-1.0], [2.0]]


def test_a_share_above_1_has_an_interval_within_0_to_1():
    sample = Sample([(0, 0), (0, 1)], [1, 1], 2)
    sample.add(np.array([[1.2, -0.2], [0.9, 0.1], [1.2, -0.2]]))
    won = sample.win_share(0, 0.5)
    assert won.share == pytest.approx(1.1) and 0 < won.low < won.high == 1
