"""An agent's error stops the arena, or else loses the one game in which it happens."""

import sys

import numpy as np
import pytest

from tests.agents.players import Lowest
from tests.benchmarks.arenas import PLAYERS, TINY, arena, figures, games_in, write_policy
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.cli import main
from vexzoo.envs.core.spec.actions import QUIT

pytestmark = pytest.mark.usefixtures("no_pictures")
FORFEIT = {"on_agent_error": "forfeit"}


def fragile(how, on="[0,1,3]"):
    return f"{PLAYERS}:Fragile,on={on},how={how},label=brittle"


@pytest.mark.parametrize(("how", "problem"), [("raise", "out of ideas"), ("cheat", "is illegal")])
def test_a_failing_agent_leaves_its_game_and_the_finished_ones(tmp_path, how, problem):
    entrants = [fragile(how), "random"]
    with pytest.raises(agents.AgentError, match=f"the agent brittle.*{problem}") as failure:
        arena(entrants, games=200, seed=23, out=tmp_path)
    (path,) = (tmp_path / "replays").iterdir()
    assert str(path) in str(failure.value)
    replay = envs.load_replay(path, game=GAME)
    env = replay.env_at()
    assert replay.agents[env.possible_agents.index(env.agent_selection)] == "brittle"
    assert env.observe(env.agent_selection)["action_mask"].tolist() == [1, 1, 0, 1]
    assert len(games_in(tmp_path)) >= 8 * len(list(tmp_path.glob("chunks/*"))) > 0


@pytest.mark.parametrize(("how", "problem"), [("raise", "out of ideas"), ("cheat", "is illegal")])
def test_a_forfeit_loses_only_the_game_with_the_error(tmp_path, how, problem):
    settings = {"games": 24, "seed": 3, "num_players": 3, "record": True}
    sound = arena([fragile(how, on="[]"), "heuristic"], out=tmp_path / "sound", **settings)
    results = arena(
        [fragile(how, "[2,3]"), "heuristic"], out=tmp_path / "out", **settings | FORFEIT
    )
    lost = [0, 0]
    for usual, game in zip(games_in(tmp_path / "sound"), games_in(tmp_path / "out"), strict=True):
        replay = envs.load_replay(tmp_path / "sound" / usual["replay"], game=GAME)
        failing = [
            seat
            for env in replay.envs()
            if replay.agents[seat := env.possible_agents.index(env.agent_selection)] == "brittle"
            and env.last()[0]["action_mask"].tolist() == [0, 0, 1, 1]
        ]
        if not failing:
            assert game == usual | {"error": ""}
            continue
        lost[int(game["match"])] += 1
        assert game["ending"] == "forfeit" and problem in game["error"]
        forfeited = envs.load_replay(tmp_path / "out" / game["replay"], game=GAME)
        assert forfeited.results["shares"] == [0.5 * (seat != failing[0]) for seat in range(3)]
        assert problem in forfeited.note
    assert 0 < min(lost) <= max(lost) < 24
    alone, against = results["matches"]
    assert (alone["forfeits"], alone["opponent_forfeits"]) == (lost[0], 0)
    assert (against["forfeits"], against["opponent_forfeits"]) == (0, lost[1])
    assert problem in alone["first_error"] and against["first_error"] is None
    assert sound["matches"][0]["forfeits"] == 0


def test_an_illegal_answer_gets_no_second_try():
    class Wrong(Lowest):
        def __init__(self, learns):
            self.learns, self.met = learns, set()

        def act(self, view):
            is_right = [self.learns and game in self.met for game in view.game_id.tolist()]
            self.met.update(view.game_id.tolist())
            return np.where(is_right, super().act(view), -1)

    at_first, always = (arena([Wrong(each), "random"], **FORFEIT) for each in (True, False))
    assert at_first["matches"][0]["forfeits"] == always["matches"][0]["forfeits"] > 50


def test_an_error_that_no_game_causes_by_itself_costs_one_game():
    class FailsOnce(Lowest):
        has_failed = False

        def act(self, view):
            if len(view) > 1 and not self.has_failed:
                self.has_failed = True
                raise TimeoutError("no\nanswer \x1b[2J" + "x" * 5000)
            return super().act(view)

    row = arena([FailsOnce(), "random"], games=16, **FORFEIT)["matches"][0]
    assert row["forfeits"] == 2  # each of the two chunks has a copy of it
    assert row["first_error"].isprintable() and len(row["first_error"]) < 1100


def test_a_network_that_fails_forfeits_too(tmp_path, monkeypatch):
    def fail(*_):
        raise envs.InputError("a logit of NaN")

    monkeypatch.setattr(PolicyAgent, "choose", fail)
    entrants = {"net": write_policy(tmp_path / "policy.safetensors", seed=0), "other": "random"}
    row = arena(entrants, games=8, **FORFEIT)["matches"][0]
    assert row["forfeits"] == 8 and row["first_error"].endswith("heuristic): a logit of NaN")
    with pytest.raises(agents.AgentError, match="NaN; the finished ones are in"):
        arena(entrants, games=8)


def test_an_agent_that_exits_has_failed_like_any_other(tmp_path):
    class Quitter:
        def act(self, view):
            sys.exit()

    with pytest.raises(agents.AgentError, match="Quitter raised SystemExit"):
        arena([Quitter(), "random"])
    row = arena([Quitter(), "random"], games=8, record=True, out=tmp_path, **FORFEIT)["matches"][0]
    assert (row["share"], row["forfeits"]) == (0, 8)
    for game in games_in(tmp_path):  # at its first move, where no action is illegal
        assert envs.load_replay(tmp_path / game["replay"], game=GAME).results["ending"] == "forfeit"


def test_an_agent_whose_copy_fails_is_refused():
    class Unique(Lowest):
        def __reduce__(self):
            return sys.exit, ()

    with pytest.raises(envs.InputError, match="cannot be copied"):
        arena([Unique(), "random"])


def test_a_stopped_arena_goes_on_with_forfeits_but_not_the_other_way(tmp_path):
    entrants, settings = [fragile("raise"), "random"], {"games": 100, "seed": 3}
    with pytest.raises(agents.AgentError, match="--on-agent-error forfeit"):
        arena(entrants, out=tmp_path, **settings)
    results = arena(entrants, out=tmp_path, **settings | FORFEIT)
    assert figures(results) == figures(arena(entrants, **settings | FORFEIT))
    assert len(games_in(tmp_path)) == 100
    with pytest.raises(envs.InputError, match="holds forfeited games"):
        arena(entrants, out=tmp_path, **settings)


def test_the_tables_count_the_forfeits_and_give_a_reason(capsys):
    flags = ["--workers", "1", "--on-agent-error", "forfeit"]
    cuts = ["--deals", "20", "--opponents", "random"]
    assert main(["bench", fragile("raise"), "--game", TINY, *cuts, *flags]) == 0
    assert main(["arena", TINY, fragile("raise"), "random", "--games", "40", *flags]) == 0
    printed = capsys.readouterr().out
    assert printed.count("First forfeit: the agent brittle raised RuntimeError") == 2
    for results in (
        arena([fragile("raise"), "random"], games=40, **FORFEIT),
        benchmarks.bench(
            fragile("raise"), GAME, deals=20, opponents="random", workers=1, **FORFEIT
        ),
    ):
        counts = [str(results["matches"][0]["forfeits"]), "0"]
        assert counts != ["0", "0"] and counts in [
            line.split()[-2:] for line in printed.split("\n")
        ]


class GivingUp:
    may_forfeit, answers, bad_answers = True, 5, 5

    def act(self, view):
        self.answers += 3 * len(view)
        self.bad_answers += 2 * len(view)
        return [QUIT] * len(view)


def test_an_agent_that_may_forfeit_loses_those_games_and_stops_nothing(tmp_path, no_pictures):
    for _ in range(2):  # the second time from its stored games
        row = arena([GivingUp(), "random"], out=tmp_path)["matches"][0]
        assert [row[key] for key in ("share", "forfeits", "answers", "bad_answers")] == [
            0,
            60,
            180,
            120,
        ]
    env = envs.make(GAME)
    assert benchmarks.versus(env, GivingUp(), "random", games=8).share == 0
    env.reset(seed=0)
    with pytest.raises(agents.AgentError, match="GivingUp forfeits"):
        agents.load(GivingUp(), env).act(env)
