import dataclasses

import numpy as np
import pytest

from tests.tiny.game import GAME
from vexzoo import benchmarks, envs
from vexzoo.benchmarks.arenas.contests import deal_seeds
from vexzoo.benchmarks.stats.intervals import Sample, over_seeds, t_quantile, wilson
from vexzoo.benchmarks.stats.ratings import fit_ratings


def duel(shares, seeds=1):
    sample = Sample([(0, 0), (0, 1)], [seeds, 1], games_per_deal=2)
    sample.add(np.stack([shares, 1 - shares], axis=1), [np.arange(len(shares)) % seeds])
    return sample.win_share(0, fair=0.5)


@pytest.mark.parametrize(
    ("degrees", "printed"), [(0, 12.706), (2.9, 4.303), (5, 2.571), (9, 2.262), (120, 1.980)]
)
def test_quantiles_are_those_of_the_printed_tables(degrees, printed):
    assert t_quantile(degrees) == pytest.approx(printed, abs=0.001)


def test_wilsons_interval_for_no_wins():
    assert wilson(0.0, 96, 2.0) == pytest.approx((0, 4 / 100))  # z² / (n + z²)


def test_games_on_one_deal_count_as_one_when_they_always_agree():
    result = duel(np.tile([0.0, 1.0], 1250))  # 2,500 deals: 1.96 × 0.5 / 50
    assert result.high - result.share == pytest.approx(0.0196, abs=0.0002)


def test_no_interval_is_a_point():
    assert duel(np.ones(50)).low == pytest.approx(0.96, abs=0.003)  # as 100 wins out of 100
    level = duel(np.full(50, 0.5))
    assert 0.47 < level.low < 0.5 < level.high < 0.53


def test_intervals_between_equal_agents_cover_the_fair_share():
    env = envs.make(GAME, num_players=3)
    results = [benchmarks.versus(env, "random", "random", games=90, seed=s) for s in range(400)]
    assert 0.92 <= np.mean([each.low <= 1 / 3 <= each.high for each in results]) <= 0.99


@pytest.mark.parametrize(("seeds", "spread"), [(3, 0.1), (5, 0.1), (5, 0.03)])
def test_intervals_cover_a_methods_mean_over_its_training_seeds(seeds, spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        chances = np.tile(rng.normal(0.5, spread, seeds), 600 // seeds)
        result = duel(rng.binomial(2, chances) / 2, seeds)
        covered.append(result.low <= 0.5 <= result.high)
    assert 0.92 <= np.mean(covered) <= 0.99


def test_versus_plays_whole_deals_from_every_seat():
    result = benchmarks.versus(envs.make(GAME, num_players=3), "heuristic", "heuristic", games=1000)
    assert result.games == 1002
    assert result.share == pytest.approx(1 / 3)  # the same game from each seat has one winner


def test_a_deals_seed_depends_on_its_number_and_purpose_alone():
    seeds = deal_seeds(1, range(600), "arena")
    assert np.array_equal(deal_seeds(1, range(250, 520), "arena"), seeds[250:520])
    others = [*deal_seeds(2, range(600), "arena"), *deal_seeds(1, range(600), "versus")]
    assert len({*seeds, *others}) == 1800
    assert seeds.max() < 10**15


def test_ten_times_the_chance_is_400_points():
    two = fit_ratings(np.array([[1, 1]]), np.array([[1e7, 1e6]]))[0]
    assert two == pytest.approx([200, -200], abs=0.01)
    # One seat with the strengths 10, 1 and 100 against three seats of another.
    seats = np.array([[1, 3, 0], [1, 0, 3], [3, 1, 0], [3, 0, 1]])
    wins = 10**7 * np.array([[10, 3, 0], [10, 0, 300], [30, 1, 0], [30, 0, 100]])
    assert fit_ratings(seats, wins, anchor=1)[0] == pytest.approx([400, 0, 800], abs=0.01)


def test_an_entrant_who_never_wins_has_a_finite_rating():
    ratings = fit_ratings(np.array([[1, 1]]), np.array([[10**6, 0]]), anchor=0)[0]
    assert ratings[1] == pytest.approx(-400 * np.log10(2 * 10**6 + 1))  # half a win is imagined


@pytest.mark.parametrize(
    "chances", [(0.3, 0.5, 0.6), (0.5, 0.5, 0.5), (0.995, 0.996, 0.994), (1, 1)]
)
def test_seeds_that_played_apart_get_the_interval_that_an_arena_would_give(chances):
    rng, sides, count = np.random.default_rng(0), [(0, 0), (0, 1)], len(chances)
    together, apart = Sample(sides, [count, 1], 2), []
    for seed, chance in enumerate(chances):
        won, alone = rng.binomial(2, chance, 500) / 2, Sample(sides, [1, 1], 2)
        alone.add(np.c_[won, 1 - won])
        together.add(np.c_[won, 1 - won], [np.full(500, seed)])
        apart.append(alone.win_share(0, 0.5))
    expected = dataclasses.asdict(together.win_share(0, 0.5))
    assert dataclasses.asdict(over_seeds(apart)) == pytest.approx(expected, abs=2e-3)


def test_a_few_shared_wins_give_no_lower_upper_bound_than_none():
    highs = []
    for wins in [], [0.25], [0.5], [1], [1, 0.5], [1, 1], [1, 1, 1]:
        won, sample = np.zeros(100), Sample([(0, 0), (0, 1)], [1, 1], 4)
        won[: len(wins)] = np.array(wins) / 4
        sample.add(np.c_[won, 1 - won])
        highs.append(sample.win_share(0, 0.25).high)
    assert highs[0] == min(highs) < 0.01
