"""A user's code never meets one deal in two games, where it could know another seat's hand."""

from collections import defaultdict

import pytest

from tests.agents.players import Lowest
from vexzoo import benchmarks, envs
from vexzoo.agents.view import true_games

_met = defaultdict(set)  # for each deal, the seats; it is shared, as a cached model would be
_made = []


class Remembering(Lowest):
    def __init__(self):
        _made.append(self)

    def act(self, view):
        games, rows = true_games(view)
        for deal, seat in zip(games.initial_states["generator"][rows], view.seat, strict=True):
            _met[int(deal)].add(int(seat))
        return super().act(view)


@pytest.fixture(autouse=True)
def forgetting():
    _met.clear()
    _made.clear()


def test_in_versus_whichever_side_it_plays():
    env, agent = envs.make("havic"), Remembering()
    benchmarks.versus(env, agent, "random", games=8)
    benchmarks.versus(env, "random", agent, games=8)
    assert sorted(map(list, _met.values())) == [[0]] * 8 + [[1]] * 8


def test_in_versus_against_another_of_the_users_agents_whichever_side_it_plays():
    env, agent = envs.make("havic"), Remembering()
    benchmarks.versus(env, agent, Lowest(), games=8)
    benchmarks.versus(env, Lowest(), agent, games=8)
    assert sorted(map(list, _met.values())) == [[0]] * 8 + [[1]] * 8


def test_in_any_match_of_an_arena_or_the_benchmark_and_it_is_not_made_for_each_seat():
    agent, sweep = f"{__name__}:Remembering", {"max_steps": [200, 300]}
    benchmarks.arena("havic", ["random", agent, "heuristic"], games=8, sweep=sweep, workers=1)
    assert len(_made) == 2 * (2 + 2)  # for each setting: two checks, and one for each match's chunk
    benchmarks.bench(agent, "havic", deals=4, opponents=["random", "heuristic"], workers=1)
    assert sorted(map(list, _met.values())) == [[0]] * 24 + [[1]] * 24
