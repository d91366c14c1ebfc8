"""Who a truncated game goes to, and that stalling does not pay."""

import numpy as np
import pytest

from benchmarks.studies.stallers import Staller
from tests.benchmarks.arenas import arena, games_in
from tests.envs.tables import table_at
from tests.envs.verflixxt.positions import HOME, hoch2
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs, training

ALL_HOME = (HOME, HOME, HOME)


@pytest.mark.parametrize(
    ("tiles", "others", "hat", "cap", "shares"),
    [
        # The third seat has the cap: +3, 0 and 0 − 10, and the happy hat adds 10.
        (["+3"], (0, 0, 0), (1, 0), (2, 0), [0, 1, 0]),
        (["+3"], (0, 0, 0), (2, 1), (2, 0), [1, 0, 0]),
        ([], (0, 0, 0), (2, 1), (2, 0), [1 / 3, 1 / 3, 1 / 3]),
        # The first has the cap: 8 − 10 is behind, and 8 + 7 + 6 − 10 is ahead of 10.
        (["+8"], (0, 0, 0), (2, 0), (0, 0), [0, 0, 1]),
        (["+8", "+7", "+6"], (0, 0, 0), (2, 0), (0, 0), [1, 0, 0]),
        # With the others home, it alone keeps the game going.
        (["+8", "+7", "+6"], ALL_HOME, (2, 0), (0, 0), [0, 0, 1]),
    ],
)
def test_verflixxt_counts_the_hats_and_never_rewards_the_cap_for_holding_up_the_end(
    tiles, others, hat, cap, shares
):
    facts = {"tiles": tiles, "hat": hat, "cap": cap, "course": ["-1", "-2"], "ending": "truncated"}
    env = hoch2((1, 0, 0), theirs=others, third=others, **facts)
    games = env.state_batch
    assert games.adjudicated_shares(games.rows)[0] == pytest.approx(shares)
    assert env.results()["shares"] == [0, 0, 0]


@pytest.mark.parametrize(("when", "tiles"), [("behind", []), ("ahead", ["+8"])])
def test_a_staller_loses_with_the_cap_still_to_come(when, tiles):
    """The rival is home with 10 − 7 points, and guards hold every tile that is left."""
    position = {
        "course": ["-1", "-1", "-2", "-2", "-3", "-4", "-5", "-6"],
        "guards": list(range(1, 9)),
        "seats": [{"pawns": [1, HOME, HOME], "tiles": tiles}, {"pawns": ALL_HOME, "tiles": ["-7"]}],
        "happy_hat": {"seat": 1, "pawn": 0},
        "cursed_cap": {"seat": 0, "pawn": 0},
    }
    env = table_at("verflixxt", position, num_players=2, max_steps=20)
    staller = agents.load(Staller(when), env)
    while env.results()["ending"] is None:
        env.step(staller.act(env))
    assert (env.results()["ending"], env.results()["scores"]) == ("truncated", [8 * len(tiles), 3])
    assert env.state_batch.adjudicated_shares(env.state_batch.rows).tolist() == [[0, 1]]


def test_a_staller_wins_no_game_that_it_would_lose_by_playing_it_out(tmp_path, no_pictures):
    def shares(name, staller):
        entrants = [f"benchmarks.studies.stallers:Staller,when=behind{staller}", "heuristic"]
        settings = {"games": 8, "seed": 1, "workers": 1, "num_players": 2, "out": tmp_path / name}
        benchmarks.arena("verflixxt", entrants, max_steps=900 if staller else 300, **settings)
        games = games_in(tmp_path / name)
        cut = np.array([game["ending"] == "truncated" for game in games])
        return np.array([float(game[f"share_{game['rotation']}"]) for game in games]), cut

    (stalled, cut), (played_out, still_cut) = shares("a", ""), shares("b", ",until=300")
    assert cut.any() and not still_cut.any()
    assert (stalled[cut] == 0).all() and (stalled <= played_out).all()


def test_by_default_the_highest_score_wins(tmp_path, no_pictures):
    arena(max_steps=3, out=tmp_path)
    for game in games_in(tmp_path):
        lead = float(game["score_0"]) - float(game["score_1"])
        assert (game["ending"], float(game["share_0"])) == ("truncated", (1 + np.sign(lead)) / 2)
    assert benchmarks.versus(envs.make(GAME, max_steps=3), "heuristic", "random").low > 0.5


def test_a_learner_hears_its_share_of_a_truncated_game_and_is_paid_nothing():
    env = training.make_gym(GAME, opponents="random", max_steps=3)
    for seed in range(8):
        env.reset(seed=seed)
        truncated = False
        while not truncated:
            _, reward, _, truncated, info = env.step(env.action_masks().argmax())
        own, other = (info["results"]["scores"][seat] for seat in (info["seat"], 1 - info["seat"]))
        assert (reward, info["share"]) == (0, (1 + np.sign(own - other)) / 2)
