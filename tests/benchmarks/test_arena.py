import csv
import json
import sys
import tempfile
import tracemalloc

import numpy as np
import pytest

from tests.agents.players import Lowest, Noisy, fused
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.agent import save_policy
from vexzoo.agents.policy.network import Network, Wiring

PLAYERS = "tests.agents.players"


def arena(entrants=("heuristic", "random"), **settings):
    return benchmarks.arena(GAME, entrants, **{"games": 60, "workers": 1} | settings)


def figures(results):
    return {key: value for key, value in results.items() if key != "timing"}


def games_in(folder):
    with (folder / "games.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def seats_of(game, column):
    return [game[f"{column}_{seat}"] for seat in range(3)]


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    entrants = ["heuristic", "random", f"{PLAYERS}:Lowest,label==1+1"]
    return arena(entrants, num_players=3, out=folder, record=True), folder


def test_each_pair_meets_both_ways_on_the_same_deals_from_every_seat(recorded):
    results, folder = recorded
    assert len({(row["agent"], *row["opponents"]) for row in results["matches"]}) == 6
    games = games_in(folder)
    assert len(games) == 6 * 60
    assert len({(game["deal"], game["deal_seed"]) for game in games}) == 20
    first = [seats_of(game, "agent") for game in games if game["match"] == game["deal"] == "0"]
    assert [seats.index("heuristic") for seats in first] == [0, 1, 2]
    assert [seats.count("random") for seats in first] == [2, 2, 2]


def test_the_figures_follow_from_the_rows(recorded):
    results, folder = recorded
    assert json.loads((folder / "results.json").read_text()) == results
    games = [game for game in games_in(folder) if game["match"] == "0"]
    seats = [seats_of(game, "agent").index("heuristic") for game in games]
    shares, scores = (
        np.array([float(game[f"{column}_{seat}"]) for game, seat in zip(games, seats, strict=True)])
        for column in ("share", "score")
    )
    turns = (np.array(seats) - [int(game["first_player"]) for game in games]) % 3
    row = results["matches"][0]
    assert (row["games"], row["mean_steps"], row["truncated"]) == (60, 9, 0)
    assert (row["share"], row["mean_score"]) == pytest.approx((shares.mean(), scores.mean()))
    assert row["by_turn_order"] == pytest.approx([shares[turns == t].mean() for t in range(3)])
    by_deal = shares.reshape(20, 3).mean(axis=1)
    assert row["variance_ratio"] == pytest.approx(shares.var() / 3 / by_deal.var())
    assert all(each["seconds_a_decision"] > 0 for each in results["timing"])


def test_each_row_has_its_replay(recorded):
    _, folder = recorded
    for game in games_in(folder)[::17]:
        replay = envs.load_replay(folder / game["replay"], game=GAME)
        assert replay.seed == int(game["deal_seed"])
        assert replay.results["scores"] == [float(each) for each in seats_of(game, "score")]
        assert replay.agents == [each.lstrip("'") for each in seats_of(game, "agent")]


def test_a_label_stays_text_in_a_spreadsheet_and_there_is_a_picture(recorded):
    _, folder = recorded
    assert {game["agent_0"] for game in games_in(folder)} == {"heuristic", "random", "'=1+1"}
    assert (folder / "cross_table.png").read_bytes().startswith(b"\x89PNG")


def test_without_matplotlib_only_the_picture_is_missing(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    arena(out=tmp_path)
    assert '".[plot]"' in capsys.readouterr().err
    assert len(games_in(tmp_path)) == 60


def test_ratings_order_the_agents_and_can_be_anchored():
    entrants = ["random", "search:50", f"{PLAYERS}:Lowest,label=lowest"]
    best, *_ = ratings = arena(entrants, games=2000)["ratings"]
    assert best["agent"] == "search:50"
    assert best["low"] > max(each["high"] for each in ratings[1:])
    assert sum(each["rating"] for each in ratings) == pytest.approx(0, abs=0.01)
    anchored = {each["agent"]: each for each in arena(anchor="random")["ratings"]}["random"]
    assert anchored["low"] == anchored["rating"] == anchored["high"] == 0


def test_a_ratings_interval_is_that_of_the_share_on_the_elo_scale():
    results = arena(games=4000, anchor="random")
    row, rating = results["matches"][0], {r["agent"]: r for r in results["ratings"]}["heuristic"]
    for share, points in [("low", "low"), ("share", "rating"), ("high", "high")]:
        odds = row[share] / (1 - row[share])
        assert rating[points] == pytest.approx(400 * np.log10(odds), abs=0.3)


def test_a_lineup_seats_everybody_and_tells_copies_apart():
    rows = arena(["random", "heuristic", "random"], lineup=True)["matches"]
    assert [row["agent"] for row in rows] == ["random", "heuristic", "random #2"]
    assert rows[1]["opponents"] == ["random #2", "random"]
    assert sum(row["share"] for row in rows) == pytest.approx(1)


def test_options_are_swept_and_truncations_are_draws(tmp_path):
    results = arena(sweep={"num_players": range(2, 4), "max_steps": [4, 100]}, out=tmp_path)
    rows = {row["setting"]: row for row in results["matches"]}
    assert [row["truncated"] for row in rows.values()] == [60, 0, 60, 0]
    assert rows["tiny num_players=3 max_steps=4"]["share"] == pytest.approx(1 / 3)
    assert {game["agent_2"] for game in games_in(tmp_path)} == {"", "heuristic", "random"}
    assert len(list(tmp_path.glob("cross_table_*.png"))) == 4


def test_the_spread_between_training_seeds_widens_the_interval():
    def method(*skills):
        seeds = [f"{PLAYERS}:Mixed,skill={skill},label=mixed" for skill in skills]
        return arena([*seeds, "random"], games=6000)["matches"][0]

    alone, several = method(0.5), method(0, 0.5, 1)
    assert alone["by_seed"] is None
    assert np.mean(several["by_seed"]) == pytest.approx(several["share"])
    half = 4.303 * np.std(several["by_seed"], ddof=1) / 3**0.5  # Student's, for three seeds
    assert (several["high"] - several["low"]) / 2 == pytest.approx(half, rel=0.1)
    assert several["high"] - several["low"] > 2 * (alone["high"] - alone["low"])


def test_two_methods_seeds_all_meet(tmp_path):
    arena({"a": [Lowest() for _ in range(3)], "b": [Lowest() for _ in range(3)]}, out=tmp_path)
    games = [game for game in games_in(tmp_path) if game["agent_0"] == "a"]
    assert len({(game["member_0"], game["member_1"]) for game in games}) == 9


def test_a_folder_of_seeds_is_one_entrant_and_other_weights_are_another_arena(tmp_path):
    def train(number, seed):
        game_spec, rng = envs.make(GAME).game_spec, np.random.default_rng(seed)
        wiring = Wiring.of(game_spec, [4], [4])
        weights = {k: rng.normal(size=v).astype(np.float32) for k, v in wiring.shapes().items()}
        path = tmp_path / "ppo" / f"seed_{number}" / "policy.safetensors"
        save_policy(path, game_spec, Network(wiring, weights), "heuristic", {})

    train(0, seed=0)
    train(1, seed=1)
    entrants = [f"{tmp_path / 'ppo'},temperature=1,label=ppo", "random"]
    row = arena(entrants, out=tmp_path / "out")["matches"][0]
    assert (row["agent"], len(row["by_seed"])) == ("ppo (warm start: heuristic)", 2)
    train(1, seed=2)
    with pytest.raises(envs.InputError, match="'agents' differs"):
        arena(entrants, out=tmp_path / "out")


def test_the_seed_alone_decides_and_a_dead_worker_loses_no_chunk(tmp_path, temporary):
    entrants = [fused(tmp_path / "fuses", 20, "die"), "search:8", Noisy(seed=1)]
    with pytest.raises(envs.InputError, match=r"worker process died.*resume"):
        arena(entrants, workers=2, out=tmp_path / "two")
    assert list((tmp_path / "two" / "chunks").iterdir())
    results = figures(arena(entrants, workers=2, out=tmp_path / "two"))
    np.random.seed(5)
    assert figures(arena(entrants, out=tmp_path / "one")) == results
    assert np.random.random() == np.random.RandomState(5).random()
    assert games_in(tmp_path / "one") == games_in(tmp_path / "two")
    assert arena(entrants, seed=1)["matches"] != results["matches"]
    assert not list(temporary.glob("vexzoo*"))


def test_an_interrupted_arena_plays_only_what_is_missing(tmp_path, temporary):
    entrants = [fused(tmp_path / "fuses", 14, "stop"), "random"]
    with pytest.raises(KeyboardInterrupt, match=f"--out {temporary}"):
        arena(entrants)
    (folder,) = temporary.iterdir()
    damaged, *kept = sorted((folder / "chunks").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:100])
    before = [path.stat().st_ino for path in kept]
    assert figures(arena(entrants, out=folder)) == figures(arena(entrants))
    assert kept
    assert [path.stat().st_ino for path in kept] == before


@pytest.mark.parametrize(("how", "problem"), [("raise", "out of ideas"), ("cheat", "is illegal")])
def test_a_failing_agent_leaves_its_game_and_the_finished_ones(tmp_path, how, problem):
    entrants = [f"{PLAYERS}:Fragile,on=[0,1,3],how={how},label=brittle", "random"]
    with pytest.raises(agents.AgentError, match=f"the agent brittle.*{problem}") as failure:
        arena(entrants, games=200, seed=3, out=tmp_path)
    (path,) = (tmp_path / "replays").iterdir()
    assert str(path) in str(failure.value)
    replay = envs.load_replay(path, game=GAME)
    env = replay.env_at()
    assert replay.agents[env.possible_agents.index(env.agent_selection)] == "brittle"
    assert env.observe(env.agent_selection)["action_mask"].tolist() == [1, 1, 0, 1]
    assert len(games_in(tmp_path)) >= 8 * len(list(tmp_path.glob("chunks/*"))) > 0


def test_a_folder_is_never_used_for_another_arena(tmp_path):
    results = arena(out=tmp_path / "a")
    assert arena(out=tmp_path / "a") == results
    for other, key in [({"seed": 1}, "seed"), ({"games": 80}, "games"), ({"max_steps": 9}, "sett")]:
        with pytest.raises(envs.InputError, match=f"another arena .'{key}"):
            arena(out=tmp_path / "a", **other)
    arena([Lowest(), "random"], out=tmp_path / "b")
    with pytest.raises(envs.InputError, match="objects may have changed"):
        arena([Lowest(), "random"], out=tmp_path / "b")
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(envs.InputError, match=r"has results\.json already"):
        arena(out=tmp_path)
    assert (tmp_path / "results.json").read_text() == "mine"


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        arena(games=games)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    arena()
    assert peak(66_000) < 1.25 * peak(16_500)  # chunks have their full size in both


@pytest.mark.parametrize(
    ("entrants", "settings", "problem"),
    [
        (["random"], {}, "at least two"),
        ("random", {}, "a list of agents"),
        (["random", []], {}, "at least one agent"),
        (["random", "random,label= "], {}, "a label is"),
        (["random", "random,label=\x1b[2J"], {}, "a label is"),
        (["random", "randm"], {}, "did you mean 'random'"),
        (["random"] * 2, {"lineup": True, "num_players": 3}, "each of the 3 seats"),
        (["random"] * 2, {"games": 0}, "games must be"),
        (["random"] * 2, {"workers": 0}, "workers must be"),
        (["random"] * 2, {"seed": -1}, "a seed is"),
        (["random"] * 2, {"record": True}, "needs a folder"),
        (["random"] * 2, {"anchor": "best"}, "unknown anchor"),
        (["random"] * 2, {"sweep": {"num_players": [2, 2]}}, "different values"),
        (["random"] * 2, {"sweep": {"num_players": [2, 9]}}, "from 2 to 3"),
        (["random", ["search:1", "search:2"]], {"games": 2}, "at least 4 games"),
    ],
)
def test_bad_input_is_refused_before_any_game(temporary, entrants, settings, problem):
    with pytest.raises(envs.InputError, match=problem):
        arena(entrants, **settings)
    assert not list(temporary.iterdir())
