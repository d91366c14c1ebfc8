import gc
import json
import sys
import tracemalloc

import numpy as np
import pytest

from tests.agents.players import Lowest
from tests.benchmarks.arenas import PLAYERS, arena, games_in, write_policy
from tests.tiny.game import GAME
from vexzoo import agents, envs


def seats_of(game, column):
    return [game[f"{column}_{seat}"] for seat in range(3)]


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
    # The two matches of the built-in agents share 20 deals. A user's agent gets one for each game.
    assert len({game["deal_seed"] for game in games}) == 20 + 4 * 60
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


def test_options_are_swept(tmp_path):
    sweep = {"num_players": range(2, 4), "max_steps": [4, 100]}
    results = arena(sweep=sweep, out=tmp_path)
    rows = {row["setting"]: row for row in results["matches"]}
    assert [row["truncated"] for row in rows.values()] == [60, 0, 60, 0]
    assert rows["tiny num_players=3 max_steps=4"]["mean_steps"] == 4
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


def test_two_methods_seeds_all_meet(tmp_path, no_pictures):
    arena({"a": [Lowest() for _ in range(3)], "b": [Lowest() for _ in range(3)]}, out=tmp_path)
    games = [game for game in games_in(tmp_path) if game["agent_0"] == "a"]
    assert len({(game["member_0"], game["member_1"]) for game in games}) == 9


def test_a_folder_of_seeds_is_one_entrant_and_other_weights_are_another_arena(tmp_path):
    def train(number, seed):
        write_policy(tmp_path / "ppo" / f"seed_{number}" / "policy.safetensors", seed)

    train(0, seed=0)
    train(1, seed=1)
    entrants = [f"{tmp_path / 'ppo'},temperature=1,label=ppo", "random"]
    row = arena(entrants, out=tmp_path / "out")["matches"][0]
    assert (row["agent"], len(row["by_seed"])) == ("ppo (warm start: heuristic)", 2)
    train(1, seed=2)
    with pytest.raises(envs.InputError, match="'agents' differs"):
        arena(entrants, out=tmp_path / "out")


def test_an_agent_is_named_by_its_own_label_whatever_it_adds_to_that(tmp_path):
    policy = write_policy(tmp_path / "policy.safetensors", seed=0)
    loaded = agents.load(f"{policy},label=pre", envs.make(GAME))
    for entrants in (
        {"pre": policy, "h": "heuristic"},
        [f"{policy},label=pre", "heuristic,label=h"],
        [loaded, "heuristic,label=h"],
    ):
        for anchor in ("pre", "pre (warm start: heuristic)"):
            results = arena(entrants, games=8, anchor=anchor)
            assert {row["label"]: row["rating"] for row in results["ratings"]}["pre"] == 0
        ours, theirs = results["matches"]
        assert [ours["agent"]] == theirs["opponents"] == ["pre (warm start: heuristic)"]
        assert [ours["label"]] == theirs["opponent_labels"] == ["pre"]
        assert [row["label"] for row in results["timing"]] == ["pre", "h"]


def test_results_say_when_a_policy_plays_by_transfer(tmp_path):
    own_set = tmp_path / "set.toml"
    own_set.write_text(GAME.default_set.read_text().replace("copies = 3", "copies = 4"))
    policy = write_policy(tmp_path / "policy.safetensors", seed=0)
    described = f"{policy},transfer=true"
    loaded = agents.load(described, envs.make(GAME, card_set=own_set))
    entrants = {"a": described, "b": loaded}
    moved = arena(entrants, games=2, anchor="a", card_set=own_set)["matches"]
    assert [row["agent"] for row in moved] == [
        "a (warm start: heuristic) (transfer)",
        "b (warm start: heuristic) (transfer)",
    ]
    assert [row["label"] for row in moved] == ["a", "b"]
    at_home = arena({"a": described, "b": "random"}, games=2)["matches"]
    assert at_home[0]["agent"] == "a (warm start: heuristic)"


def test_an_anchor_is_the_label_in_its_own_letter_case():
    ratings = arena({"A": "heuristic", "a": "random"}, anchor="a")["ratings"]
    assert [row["label"] for row in ratings if row["rating"] == 0] == ["a"]


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        gc.collect()  # or the peak would depend on when earlier tests left the collector due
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
        (["random"] * 2, {"games": 10**13}, "games must be at most 1,000,000,000"),
        (["random"] * 2, {"workers": 10**6}, "workers must be at most 1,024"),
        (["random"] * 65, {}, "at most 64 entrants"),
        (["random", ["random"] * 1001], {}, "at most 1,000 training seeds"),
        (["random"] * 2, {"sweep": {"max_steps": range(1, 10**13)}}, "at most 100,000 values"),
        (["random"] * 2, {"sweep": {"max_steps": range(1, 1002)}}, "at most 1,000 settings"),
        (["random"] * 60, {"sweep": {"max_steps": range(1, 10)}}, "at most 10,000 pairs"),
        (["random"] * 2, {"sweep": {"seed": [1, 2]}}, "unknown option of tiny 'seed'"),
        (["random"] * 2, {"on_agent_error": "ignore"}, '"raise" or "forfeit"'),
        (["random"] * 2, {"out": ""}, "must be a path"),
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


@pytest.mark.parametrize(
    ("odd", "problem"),
    [
        ({"results": None, "steps": 0}, "seed_0 stopped at step 0"),
        ({"settings": {"algo": "dqn", "seed": 0}}, "seed_0 has algo='dqn' and .*seed_1 has 'ppo'"),
        ({"command": "selfplay"}, "seed_0 has command='selfplay'"),
    ],
)
def test_only_finished_runs_of_one_method_are_pooled(tmp_path, odd, problem):
    def write(seed, changes):
        write_policy(tmp_path / f"seed_{seed}" / "policy.safetensors", seed)
        record = {"command": "train", "rules": {}, "curve": [], "results": [], "steps": 99}
        record["settings"] = {"algo": "ppo", "seed": seed, "threads": seed}
        (tmp_path / f"seed_{seed}" / "run.json").write_text(json.dumps(record | changes))

    for seed in range(3):
        write(seed, {})
    assert len(arena([tmp_path, "random"])["matches"][0]["by_seed"]) == 3
    write(0, odd)
    with pytest.raises(envs.InputError, match=problem):
        arena([tmp_path, "random"])
