import numpy as np
import pytest

from tests.benchmarks.arenas import TINY, arena
from tests.tiny.game import GAME
from vexzoo import benchmarks, envs
from vexzoo.cli import main

# Rock beats scissors 6 in 10, paper beats rock 7 in 10, and scissors beat paper 8 in 10.
CIRCLE = np.array([[0.5, 0.3, 0.6], [0.7, 0.5, 0.2], [0.4, 0.8, 0.5]])


def test_in_a_circle_each_weighs_as_much_as_the_margin_between_the_other_two():
    weights, averages = benchmarks.nash_averaging(CIRCLE)
    assert weights == pytest.approx([3 / 6, 1 / 6, 2 / 6])
    assert averages == pytest.approx([0.5] * 3)


def test_copies_share_their_weight_and_change_no_average():
    # A fourth agent wins 9 in 10 against paper, and 1 in 10 against the others.
    shares = np.block([[CIRCLE, np.c_[[0.9, 0.1, 0.9]]], [np.array([0.1, 0.9, 0.1, 0.5])]])
    entered = [0, 1, 1, 1, 1, 2, 2, 3, 3]
    weights, averages = benchmarks.nash_averaging(shares[np.ix_(entered, entered)])
    assert weights == pytest.approx([1 / 2, *[1 / 24] * 4, 1 / 6, 1 / 6, 0, 0], abs=1e-6)
    assert averages == pytest.approx([0.5] * 7 + [0.9 / 6 + 0.1 * 5 / 6] * 2)


def test_the_evenest_mix_is_still_one_that_nobody_beats():
    # The first two draw. The third gains 3 on the first and loses 1 to the second.
    shares = [[0.5, 0.5, 0.2], [0.5, 0.5, 0.6], [0.8, 0.4, 0.5]]
    assert benchmarks.nash_averaging(shares).weights == pytest.approx([1 / 4, 3 / 4, 0], abs=1e-6)
    assert benchmarks.nash_averaging(np.full((4, 4), 0.5)).weights == pytest.approx([1 / 4] * 4)


def test_nobody_beats_the_mix_in_any_population():
    rng = np.random.default_rng(0)
    for _ in range(100):
        size = rng.integers(1, 12)
        margins = np.triu(rng.integers(-2, 3, (size, size)), 1) / 4  # coarse, so that many tie
        weights, averages = benchmarks.nash_averaging(0.5 + margins - margins.T)
        assert weights.sum() == pytest.approx(1) and weights.min() >= 0
        assert averages.max() == pytest.approx(0.5)


def test_the_payoff_matrix_holds_each_agent_against_a_table_of_each():
    labels = ["random", "heuristic", "random #2"]
    results = arena(["random", "heuristic", "random"], games=30, sweep={"num_players": [2, 3]})
    for setting, fair in [("tiny num_players=2", 1 / 2), ("tiny num_players=3", 1 / 3)]:
        expected = np.eye(3) * fair
        for row in (row for row in results["matches"] if row["setting"] == setting):
            expected[labels.index(row["agent"]), labels.index(row["opponents"][0])] = row["share"]
        assert np.array_equal(benchmarks.payoff_matrix(results, setting), expected)
    nash = benchmarks.nash_averaging(benchmarks.payoff_matrix(results, "tiny num_players=2"))
    assert [row["agent"] for row in results["nash"]] == labels
    assert [row["weight"] for row in results["nash"]] == pytest.approx(nash.weights, abs=1e-6)
    assert [row["average"] for row in results["nash"]] == pytest.approx(nash.averages, abs=1e-6)
    with pytest.raises(envs.InputError, match="name a setting"):
        benchmarks.payoff_matrix(results)
    with pytest.raises(envs.InputError, match="for two players"):
        benchmarks.nash_averaging(benchmarks.payoff_matrix(results, "tiny num_players=3"))


def test_a_lineup_and_a_benchmark_have_no_payoff_matrix():
    lineup = arena(["random"] * 3, games=3, lineup=True)
    bench = benchmarks.bench("search:2", GAME, deals=1, workers=1)
    for results in (lineup, bench):
        with pytest.raises(envs.InputError, match="not every pair has met"):
            benchmarks.payoff_matrix(results)


def test_the_command_shows_the_nash_averages(capsys):
    assert main(["arena", TINY, *["heuristic"] * 3, "--games", "2", "--workers", "1"]) == 0
    printed = capsys.readouterr().out
    assert "Nash average" in printed and printed.count("33.3") == 3
